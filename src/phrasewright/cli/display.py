"""Output of tables, JSON and progress bars."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TaskID, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

_NON_TERMINAL_WIDTH = 160


def print_json(content: object) -> None:
    """Print `content` as indented JSON."""
    print(json.dumps(content, ensure_ascii=False, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Print `rows` under `columns`. Text is never parsed as markup; numbers are rounded and right-aligned."""
    rows = list(rows)
    table = Table(box=None, pad_edge=False)
    for index, name in enumerate(columns):
        is_number = any(not isinstance(row[index], str) for row in rows)
        table.add_column(name, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(cell if isinstance(cell, str) else f"{cell + 0.0:.3f}") for cell in row))
    Console(width=None if sys.stdout.isatty() else _NON_TERMINAL_WIDTH).print(table)


@contextmanager
def show_progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a `(stage, fraction)` callback that draws bars on a terminal, or else prints stage names."""
    console = Console(stderr=True)
    bars = Progress(
        *Progress.get_default_columns()[:3],
        TimeElapsedColumn(),
        console=console,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    tasks: dict[str, TaskID] = {}

    def report_progress(stage: str, fraction: float) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage, total=1)
            if not console.is_terminal:
                sys.stderr.write(f"{stage}...\n")
        elif fraction == 0:
            bars.reset(tasks[stage])
        bars.update(tasks[stage], completed=fraction)

    if console.is_terminal:
        with bars:
            yield report_progress
    else:
        yield report_progress
