"""Numeric tables for the evaluation commands."""

from collections.abc import Iterable, Sequence

from phrasewright.cli.display import print_table


def print_numeric_table(columns: Sequence[str], rows: Iterable[Sequence[object]], decimals: int = 1) -> None:
    """Print `rows` under `columns`, with floats rounded to `decimals` and None as a dash."""

    def format_cell(cell: object) -> str:
        return f"{cell:.{decimals}f}" if isinstance(cell, float) else "-" if cell is None else str(cell)

    table = []
    for name, cells in zip(columns, zip(*rows, strict=True), strict=False):
        width = max(map(len, [name, *map(format_cell, cells)]))
        table.append([cell if isinstance(cell, str) else format_cell(cell).rjust(width) for cell in cells])
    print_table(columns, zip(*table, strict=True))
