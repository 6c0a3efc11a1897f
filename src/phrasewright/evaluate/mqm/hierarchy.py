"""The types of error, their tags and their weights.

The types are those of Pérez García's dissertation, with those that Freitag et al. (2021) add. The weights
are the latter's. A type is named by its path, such as `Fluency/Grammar/Word order`.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from phrasewright.errors import InputError, check_range

MAX_DEPTH = 10

_TAG = re.compile(r"[A-Z][A-Z0-9]{1,11}")
_TYPES = {
    "Accuracy": "AC",
    "Accuracy/Mistranslation": "MIST8",
    "Accuracy/Omission": "OMS",
    "Accuracy/Untranslated text": "NT8",
    "Accuracy/Addition": "ADD",
    "Fluency": "FLN",
    "Fluency/Spelling": "SPL",
    "Fluency/Typography": "TYPO",
    "Fluency/Punctuation": "PUNCT",
    "Fluency/Grammar": "GRM",
    "Fluency/Grammar/Word form": "WFRM",
    "Fluency/Grammar/Word form/Part of speech": "SPCH",
    "Fluency/Grammar/Word form/Agreement": "AGR",
    "Fluency/Grammar/Word form/Tense, mood, aspect": "TMA",
    "Fluency/Grammar/Word order": "WOR",
    "Fluency/Grammar/Function words": "FW",
    "Fluency/Register": "RGSTR",
    "Fluency/Inconsistency": "INCONS",
    "Fluency/Display": "DSPL",
    "Locale convention": "LC",
    "Locale convention/Date format": "DATE",
    "Locale convention/Time format": "TIME",
    "Locale convention/Measurement format": "MSR",
    "Locale convention/Number format": "NUM",
    "Terminology": "TRM",
    "Terminology/Inappropriate for context": "TRMCTX",
    "Terminology/Inconsistent use of terminology": "TRMINC",
    "Style": "STL",
    "Style/Awkward": "AWK",
    "Non-translation": "NONT8",
    "Other": "OTH",
}
_WEIGHTS = {
    ("", "neutral"): 0.0,
    ("", "minor"): 1.0,
    ("", "major"): 5.0,
    ("", "critical"): 25.0,
    ("Fluency/Punctuation", "minor"): 0.1,
    ("Non-translation", ""): 25.0,
}


def list_ancestors(path: str) -> list[str]:
    """Return `path` and its ancestor types, nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


def _normalize_name(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(frozen=True)
class Hierarchy:
    """A tree of error types, with their tags and weights."""

    tags: Mapping[str, str]
    """The tag of each type, parents first."""
    weights: Mapping[tuple[str, str], float]
    """By type and severity. An empty one of the two stands for any."""

    @property
    def severities(self) -> list[str]:
        return [severity for path, severity in self.weights if not path]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        last_names = {path.rpartition("/")[2]: path for path in reversed(list(self.tags))}
        last_names["Untranslated"] = self.get_path("NT8")
        names = (
            last_names | {tag: path for path, tag in self.tags.items()} | {path: path for path in self.tags}
        )
        return {_normalize_name(name): path for name, path in names.items()}

    @cached_property
    def _by_tag(self) -> dict[str, str]:
        return {tag: path for path, tag in self.tags.items()}

    def get_path(self, tag: str) -> str:
        """Return the path of the type with `tag`."""
        return self._by_tag[tag.upper()]

    def find(self, name: str) -> str:
        """Return the path whose full name, last part or tag is `name`; an unknown name is a new type."""
        if known := self._by_name.get(_normalize_name(name)):
            return known
        parts = [part.strip() for part in name.split("/") if part.strip()]
        if not 1 <= len(parts) <= MAX_DEPTH:
            raise InputError(f"An error type needs from 1 to {MAX_DEPTH} names, as in Accuracy/Omission.")
        if len(parts) == 1:
            return parts[0]
        parent, known = self.find("/".join(parts[:-1])), self._by_name.get(_normalize_name(parts[-1]), "")
        return known if known.startswith(f"{parent}/") else f"{parent}/{parts[-1]}"

    def get_tag(self, path: str) -> str:
        """Return the tag of `path`, or else of its nearest tagged ancestor."""
        return next(
            self.tags[ancestor] for ancestor in (*list_ancestors(path), "Other") if ancestor in self.tags
        )

    def parse_severity(self, name: str) -> str:
        """Return the severity called `name`, or "minor" if `name` is blank."""
        if (severity := name.strip().lower() or "minor") not in self.severities:
            raise InputError(
                f"There is no severity called {name!r}. Choose from {', '.join(self.severities)}."
            )
        return severity

    def weight(self, path: str, severity: str) -> float:
        """Return the most specific weight for the type `path` at `severity`."""
        keys = [
            (ancestor, severity_key)
            for ancestor in (*list_ancestors(path), "")
            for severity_key in (self.parse_severity(severity), "")
        ]
        return next(self.weights[key] for key in keys if key in self.weights)

    def with_type(self, name: str, tag: str) -> Hierarchy:
        """Return a copy in which the type `name` has `tag`."""
        path, tag = self.find(name), tag.strip().upper()
        if not _TAG.fullmatch(tag):
            raise InputError(f"{tag!r} cannot be a tag. Use a letter and then 1 to 11 letters or digits.")
        if self._by_tag.get(tag, path) != path or self.tags.get(path, tag) != tag:
            raise InputError(f"{path} or the tag {tag} is already in the hierarchy. Choose another.")
        return Hierarchy({**self.tags, path: tag}, self.weights)

    def with_weight(self, weight: float, name: str = "", severity: str = "") -> Hierarchy:
        """Return a copy with `weight` for the type `name`, a `severity` (possibly new), or both."""
        check_range("A weight", weight, 0, 1e6)
        if name.strip():
            if not any(self.find(name) in list_ancestors(path) for path in self.tags):
                raise InputError(f"There is no type called {name!r}. Check its spelling, or give it a tag.")
            key = self.find(name), severity.strip() and self.parse_severity(severity)
        elif severity.strip().isalpha():
            key = "", severity.strip().lower()
        else:
            raise InputError("A weight needs a type or a severity of one word. Name one, or both.")
        return Hierarchy(self.tags, {**self.weights, key: weight})


MQM = Hierarchy(_TYPES, _WEIGHTS)
