import re

import pytest
from document_samples import (
    check_identity,
    concatenations,
    list_sources,
    open_sample,
    translate_sample,
    uppercase_text,
)
from hypothesis import given

from phrasewright.errors import InputError

CUE_HEADER = "1\n00:00:01,000 --> 00:00:02,500\n"
NEXT_CUE = "\n\n2\n00:00:03,000 --> 00:00:04,000  X1:1 X2:2\n1984\n"


@pytest.mark.parametrize(
    ("cue", "units", "translations", "expected"),
    [
        ("We went\nhome.", ["We went home."], ["Nos fuimos a casa."], "Nos fuimos\na casa."),
        ("<i>We went</i>\n<i>home.</i>", ["We went home."], ["Fuimos a casa."], "<i>Fuimos\na casa.</i>"),
        ("- Who?\n<i>-Me.</i>", ["Who?", "Me."], ["¿Quién?", "Yo."], "- ¿Quién?\n<i>-Yo.</i>"),
        (
            "{\\an8}A <b>red</b> car",
            ["A <g1>red</g1> car"],
            ["Un auto <g1>rojo</g1>"],
            "{\\an8}Un auto <b>rojo</b>",
        ),
        ("<b>Exit</b>\nThis way", ["Exit", "This way"], ["Salida", None], "<b>Salida</b>\nThis way"),
        ("Go", ["Go"], ["palabra " * 6], "palabra palabra palabra\npalabra palabra palabra"),
        ("Go", ["Go"], ["<i>a</i>\n\n{\\b1} 2<3"], "‹i›a‹/i›\n(\\b1) 2<3"),
        ("We went\nhome.", ["We went home."], ["Sí,\nnos fuimos a casa."], "Sí,\nnos fuimos a casa."),
    ],
)
def test_cues_are_segmented_and_rewrapped(cue, units, translations, expected):
    assert list_sources("a.srt", CUE_HEADER + cue + NEXT_CUE) == units
    for newline in ("\n", "\r\n"):
        result = translate_sample("a.SRT", (CUE_HEADER + cue + NEXT_CUE).replace("\n", newline), translations)
        assert result == (CUE_HEADER + expected + NEXT_CUE).replace("\n", newline)


def test_cues_need_no_empty_line_between_them():
    assert list_sources("a.srt", f"{CUE_HEADER}One\n{CUE_HEADER}Two") == ["One", "Two"]


def test_text_without_timestamps_is_rejected():
    with pytest.raises(InputError, match="no line of times"):
        open_sample("a.srt", "Hello")


@given(concatenations("go,", "Go. ", " ", "\n", "- ", "<i>", "</i>", "<b>", "{\\an8}", "\\N", "\n\n", "字，"))
def test_only_the_words_change(cue):
    text = CUE_HEADER + cue + NEXT_CUE
    check_identity("a.srt", text)
    result = translate_sample("a.srt", text, uppercase_text)
    assert result.startswith(CUE_HEADER) and result.endswith(NEXT_CUE)
    assert re.sub(r"\s|</?i>", "", result.lower()) == re.sub(r"\s|</?i>", "", text.lower())


def test_a_real_file_keeps_its_timestamps(shared_data):
    data = (shared_data / "formats" / "formatting.en.srt").read_bytes()
    times = re.compile(r"\d+\r\n.*-->.*")
    assert times.findall(translate_sample("a.srt", data, uppercase_text)) == times.findall(data.decode())
