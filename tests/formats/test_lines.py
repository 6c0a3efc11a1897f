import bz2
import gzip
import io
import lzma
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats import lines as lines_module
from phrasewright.formats.lines import iter_utf8_lines, read_lines, stream_lines

SPANISH = ["¿Añadió el niño más azúcar?", "", "Sí: “dos” cucharadas, 3 €."]
TEXT = "\n".join(SPANISH) + "\n"
COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
ANY_LINE = st.text(st.characters(codec="utf-8", exclude_characters="\n\0\ufeff")).map(
    lambda s: s.rstrip("\r")
)


class ChunkedStream(io.BytesIO):
    """A pipe that delivers `size` bytes at a time."""

    def __init__(self, data, size):
        super().__init__(data)
        self.size = size

    def read1(self, _):
        return super().read1(self.size)


def read_stream(data, size, *options):
    return [line for batch in stream_lines(ChunkedStream(data, size), "input", *options) for line in batch]


@pytest.fixture(scope="module")
def save_file(tmp_path_factory):
    directory = tmp_path_factory.mktemp("mis años")

    def save_file(data, name="input"):
        (directory / name).write_bytes(data)
        return directory / name

    return save_file


@pytest.fixture(params=["file", "redirect", "pipe"])
def line_reader(request, save_file):
    """Provide each way to read lines: from a file, a redirected file and a pipe."""
    if request.param == "file":
        return lambda data, *options: read_lines(save_file(data), *options)
    return lambda data, *options: read_stream(data, 65536 if request.param == "redirect" else 3, *options)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_common_encodings_and_line_endings_are_read(line_reader, encoding, ending):
    assert line_reader(TEXT.replace("\n", ending).encode(encoding), "es") == SPANISH


@pytest.mark.parametrize(
    ("language", "encoding", "line"),
    [
        ("ru", "cp1251", "Нажмите красную кнопку."),
        ("pl", "cp1250", "Naciśnij żółty przycisk, aby włączyć."),
        ("el", "cp1253", "Πατήστε το κόκκινο κουμπί."),
        ("th", "cp874", "กดปุ่มสีแดงเพื่อเริ่มต้น"),
        ("ja", "cp932", "赤いボタンを押してください。"),
        ("zh", "gbk", "请按红色按钮开始。"),
        ("es", "cp1252", "ñ"),
        ("es", "utf-16-be", "\ufeffañadir"),
    ],
)
def test_the_language_gives_the_code_page(line_reader, language, encoding, line):
    assert line_reader(f"{line}\n".encode(encoding), language) == [line.lstrip("\ufeff")]


@pytest.mark.parametrize("encoding", ["cp850", "utf-16-le"])
def test_an_explicit_encoding_is_used(line_reader, encoding):
    assert line_reader("año\nmás\n".encode(encoding), "es", encoding) == ["año", "más"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", []),
        ("\ufeff", []),
        ("\n", [""]),
        ("a\n\nb", ["a", "", "b"]),
        ("a\rb\u2028c\x85d\x0ce\x0bf\x1cg\nh\ri", ["a\rb\u2028c\x85d\x0ce\x0bf\x1cg", "h\ri"]),
        ("\ufeffa\n\ufeffb\n", ["a", "b"]),
        ("a\0b\n", ["a\0b"]),
        ("BZh9 is text\n", ["BZh9 is text"]),
    ],
)
def test_lines_end_only_at_line_terminators(line_reader, save_file, text, lines):
    assert line_reader(text.encode(), "en") == lines
    assert list(iter_utf8_lines(save_file(text.encode()))) == lines


@pytest.mark.parametrize(
    "line",
    [
        "Ã©Ã±Â¿ â€œ",
        "# coding: cp1252 é",
        "+/v8 é",
        "\x1b[0m\x01\x02\x03é",
        "<s> </s> <unk> | ||| [] ((( &amp; %1$s {name} 👩‍🔬",
        "हिन्दी தமிழ் می\u200cخواهم e\u0301",
    ],
)
def test_unusual_utf8_is_still_utf8(line_reader, line):
    assert line_reader(f"{line}\n".encode(), "es") == [line]


@settings(max_examples=300)
@given(st.lists(ANY_LINE), st.sampled_from(["es", "ru", "zh", "ja", "th", None]), st.integers(1, 40))
def test_any_utf8_is_read_as_utf8(save_file, lines, language, size):
    data = "".join(f"{line}\n" for line in lines).encode()
    assert read_lines(save_file(data), language) == read_stream(data, size, language) == lines
    assert list(iter_utf8_lines(save_file(data))) == lines


@pytest.mark.parametrize("damage", [b"\xff", b"\xe9", b"\xc3", b"\x81"])
@pytest.mark.parametrize("copies", [1, 300])
def test_damaged_utf8_is_rejected_by_line(line_reader, damage, copies):
    data = TEXT.encode() * copies + b"bot" + damage + b"n\n" + TEXT.encode()
    with pytest.raises(InputError, match=f"input, line {3 * copies + 1}: byte 0x.. is not valid UTF-8"):
        line_reader(data, "es")


def test_bytes_that_fit_no_encoding_are_rejected_by_line(line_reader):
    with pytest.raises(InputError, match="line 4: byte 0x81 is not valid UTF-8"):
        line_reader(TEXT.encode() + b"bot\x81n\n", "es")


def test_no_code_page_is_guessed_without_a_language(line_reader):
    with pytest.raises(InputError, match=r"line 2: .*--encoding"):
        line_reader("uno\naño\n".encode("cp1252"))


@pytest.mark.parametrize("data", [TEXT.encode("utf-16")[:-1], b"PK\3\4\0\0\0", "ab\nc\n".encode("utf-16-le")])
def test_binary_data_is_rejected(line_reader, data):
    with pytest.raises(InputError, match="not plain text"):
        line_reader(data, "es")


def test_an_unknown_encoding_is_named(line_reader):
    with pytest.raises(InputError, match="'ansy' is not a text encoding"):
        line_reader(b"a\n", "es", "ansy")


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_input_is_read(line_reader, save_file, suffix):
    compress = COMPRESSORS[suffix]
    assert line_reader(compress(TEXT.encode("utf-16")), "es") == SPANISH
    assert list(iter_utf8_lines(save_file(compress(TEXT.encode()) * 2, f"A.{suffix.upper()}"))) == SPANISH * 2


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_corrupt_compressed_input_is_rejected(line_reader, save_file, suffix):
    data = COMPRESSORS[suffix](TEXT.encode())
    for corrupt_data in (data[:-9], data[:30] + bytes(9) + data[39:]):
        with pytest.raises(InputError, match="input is truncated, damaged"):
            line_reader(corrupt_data, "es")
    with pytest.raises(InputError, match="not compressed as its name says"):
        read_lines(save_file(TEXT.encode(), f"plain.{suffix}"))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt cannot be read: No such file"):
        read_lines(tmp_path / "absent.txt")


def test_expanded_size_is_limited(save_file, monkeypatch):
    monkeypatch.setattr(lines_module, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="Split it"):
        read_lines(save_file(gzip.compress(b"a\n" * 501)))


def test_line_length_is_limited():
    max_length_line = b"x" * lines_module.MAX_LINE_BYTES
    assert read_stream(b"a\n" + max_length_line + b"\n", 65536) == ["a", max_length_line.decode()]
    with pytest.raises(InputError, match="line 2: the line is longer than 4 MB"):
        read_stream(b"a\n" + max_length_line + b"x\n", 65536)


def test_an_open_pipe_gives_each_line_at_once():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as stream, os.fdopen(writer, "wb", buffering=0) as pipe:
        batches = stream_lines(stream, "input", "es")
        pipe.write(b"a\n")
        assert next(batches) == ["a"]
        pipe.write(b"b\nc\na\xc3")
        assert next(batches) == ["b", "c"]
        pipe.write(b"\xb1o\n")
        assert next(batches) == ["año"]


def test_a_model_file_names_its_bad_line(save_file):
    with pytest.raises(InputError, match="line 50001: byte 0xF1"):
        list(iter_utf8_lines(save_file(b"a b\n" * 50000 + b"a\xf1o\n")))
