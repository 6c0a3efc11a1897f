"""The ARPA format for back-off language models. Values in the file are base-10 logarithms."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from phrasewright.errors import InputError
from phrasewright.formats.lines import iter_utf8_lines

MAX_NGRAM_ORDER = 10
_MAX_BACKOFF = 1000.0  # toolkits write -99 for zero; much larger values overflow the search's sums


class Section(NamedTuple):
    """The n-grams of one order, as the file lists them."""

    words: array[int]  # the words of each n-gram, concatenated
    probabilities: array[float]
    backoffs: array[float]


def split_fields(text: str) -> list[str]:
    """Return `text` split at spaces and tabs. Other white space, such as U+00A0, can be part of a word."""
    return [field for field in text.replace("\t", " ").split(" ") if field]


def read_arpa(path: Path, get_word_id: Callable[[str], int]) -> list[Section]:
    """Return one section per order of the model at `path`. `get_word_id` maps a word to its id."""
    declared_counts: list[int] = []
    sections: list[Section] = []
    lines = enumerate(iter_utf8_lines(path), start=1)
    if not any(line.strip() == "\\data\\" for _, line in lines):
        raise InputError(
            f"{path} has no \\data\\ line. Give the language model as ARPA text, not as a binary."
        )
    for line_number, line in lines:
        fields = split_fields(line)
        try:
            if not fields:
                continue
            if fields[0] == "\\end\\":
                break
            if fields[0] == f"\\{len(sections) + 1}-grams:":
                sections.append(Section(array("i"), array("f"), array("f")))
            elif sections:
                _add_ngram(sections[-1], len(sections), fields, get_word_id)
            else:
                declared_counts.append(int(line.partition("=")[2]))
        except ValueError:
            expected = (
                f"a log-probability, {len(sections)} words and an optional back-off"
                if sections
                else "ngram N=COUNT"
            )
            raise InputError(
                f"{path}, line {line_number}: expected {expected}. Write the model again."
            ) from None
    actual_counts = [len(section.probabilities) for section in sections]
    if actual_counts != declared_counts or not 1 <= len(actual_counts) <= MAX_NGRAM_ORDER:
        raise InputError(
            f"{path} declares {declared_counts} n-grams and contains {actual_counts}. "
            f"Give a whole model of order 1 to {MAX_NGRAM_ORDER}."
        )
    return sections


def _add_ngram(section: Section, order: int, fields: list[str], get_word_id: Callable[[str], int]) -> None:
    probability = max(float(fields[0]), -99.0)
    backoff = float(fields[-1]) if len(fields) == order + 2 else 0.0
    if not (order < len(fields) <= order + 2 and probability <= 0 and abs(backoff) <= _MAX_BACKOFF):
        raise ValueError
    section.words.extend(map(get_word_id, fields[1 : order + 1]))
    section.probabilities.append(probability)
    section.backoffs.append(backoff)


def write_arpa(
    output: TextIO, counts: Sequence[int], orders: Iterator[Iterable[tuple[str, float, float]]]
) -> None:
    """Write a model to `output`, with `counts` n-grams per order.

    Each item of `orders` holds the (words, log-probability, back-off) rows of one order.
    """
    output.write("\\data\\\n" + "".join(f"ngram {n}={count}\n" for n, count in enumerate(counts, start=1)))
    for n, rows in enumerate(orders, start=1):
        output.write(f"\n\\{n}-grams:\n")
        if n < len(counts):
            output.writelines(
                f"{probability:.8g}\t{words}\t{backoff:.8g}\n" for words, probability, backoff in rows
            )
        else:
            output.writelines(f"{probability:.8g}\t{words}\n" for words, probability, _ in rows)
    output.write("\n\\end\\\n")
