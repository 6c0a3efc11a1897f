"""Input that is just under a limit is read, and input far over it is refused before it fills the memory."""

import bz2
import gzip
import io
import lzma
import random
from functools import partial

import pytest

from phrasewright import InputError
from phrasewright.documents.opening import open_document
from phrasewright.formats import compression
from phrasewright.formats.lines import MAX_LINE_BYTES
from phrasewright.formats.sheets import read_rows

COMPRESSORS = pytest.mark.parametrize(
    "compress", [gzip.compress, bz2.compress, partial(lzma.compress, preset=0)], ids=["gz", "bz2", "xz"]
)


@pytest.fixture(params=["file", "stream"])
def decompress(request, tmp_path, monkeypatch):
    """Return a function that yields the decompressed chunks of its argument, from a file or a stream."""
    monkeypatch.setattr(compression, "RATIO_EXEMPT_BYTES", 500_000)

    def iterate_chunks(data):
        if request.param == "stream":
            return compression.iter_stream_chunks(io.BytesIO(data), "input")
        (tmp_path / "input").write_bytes(data)
        return compression.iter_file_chunks(tmp_path / "input")

    return iterate_chunks


@COMPRESSORS
def test_small_or_ordinary_content_is_decompressed(decompress, compress):
    for content in (bytes(500_000), random.Random(0).randbytes(300_000).hex().encode()):
        assert b"".join(decompress(compress(content))) == content


@COMPRESSORS
def test_a_decompression_bomb_is_refused_near_its_start(decompress, compress):
    output_size = 0
    with pytest.raises(InputError, match="input expands to over 200 times its size"):
        for chunk in decompress(compress(bytes(2**20)) * 2000):
            output_size += len(chunk)
    assert output_size < 2**25  # of 2**31


def test_a_compressed_stream_is_buffered_only_up_to_a_limit(monkeypatch):
    data = gzip.compress(b"Open the box.\n")
    monkeypatch.setattr(compression, "MAX_PIPED_BYTES", len(data))
    assert list(compression.iter_stream_chunks(io.BytesIO(data), "input")) == [b"Open the box.\n"]
    with pytest.raises(InputError, match="input is compressed and over"):
        list(compression.iter_stream_chunks(io.BytesIO(data * 2), "input"))


def test_a_file_over_its_limit_is_refused_unread(tmp_path, monkeypatch):
    (path := tmp_path / "input").write_bytes(gzip.compress(bytes(1000)))
    assert compression.read_file_bytes(path, 1000) == bytes(1000)
    with pytest.raises(InputError, match="Split it"):
        compression.read_file_bytes(path, 999)
    monkeypatch.delattr(compression, "iter_file_chunks")
    with pytest.raises(InputError, match="Split it"):
        compression.read_file_bytes(path, 10)


def test_the_length_of_a_cell_is_limited(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'en,es\n"{"a" * 4_000_000}",b\n')
    assert [len(cells[0]) for _, cells in read_rows(path)] == [2, 4_000_000]
    path.write_text(f'en,es\n"a{"a" * MAX_LINE_BYTES}",b\n')
    with pytest.raises(InputError, match="line 2: a cell is longer than 4,194,304 characters"):
        list(read_rows(path))


@pytest.mark.parametrize(
    ("name", "opening", "closing", "depth", "unit_count"),
    [
        ("a.json", '{"a":', "}", 100, 1),
        ("a.html", "<div>", "</div>", 5000, 1),
        ("a.html", "<b>", "</b>", 5000, 1),
        ("a.md", "> ", "", 90, 1),
        ("a.md", "> ", "", 5000, 0),
        ("a.md", "- ", "", 5000, 0),
    ],
)
def test_deeply_nested_documents_are_copied_unchanged(tmp_path, name, opening, closing, depth, unit_count):
    (path := tmp_path / name).write_text(opening * depth + '"Open the box."' + closing * depth)
    document = open_document(path, ("en", "es"))
    assert (len(document.units), document.render([None] * unit_count)) == (unit_count, path.read_bytes())
