"""Extract the seed lexicon for unknown words from the word alignment.

Links are a better source than the phrase table: they give counts, and no translation padded with unlinked
words.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from phrasewright.analogy.building import Seed, build_analogies
from phrasewright.analogy.lexicon import MAX_ENTRIES, MAX_PHRASE_WORDS
from phrasewright.analogy.model import Analogies
from phrasewright.analogy.shapes import is_word
from phrasewright.backends.phrase.table.table import sort_by_score
from phrasewright.corpus.sentences import AlignedText, Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary
from phrasewright.kernels.arrays import Ints
from phrasewright.kernels.rows import index_unique_rows

_PHRASE_SAMPLE_TOKENS = 300_000  # evenly spread
_MAX_PHRASES = 3000  # the most frequent pairs of each length
_NO_WORD = -1


def learn_analogies(
    text: AlignedText,
    source: Vocabulary,
    target: Vocabulary,
    extra_targets: Sentences | None = None,
    word_list: Iterable[str] = (),
) -> Analogies:
    """Return the unknown-word model of `text`. `extra_targets` and `word_list` extend its vocabulary."""
    targets = text.target if extra_targets is None else text.target.concatenate(extra_targets)
    counts = np.bincount(targets.words, minlength=len(target)).tolist()
    vocabulary = dict(zip(target.words[FIRST_WORD:], counts[FIRST_WORD:], strict=True))
    return build_analogies(extract_seeds(text, source, target), vocabulary, word_list)


def extract_seeds(text: AlignedText, source: Vocabulary, target: Vocabulary) -> Iterator[Seed]:
    """Yield each source word and frequent short phrase of `text` with the words linked only to it."""
    is_source, is_target = (
        np.array([False] * FIRST_WORD + [*map(is_word, side.words[FIRST_WORD:]), True])
        for side in (source, target)
    )
    stride = len(text.source.words) // _PHRASE_SAMPLE_TOKENS + 1
    sample = text.select_pairs(np.arange(text.source.size) % stride == 0)
    for width in range(1, MAX_PHRASE_WORDS + 1):
        rows = _extract_consistent_spans(sample if width > 1 else text, width)
        row_ids, first_indices = index_unique_rows(rows)
        rows, counts = rows[first_indices], np.bincount(row_ids)
        kept = np.flatnonzero(is_source[rows[:, :width]].all(axis=1) & is_target[rows[:, width:]].all(axis=1))
        if width > 1:
            kept = kept[np.argsort(-counts[kept], kind="stable")[:_MAX_PHRASES]]
        else:
            kept = kept[np.argsort(rows[kept, 0], kind="stable")]
            kept = kept[sort_by_score(rows[kept, 0], counts[kept].astype(np.float32), MAX_ENTRIES + 1)]
        yield from map(
            Seed,
            _decode_rows(rows[kept, :width], source),
            _decode_rows(rows[kept, width:], target),
            counts[kept].tolist(),
            strict=True,
        )


def _decode_rows(rows: Ints, vocabulary: Vocabulary) -> list[str]:
    """Return the text of each row of word ids, which is padded with `_NO_WORD`."""
    words = np.array(vocabulary.words, object)
    texts = words[rows[:, 0]]
    for column in rows.T[1:]:
        texts[column != _NO_WORD] += " " + words[column[column != _NO_WORD]]
    return texts.tolist()


def _extract_consistent_spans(text: AlignedText, width: int) -> Ints:
    """Return `width` source and `MAX_PHRASE_WORDS` target ids for each span that no link leaves."""
    low, high = _compute_link_bounds(text.links.source, text.links.target, len(text.source.words))
    inverse_low, inverse_high = _compute_link_bounds(
        text.links.target, text.links.source, len(text.target.words)
    )
    sentence = text.source.get_sentence_indices()
    start = np.flatnonzero(high[: max(len(high) - width + 1, 0)] >= 0)
    start = start[(high[start + width - 1] >= 0) & (sentence[start] == sentence[start + width - 1])]
    first = np.min([low[start + offset] for offset in range(width)], axis=0)
    last = np.max([high[start + offset] for offset in range(width)], axis=0)
    is_consistent = last - first < MAX_PHRASE_WORDS
    columns = [text.source.words[start + offset] for offset in range(width)]
    for offset in range(MAX_PHRASE_WORDS):
        token = np.minimum(first + offset, last)
        is_consistent &= (inverse_low[token] >= start) & (inverse_high[token] < start + width)
        columns.append(np.where(first + offset <= last, text.target.words[token], _NO_WORD))
    return np.column_stack([column[is_consistent] for column in columns])


def _compute_link_bounds(tokens: Ints, linked: Ints, size: int) -> tuple[Ints, Ints]:
    """Return the first and last linked index of each of `size` tokens; out of range for an unlinked one."""
    low, high = np.full(size, np.iinfo(np.int32).max, np.int32), np.full(size, -1, np.int32)
    np.minimum.at(low, tokens, linked)
    np.maximum.at(high, tokens, linked)
    return low, high
