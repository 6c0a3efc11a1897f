import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.pharaoh import format_links, parse_links


def test_links_are_written_source_first():
    assert format_links([(0, 0), (1, 12)]) == "0-0 1-12"
    assert parse_links(" 0-0\t1-12 \r") == [(0, 0), (1, 12)]


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 5000))))
def test_round_trip(links):
    assert parse_links(format_links(links)) == links


@pytest.mark.parametrize("word", ["3", "1-", "-1-2", "1p2", "1-2-3"])
def test_a_bad_link_is_named(word):
    with pytest.raises(InputError, match=f"'{word}' is not a word link"):
        parse_links(f"0-0 {word}")
