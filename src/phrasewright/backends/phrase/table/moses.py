"""Conversion between the phrase table and Moses's text tables."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.table.table import (
    ENTRY,
    PROFILE,
    REORDERING,
    SCORES,
    PhraseTable,
    build_table_branch,
    decode_links,
    join_table_branches,
)
from phrasewright.corpus.sentences import Sentences
from phrasewright.errors import InputError
from phrasewright.formats.arpa import split_fields
from phrasewright.formats.moses_tables import MIN_SCORE, Row, format_scores, parse_log_scores, read_rows
from phrasewright.formats.pharaoh import format_links, parse_links
from phrasewright.kernels.arrays import Floats, Ints, Longs, compute_offsets, rank_keys
from phrasewright.kernels.trie import iter_level_strings

MAX_PHRASE_LENGTH = 20  # Moses's own default limit


class TextTable(NamedTuple):
    """A phrase table in the order of its file."""

    sources: Sentences  # one for each run of rows with the same source
    source_indices: Ints
    table: PhraseTable  # without nodes


def read_tables(
    phrases: Path,
    reordering: Path | None,
    get_source_id: Callable[[str], int],
    get_target_id: Callable[[str], int],
) -> TextTable:
    """Return the table in the files `phrases` and `reordering`, with word ids from the two callbacks."""
    sources: list[list[int]] = []
    shapes: dict[tuple[str, int, int], int] = {}
    masks: list[list[int]] = []
    words, columns, scores, keys = array("i"), array("i"), array("f"), array("q")
    last_source = None
    for row in read_rows(phrases):
        if row.source != last_source:
            sources.append(list(map(get_source_id, split_fields(row.source))))
            last_source = row.source
        target = split_fields(row.target)
        shape = shapes.setdefault((row.links, len(sources[-1]), len(target)), len(masks))
        if shape == len(masks):
            masks.append(_parse_link_masks(phrases, row, len(sources[-1]), len(target)))
        columns.extend((len(sources) - 1, len(words), shape))
        words.extend(map(get_target_id, target))
        scores.extend(parse_log_scores(phrases, row, len(SCORES)))
        keys.append(hash((row.source, row.target)))
    if not sources:
        raise InputError(f"{phrases} has no phrase pairs. Check that it is the right file.")
    entries = np.zeros(len(keys), ENTRY)
    source_indices, entries["target"], entries["shape"] = np.reshape(columns, (-1, 3)).T
    entries["scores"] = np.maximum(np.reshape(scores, (-1, len(SCORES))), MIN_SCORE)
    entries["profile"], profiles = _read_reordering(reordering, np.array(keys))
    width = max(map(len, masks))
    shape_rows = np.array([[len(row), *row, *[0] * (width - len(row))] for row in masks], np.int32)
    table = PhraseTable(None, entries, np.pad(np.array(words), (0, width + 1)), shape_rows, profiles)
    return TextTable(Sentences.from_lists(sources), source_indices, table)


def _parse_link_masks(path: Path, row: Row, source_length: int, target_length: int) -> list[int]:
    if max(source_length, target_length) > MAX_PHRASE_LENGTH:
        raise InputError(
            f"{path}, line {row.line}: a phrase has over {MAX_PHRASE_LENGTH} words. Filter such pairs out."
        )
    masks = [0] * target_length
    try:
        for source, target in parse_links(row.links):
            masks[target] |= 1 << range(source_length)[source]
    except IndexError, InputError:
        raise InputError(
            f"{path}, line {row.line}: the links {row.links!r} do not fit the phrases. Correct them."
        ) from None
    return masks


def _read_reordering(path: Path | None, pair_keys: Longs) -> tuple[Ints, Floats]:
    """Return the profile id for each of `pair_keys`, and the profiles in `path`.

    Profile 0 is all zeros, which is what Moses assigns to a missing pair.
    """
    profile_ids: dict[str, int] = {}
    profiles, keys, key_profiles = [[0.0] * len(REORDERING)], array("q", [0]), array("i", [0])
    for row in read_rows(path) if path else ():
        if path and row.scores not in profile_ids:
            profile_ids[row.scores] = len(profiles)
            profiles.append(parse_log_scores(path, row, len(REORDERING)))
        keys.append(hash((row.source, row.target)))
        key_profiles.append(profile_ids[row.scores])
    order = np.argsort(keys)
    matches = order[np.searchsorted(keys, pair_keys, sorter=order) % len(order)]
    padded = np.pad(np.array(profiles, np.float32), ((0, 0), (0, len(PROFILE) - len(REORDERING))))
    return np.where(np.array(keys)[matches] == pair_keys, np.array(key_profiles)[matches], 0), padded


def index_table(text: TextTable, vocabulary_size: int) -> PhraseTable:
    """Return the table of `text` with its entries sorted by source phrase and indexed by a trie."""
    sources, lengths = text.sources, text.sources.get_lengths()
    prefix_ids = sources.words[sources.offsets[:-1]].astype(np.int64)  # of each phrase's prefix so far
    levels = [(np.zeros(vocabulary_size, np.int32), np.arange(vocabulary_size, dtype=np.int32))]
    for depth in range(1, int(lengths.max())):
        longer = np.flatnonzero(lengths > depth)
        prefixes, words = prefix_ids[longer], sources.words[sources.offsets[longer] + depth]
        prefix_ids[longer], first = rank_keys(prefixes * vocabulary_size + words)
        levels.append((prefixes[first].astype(np.int32), words[first]))
    starts = compute_offsets(np.array([len(words) for _, words in levels]))
    node = (starts[lengths - 1] + prefix_ids)[text.source_indices]
    entry_counts = np.split(np.bincount(node, minlength=starts[-1]), starts[1:-1])
    nodes = join_table_branches([build_table_branch(levels, entry_counts)])
    return text.table._replace(nodes=nodes, entries=text.table.entries[np.argsort(node, kind="stable")])


def format_tables(
    table: PhraseTable, source_words: Sequence[str], target_words: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Yield the phrase table lines and the reordering table lines of `table`, one source phrase at a time."""
    shapes, words = table.shapes.tolist(), [target_words[word] for word in table.words.tolist()]
    links = cache(lambda shape: format_links(decode_links(shapes[shape][1:])))
    reordering = cache(lambda profile: format_scores(table.profiles[profile, : len(REORDERING)].tolist()))
    bounds = table.nodes["entries"].tolist()
    for sources, node_slice in iter_level_strings(table.nodes, source_words):
        for node, source in enumerate(sources, start=node_slice.start):
            entries = table.entries[bounds[node] : bounds[node + 1]]
            phrase_lines, reordering_lines = [], []
            for first, shape, profile, scores in entries.tolist():
                pair = f"{source} ||| {' '.join(words[first : first + shapes[shape][0]])} |||"
                phrase_lines.append(f"{pair} {format_scores(scores.tolist())} ||| {links(shape)} ||| \n")
                reordering_lines.append(f"{pair} {reordering(profile)}\n")
            yield "".join(phrase_lines), "".join(reordering_lines)
