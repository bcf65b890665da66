"""Says in a few lines how one observation's text differs from the one before."""

import re
from collections import Counter

MOST_LINES = 4
LONGEST_LINE = 160
_PASSING_STATES = re.compile(r"( focused| covered)+(?= \[| \|| options:| at \(|$)", re.MULTILINE)


def describe_changes(before: str, after: str) -> list[str]:
    if before == after:
        return []
    plain = [_PASSING_STATES.sub("", text) for text in (before, after)]
    if plain[0] == plain[1]:
        covers_moved = before.count(" covered") != after.count(" covered")
        return ["What is covered changed" if covers_moved else "The focus moved"]
    old, new = (Counter(text.splitlines()) for text in plain)
    return _listed("+", new - old) + _listed("-", old - new) or ["The order changed"]


def _listed(sign: str, lines: Counter[str]) -> list[str]:
    shown = [f"{sign} {line[:LONGEST_LINE]}" for line in list(lines)[:MOST_LINES]]
    rest = len(lines) - len(shown)
    return [*shown, f"{sign} and {rest} more lines"] if rest else shown
