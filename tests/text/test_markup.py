import re
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from phrasewright.text.markup import extract_tags, project_tags
from phrasewright.text.tokens import Tokenizer

TOKENIZER = Tokenizer("en")
TAGGED_TEXTS = st.recursive(
    st.just("w "),
    lambda inner: st.lists(inner, min_size=1, max_size=3).flatmap(
        lambda parts: st.sampled_from(["{}", "<b>{}</b>", "<i>{}</i>"]).map(
            lambda template: template.format("".join(parts))
        )
    ),
    max_leaves=8,
)


def reorder_words(text, origins):
    words, root = extract_tags(text, TOKENIZER.tokenize(text))
    before, after = project_tags(root, origins)
    tagged_words = [
        before[index] + (words[origin].text if origin >= 0 else "_") + after[index]
        for index, origin in enumerate(origins)
    ]
    return root.opening + " ".join(tagged_words) + root.closing


def test_tags_follow_their_words():
    assert reorder_words("the <b>red</b> <i>car</i> .", [0, 2, 1, 3]) == "the <i>car</i> <b>red</b> ."
    assert reorder_words("a <b>b <i>c</i></b> d", [3, 2, -1, 1, 0]) == "d <b><i>c</i> _ b</b> a"


def test_leading_and_trailing_tags_keep_their_position():
    assert reorder_words("</p><li><b>a b</b><br>", [1, 0]) == "</p><li><b>b a</b><br>"


def test_tags_are_kept_when_their_words_are_deleted():
    assert reorder_words("a <b>b</b> c", [0, 2]) == "a<b></b> c"


@given(TAGGED_TEXTS, st.data())
def test_any_reordering_keeps_every_tag_once_and_well_nested(text, data):
    origins = data.draw(st.lists(st.integers(-1, text.count("w") - 1), min_size=1, max_size=10))
    result = reorder_words(text, origins)
    assert sorted(re.findall("<.*?>", result)) == sorted(re.findall("<.*?>", text))
    assert "".join(ElementTree.fromstring(f"<x>{result}</x>").itertext()).split() == [
        "w" if index >= 0 else "_" for index in origins
    ]
