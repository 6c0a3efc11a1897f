"""Read synonym sets from a list with one set per line, or from the database directory of WordNet."""

import re
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.lines import read_lines

_ANNOTATION = re.compile(
    r"\([^()]*\)"
)  # OpenThesaurus's labels, and WordNet's marks of an adjective's position
_SEPARATOR = re.compile(r"[\t,;|]")
_SYNSET = re.compile(r"\d{8} \d\d [nvasr] ([0-9a-f]{2}) (.*)")  # offset, file, type, word count, words


def read_synonyms(path: Path, language: str | None = None, encoding: str | None = None) -> list[list[str]]:
    """Return the synonym sets at `path` that have two or more members."""
    if path.is_dir():
        files = (path / f"data.{part}" for part in ("noun", "verb", "adj", "adv"))
        synsets = filter(None, (_SYNSET.match(line) for file in files for line in read_lines(file, "en")))
        rows = [_ANNOTATION.sub("", synset[2]).split()[: 2 * int(synset[1], 16) : 2] for synset in synsets]
    else:
        lines = [
            _ANNOTATION.sub("", line) for line in read_lines(path, language, encoding) if line[:1] != "#"
        ]
        rows = list(map(_SEPARATOR.split if any(map(_SEPARATOR.search, lines)) else str.split, lines))
    synonym_sets = [[word for cell in row if (word := cell.strip(' "'))] for row in rows]
    if not (synonym_sets := [words for words in synonym_sets if len(words) > 1]):
        raise InputError(
            f"{path} contains no synonyms. Write each set on a line, with commas between its words."
        )
    return synonym_sets
