"""Errors as tags in the text: `[WOR a span WOR]`, or `[OMS]` for an empty span.

An opening tag may add a severity, and that it is automatic: `[NUM:major:auto 2006 NUM]`. A bracket of the
text itself may have a backslash before it. People type these tags, so typos are corrected and reported.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import regex
from rapidfuzz.distance import Levenshtein

from phrasewright.evaluate.mqm.annotation import Annotation
from phrasewright.evaluate.mqm.hierarchy import MQM, Hierarchy

_BEFORE_BRACKET = re.compile(r"(?<!\\)(\\*+)([\[\]])")


def _compile_tag_pattern(hierarchy: Hierarchy) -> regex.Pattern[str]:
    """Return the pattern for the tags of `hierarchy`. An uppercase tag may adjoin a lowercase word."""
    upper = "|".join(sorted(hierarchy.tags.values(), key=len, reverse=True))
    options = "|".join([*hierarchy.severities, "auto"])
    return regex.compile(
        rf"(?<!\\)(?P<slashes>(?:\\\\)*+)(?:\\(?P<literal>[\[\]])"
        rf"|\[(?P<opens>(?:{upper})(?!\p{{Lu}})|(?:{upper.lower()})(?!\p{{L}}))"
        rf"(?P<options>(?::(?i:{options})\b)*)(?:(?P<empty>\])| ?))"
        rf"| ?(?P<closes>(?<!\p{{Lu}})(?:{upper})|(?<!\p{{L}})(?:{upper.lower()}))(?P<bracket>[\]}}])"
        rf"| (?P<unknown>[A-Z][A-Z0-9]{{1,11}})\]"
    )


class _TagParser:
    def __init__(self, line: str, hierarchy: Hierarchy) -> None:
        self.errors: list[Annotation] = []
        self.problems: list[str] = []
        self.pieces: list[str] = []
        self._hierarchy, self._size = hierarchy, 0
        self._open: defaultdict[str, list[int]] = defaultdict(list)  # indices of errors, by tag
        tags = list(_compile_tag_pattern(hierarchy).finditer(line))
        position = 0
        for marker, is_closed_next in zip(tags, _find_pending_closes(tags), strict=True):
            self._append_text(line[position : marker.start()] + "\\" * (len(marker["slashes"] or "") // 2))
            raw_text, position = line[max(position, marker.start()) : marker.end()], marker.end()
            tag = (marker["opens"] or marker["closes"] or "").upper()
            if marker["literal"]:
                self._append_text(marker["literal"])
            elif marker["unknown"]:
                self._handle_unknown_tag(marker["unknown"], raw_text)
            elif marker["bracket"] == "}" and (is_closed_next or not self._open[tag]):
                self._append_text(raw_text)  # a placeholder such as {date}
            elif marker["closes"]:
                self._close_span(tag, marker[0].strip() if marker["bracket"] == "}" else None)
            elif marker["empty"] and self._open[tag] and not is_closed_next:
                self._close_span(tag, marker[0])
            else:
                self._open_span(
                    tag, marker["options"].lower().split(":")[1:], is_empty_span=bool(marker["empty"])
                )
                if marker["empty"] and line[position : position + 1] == " " and self._is_after_space():
                    position += 1
        self._append_text(line[position:])
        for tag, indices in self._open.items():
            self.problems += [f"[{tag} is never closed; it counts as an error at that place"] * len(indices)

    def _append_text(self, text: str) -> None:
        if text:
            self.pieces.append(text)
            self._size += len(text)

    def _is_after_space(self) -> bool:
        return not self.pieces or self.pieces[-1].endswith(" ")

    def _open_span(self, tag: str, options: list[str], is_empty_span: bool) -> None:
        if not is_empty_span:
            self._open[tag].append(len(self.errors))
        severity = next((option for option in options if option != "auto"), "minor")
        path = self._hierarchy.get_path(tag)
        self.errors.append(Annotation(path, self._size, self._size, severity, automatic="auto" in options))

    def _close_span(self, tag: str, misspelled_tag: str | None) -> None:
        if not self._open[tag]:
            self.problems.append(f"{misspelled_tag or tag + ']'} closes nothing, and is left out")
            return
        index = self._open[tag].pop()
        self.errors[index] = replace(self.errors[index], end=self._size)
        if misspelled_tag:
            self.problems.append(f"{misspelled_tag} is read as {tag}]")

    def _handle_unknown_tag(self, word: str, raw_text: str) -> None:
        similar_tags = [
            tag for tag, indices in self._open.items() if indices and Levenshtein.distance(tag, word) == 1
        ]
        if similar_tags:
            self._close_span(max(similar_tags, key=lambda tag: self._open[tag][-1]), f"{word}]")
        else:
            self._append_text(raw_text)
            self.problems.append(f"{word}] is not a known tag, and is kept as text")


def _find_pending_closes(tags: list[regex.Match[str]]) -> list[bool]:
    """Return, for each of `tags`, whether an unmatched closing tag of its type follows."""
    unmatched_closes: defaultdict[str, int] = defaultdict(int)
    results = []
    for marker in reversed(tags):
        tag = (marker["opens"] or marker["closes"] or "").upper()
        results.append(unmatched_closes[tag] > 0)
        if not marker["empty"] and marker["bracket"] != "}":
            unmatched_closes[tag] = max(0, unmatched_closes[tag] + (1 if marker["closes"] else -1))
    return results[::-1]


def parse_tags(line: str, hierarchy: Hierarchy = MQM) -> tuple[str, tuple[Annotation, ...], list[str]]:
    """Return `line` without its tags, its errors, and a warning for each malformed tag."""
    parser = _TagParser(line, hierarchy)
    return "".join(parser.pieces), tuple(parser.errors), parser.problems


def format_tags(text: str, errors: Sequence[Annotation], hierarchy: Hierarchy = MQM) -> str:
    """Return `text` with `errors` as tags. Comments are dropped, and source spans go at offset 0."""
    tags = []  # at each offset spans close, inner first; then empty spans; then spans open, outer first
    for index, error in enumerate(errors):
        tag = hierarchy.get_tag(error.type)
        start, end = (0, 0) if error.in_source else (error.start, error.end)
        opening = f"[{tag}" + f":{error.severity}" * (error.severity != "minor") + ":auto" * error.automatic
        if start == end:
            tags.append((start, 1, 0, index, opening + "]" + " " * (text[start - 1 : start] in " ")))
        else:
            tags += [(start, 2, -end, index, opening + " "), (end, 0, -start, -index, f" {tag}]")]
    pieces, position = [], 0
    for offset, _, _, _, marker in [*sorted(tags), (len(text), 0, 0, 0, "")]:
        piece = _BEFORE_BRACKET.sub(r"\1\1\\\2", text[position:offset])
        slashes = len(piece) - len(piece.rstrip("\\")) if marker.startswith("[") else 0
        pieces += [piece, "\\" * slashes, marker]
        position = offset
    return "".join(pieces)
