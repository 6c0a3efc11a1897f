"""Propose translations for a word that the engine does not know."""

from functools import lru_cache
from threading import local
from unicodedata import combining, normalize

from phrasewright.analogy.calibration import compute_probabilities
from phrasewright.analogy.candidate import Candidate
from phrasewright.analogy.candidate_buffer import (
    COPY,
    CandidateBuffer,
    create_candidate_buffer,
    get_candidate_text,
)
from phrasewright.analogy.lexicon import get_min_word_count
from phrasewright.analogy.model import Analogies
from phrasewright.analogy.probes import CROSS_LINGUAL
from phrasewright.analogy.shapes import Shape, get_shape
from phrasewright.analogy.spellings import encode_letters, get_text, is_valid_length
from phrasewright.analogy.transliteration import find_transliterations
from phrasewright.analogy.votes import COMPOUND, NO_RULE, collect_candidates

MAX_CANDIDATES = 10
_MIN_PROBABILITY = 0.0005
_MIN_CAPITALISED_PROBABILITY = 0.2  # of the best candidate, since the word may be a name; lower if few are
_PREFIX_LENGTH = 3
_CACHE_SIZE = 1 << 12
_MAX_INPUT_LENGTH = 1000  # characters, with any spaces around the word


def _ignores_prefix(word: str, candidate: Candidate) -> bool:
    """Return whether `word` differs from its known relative by a prefix that the translation does not show.

    An ending mostly inflects, and the target language may not mark that. A prefix mostly changes the meaning.
    """
    if candidate.kind not in ("analogy", "relative"):
        return False
    relative, translation = candidate.source[-1], candidate.target[-1]
    return not _has_same_prefix(word, relative) and _has_same_prefix(candidate.text, translation)


def _has_same_prefix(word: str, other: str) -> bool:
    """Return whether two words have the same first letters, apart from letter case and accents."""
    first, second = (
        [letter for letter in normalize("NFD", text.lower()) if not combining(letter)]
        for text in (word, other)
    )
    length = min(len(first), len(second), _PREFIX_LENGTH)
    return first[:length] == second[:length]


class Guesser:
    """A thread-safe, caching generator of translation candidates from an `Analogies` model."""

    def __init__(self, model: Analogies) -> None:
        self.model = model
        self._copied, self._transliterated = model.copied.tolist(), model.transliterated.tolist()
        self._guess_cached = lru_cache(_CACHE_SIZE)(self._compute_candidates)
        self._buffers = local()

    def is_translatable(self, word: str, opens_sentence: bool = False) -> bool:
        """Return whether `word` may be an ordinary word, as opposed to a name, an acronym or code.

        A capital marks a name, unless `opens_sentence` or the lexicon translates most rare
        capitalised words, as a German one does.
        """
        shape = get_shape(word)
        if shape is Shape.CAPITALISED:
            return opens_sentence or not self.model.capitals_mark_names[0]
        return shape is Shape.PLAIN

    def guess(
        self, word: str, opens_sentence: bool = False, max_candidates: int = MAX_CANDIDATES
    ) -> list[Candidate]:
        """Return up to `max_candidates` translations of `word`, best first; none if it is best copied.

        `word` may be a short phrase. `opens_sentence` is as for `is_translatable`. A translation is cased as
        within a sentence. The probabilities sum to at most 1.
        """
        if len(word) > _MAX_INPUT_LENGTH:
            return []
        return list(self._guess_cached(word, opens_sentence, max_candidates))

    def compile_kernels(self) -> None:
        """Compile the kernels that `guess` needs, so that this happens during training."""
        self._translate_word("word", 1)
        self._transliterate_word("word", Shape.PLAIN, 1.0)

    def _compute_candidates(
        self, raw_word: str, opens_sentence: bool, max_candidates: int
    ) -> list[Candidate]:
        word = normalize("NFC", " ".join(raw_word.split()))
        shape, lower = get_shape(word), word.lower()
        if shape is Shape.CODE or not is_valid_length(lower):
            return []
        is_translatable = self.is_translatable(word, opens_sentence)
        candidates, copy_probability = (
            self._translate_word(lower, max_candidates) if is_translatable else ([], 0.0)
        )
        if candidates and shape is Shape.CAPITALISED:
            min_probability = min(_MIN_CAPITALISED_PROBABILITY, self._copied[shape])
            if candidates[0].probability < min_probability or candidates[0].text.lower() == lower:
                candidates = []
        share = self._transliterated[shape]
        if share > self._copied[shape] and " " not in word:
            if not self.is_translatable(word):
                share, copy_probability = share / (share + self._copied[shape]), 0.0
            shares = {lower: copy_probability} | {
                candidate.text: candidate.probability for candidate in candidates
            }
            share *= max(1 - sum(shares.values()), 0)
            candidates += [
                candidate
                for candidate in self._transliterate_word(lower, shape, share)
                if candidate.text not in shares
            ]
            candidates.sort(key=lambda candidate: -candidate.probability)
        return (
            candidates[:max_candidates]
            if candidates and candidates[0].probability >= copy_probability
            else []
        )

    def _translate_word(self, word: str, max_candidates: int) -> tuple[list[Candidate], float]:
        """Return the candidates of the lower-case `word`, and the probability that it is copied."""
        model, buffer = self.model, getattr(self._buffers, "buffer", None)
        if buffer is None:
            buffer = self._buffers.buffer = create_candidate_buffer()
        count, source_index = collect_candidates(
            model.lexicon, model.rules, model.affix_counts, encode_letters(word), buffer
        )
        if source_index >= 0:
            return self._list_known_translations(word, source_index), 0.0
        probabilities = compute_probabilities(buffer.features[:count], model.weights).tolist()
        forms: dict[str, Candidate] = {}  # the likeliest casing of each
        for index in sorted(range(count), key=probabilities.__getitem__, reverse=True):
            if probabilities[index] < _MIN_PROBABILITY or len(forms) >= max_candidates:
                break
            if index == COPY and not buffer.candidates["best"][COPY]:  # no analogy leads to the word itself
                if forms:
                    continue
                break
            text = get_candidate_text(buffer, index)
            if text.lower() not in forms:
                candidate = self._build_candidate(buffer, index, text, probabilities[index])
                if not _ignores_prefix(word, candidate):
                    forms[text.lower()] = candidate
        return list(forms.values()), probabilities[COPY]

    def _list_known_translations(self, word: str, source_index: int) -> list[Candidate]:
        lexicon = self.model.lexicon
        entries = lexicon.entries[lexicon.starts[source_index] : lexicon.starts[source_index + 1]].tolist()
        texts = [(get_text(lexicon.targets, target), share) for target, share in entries]
        return [Candidate(text, share, "known", (word,), (text,)) for text, share in texts]

    def _build_candidate(
        self, buffer: CandidateBuffer, index: int, text: str, probability: float
    ) -> Candidate:
        sources, targets = self.model.lexicon.sources, self.model.lexicon.targets
        rule, c, translation = buffer.candidates.item(index)[-3:]
        if rule == COMPOUND:
            return Candidate(
                text, probability, "compound", (get_text(sources, c), get_text(sources, translation)), (text,)
            )
        if rule == NO_RULE:
            return Candidate(text, probability, "relative", (get_text(sources, c),), (text,))
        a, b, before, after = self.model.rules.rules.item(rule)[:4]
        if CROSS_LINGUAL in (a, c):
            return Candidate(
                text, probability, "spelling", (get_text(sources, b),), (get_text(targets, after),)
            )
        return Candidate(
            text,
            probability,
            "analogy",
            (get_text(sources, a), get_text(sources, b), get_text(sources, c)),
            (get_text(targets, before), get_text(targets, after), get_text(targets, translation)),
        )

    def _transliterate_word(self, word: str, shape: Shape, share: float) -> list[Candidate]:
        lexicon, model = self.model.lexicon, self.model.transliterator

        def is_known(text: str) -> bool:
            return any(get_min_word_count(lexicon, encode_letters(form)) for form in (text, text.title()))

        spellings, features = find_transliterations(model, word, is_known)
        candidates = []
        for (text, units), probability in zip(
            spellings.items(), compute_probabilities(features, model.weights).tolist(), strict=True
        ):
            if share * probability >= _MIN_PROBABILITY:
                # A caseless script does not mark names, but most unknown transliterated words are names.
                is_name = shape is Shape.CAPITALISED or word == word.upper()
                cased = text.upper() if shape is Shape.CAPITALS else text.capitalize() if is_name else text
                chunks = tuple(unit[1:] for unit in units)
                candidates.append(
                    Candidate(cased, share * probability, "transliteration", tuple(word), chunks)
                )
        return candidates
