"""Results as Markdown tables and SVG plots. A result is {column: {row: number}}, perhaps with "curves"."""

from pathlib import Path


def format_markdown(table: dict) -> str:
    """Return `table` as a Markdown table."""
    rows = dict.fromkeys(name for column in table.values() for name in column if name != "curves")
    lines = [["", *table], ["---", *["--:"] * len(table)]]
    lines += [[name, *(format_number(column.get(name)) for column in table.values())] for name in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def format_number(value: float | None) -> str:
    """Return `value` with decimals that suit its magnitude, or "" for None."""
    if value is None:
        return ""
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 4 if abs(value) < 0.05 else 2
    return f"{value:,.{decimals}f}"


def plot_curves(curves: dict, x_label: str, y_label: str, path: Path) -> None:
    """Plot `curves`, each a list of (x, y) points, to `path`, with a logarithmic x axis."""
    from matplotlib import pyplot, rc_context, ticker

    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure, axes = pyplot.subplots(figsize=(6.4, 3.6), layout="constrained")
        for name, points in curves.items():
            axes.plot(*zip(*sorted(points), strict=True), marker="o", label=name)
        axes.set(xscale="log", xlabel=x_label, ylabel=y_label)
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.3)
        axes.legend()
        figure.savefig(path, metadata={"Date": None, "Creator": None})
