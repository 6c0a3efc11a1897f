"""Blind, shuffled sheets for human rating and cloze tests, and their answer key."""

import hashlib
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from phrasewright.errors import InputError, check_range
from phrasewright.evaluate.files import check_paths_unused
from phrasewright.evaluate.tables import write_table
from phrasewright.metrics.scores import check_lengths
from phrasewright.text.tokens import Tokenizer, TokenKind

type Test = Literal["cloze", "intelligibility", "fluency", "adequacy"]
type Cells = tuple[str | int, ...]

TESTS: tuple[Test, ...] = ("cloze", "intelligibility", "fluency", "adequacy")
"""In the order to take them: each shows more than the one before."""
MAX_RATINGS = {"intelligibility": 4, "fluency": 5, "adequacy": 5}
KEY_COLUMNS = ("item", "test", "system", "line", "word")
KEY_NAME = "key.csv"

_INSTRUCTIONS = {
    "cloze": [
        "Guess the one word that is missing from each numbered gap. If you cannot, write a question mark."
    ],
    "intelligibility": [
        "How easily can you understand each text?",
        "4 = at once; 3 = with a little effort; 2 = only the gist, after study; 1 = not at all",
    ],
    "fluency": [
        "How well is each text written, whatever it says?",
        "5 = flawless; 4 = good; 3 = clearly not native; 2 = broken; 1 = incomprehensible",
    ],
    "adequacy": [
        "How much of the meaning does each translation keep, however it is written?",
        "5 = all; 4 = most; 3 = much; 2 = little; 1 = none",
    ],
}


@dataclass(frozen=True)
class Design:
    """The parameters of a study. Its repr seeds the item codes, so renaming a field changes them."""

    tests: tuple[Test, ...] = ("fluency", "adequacy")
    raters: int = 3
    lines: int = 50
    """How many lines to draw."""
    gap_every: int = 8
    seed: int = 0


@dataclass(frozen=True)
class Study:
    """The rows of each rating sheet, and of the answer key."""

    sheets: dict[str, list[Cells]]  # by name
    key: list[Cells]


class _Item(NamedTuple):
    """One distinct translation of one line, rated once for all the systems that produced it."""

    line: int  # from 0
    text: str
    systems: list[str]


def make_study(
    systems: Mapping[str, Sequence[str]],
    context_texts: Mapping[str, Sequence[str]],
    design: Design | None = None,
    language: str | None = None,
) -> Study:
    """Return the sheets and key for rating `systems`, as `design` specifies.

    `context_texts` maps column headings to the texts for judging adequacy: the source, a reference, or both.
    """
    design = design or Design()
    check_lengths(list(systems.values()), list((context_texts or systems).values()))
    for name, minimum, maximum in (("raters", 1, 1000), ("lines", 1, 10**7), ("gap_every", 2, 1000)):
        check_range(name, getattr(design, name), minimum, maximum)
    if "adequacy" in design.tests and not context_texts:
        raise InputError("Adequacy is judged against the source or a reference. Give --source or --ref.")
    # Seeded by the texts too, so that one study's sheets cannot be read with another's key.
    rng = random.Random(hashlib.sha256(repr((design, systems)).encode()).digest())
    rows = list(zip(*systems.values(), strict=True))
    non_blank_lines = [line for line, row in enumerate(rows) if any(map(str.strip, row))]
    if not non_blank_lines:
        raise InputError("The translations are blank. Give files that hold text.")
    groups = [
        [
            _Item(line, text, [system for system in systems if systems[system][line] == text])
            for text in dict.fromkeys(rows[line])
        ]
        for line in random.Random(design.seed).sample(
            non_blank_lines, min(design.lines, len(non_blank_lines))
        )
    ]
    study, codes = Study({}, [KEY_COLUMNS]), _generate_codes(rng)
    for test_number, test in enumerate((test for test in TESTS if test in design.tests), 1):
        if test == "cloze":
            header: Cells = ("item", "translation", "gap", "answer")
            tokenizer = Tokenizer(language or "und")
            blocks = [
                [_build_cloze_rows(item, design, tokenizer, codes, study) for item in group]
                for group in groups
            ]
        else:
            context = context_texts if test == "adequacy" else {}
            header = ("item", *context, "translation", "answer")
            blocks = [
                [_build_rating_rows(item, test, context, next(codes), study) for item in group]
                for group in groups
            ]
        for rater in range(design.raters):
            # One translation of a line reveals the gaps of another, so each rater gets only one.
            rotated_blocks = [
                [group[(rater + group_index) % len(group)]] for group_index, group in enumerate(blocks)
            ]
            rater_blocks = [
                block for group in (rotated_blocks if test == "cloze" else blocks) for block in group
            ]
            rng.shuffle(rater_blocks)
            titles: list[Cells] = [("", text) for text in _INSTRUCTIONS[test]]
            study.sheets[f"rater{rater + 1}-{test_number}-{test}"] = [
                *titles,
                header,
                *(sheet_row for rater_block in rater_blocks for sheet_row in rater_block),
            ]
    return study


def _generate_codes(rng: random.Random) -> Iterator[int]:
    """Yield unique random item codes, which do not reveal the system."""
    used_codes: set[int] = set()
    while True:
        if (code := rng.randrange(10**7, 10**8)) not in used_codes:
            used_codes.add(code)
            yield code


def _build_rating_rows(
    item: _Item, test: Test, context: Mapping[str, Sequence[str]], code: int, study: Study
) -> list[Cells]:
    study.key.extend((code, test, system, item.line + 1, "") for system in item.systems)
    return [(code, *(lines[item.line] for lines in context.values()), item.text, "")]


def _build_cloze_rows(
    item: _Item, design: Design, tokenizer: Tokenizer, codes: Iterator[int], study: Study
) -> list[Cells]:
    """Return a row per gap (Taylor 1953), the first with the text. Only words are hidden."""
    words = [token for token in tokenizer.tokenize(item.text) if token.kind == TokenKind.WORD]
    first_gap_index = int(
        random.Random(f"{design.seed} {item.line}").random() * min(design.gap_every, len(words))
    )
    gap_words, fragments, end = words[first_gap_index :: design.gap_every], [], 0
    for number, word in enumerate(gap_words, 1):
        fragments += [item.text[end : word.start], f"___({number})___"]
        end = word.end
    text, rows = "".join(fragments) + item.text[end:], list[Cells]()
    for number, (word, code) in enumerate(zip(gap_words, codes, strict=False), 1):
        study.key.extend((code, "cloze", system, item.line + 1, word.text) for system in item.systems)
        rows.append((code, text if number == 1 else "", number, ""))
    return rows


def write_study(study: Study, output_directory: Path, suffix: str = "xlsx") -> list[Path]:
    """Write the key to `output_directory` and the sheets to its `sheets` directory; list the sheets."""
    sheets = {output_directory / "sheets" / f"{name}.{suffix}": rows for name, rows in study.sheets.items()}
    check_paths_unused([output_directory / KEY_NAME, *sheets])
    for path, rows in (sheets | {output_directory / KEY_NAME: study.key}).items():
        write_table(path, rows)
    return list(sheets)
