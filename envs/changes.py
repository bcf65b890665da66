"""Says in a few lines how one observation's text differs from the one before."""

from collections import Counter

MOST_LINES = 4
LONGEST_LINE = 160


def describe_changes(before: str, after: str) -> list[str]:
    if before == after:
        return []
    old, new = (Counter(text.replace(" focused", "").splitlines()) for text in (before, after))
    if old == new:
        moved = before.replace(" focused", "") != after.replace(" focused", "")
        return ["The order changed" if moved else "The focus moved"]
    return _listed("-", old - new) + _listed("+", new - old)


def _listed(sign: str, lines: Counter[str]) -> list[str]:
    shown = [f"{sign} {line[:LONGEST_LINE]}" for line in list(lines)[:MOST_LINES]]
    rest = len(lines) - len(shown)
    return [*shown, f"{sign} and {rest} more lines"] if rest else shown
