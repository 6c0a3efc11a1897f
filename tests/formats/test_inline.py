import pytest
from document_samples import concatenations
from hypothesis import given

from phrasewright.formats.inline import Code, Role, TaggedSegment, pair_codes, read_tags


def parse_pieces(text):
    """Return the `

    `-separated pieces of `text`: `(b` opens the pair b, `b)` closes it, `!n` is standalone.
    """
    roles = {word: Role.OPEN for word in text.split("|") if word[0] == "("}
    roles |= {word: Role.CLOSE for word in text.split("|") if word[-1] == ")"}
    roles |= {word: Role.STANDALONE for word in text.split("|") if word[0] == "!"}
    return [Code(roles[word], word, word.strip("(!)")) if word in roles else word for word in text.split("|")]


def format_pieces(parsed):
    return "|".join(piece if isinstance(piece, str) else piece.native for piece in parsed)


SOURCE = TaggedSegment(parse_pieces("(a|one|(b|two|b)|a)|!n|(c|three|c)"))


def test_tags_are_numbered_in_order():
    assert SOURCE.text == "<g1>one<g2>two</g2></g1><x3/><g4>three</g4>"
    assert SOURCE.parse_translation(SOURCE.text) == SOURCE.pieces


def test_unpaired_codes_get_standalone_tags():
    assert TaggedSegment(parse_pieces("z)|(a|x|(b|y|a)|b)")).text == "<x1/><g2>x<x3/>y</g2><x4/>"


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("<g4>3</g4><x3/><g2><g1>1</g1>2</g2>", "(c|3|c)|!n|(b|(a|1|a)|2|b)"),
        ("none", "none|(a|(b|b)|a)|!n|(c|c)"),
        ("<x3 />a<x3/><g9>b</g9><x4/>", "!n|ab|(a|(b|b)|a)|(c|c)"),
        ("<g1>1<g2>2</g1>3</g2><x3/><g4>4", "(a|1|(b|2|b)|a)|3|!n|(c|4|c)"),
        ("</g4><g4>4<g1>1</g1></g4><g4>5</g4>", "(c|4|c)|(a|1|a)|5|(b|b)|!n"),
    ],
)
def test_invalid_tags_are_repaired(translation, expected):
    assert format_pieces(SOURCE.parse_translation(translation)) == expected


def test_text_that_looks_like_a_tag_stays_text():
    tagged = TaggedSegment(parse_pieces("Type <g|1> or <b>|(b|<x2/>|b)"))
    assert tagged.text == "Type <g1> or <b><g3><x2/></g3>"
    assert format_pieces(tagged.parse_translation("<g3><g1></g3><x2/><b>")) == "(b|<g1>|b)|<x2/><b>"


def test_a_translation_takes_the_numbers_of_its_source():
    target = parse_pieces("(c|tres|c)|!new|(a|uno|a)|!n")
    assert SOURCE.tag_translation(target) == "<g4>tres</g4><x5/><g1>uno</g1><x3/>"


def test_tags_are_read_without_a_source():
    parsed = read_tags("a<g2>b<g1></g2><x3/>")
    assert format_pieces(parsed) == "a|<g2>|b<g1>|</g2>|<x3/>"
    assert [piece.key for piece in parsed if isinstance(piece, Code)] == [2, 2, 3]


@given(
    concatenations("<g1>", "</g1>", "<g2>", "</g2>", "<x3/>", "<g4>", "</g4>", "<x1/>", "</g7>", "w", "<b>")
)
def test_any_translation_gives_each_code_once_and_well_nested(translation):
    parsed = SOURCE.parse_translation(translation)
    codes = [piece for piece in parsed if isinstance(piece, Code)]
    assert sorted(map(id, codes)) == sorted(id(piece) for piece in SOURCE.pieces if isinstance(piece, Code))
    assert len(pair_codes(parsed)) == 6
    text = "".join(piece for piece in parsed if isinstance(piece, str))
    assert text.count("w") == translation.count("w") and "<g" not in text
