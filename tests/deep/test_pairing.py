import pytest
from treebanks import parse_tree

from phrasewright.deep.generation.pairing import balance_marks, count_pairs

PAIRS = {"Quote": {"“": "”", "«": "»"}, "Bracket": {"(": ")"}}


def test_pairs_are_counted_from_the_treebank():
    marks = ["«»", "“”", "“”", "“»", "()", "(”", ",,"]
    trees = [parse_tree(f"{left}//PUNCT/2/punct a//X/0/root {right}//PUNCT/2/punct") for left, right in marks]
    pairs = count_pairs(trees)
    assert pairs == PAIRS and next(iter(pairs["Quote"])) == "“"


@pytest.mark.parametrize(
    ("enclosed", "given", "expected"),
    [
        ({2: "Quote"}, "a b«c».", "a b«c»."),
        ({2: "Quote"}, "a,«b c.", "a,«b c»."),
        ({2: "Quote"}, "a b c.”", "a“b c.”"),
        ({2: "Quote"}, "a«b c”", "a«b c»"),
        ({2: "Bracket"}, "a,b c.", "a,(b c)."),
        ({0: "Quote", 2: "Bracket"}, "a b c", "“a(b c)”"),
        ({0: "Quote", 2: "Quote"}, "a«b c»", "“a«b c»”"),
        ({1: "Quote", 2: "Bracket"}, "a b c", "a(“b”c)"),
        ({}, "a(b,c”.", "a b,c."),
    ],
)
def test_no_mark_is_left_unpaired(enclosed, given, expected):
    nodes = parse_tree("a//X/0/root b//X/3/dep c//X/1/dep")
    for index, enclosure_type in enclosed.items():
        nodes[index].deep_feats = f"Enclosed={enclosure_type}"
    assert balance_marks(nodes, parse_gaps(given), PAIRS) == parse_gaps(expected)


def parse_gaps(text):
    return [list(gap) for gap in text.replace(" ", "").replace("b", "a").replace("c", "a").split("a")]
