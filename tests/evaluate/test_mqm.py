import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment, Annotation
from phrasewright.evaluate.mqm.files import read_annotations, read_hierarchy, write_annotations
from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.evaluate.mqm.inline import format_tags, parse_tags
from phrasewright.evaluate.mqm.proposals import propose
from phrasewright.evaluate.mqm.tally import compute_penalty, tally
from phrasewright.formats.lines import read_lines

HEADER = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment"
TEXTS = st.lists(
    st.sampled_from(["a", "B", " ", "[", "]", "\\", "OMS", "add", ":auto", "}"]), max_size=10
).map("".join)


def list_spans(text, errors):
    return [(MQM.get_tag(error.type), text[error.start : error.end]) for error in errors]


@pytest.mark.parametrize(
    ("line", "text", "expected_spans", "problem"),
    [
        ("la [AGR casa rojo AGR] [OMS] es", "la casa rojo es", [("AGR", "casa rojo"), ("OMS", "")], None),
        ("[WOR a [OMS] [num 5 num] WOR]", "a 5", [("WOR", "a 5"), ("OMS", ""), ("NUM", "5")], None),
        ("[WOR a [WOR] b WOR]", "a b", [("WOR", "a b"), ("WOR", "")], None),
        (
            "[NUM2.5 NUM] [ADDa másADD] [ADD (ADD]",
            "2.5 a más (",
            [("NUM", "2.5"), ("ADD", "a más"), ("ADD", "(")],
            None,
        ),
        ("[sic] [ACME] [Add] \\[date\\] C:\\x", "[sic] [ACME] [Add] [date] C:\\x", [], None),
        ("[WOR a b WPR] c", "a b c", [("WOR", "a b")], "WPR] is read as WOR]"),
        ("[NUM 22 NUM} c", "22 c", [("NUM", "22")], "NUM} is read as NUM]"),
        ("[FW de [FW] c", "de  c", [("FW", "de ")], "[FW] is read as FW]"),
        ("[OMS a[OMS][OMS b OMS] OMS]", "ab", [("OMS", "ab"), ("OMS", ""), ("OMS", "b")], None),
        ("a [FW b [ADD c ADD]", "a b c", [("FW", ""), ("ADD", "c")], "[FW is never closed"),
        ("a b FW] [OMS]", "a b ", [("OMS", "")], "FW] closes nothing"),
        ("[OMS] date} {NUM}", "date} {NUM}", [("OMS", "")], None),
        ("[XYZ a XYZ]", "[XYZ a XYZ]", [], "XYZ] is not a known tag"),
    ],
)
def test_parse_tags_handles_valid_and_malformed_tags(line, text, expected_spans, problem):
    plain, errors, problems = parse_tags(line)
    assert (plain, list_spans(plain, errors)) == (text, expected_spans)
    assert [item[: len(problem or "")] for item in problems] == ([problem] if problem else [])


@given(TEXTS, st.data())
def test_tags_are_read_back_as_written(text, data):
    offset = st.integers(0, len(text))
    errors = [
        Annotation(
            path, *sorted(data.draw(st.tuples(offset, offset))), severity, automatic=severity == "major"
        )
        for path, severity in zip(
            data.draw(st.sets(st.sampled_from(list(MQM.tags)), max_size=3)), MQM.severities, strict=False
        )
    ]
    plain, parsed, problems = parse_tags(format_tags(text, errors))
    assert (plain, set(parsed), problems) == (text, set(errors), [])


@pytest.mark.parametrize("name", ["t.tsv", "t.csv", "t.xlsx"])
@pytest.mark.parametrize("text", ['=A1 "b"\tc\nd', '"uno, dos"', '"=1+1"'])
def test_tables_are_read_back_as_written(tmp_path, name, text):
    errors = (
        Annotation("Accuracy/Omission", 0, 3, "major", in_source=True, comment="lost"),
        Annotation("Design/Layout", 2, 4, automatic=True),
    )
    segments = [
        AnnotatedSegment("s", 4, text, errors, "one two", "r", "doc", "2"),
        AnnotatedSegment("s", 5, text),
    ]
    for number, subset in enumerate([segments, segments[1:]]):
        write_annotations(tmp_path / f"{number}{name}", subset)
        assert read_annotations([tmp_path / f"{number}{name}"])[0] == subset


def test_scores_average_raters_and_then_segments(run, write):
    write(
        "t.tsv",
        HEADER,
        "A\td\t1\t1\tr1\tx\t<v>a</v> b\tAccuracy/Mistranslation\tMajor",
        "A\td\t1\t1\tr1\tx\ta <v>b</v>\tFluency/Punctuation\tMinor",
        "A\td\t1\t1\tr2\tx\ta b\tNo-error\tNo-error",
        'A\td\t2\t2\tr1\tx\t<v>"c</v>\tNon-translation!\tMajor',
        "A\td\t2\t2\tautomatic\tx\tc\tword order\tminor",
    )
    proposed, rated = json.loads(run("mqm score t.tsv --json"))
    assert (proposed["automatic"], proposed["score"]) == (True, 1)
    assert (rated["segments"], rated["errors"], rated["score"]) == (2, 3, pytest.approx((5.1 / 2 + 25) / 2))
    assert [(item["type"], item["count"], item["total"]) for item in rated["types"][:2]] == [
        ("Accuracy", 0, 1),
        ("Accuracy/Mistranslation", 1, 1),
    ]
    with pytest.raises(SystemExit, match="--system and --rater"):
        run("mqm convert t.tsv")
    assert (
        run("mqm convert t.tsv --rater r1")
        == '[MIST8:major a MIST8] [PUNCT b PUNCT]\n[NONT8:major "c NONT8]\n'
    )
    assert "Punctuation" in run("mqm list t.tsv")
    with pytest.raises(SystemExit, match=r"t\.tsv, line 2: There is no severity called 'Big'"):
        run("mqm score", write("t.tsv", HEADER, "A\td\t1\t1\tr\tx\ta\tOther\tBig"))


def test_the_hierarchy_can_be_extended(run, write):
    write(
        "h.csv", "Type;Tag;Severity;Weight", "Style/Gender bias;bias;;", ";;blocker;100", "Style;;minor;0,5"
    )
    write("text", "[BIAS él BIAS] [OMS:Blocker]", "", "bien")
    assert json.loads(run("mqm score text --hierarchy h.csv --json"))[0]["score"] == 100.5 / 2
    assert "Gender bias" in run("mqm types --hierarchy h.csv")
    with pytest.raises(InputError, match=r"h\.csv, line 2: .*OMS is already"):
        read_hierarchy(write("h.csv", "type,tag,severity,weight", "New,OMS,,"))
    with pytest.raises(InputError, match="no type called 'Stlye'"):
        read_hierarchy(write("h.csv", "type,tag,severity,weight", "Stlye,,,2"))


@pytest.mark.parametrize("name", ["TMA", "tense/ mood/ aspect", "Fluency/Tense, mood, aspect"])
def test_a_type_is_found_by_any_of_its_names(name):
    assert MQM.find(name) == "Fluency/Grammar/Word form/Tense, mood, aspect"


def test_span_outside_the_text_raises():
    with pytest.raises(InputError, match="from 2 to 9"):
        AnnotatedSegment("s", 1, "abc", (Annotation("Other", 2, 9),))


@pytest.mark.parametrize(
    ("output", "post_edit", "expected_spans"),
    [
        ("abra la puerta", "abra la puerta roja", [("OMS", "")]),
        ("abra ya la puerta", "abra la puerta", [("ADD", "ya")]),
        ("abra la roja puerta ya", "abra la puerta roja ya", [("WOR", "puerta")]),
        ("abra la puertas rojo", "abra las puertas rojas", [("WFRM", "la"), ("WFRM", "rojo")]),
        ("en 2006 hubo 1,500", "en 2016 hubo 1.500", [("NUM", "2006"), ("NUM", "1,500")]),
        ("abra la Door", "abra la puerta", [("NT8", "Door")]),
        (
            "abra el cajón de siria",
            "abra el sobre de Siria.",
            [("MIST8", "cajón"), ("SPL", "siria"), ("TYPO", "")],
        ),
        ("de ahí salen tres gatos negros", "ahí salen tres gatos negros de", [("ADD", "de"), ("OMS", "")]),
    ],
)
def test_propose_classifies_edits(output, post_edit, expected_spans):
    [segment] = propose([output], [post_edit], ["open the door"], "es")
    assert list_spans(output, segment.errors) == expected_spans
    assert all(error.automatic for error in segment.errors)


@given(*[st.lists(st.sampled_from(["casa", "casas", "la", "La", "7", "8", ",", "open"]), max_size=8)] * 2)
def test_errors_are_proposed_just_when_the_post_edit_differs(output, post_edit):
    segments = propose([" ".join(output)], [" ".join(post_edit)], ["open"])
    assert any(segment.errors for segment in segments) == (output != post_edit)


def test_proposals_stay_labelled_in_both_formats(run, write):
    write("out", "en 2006", "", "bien"), write("edit.es", "en 2016", "", "bien")
    for name in ("errors.txt", "errors.tsv"):
        run("mqm propose out --post-edit edit.es -o", name)
        assert "(automatic)" in run("mqm score", name)
    assert read_lines("errors.txt") == ["en [NUM:major:auto 2006 NUM]", "", "bien"]


def test_scores_match_published_ted_scores(shared_data):
    directory = shared_data / "systems/mqm-ted-en-de"
    segments, _ = read_annotations([directory / "mqm_ted_ende.tsv.gz"])
    rows = map(str.split, read_lines(directory / "mqm_ted_ende.avg_seg_scores.tsv.gz")[1:])
    published = {
        (name.removesuffix("-A"), int(line)): -float(score) for name, score, line in rows if score != "None"
    }
    assert {(item.system, item.line): compute_penalty(item) for item in segments} == pytest.approx(published)
    scores = [(item.system, round(item.score, 2)) for item in tally(segments)]
    assert scores[:2] + scores[-1:] == [("ref", 0.91), ("Facebook-AI", 1.06), ("Nemo", 2.14)]


def test_counts_match_the_dissertation(shared_data, write):
    lines = read_lines(shared_data.parent / "papers/phrase-based-smt.txt")
    segments, problems = read_annotations([write("annexes", *lines[886:929], *lines[1075:1096])])
    [result] = tally(segments)
    published = {
        row[1].upper(): int(row[2])
        for line in lines[430:460]
        if len(row := line.split("\t")) == 4 and row[2].isdigit()
    }
    assert {MQM.get_tag(item.type): item.count for item in result.types if item.count} == published
    assert (result.errors, len(problems)) == (222, 6)
    assert "annexes, line 28: AGRM] is read as AGR]" in problems


def test_unreviewed_annotations_produce_warnings(write):
    _, warnings = read_annotations([write("plain", "a b"), write("half", "[WOR a WOR] [ADD:auto b ADD]")])
    assert warnings == [
        "plain has no error tags, so it counts as free of errors",
        "half: errors that are still marked automatic count with the rest: 1",
    ]
