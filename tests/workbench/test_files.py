import gzip
import io
import random
import zipfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.workbench.errors import TooLargeError
from phrasewright.workbench.files import Upload, create_temporary_directory, save_uploads
from phrasewright.workbench.limits import FileLimit

LIMIT = FileLimit(10_000, 1000)


def save_files(*files):
    with create_temporary_directory() as directory:
        paths = save_uploads([Upload(name, io.BytesIO(content)) for name, content in files], directory, LIMIT)
        assert sorted(paths) == sorted(directory.iterdir())
        return [path.name for path in paths]


def build_zip(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@given(st.text(max_size=20))
@example("../../up")
@example("C:\\Users\\me\\")
@example("é" * 300)
def test_any_name_stays_in_the_directory_and_keeps_its_extension(name):
    [saved_name] = save_files((f"{name}a.tmx", b""))
    assert saved_name.endswith(".tmx") and len(saved_name.encode()) <= 200


def test_the_limit_applies_to_the_total_decompressed_size():
    half = gzip.compress(b"a" * 500)
    assert save_files(("a.gz", half), ("b.gz", half)) == ["a.gz", "b.gz"]
    with pytest.raises(TooLargeError, match=r"With c\.txt"):
        save_files(("a.gz", half), ("b.gz", half), ("c.txt", b"a"))
    assert save_files(("a.docx", build_zip("word/media/1.png", random.Random(0).randbytes(5000))))
    for part in ("word/document.xml", "word/media/1.png"):
        with pytest.raises(TooLargeError):
            save_files(("a.docx", build_zip(part, b" " * 5000)))


def test_messages_name_a_file_without_the_temporary_directory():
    with pytest.raises(InputError, match=r"^a\.tmx\.gz is truncated"):
        save_files(("a.tmx.gz", gzip.compress(b"abc")[:-5]))
    with pytest.raises(InputError, match="Two of the files"):
        save_files(("a/x.po", b""), ("b/x.po", b""))
