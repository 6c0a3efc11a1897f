import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import VOCABULARY_SIZE, build_aligned_text, linked_pairs

from phrasewright.align.pins import pin_matching_tokens
from phrasewright.backends.phrase.table.build import build_table
from phrasewright.backends.phrase.table.moses import format_tables
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.backends.phrase.table.table import is_valid_table

NAMES = [str(word) for word in range(VOCABULARY_SIZE)]
corpora = st.lists(linked_pairs(), min_size=1, max_size=4)


def read_rows(table):
    """Return the four probabilities and six orientation scores in `table` by (source, target)."""
    phrases, reordering = (
        "".join(lines).splitlines() for lines in zip(*format_tables(table, NAMES, NAMES), strict=True)
    )
    fields = [
        (first.split(" ||| "), second.split(" ||| "))
        for first, second in zip(phrases, reordering, strict=True)
    ]
    return {
        (first[0], first[1]): [float(value) for value in f"{first[2]} {second[2]}".split()]
        for first, second in fields
    }


def extract_reference_pairs(pairs, max_length):
    """Return each occurrence's (backward, forward) orientations by (source, target), by brute force."""
    occurrences = defaultdict(list)
    for source, target, links in pairs:
        corners = links | {(-1, -1), (len(source), len(target))}
        for start, first, width, height in product(
            range(len(source)), range(len(target)), *[range(1, max_length + 1)] * 2
        ):
            end, last = start + width, first + height
            sides = [(start <= i < end, first <= j < last) for i, j in links]
            if (
                end <= len(source)
                and last <= len(target)
                and (True, True) in sides
                and all(a == b for a, b in sides)
            ):
                corner_pairs = [((start - 1, first - 1), (end, first - 1)), ((end, last), (start - 1, last))]
                orientations = [
                    {(True, False): 0, (False, True): 1}.get((a in corners, b in corners), 2)
                    for a, b in corner_pairs
                ]
                occurrences[
                    " ".join(map(str, source[start:end])), " ".join(map(str, target[first:last]))
                ].append(orientations)
    return occurrences


@given(corpora, st.integers(1, 7))
def test_pairs_probabilities_and_orientations_match_the_reference(pairs, max_length):
    table = build_table(
        build_aligned_text(pairs), VOCABULARY_SIZE, PhraseSettings.create_exhaustive(max_length)
    )
    assert is_valid_table(table, VOCABULARY_SIZE, VOCABULARY_SIZE)
    rows, expected = read_rows(table), extract_reference_pairs(pairs, max_length)
    assert rows.keys() == expected.keys()
    for (source, target), orientations in expected.items():
        totals = [
            sum(len(others) for pair, others in expected.items() if pair[side] == phrase)
            for side, phrase in ((1, target), (0, source))
        ]
        assert rows[source, target][0:3:2] == pytest.approx(
            [len(orientations) / total for total in totals], rel=1e-4
        )
        counts = [
            sum(orientation[side] == orientation_type for orientation in orientations)
            for side in (0, 1)
            for orientation_type in range(3)
        ]
        assert rows[source, target][4:] == pytest.approx(
            [(count + 0.5) / (len(orientations) + 1.5) for count in counts], rel=1e-4
        )


def test_lexical_weights_average_over_links_and_use_the_empty_word():
    pairs = [([7, 8], [7, 9], {(0, 0), (1, 0)}), ([7], [8, 10], {(0, 0)})]
    rows = read_rows(
        build_table(build_aligned_text(pairs), VOCABULARY_SIZE, PhraseSettings.create_exhaustive())
    )
    assert rows["7 8", "7 9"][1:4:2] == pytest.approx([1 / 2 * 1 / 2, (1 / 2 + 1) / 2 * 1 / 2])


@given(corpora)
def test_smoothed_probabilities_sum_to_at_most_one(pairs):
    sums = Counter()
    for (source, _), values in read_rows(
        build_table(build_aligned_text(pairs), VOCABULARY_SIZE, PhraseSettings())
    ).items():
        assert all(0 < value <= 1 + 1e-5 and math.isfinite(value) for value in values)
        sums[source] += values[2]
    assert all(total <= 1 + 1e-5 for total in sums.values())


@given(corpora)
def test_no_phrase_adds_drops_or_swaps_pinned_words(pairs):
    text = build_aligned_text(pairs)
    text, pins = pin_matching_tokens(
        text, tuple(np.where(side.words < 10, side.words, 0) for side in text[:2])
    )
    for pair in read_rows(build_table(text, VOCABULARY_SIZE, PhraseSettings.create_exhaustive(), pins=pins)):
        source, target = ([word for word in side.split() if int(word) < 10] for side in pair)
        assert source == target
