"""Inflect a target word as its source is inflected, by analogy with the phrase table's word pairs."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from phrasewright.adaptation.agreement.bigrams import Bigrams
from phrasewright.adaptation.agreement.noun_classes import NounClasses
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.word_forms import (
    Endings,
    count_shared_prefix,
    split_endings,
)
from phrasewright.corpus.vocabulary import NUMBER
from phrasewright.kernels.trie import NO_NODE, find_node

_MAX_EXAMPLES = 5000
_MIN_NOUN_EXAMPLE_SHARE = 0.3
_MAX_ENDING_LENGTH = 6
_MIN_FORM_SIMILARITY = 0.65
_WEIGHT_PER_SHARED_LETTER = 4.0
_ATTESTED_WEIGHT = 8.0
_HEAD_FINAL_RATIO = 2.5
_OTHER_CATEGORY_WEIGHT = 0.001  # of a verb as an example for a noun, or the reverse


class Inflector:
    """Inflects target words by analogy."""

    def __init__(self, lexicon: Lexicon, bigrams: Bigrams, classes: NounClasses) -> None:
        self._lexicon, self._bigrams, self._classes = lexicon, bigrams, classes
        self._list_examples = lru_cache(64)(self._find_examples)
        self.is_head_final = lru_cache(64)(self._is_head_final)
        self.is_inflected_after_numbers = lru_cache(64)(self._is_inflected_after_numbers)

    def inflect_word(self, word: str, source_endings: Endings, is_noun: bool) -> str | None:
        """Return the form of `word` for a source with these endings, or None if no example applies."""
        ids, votes = self._lexicon.target.vocabulary.ids, dict[str, float]()
        for base, form in self._list_examples(source_endings):
            old, new = split_endings(base, form)
            shared = count_shared_prefix(word.lower()[::-1], base.lower()[::-1])
            if shared and word.endswith(old) and len(word) > len(old):
                weight = _WEIGHT_PER_SHARED_LETTER ** min(shared, _MAX_ENDING_LENGTH)
                weight *= 1 if self._classes.is_noun[ids[base]] == is_noun else _OTHER_CATEGORY_WEIGHT
                candidate = word.removesuffix(old) + new
                weight *= _ATTESTED_WEIGHT if candidate != word and candidate in ids else 1
                votes[candidate] = votes.get(candidate, 0) + weight
        return max(votes, key=votes.__getitem__, default=None)

    def _find_examples(self, endings: Endings) -> list[tuple[str, str]]:
        """Return the translations of the pairs of source words that differ by these endings.

        A shorter added ending counts too, so that `files` is an example for `boxes` and `entries`.
        """
        ids = self._lexicon.source.vocabulary.ids
        rules = dict.fromkeys([endings, *(("", endings[1][start:]) for start in range(len(endings[1])))])
        pairs = (
            (ids[form], word)
            for text, word in ids.items()
            for old, new in rules
            if len(text) > 2 and text.endswith(old) and (form := text.removesuffix(old) + new) in ids
        )
        bases, examples = dict(islice(pairs, _MAX_EXAMPLES)), []
        growth = len(endings[1]) - len(endings[0])
        for inflected, word in bases.items():
            match self._get_best_translation([word]), self._get_best_translation([inflected]):
                # A target that shrinks while its source grows is more likely another word.
                case (base,), (form,) if (len(form) - len(base)) * growth >= 0 and _are_forms(base, form):
                    examples.append((base, form))
        return list(dict.fromkeys(examples))

    def _is_head_final(self, endings: Endings) -> bool:
        """Return whether compounds inflect their last word (`coffee pots`) or their first (`horas punta`).

        A modifying noun keeps its base form, so in a head-final language base forms precede more nouns.
        """
        ids = self._lexicon.target.vocabulary.ids
        pairs = [(ids[base], ids[form]) for base, form in self._list_examples(endings) if base != form]
        bases, forms = ({pair[column] for pair in pairs} for column in (0, 1))
        if bases and self._classes.is_noun[list(bases)].mean() >= _MIN_NOUN_EXAMPLE_SHARE:
            bases, forms = (
                {word for word in words if self._classes.is_noun[word]} for words in (bases, forms)
            )
        final_count, initial_count = (
            sum(len(second.intersection(self._bigrams.get_successors(word).tolist())) for word in first)
            for first, second in ((bases, forms), (forms, bases))
        )
        return final_count > _HEAD_FINAL_RATIO * initial_count

    def _is_inflected_after_numbers(self, endings: Endings) -> bool:
        """Return False for a language that uses the base form after numerals, as Turkish does."""
        ids, nodes = self._lexicon.target.vocabulary.ids, self._lexicon.language_model
        examples = self._list_examples(endings)
        base_count, form_count = (
            sum(find_node(nodes, (NUMBER, ids[pair[column]])) != NO_NODE for pair in examples)
            for column in (0, 1)
        )
        return 2 * form_count >= base_count

    def _get_best_translation(self, source: Sequence[int]) -> tuple[str, ...]:
        texts = max(self._lexicon.list_translations(source), default=(0, ()))[1]
        return texts if all(text in self._lexicon.target.vocabulary.ids for text in texts) else ()


def _are_forms(word: str, other: str) -> bool:
    from rapidfuzz.distance import Indel

    max_ending_length = max(map(len, split_endings(word, other)))
    return (
        word[0] == other[0]
        and max_ending_length <= _MAX_ENDING_LENGTH
        and Indel.normalized_similarity(word, other) >= _MIN_FORM_SIMILARITY
    )
