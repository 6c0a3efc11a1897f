"""Feature templates, written as text: `lemma h.upos, rel` is a pair of columns, and a single one."""

from collections.abc import Sequence

import numpy as np

from phrasewright.deep.tree import hash_text
from phrasewright.kernels.arrays import Ints
from phrasewright.kernels.linear import TEMPLATE_WIDTH


def parse_templates(templates: str) -> list[list[str]]:
    """Return the column names of each comma-separated template in `templates`."""
    return [template.split() for template in templates.split(",")]


def compile_templates(templates: str, columns: Sequence[str], family: str = "") -> Ints:
    """Return `templates` as rows for the linear kernels, for values laid out as `columns`.

    Each row starts with a hash of `family` and the column names.
    """
    parsed = parse_templates(templates)
    rows = np.zeros((len(parsed), 1 + TEMPLATE_WIDTH), np.int32)
    for row, names in zip(rows, parsed, strict=True):
        padded = names + names[-1:] * (TEMPLATE_WIDTH - len(names))
        row[:] = [hash_text(" ".join([family, *names])), *map(columns.index, padded)]
    return rows
