"""What a request asks of a row's price, duration or time of day."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import time

from envs import Element
from webagent.language.dates import CLOCK, HOURS, clock_time
from webagent.language.superlatives import CHEAPEST, DEAREST, FASTEST
from webagent.language.words import REASON, WORD, Span, find, is_negated
from webagent.reading.values import DIGITS, magnitude

ROW = re.compile(r'\(the one with "([^"]*)"\)')
"""How a label names a row."""

Measure = Callable[[str], float | None]


def _price(row: str) -> float | None:
    return magnitude(row, "money")


def _duration(row: str) -> float | None:
    return magnitude(row, "duration")


def _hour(row: str) -> float | None:
    start: time | None = clock_time(row)
    return None if start is None else start.hour + start.minute / 60


def _last_hour(row: str) -> float | None:
    """When it ends. An hour before its start is on the next day."""
    start, *later = [_hour(span.text) for span in find(CLOCK, row)] or [None]
    end = later[-1] if later else None
    return None if start is None or end is None else end + 24 * (end < start)


SUPERLATIVES: dict[str, tuple[Measure, int]] = {
    rf"{CHEAPEST}|cheap(?:ly)?": (_price, 1),
    r"lowest(?=(?:[- ]\w+){1,2} (?:price|cost|fare))": (_price, 1),
    DEAREST: (_price, -1),
    FASTEST: (_duration, 1),
    r"earliest|as early as|first (?:thing|available)": (_hour, 1),
    r"(?:(?<=the )|(?<=['’]s ))first(?=\s(?!class|of\b))": (_hour, 1),
    r"latest|as late as|(?<=the )last(?=\s(?!name|minute|day|of\b))": (_hour, -1),
}
ARRIVING = re.compile(r"\b(?:arriv|land|end|finish|get(?:s|ting)? (?:in|there))\w*\s$", re.I)
LIMIT = re.compile(
    rf"\b(?:(?P<below>before|under|less than|below)|after|over|more than)\s"
    rf"(?P<bound>{CLOCK.pattern}"
    rf"|[$€£¥]\s?{DIGITS}|{DIGITS}\s?(?:dollars|bucks|euros|pounds|usd))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Wish:
    """Something asked of a row: its cost is lower the better, and None if the row will not do."""

    span: Span
    cost: Measure


def measurable_wishes(text: str) -> list[Wish]:
    """Limits and superlatives on price, duration and time of day; limits come first."""
    if row := ROW.search(text):
        return [Wish(Span.of(row), _quoting(row[1]))]
    wishes = [Wish(Span.of(match), _limit(match)) for match in LIMIT.finditer(text)]
    for part, (start, end) in HOURS.items():
        spans = find(re.compile(rf"(?<!good )\b{part}\b", re.IGNORECASE), text)
        reasons = find(REASON, text)
        wishes += [Wish(s, _between(_hour, start, end)) for s in spans if not s.overlaps(reasons)]
    for pattern, (measure, sign) in SUPERLATIVES.items():
        spans = find(re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), text)
        wishes += [Wish(span, _signed(measure, sign)) for span in spans]
    return [wish for wish in wishes if not is_negated(text, wish.span)]


def best_rows(rows: Sequence[Element], wish: Wish) -> list[Element]:
    costs = [wish.cost(f"{row.context} {row.name}") for row in rows]
    lowest = min((cost for cost in costs if cost is not None), default=None)
    return [row for row, cost in zip(rows, costs, strict=True) if cost == lowest is not None]


def _limit(match: re.Match[str]) -> Measure:
    measure = _hour if clock_time(match["bound"]) is not None else _price
    bound = measure(match["bound"]) or float(re.sub(r"[^\d.]", "", match["bound"]) or 0)
    if measure is _hour and ARRIVING.search(match.string, 0, match.start()):
        measure = _last_hour
    return _between(measure, 0, bound) if match["below"] else _between(measure, bound, float("inf"))


def _between(measure: Measure, low: float, high: float) -> Measure:
    return lambda row: 0 if (size := measure(row)) is not None and low <= size < high else None


def _signed(measure: Measure, sign: int) -> Measure:
    return lambda row: None if (size := measure(row)) is None else sign * size


def _quoting(words: str) -> Measure:
    wanted = " ".join(WORD.findall(words))
    return lambda row: 0 if f" {wanted} " in f" {' '.join(WORD.findall(row))} " else None
