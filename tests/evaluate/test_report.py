import base64
import hashlib
import json
from collections import Counter
from pathlib import Path

import pytest
from lxml import html

from phrasewright.evaluate.report import analysis
from phrasewright.metrics.scores import compare

MARKUP = '</script><img src=x> "{{ 7 * 7 }}" <!-- &amp; 😀'


def read_page():
    return html.fromstring(Path("report.html").read_text("utf-8"))


def test_the_page_has_every_section_loads_nothing_and_keeps_text_as_text(run, write):
    (
        write("ref", f"{MARKUP} uno", "dos sino"),
        write("a&b", f"{MARKUP} una", "dos pero"),
        write("labels", "<i>x", "sino"),
    )
    write("errors", f"{MARKUP} [AGR una AGR]")
    options = "--source ref --mqm errors --challenge a&b --labels labels --metric all"
    run(f"report a&b ref --ref ref {options} --title", MARKUP)
    root = read_page()
    assert [section.get("id") for section in root.iter("section")] == [
        "scores",
        "plots",
        "ngrams",
        "mqm",
        "challenge",
        "segments",
    ]
    assert root.findtext(".//h1") == MARKUP
    assert not root.xpath("//img | //i | //link | //*[@src] | //a[not(starts-with(@href, '#'))]")
    data, script = root.iter("script")
    digest = base64.b64encode(hashlib.sha256(script.text.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}'" in root.xpath("string(//meta[@http-equiv]/@content)")
    text, _, changed, missed, errors = json.loads(data.text)["rows"][0][3][0]
    assert (text, errors) == (f"{MARKUP} una", ["Agreement (minor) una"])
    assert changed == missed == [len(MARKUP) + 1, 3]


@pytest.mark.parametrize(
    ("arguments", "sections"),
    [("one --ref one --resamples 0", 3), ("blank blank --ref blank", 4), ("--mqm one", 1)],
)
def test_minimal_reports_have_the_expected_sections(run, write, arguments, sections):
    write("one", "uno"), write("blank", "")
    run(f"report {arguments}")
    assert len(read_page().findall(".//section")) == sections


def test_only_an_earlier_report_is_replaced(run, write):
    write("one", "uno")
    run("report one --ref one")
    run("report one --ref one --title Again")
    assert read_page().findtext(".//h1") == "Again"
    write("notes", "text")
    with pytest.raises(SystemExit, match="notes exists"):
        run("report one --ref one -o notes")


def test_scores_are_bucketed_by_length():
    reference = ["a b", "c " * 10, "d e"]
    [scores] = compare([["a x", "c " * 10, "d e"]], [reference], ["wer"], resamples=0)
    assert analysis.score_by_length(scores, [line.split() for line in reference]) == [
        ("0–9", 2, [25]),
        ("10–19", 1, [0]),
    ]


def test_word_accuracy_is_bucketed_by_frequency():
    buckets = analysis.score_by_frequency([[["a", "a", "new"]]], [["a", "b", "new"]], Counter(a=3, b=4))
    assert buckets == [("0", 1, [100]), ("2–4", 2, [50])]


def test_ngrams_won_are_listed_whole_and_once():
    reference = [["the", "red", "door"]] * 3
    (won, lost), (_, other_lost) = analysis.compare_ngram_matches(
        [reference, [["red", "x"]] * 3], [reference]
    )
    assert (won, lost, other_lost) == ([("the red door", 3, 0)], [], [("the red door", 0, 3)])
