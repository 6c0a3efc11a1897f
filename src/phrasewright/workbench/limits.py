"""Size limits for one request."""

from typing import NamedTuple

MB = 2**20

MAX_REQUEST_BYTES = 4 * MB  # the body of any request except an upload
MAX_HEADER_BYTES = 256 * 1024  # the URL and headers
MAX_TEXT_CHARACTERS = 100_000  # one text to translate or learn
MAX_SEGMENT_CHARACTERS = 5000  # one text to explain or complete
MAX_BATCH_TEXTS = 10_000
MAX_ALTERNATIVES = 20
MAX_JOB_SEGMENTS = 100_000


class FileLimit(NamedTuple):
    """Limits on the total size of the files of one request."""

    upload_bytes: int  # as uploaded
    expanded_bytes: int  # their text, after decompression


MEMORY_FILE_LIMIT = FileLimit(1024 * MB, 2048 * MB)  # read by the training worker
DOCUMENT_FILE_LIMIT = FileLimit(128 * MB, 64 * MB)  # also applies to glossaries
TEXT_FILE_LIMIT = FileLimit(DOCUMENT_FILE_LIMIT.upload_bytes, 5 * MB)  # formats with little markup
