"""What a request asks of a list: which rows count, and what is to be made of them."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from webagent.language.dates import CLOCK, HOURS, MONTH
from webagent.language.numbers import WHOLE, number
from webagent.language.superlatives import CHEAPEST, DEAREST, FASTEST
from webagent.reading.terms import Term, roots, terms_of
from webagent.reading.values import DATE, DIGITS, MONTHS, Kind, day_of, magnitude

Operation = Literal["count", "total", "average", "difference"]
State = Literal["open", "finished"]

FINISHED = "closed done resolved fixed finished completed cancelled archived"
_STATES: dict[State, str] = {
    "open": r"(?:not|n['’]t|leaving out|excluding|except|ignoring|without)(?: yet| been| the"
    r"| counting)*"
    r" (?:closed|done|resolved|fixed|finished|completed?)(?: ones)?|(?<=\w )open|unfinished"
    r"|unresolved"
    r"|outstanding|backlog|active|remaining|(?:left|still|yet) to (?:do|finish|fix|close)",
    "finished": r"closed|done|resolved|finished|completed",
}
EITHER_STATE = (
    r"(?:both )?open (?:and|or) closed|closed (?:and|or) open|(?:including|counting|even)(?: the)? "
    r"closed(?: ones)?|closed(?: ones)? included|\w+ ones (?:included|too)|including \w+ ones"
)
_OPERATIONS: dict[Operation, str] = {
    "average": r"average|(?<=the )mean",
    "difference": r"how much (?:more|less|cheaper|dearer)(?: expensive)?|how many (?:more|fewer)"
    r"|difference",
    "count": r"how many|^count|^tally|(?:number(?! of (?:the|my|that)\b)|size|count) of",
    "total": r"in total|in all|altogether|combined|together|add(?:ed)? up|sum|so far|all told"
    r"|total",
}
_EXTREMES: dict[str, tuple[Kind, int]] = {
    rf"{CHEAPEST}|cheaper|less (?:expensive|costly)|low[- ](?:price|cost|fare)[ds]?|costs? less"
    r"|how little|how cheap\w*|start(?:s|ing)? (?:at|from)": ("money", 1),
    rf"{DEAREST}|more (?:expensive|costly)|pricier|dearer|costs? more": ("money", -1),
    rf"{FASTEST}|faster|quicker|shorter": ("duration", 1),
    r"slowest|longest|slower|longer": ("duration", -1),
    r"latest|newest|newer|most recent(?:ly)?|last(?! (?:name|week|month|year))": ("date", -1),
    r"earliest|earlier|oldest|older|soonest|(?:very )?first(?![- ](?:class|name|aid))"
    r"|(?<=my )next|upcoming": ("date", 1),
    r"(?<!at )most|highest|biggest|largest|greatest|top|best|maximum|more(?! than)": ("number", -1),
    r"fewest|(?<!at )least|lowest|smallest|worst|minimum|fewer(?! than)": ("number", 1),
}
LIMIT = re.compile(
    r"\b(?:(?P<below>under|below|less than|fewer than|cheaper than|before|at most|up to"
    r"|no more than)"
    r"|over|above|more than|after|since|at least)\s"
    rf"(?P<bound>{DATE}|{MONTH}(?: \d{{4}})?|{CLOCK.pattern}|[$€£¥]? ?(?:{DIGITS}|{WHOLE})\b"
    r"(?: (?:dollars|euros|hours|minutes))?)",
    re.IGNORECASE,
)
PERIOD = re.compile(
    rf"\b(?:(?:in|during|from|for|of|my|the) (?P<month>{MONTH})(?! \d\d?\b)"
    r"(?:,?(?: of)? (?P<year>\d{4}))?"
    rf"|(?:in|during) (?P<whole>(?:19|20)\d\d)|(?P<day>{DATE}))\b",
    re.IGNORECASE,
)
NEGATED = re.compile(
    r"(?:\b(?:not|no|without|except|excluding|other than|leaving out|apart from)"
    r"|n['’]t)\s(.*)",
    re.I,
)


@dataclass(frozen=True)
class Extreme:
    kind: Kind
    sign: int
    """1 if the least is wanted, and -1 if the greatest."""
    of: tuple[Term, ...]
    """The phrase that follows the superlative."""


@dataclass(frozen=True)
class Limit:
    kind: Kind
    low: float
    high: float
    """Both ends are included."""


@dataclass(frozen=True)
class Period:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    side: int = 0
    """-1 for the time before it, and 1 for the time after."""

    def holds(self, when: date) -> bool:
        parts = (self.year, when.year), (self.month, when.month), (self.day, when.day)
        gap = next((actual - asked for asked, actual in parts if asked and asked != actual), 0)
        return (gap > 0) - (gap < 0) == self.side


@dataclass(frozen=True)
class Criteria:
    operation: Operation | None
    extreme: Extreme | None
    limits: tuple[Limit | Period, ...]
    state: State | None
    terms: tuple[Term, ...]
    """The words that are left."""
    negated: frozenset[str]
    """The roots of those that follow a negation."""

    @classmethod
    @lru_cache(maxsize=100)
    def of(cls, request: str) -> Criteria:
        text = _Text(request)
        text.take(r"\b(?:do not|don['’]t|no need to) [^,.;]*(?:[,.;]|$)(?<!\?)")
        limits: list[Limit | Period] = []
        while match := text.take(LIMIT.pattern):
            limits.append(_limit(match))
        if match := text.take(rf"({WHOLE})(?=[- ]star)"):
            limits.append(Limit("number", *[float(number(match[1]))] * 2))
        if match := text.take(PERIOD.pattern):
            limits.append(_period(match["day"] or match[0]))
        for part, (start, end) in HOURS.items():
            if text.take(rf"(?<!good ){part}"):
                limits.append(Limit("time", start * 3600, end * 3600 - 1))
        text.take(EITHER_STATE)
        states = [state for state, form in _STATES.items() if text.take(form)]
        operations = [name for name, form in _OPERATIONS.items() if text.take(form)]
        extremes = [
            Extreme(kind, sign, terms_of("of " + _phrase(match.string[match.end() :])))
            for form, (kind, sign) in _EXTREMES.items()
            if (match := text.take(form))
        ]
        negated = NEGATED.search(text.rest)
        text.take("leaving out|apart from")
        return cls(
            next(iter(operations), None),
            next(iter(extremes), None),
            tuple(limits),
            next(iter(states), None),
            terms_of(text.rest),
            roots(re.split(r"[,.?]", negated[1])[0]) if negated else frozenset(),
        )


def state_of(status: str) -> State:
    return "finished" if roots(status) & roots(FINISHED) and status[0] != "!" else "open"


def is_whole_state(status: str) -> bool:
    """Whether a filter on it gives all that is finished or, negated, all that is open."""
    return state_of(status.removeprefix("!")) == "finished"


class _Text:
    """A request from which the phrases that have been understood are taken out."""

    def __init__(self, text: str) -> None:
        self.rest = text

    def take(self, form: str) -> re.Match[str] | None:
        pattern = re.compile(rf"(?:(?<!\w)|(?=n['’]t))(?:{form})(?!\w)", re.IGNORECASE)
        # A capital in mid-sentence marks a name, such as a project called Next Year.
        matches = (m for m in pattern.finditer(self.rest) if not _is_name(m))
        if match := next(matches, None):
            self.rest = f"{self.rest[: match.start()]} the {self.rest[match.end() :]}"
        return match


def _is_name(match: re.Match[str]) -> bool:
    in_sentence = re.search(r"\w\s$", match.string[: match.start()])
    return bool(in_sentence) and match[0][0].isupper() and not re.search(r"\d", match[0])


def _phrase(text: str) -> str:
    return re.split(r"[,.?]|\b(?:in|on|of|from|for|to|that|I|we|you|is|has|at|with|by)\b", text)[0]


def _limit(match: re.Match[str]) -> Limit | Period:
    bound, sign = match["bound"], -1 if match["below"] else 1
    if re.match(rf"{DATE}|{MONTH}", bound, re.IGNORECASE):
        period = _period(bound)
        return Period(period.year, period.month, period.day, sign)
    kinds: tuple[Kind, ...] = ("time", "money", "duration", "number")
    sizes = ((kind, magnitude(bound, kind)) for kind in kinds)
    kind, size = next(((k, size) for k, size in sizes if size is not None), (kinds[-1], 0))
    size += 0 if re.match("at |up |no ", match[0], re.IGNORECASE) else sign * 1e-6
    return Limit(kind, size, float("inf")) if sign > 0 else Limit(kind, float("-inf"), size)


def _period(text: str) -> Period:
    year = int(found[0]) if (found := re.search(r"\b\d{4}\b", text)) else None
    if day := day_of(text):
        return Period(year, day.month, day.day)
    month = re.search(rf"\b{MONTH}", text, re.IGNORECASE)
    return Period(year, MONTHS.index(month[0][:3].lower()) + 1 if month else None)
