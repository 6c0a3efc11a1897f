"""Learn the words and affixes that carry negation in one language, from the negators of the other."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Array, Flags
from phrasewright.segments.language import Language
from phrasewright.text.negation import NOTHING_LEARNED, LearnedNegation, Polarity

_MIN_LINK_COUNT, _MIN_LINK_SHARE = 3, 0.25  # of an implicit word, to a negator
_SUFFICIENT_RECALL, _COMPLETE_RECALL = 0.9, 0.85  # shares of the other side's negated sentences
_MAX_SENTENCES = 3000  # of each polarity, in the search for markers
_MAX_MARKERS, _AFFIX_LENGTHS = 30, range(3, 7)  # an affix's length counts the edge marks
_MIN_PRECISION, _MIN_SHARE, _SIGNIFICANCE = 0.85, 0.004, 0.05
_WHOLE_WORD_BONUS = 1.15


def learn_negation(
    text: AlignedText, source: Language, target: Language
) -> tuple[LearnedNegation, LearnedNegation]:
    """Return what the linked `text` shows of each language. One learns only if the other has seed lists."""
    polarities = _classify_tokens(text.source, source), _classify_tokens(text.target, target)
    inverse = AlignedText(text.target, text.source, Links(text.links.target, text.links.source))
    return (
        _learn_side(text, source, polarities) if target.negation_lexicon.has_seeds else NOTHING_LEARNED,
        _learn_side(inverse, target, polarities[::-1])
        if source.negation_lexicon.has_seeds
        else NOTHING_LEARNED,
    )


def _classify_tokens(sentences: Sentences, language: Language) -> Array:
    """Return the `Polarity` of each token."""
    polarities = list(map(language.negation_lexicon.classify, language.vocabulary.words))
    return np.array(polarities, np.int8)[sentences.words]


def _find_sentences(sentences: Sentences, is_marked: Flags) -> Flags:
    """Return, for each sentence, whether it has a marked token."""
    return np.diff(np.searchsorted(np.flatnonzero(is_marked), sentences.offsets)) > 0


def _learn_side(text: AlignedText, language: Language, polarities: tuple[Array, ...]) -> LearnedNegation:
    """Return the negation of `text.source`, which is in `language`."""
    source_polarities, target_polarities = polarities
    is_negated = _find_sentences(text.target, target_polarities >= Polarity.CONCORD)
    if not is_negated.any():
        return NOTHING_LEARNED
    is_unexplained = is_negated & ~_find_sentences(text.source, source_polarities > Polarity.NEUTRAL)
    recall = 1 - is_unexplained.sum() / is_negated.sum()
    markers: list[str] = []
    if recall < _SUFFICIENT_RECALL:
        is_positive = ~_find_sentences(text.target, target_polarities > Polarity.NEUTRAL)
        negative, positive = (
            _extract_features(text.source, selected, language) for selected in (is_unexplained, is_positive)
        )
        markers, explained_share = _select_markers(negative, positive)
        recall += (1 - recall) * explained_share
    words = [marker[1:-1] for marker in markers if _is_whole_word(marker)]
    return LearnedNegation(
        words,
        _find_implicit_words(text, language, polarities),
        [marker for marker in markers if not _is_whole_word(marker)],
        # A few free translations in a small corpus are no evidence against the seed lists.
        bool(recall >= _COMPLETE_RECALL) if markers or is_negated.sum() > 100 else None,
    )


def _find_implicit_words(text: AlignedText, language: Language, polarities: tuple[Array, ...]) -> list[str]:
    """Return the words that are often linked to a negator in a sentence that has none of its own."""
    source_polarities, target_polarities = polarities
    has_negator = np.repeat(
        _find_sentences(text.source, source_polarities >= Polarity.CONCORD), text.source.get_lengths()
    )
    linked = np.unique(text.links.source[target_polarities[text.links.target] >= Polarity.CONCORD])
    link_counts, counts = (
        np.bincount(words, minlength=len(language.vocabulary))
        for words in (text.source.words[linked[~has_negator[linked]]], text.source.words[~has_negator])
    )
    is_implicit = link_counts >= np.maximum(_MIN_LINK_COUNT, _MIN_LINK_SHARE * counts)
    if not language.negation_lexicon.has_seeds:  # its rarer negators are known in no other way
        is_implicit |= link_counts > counts / 2
    word_ids = np.flatnonzero(is_implicit)
    words = (language.vocabulary.words[word_id] for word_id in word_ids[word_ids >= FIRST_WORD])
    return sorted({word.lower() for word in words if word[-1].isalpha()})


def _extract_features(sentences: Sentences, selected: Flags, language: Language) -> list[set[str]]:
    """Return the words and substrings of each sentence in an even sample of the `selected`."""

    @cache
    def list_features(word_id: int) -> Sequence[str]:
        word = f"<{language.vocabulary.words[word_id].lower()}>"
        if word_id < FIRST_WORD or not any(map(str.isalpha, word)):
            return ()
        return [word, *(word[i : i + size] for size in _AFFIX_LENGTHS for i in range(len(word) - size + 1))]

    indices = np.flatnonzero(selected)
    return [
        set().union(*map(list_features, sentences.get_slice(index, index + 1).words.tolist()))
        for index in indices[:: len(indices) // _MAX_SENTENCES + 1].tolist()
    ]


def _select_markers(negative: list[set[str]], positive: list[set[str]]) -> tuple[list[str], float]:
    """Return features that only `negative` sentences have, by greedy set cover, and the share covered."""
    counts = Counter(feature for features in negative for feature in features)
    false_counts = Counter(feature for features in positive for feature in features if feature in counts)
    total, markers = len(negative), list[str]()
    while positive and negative and len(markers) < _MAX_MARKERS:
        # Below this count, some feature would occur in negative sentences alone by chance.
        chance = math.log(
            _SIGNIFICANCE / max(len(counts), 1), len(negative) / (len(negative) + len(positive))
        )
        min_count = max(chance, _MIN_SHARE * total)
        candidates = [
            (count * _WHOLE_WORD_BONUS ** _is_whole_word(feature), len(feature), feature)
            for feature, count in counts.items()
            if count >= min_count and count >= _MIN_PRECISION * (count + false_counts[feature])
        ]
        if not candidates:
            break
        markers.append(marker := max(candidates)[2])
        counts -= Counter(feature for features in negative if marker in features for feature in features)
        negative = [features for features in negative if marker not in features]
    return markers, 1 - len(negative) / total


def _is_whole_word(feature: str) -> bool:
    return feature[0] == "<" and feature[-1] == ">"
