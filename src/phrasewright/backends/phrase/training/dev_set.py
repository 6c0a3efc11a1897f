"""Select and encode the dev pairs that weights are tuned on."""

from collections.abc import Sequence
from itertools import islice
from zlib import crc32

import numpy as np

from phrasewright.backends.phrase.batch_packing import pack_segments
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.tuning.tune import DevSet
from phrasewright.corpus.packed_strings import PackedStrings
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Flags, Longs
from phrasewright.segments.language import Language
from phrasewright.segments.preprocessing import preprocess

MIN_DEV_PAIRS = 50  # tuning on fewer does worse than the starting weights
MAX_HELD_OUT_PAIRS = 1000
_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT_LENGTH = 60  # tokens; longer sentences cost time and add little information
_MIN_PREFERRED_LENGTH = 5


def filter_dev_pairs(
    dev: Sequence[tuple[str, str]], training_sources: PackedStrings, source: Language
) -> list[tuple[str, str]]:
    """Return the `dev` pairs whose source is not in `training_sources` and is decoded in one piece."""
    overlap = {pair[0] for pair in dev}.intersection(training_sources.iter_strings() if dev else ())
    return [pair for pair in dev if pair[0] not in overlap and _is_one_piece(pair[0], source)]


def _is_one_piece(text: str, source: Language) -> bool:
    return len(preprocess(text, source, source).piece_offsets) == 2


def select_held_out_pairs(sources: PackedStrings, lengths: Longs, source: Language, seed: int) -> Flags:
    """Return a mask of the pairs to tune on, all False if there are fewer than `MIN_DEV_PAIRS`.

    Only pairs with a unique source are eligible, and full sentences are preferred, by their token `lengths`.
    """
    max_count = min(MAX_HELD_OUT_PAIRS, int(sources.size * _HELD_OUT_SHARE))
    keys = np.fromiter(
        (crc32(text.casefold().strip(" .:").encode()) for text in sources.iter_strings()), np.uint32
    )
    _, first_indices, counts = np.unique(keys, return_index=True, return_counts=True)
    eligible = np.sort(first_indices[(counts == 1) & (lengths[first_indices] <= _MAX_HELD_OUT_LENGTH)])
    shuffled = np.random.default_rng(seed).permutation(eligible)
    preferred = shuffled[np.argsort(lengths[shuffled] < _MIN_PREFERRED_LENGTH, kind="stable")]
    selected = list(
        islice((index for index in preferred if _is_one_piece(sources.get_string(index), source)), max_count)
    )
    held_out = np.zeros(sources.size, np.bool_)
    held_out[selected] = len(selected) >= MIN_DEV_PAIRS
    return held_out


def encode_dev_set(pairs: Sequence[tuple[str, str]], model: Model) -> DevSet:
    """Return `pairs` as word ids of `model`. Unknown words get new ids beyond the target vocabulary."""
    source, target = model.source, model.target
    extra_ids: dict[str, int] = {}

    def get_word_id(text: str) -> int:
        return target.vocabulary.ids.get(text) or extra_ids.setdefault(
            text, len(target.vocabulary) + len(extra_ids)
        )

    segments, references = [preprocess(text, source, target) for text, _ in pairs], []
    for _, reference in pairs:
        tokens = target.tokenize_words(reference)
        words = zip(target.encode(tokens), tokens, strict=True)
        references.append([word if word >= FIRST_WORD else get_word_id(token.text) for word, token in words])
    copy_ids = np.array(
        [get_word_id(token.text) for segment in segments for token in segment.tokens], np.int32
    )
    return DevSet(pack_segments(segments, model.extras.senses), copy_ids, Sentences.from_lists(references))
