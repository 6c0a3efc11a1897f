import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.lines import read_lines
from phrasewright.metrics.aer import alignment_error_rate
from phrasewright.metrics.scores import score

LINKS = st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3)))


def test_a_possible_link_is_neither_required_nor_wrong():
    links, sure = [{(0, 0), (1, 1), (2, 2)}], [{(0, 0), (3, 3)}]
    assert alignment_error_rate(links, sure) == pytest.approx(60)
    assert alignment_error_rate(links, sure, [{(1, 1), (4, 4)}]) == pytest.approx(40)


@given(st.lists(st.tuples(LINKS, LINKS)))
def test_aer_is_symmetric_without_possible_links(pairs):
    predicted, gold = [a for a, _ in pairs], [b for _, b in pairs]
    assert alignment_error_rate(predicted, predicted) == 0
    assert 0 <= alignment_error_rate(predicted, gold) == alignment_error_rate(gold, predicted) <= 100


def test_length_mismatch_raises():
    with pytest.raises(InputError, match="2 sentences but gold links for 1"):
        alignment_error_rate([set(), set()], [set()])


@pytest.mark.parametrize(
    ("corpus", "aligner", "expected"),
    [
        ("hansards-en-fr/enfr", "fast_align.grow-diag", 10.48),
        ("hansards-en-fr/enfr", "mgiza.grow-diag", 5.94),
        ("hansards-en-fr/enfr", "awesome-align", 4.07),
        ("wpt-ro-en/roen", "fast_align.grow-diag", 32.08),
        ("wpt-ro-en/roen", "mgiza.grow-diag", 27.92),
        ("wpt-ro-en/roen", "awesome-align", 20.75),
    ],
)
def test_aer_matches_published_values(shared_data, corpus, aligner, expected):
    prefix = shared_data / "alignments" / corpus
    [result] = score(read_lines(f"{prefix}.{aligner}.out"), [read_lines(f"{prefix}.gold")], ["aer"])
    assert result.value == pytest.approx(expected, abs=0.005)
