"""Choose the forms of the determiners, adjectives and participles that agree with a noun."""

import math
from functools import lru_cache
from itertools import product
from unicodedata import normalize

import numpy as np

from phrasewright.adaptation.agreement.alternations import MAX_FUNCTION_WORD_ID, Alternations, WordIds
from phrasewright.adaptation.agreement.bigrams import Bigrams, Side
from phrasewright.adaptation.agreement.noun_classes import NounClass, NounClasses, normalise_vectors
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.word_forms import count_shared_prefix, split_endings
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Floats

_MIN_SELECTIVITY = 0.55  # the length of a profile whose word agrees with its nouns
_MAX_AFFINITY_RATIO = {Side.BEFORE: 0.85, Side.AFTER: 0.55}  # of a form that disagrees to one that agrees
_MIN_AFFINITY = {Side.BEFORE: 0.2, Side.AFTER: 0.35}
_MIN_NOUN_SHARE = 0.3
_MAX_SUBSTITUTE_OVERLAP = 0.3
_MIN_SUBSTITUTE_WEIGHT = 0.01
_MAX_CANDIDATES = 4
_MAX_FREQUENCY_RATIO = 50  # of a word to a variant, which may otherwise be a typing error
_AFFINITY_FLOOR = 0.02
_MAX_SHORT_WORD_LENGTH = 3  # too short for a stem and an ending
_MIN_ADJECTIVE_SELECTIVITY = 0.55
_MIN_POSTNOMINAL_SIMILARITY = 0.75
_MAX_ADJECTIVE_ENDING = 2
_MIN_CONTRACTION_SIMILARITY = 0.65
_MIN_CONTRACTION_WEIGHT = 0.008
_MIN_DETERMINER_SHARE = 0.025
_AFFINITY_WEIGHT = 2.5
# In natural logarithms, as the language model's scores.
_COST_PER_CHANGE = 0.5
_COST_PER_LETTER = 0.3
_MIN_CONTRACTION_GAP = 1.0
_OBLIGATORY_CONTRACTION_GAP = 3.0
_MIN_PREDETERMINER_SCORE = math.log(0.2)
_MIN_PREDETERMINER_GAIN = 3.0
_MAX_CONTEXT_LOSS = 2.5


class Modifiers:
    """Selects agreeing forms and contractions of a noun's modifiers."""

    def __init__(
        self, lexicon: Lexicon, alternations: Alternations, bigrams: Bigrams, classes: NounClasses
    ) -> None:
        self._alternations, self._bigrams, self._classes = alternations, bigrams, classes
        self._spellings = lexicon.target.vocabulary.words
        self._list_variants = lru_cache(1 << 12)(self._find_variants)
        self.contractions = self._find_contractions()
        self.expansions = {word: pair for pair, word in self.contractions.items()}

    def is_prenominal(self, word: int, noun_class: NounClass) -> bool:
        """Return whether `word` is a determiner, or can stand between one and a noun of this class."""
        classes = self._classes
        if word in classes.determiners:
            return True
        if not self._spellings[word].islower() or classes.determiner_share[word] < _MIN_DETERMINER_SHARE:
            return False
        if classes.is_noun[word] and classes.vectors[word] @ noun_class.vector < _MIN_AFFINITY[Side.AFTER]:
            # It is the noun that the determiner belongs to, unless it has a form for this class.
            corrections = self.list_corrections(word, Side.BEFORE, noun_class.vector)
            return self._precedes_nouns(word) and bool(corrections)
        return any(map(self._precedes_nouns, (word, *self._list_variants(word))))

    def _precedes_nouns(self, word: int) -> bool:
        return self._classes.measure_noun_share(word) >= _MIN_NOUN_SHARE

    def is_obligatory(self, contraction: int) -> bool:
        """Return whether the corpus almost never has the two words that `contraction` replaces."""
        gap = self._bigrams.score_words((contraction,)) - self._bigrams.score_words(
            self.expansions[contraction]
        )
        return gap >= _OBLIGATORY_CONTRACTION_GAP

    def list_corrections(self, word: int, side: Side, vector: Floats) -> list[tuple[float, int]]:
        """Return the score and id of each form that fits the class `vector` much better than `word`."""
        profile = self._classes.get_profile(word, side)
        affinity = max(float(profile @ vector), _AFFINITY_FLOOR)
        if np.linalg.norm(profile) < _MIN_SELECTIVITY:
            return []
        corrections = [
            (log_prior + _AFFINITY_WEIGHT * math.log(other_affinity / affinity) - _COST_PER_CHANGE, other)
            for other, log_prior in self._list_variants(word).items()
            if (other_affinity := float(self._classes.get_profile(other, side) @ vector))
            >= max(affinity / _MAX_AFFINITY_RATIO[side], _MIN_AFFINITY[side])
            and other not in self.expansions
            and (word not in self._classes.determiners or self._precedes_nouns(other))
        ]
        return sorted(corrections, reverse=True)

    def inflect_before(self, context: WordIds, words: WordIds, noun_class: NounClass) -> WordIds:
        """Return `words`, which stand between `context` and the noun, in the forms that agree with it."""
        choices = [
            [(0.0, word), *self.list_corrections(word, Side.BEFORE, noun_class.vector)[:_MAX_CANDIDATES]]
            if word >= FIRST_WORD
            else [(0.0, word)]
            for word in words
        ]
        if all(len(choice) == 1 for choice in choices):
            return words

        def score_choice(choice: tuple[tuple[float, int], ...]) -> float:
            phrase = self._apply_contraction((*context, *(word for _, word in choice)))
            scores = [self._bigrams.score_words((*phrase, proxy)) for proxy in noun_class.proxies]
            return sum(scores) / len(scores) + sum(score for score, _ in choice)

        return tuple(word for _, word in max(product(*choices), key=score_choice))

    def inflect_after(
        self, context: WordIds, word: int, noun_class: NounClass, is_predicate: bool = False
    ) -> int:
        """Return the form of `word` that agrees with the noun, which `context` separates it from.

        A form that the context rejects is no correction: `ha cambiado` never becomes `ha cambiada`.
        With `is_predicate`, `word` may be a noun elsewhere, as `borrado` is.
        """
        forms = (other for _, other in self.list_corrections(word, Side.AFTER, noun_class.vector))
        # The closest spelling first, and then the most frequent word.
        for other in sorted(forms, key=lambda other: (-self._list_variants(word)[other], other)):
            similarity = normalise_vectors(self._classes.get_profile(other, Side.AFTER)) @ noun_class.vector
            is_noun = self._classes.is_noun[other] or (self._classes.is_noun[word] and not is_predicate)
            if (
                similarity >= _MIN_POSTNOMINAL_SIMILARITY
                and not is_noun
                and self._is_adjective_pair(word, other)
            ):
                old, new = (self._bigrams.score_association(context, form) for form in (word, other))
                return other if old - new <= _MAX_CONTEXT_LOSS else word
        return word

    def _is_adjective_pair(self, word: int, other: int) -> bool:
        """Return whether the two words follow nouns, each of one class."""
        classes, endings = self._classes, split_endings(self._spellings[word], self._spellings[other])
        return (
            max(map(len, endings)) <= _MAX_ADJECTIVE_ENDING
            and all(
                np.linalg.norm(classes.get_profile(form, Side.AFTER)) >= _MIN_ADJECTIVE_SELECTIVITY
                for form in (word, other)
            )
            and classes.is_agreement_ending(word, *endings)
        )

    def inflect_predeterminer(self, word: int, noun_class: NounClass) -> int:
        """Return the form of a word such as `todos` that precedes the usual determiner of the class."""
        determiner = self._classes.determiners[int(noun_class.vector.argmax())]
        if not FIRST_WORD <= word < MAX_FUNCTION_WORD_ID or self._classes.is_noun[word]:
            return word
        gains = {
            other: self._bigrams.score_next([other], determiner)
            - self._bigrams.score_next([word], determiner)
            for other in self._alternations.find_inflections(word)
            if self._bigrams.score_next([other], determiner) > _MIN_PREDETERMINER_SCORE
        }
        best = max(gains, key=gains.__getitem__, default=word)
        return best if gains.get(best, 0) >= _MIN_PREDETERMINER_GAIN else word

    def _find_variants(self, word: int) -> dict[int, float]:
        """Return the log prior of each word that may be another form of `word`."""
        from rapidfuzz.distance import Levenshtein

        variants = {
            other: -_COST_PER_LETTER * Levenshtein.distance(self._spellings[word], self._spellings[other])
            for other in self._alternations.find_inflections(word)
            if len(self._bigrams.get_neighbours(other, Side.AFTER)) * _MAX_FREQUENCY_RATIO
            >= len(self._bigrams.get_neighbours(word, Side.AFTER))
        }
        return self._find_substitutes(word) | variants

    def _find_substitutes(self, word: int) -> dict[int, float]:
        """Return the log prior of each determiner that translates the same source as `word`."""
        substitutes = self._alternations.function_words.get((word,), {})
        return {
            words[0]: math.log(share) / 2
            for words, weight in substitutes.items()
            if len(words) == 1
            and (share := weight / max(substitutes.values())) >= _MIN_SUBSTITUTE_WEIGHT
            and self._can_substitute(word, words[0])
        }

    def _can_substitute(self, word: int, other: int) -> bool:
        """Return whether two words are determiners for different nouns, and short or similar in spelling."""
        texts = self._spellings[word], self._spellings[other]
        return (
            {word, other}.issubset(self._classes.determiners)
            and (max(map(len, texts)) <= _MAX_SHORT_WORD_LENGTH or count_shared_prefix(*texts) >= 2)
            and self._bigrams.measure_overlap(word, other) <= _MAX_SUBSTITUTE_OVERLAP
        )

    def _find_contractions(self) -> dict[tuple[int, int], int]:
        """Return pairs such as `de el` with the word that replaces them.

        `del` is a substitute of `de la` and precedes the nouns of `el`, and `de el` is rarer than `de la`.
        """
        determiners = self._classes.determiners
        candidates = [
            (weight * math.exp(log_prior), (old[0], other), new[0])
            for old, substitutes in self._alternations.function_words.items()
            if len(old) == 2 and old[0] not in determiners and old[1] in determiners
            for new, weight in substitutes.items()
            if len(new) == 1 and weight >= _MIN_CONTRACTION_WEIGHT
            for other, log_prior in self._list_variants(old[1]).items()
            if other in determiners and self._is_contraction(new[0], old[0], other, old[1])
        ]
        contractions: dict[tuple[int, int], int] = {}
        for _, pair, word in sorted(candidates, reverse=True):
            if word not in contractions.values():
                contractions.setdefault(pair, word)
        return contractions

    def _is_contraction(self, word: int, preposition: int, article: int, other_article: int) -> bool:
        contracted = self._spellings[word]
        full = normalize("NFD", self._spellings[preposition]) + self._spellings[article]
        first, second = (self._classes.get_profile(item, Side.BEFORE) for item in (word, article))
        article_score, other_score = (
            self._bigrams.score_next([preposition], item) for item in (article, other_article)
        )
        return (
            len(contracted) < len(full)
            and contracted[0] == full[0]
            and word != article
            and self._bigrams.score_association([preposition], word) < 0
            and len(self._spellings[preposition]) <= _MAX_SHORT_WORD_LENGTH
            and self._precedes_nouns(word)
            and float(normalise_vectors(first) @ normalise_vectors(second)) >= _MIN_CONTRACTION_SIMILARITY
            and other_score - article_score >= _MIN_CONTRACTION_GAP
        )

    def _apply_contraction(self, words: WordIds) -> WordIds:
        for index in range(len(words) - 1):
            if word := self.contractions.get((words[index], words[index + 1])):
                return (*words[:index], word, *words[index + 2 :])
        return words
