"""Results of completed rating sheets: each system's mean, and inter-rater agreement."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, variance

from phrasewright.errors import InputError
from phrasewright.evaluate.rating_sheets import KEY_COLUMNS, KEY_NAME, MAX_RATINGS, TESTS
from phrasewright.evaluate.tables import Record, read_records
from phrasewright.metrics.significance import compute_mean_interval

_SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class SystemRating:
    """One system's mean rating in one test, with its 95% confidence interval."""

    system: str
    lines: int
    answers: int
    mean: float  # on the test's scale; for cloze, the percentage of gaps filled correctly
    interval: tuple[float, float]


@dataclass(frozen=True)
class Ratings:
    """The results of one test."""

    test: str
    raters: int
    systems: list[SystemRating]  # best first
    same_answer: float | None  # the percentage of pairs of answers to one item that are equal
    alpha: float | None


@dataclass
class _Item:
    test: str
    line: int
    word: str
    systems: list[str] = field(default_factory=list)
    answers: dict[Path, float] = field(default_factory=dict)


def read_ratings(
    directory: Path, sheets: Sequence[Path] = (), language: str | None = None, encoding: str | None = None
) -> tuple[list[Ratings], list[str]]:
    """Return each test's results for the study in `directory`, and warnings. Each sheet is one rater."""
    items: dict[int, _Item] = {}
    for row in read_records(directory / KEY_NAME, KEY_COLUMNS, language):
        if row["test"] not in TESTS:
            raise row.make_error(f"there is no test called {row['test']!r}. Use the key as it was written.")
        item = items.setdefault(
            row.parse_positive_int("item"), _Item(row["test"], row.parse_positive_int("line"), row["word"])
        )
        item.systems.append(row["system"])
    warnings = []
    for path in sheets or _list_sheets(directory / "sheets"):
        rows = read_records(path, ("item", "answer"), language, encoding)
        answered_rows = [row for row in rows if row["answer"].strip()]
        if len(answered_rows) < len(rows):
            warnings.append(
                f"{path}: {len(rows) - len(answered_rows)} of {len(rows)} rows have no answer, "
                "and are left out"
            )
        for row in answered_rows:
            if (code := row.parse_positive_int("item")) not in items:
                raise row.make_error(
                    f"item {code} is not in {directory / KEY_NAME}. Give the study that this sheet is from."
                )
            value = _parse_answer(row, items[code])
            rater = path.resolve().with_suffix("")  # a sheet may have been saved again in another format
            if items[code].answers.setdefault(rater, value) != value:
                raise row.make_error(f"item {code} has another answer in this sheet or its copy. Keep one.")
    items_by_test = {
        test: [item for item in items.values() if item.test == test and item.answers] for test in TESTS
    }
    if not any(items_by_test.values()):
        raise InputError(
            f"No sheet of {directory} has an answer. Put the filled sheets in {directory / 'sheets'}."
        )
    return [
        _summarize_test(test, test_items) for test, test_items in items_by_test.items() if test_items
    ], warnings


def _list_sheets(directory: Path) -> list[Path]:
    """Return the sheet files under `directory`, without hidden files and office lock files."""
    files = (path for path in sorted(directory.rglob("*")) if not path.name.startswith((".", "~$")))
    return [path for path in files if path.suffix.lower() in _SHEET_SUFFIXES]


def _parse_answer(row: Record, item: _Item) -> float:
    if item.test != "cloze":
        return row.parse_positive_int("answer", MAX_RATINGS[item.test])
    guess, word = (
        [
            letter
            for letter in unicodedata.normalize("NFC", text).casefold()
            if unicodedata.category(letter)[0] in "LMN"
        ]
        for text in (row["answer"], item.word)
    )
    return 100 * (guess == word)


def _summarize_test(test: str, items: list[_Item]) -> Ratings:
    answers: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        for system in item.systems:
            answers[system][item.line] += item.answers.values()
    systems = sorted(
        (_compute_system_rating(*entry) for entry in answers.items()), key=lambda rating: -rating.mean
    )
    rater_count = len({path for item in items for path in item.answers})
    return Ratings(test, rater_count, systems, *agreement(list(item.answers.values()) for item in items))


def _compute_system_rating(system: str, by_line: Mapping[int, list[float]]) -> SystemRating:
    means = [fmean(by_line[line]) for line in sorted(by_line)]
    return SystemRating(
        system, len(means), sum(map(len, by_line.values())), fmean(means), compute_mean_interval(means)
    )


def agreement(answers: Iterable[Sequence[float]]) -> tuple[float | None, float | None]:
    """Return the percentage of equal pairs in each item's `answers`, and Krippendorff's interval alpha.

    Alpha is 1 for full agreement and 0 for chance. It is None if all the answers are the same.
    """
    multiply_rated = [list(map(float, item)) for item in answers if len(item) > 1]
    if not multiply_rated:
        return None, None
    equal_pair_count = sum(count * (count - 1) for item in multiply_rated for count in Counter(item).values())
    pair_count = sum(len(item) * (len(item) - 1) for item in multiply_rated)
    within_item_variance = fmean(list(map(variance, multiply_rated)), list(map(len, multiply_rated)))
    total_variance = variance(value for item in multiply_rated for value in item)
    return (
        100 * equal_pair_count / pair_count,
        1 - within_item_variance / total_variance if total_variance else None,
    )
