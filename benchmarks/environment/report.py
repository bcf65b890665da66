"""Markdown tables, and the figures in them."""

from collections.abc import Collection, Iterable, Sequence
from math import ceil
from statistics import median


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def spread(times: Collection[float]) -> str:
    """The median and the 95th percentile, by nearest rank."""
    if not times:
        return "none"
    high = sorted(times)[ceil(len(times) * 0.95) - 1]
    return " / ".join(f"{ms:.1f}" if ms < 100 else f"{ms:,.0f}" for ms in (median(times), high))


def ratio(theirs: Collection[float], ours: Collection[float]) -> str:
    return f"{median(theirs) / median(ours):.2f}x" if theirs and ours else "none"
