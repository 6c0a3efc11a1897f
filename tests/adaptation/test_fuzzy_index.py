"""The fuzzy index, compared with a full scan."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from phrasewright.adaptation.fuzzy_index import IndexSearcher, build_index, is_valid_index
from phrasewright.corpus.sentences import Sentences

sentences = st.lists(st.sampled_from([0, 1, 2, 63, 64, 129, 255]), max_size=12)


@given(st.lists(sentences, max_size=30), sentences, st.sampled_from([0.3, 0.5, 0.7, 1.0]), st.integers(1, 5))
def test_the_index_finds_what_a_full_scan_finds(stored, query, min_similarity, max_count):
    index = build_index(np.arange(len(stored)), Sentences.from_lists(stored))
    searcher = IndexSearcher(index)
    searcher.exclude_segments([0])
    scored = [
        (round(Levenshtein.normalized_similarity(query, sentence), 6), segment_id)
        for segment_id, sentence in enumerate(stored)
    ]
    expected = sorted(row for row in scored[1:] if row[0] >= min_similarity and query)[::-1][:max_count]
    results = searcher.find_nearest(bytes(query), min_similarity, max_count)
    assert is_valid_index(index)
    assert [segment_id for _, segment_id in results] == [segment_id for _, segment_id in expected]
    assert [similarity for similarity, _ in results] == pytest.approx(
        [similarity for similarity, _ in expected], abs=1e-5
    )


def test_an_index_with_out_of_range_offsets_is_invalid():
    index = build_index(np.arange(2), Sentences.from_lists([[1, 2], [3]]))
    assert not is_valid_index(index._replace(hashes=index.hashes[:2]))
