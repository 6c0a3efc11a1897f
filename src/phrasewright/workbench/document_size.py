"""Estimate a document's segment count from its bytes, because parsing an oversized one takes minutes."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from phrasewright.documents.registry import DocumentFormat
from phrasewright.formats.archives import open_zip, read_archive_bytes


def exceeds_segment_limit(path: Path, document_format: DocumentFormat | None, max_segments: int) -> bool:
    """Return whether the `segment_patterns` of `document_format` match over `max_segments` times in `path`.

    The count is an underestimate: many segments match no pattern.
    """
    if document_format is None or not document_format.segment_patterns:
        return False
    matches = chain.from_iterable(
        re.finditer(pattern, part)
        for part in _iter_parts(path, document_format)
        for pattern in document_format.segment_patterns
    )
    return next(islice(matches, max_segments, None), None) is not None


def _iter_parts(path: Path, document_format: DocumentFormat) -> Iterator[bytes]:
    content = read_archive_bytes(path)
    if not document_format.is_zip_package:
        yield content.replace(b"\0", b"")  # Without NUL bytes, UTF-16 markup equals UTF-8 markup.
        return
    with open_zip(content, str(path)) as archive:
        yield from (archive.read(name) for name in archive.namelist() if name.endswith(".xml"))
