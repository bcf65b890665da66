"""Choose among things that a page lists: suggestions for a field, and rows of results."""

import re
from collections.abc import Sequence
from datetime import date

from envs import Element
from webagent.language.dates import MONTH, find_dates
from webagent.language.direction import Direction, direction_marked
from webagent.language.words import WORD, find, is_negated, mentions, plain, stem
from webagent.models.encoder import SYNONYM, likeness
from webagent.reading.ranking import MARGIN, Subject, rank
from webagent.reading.values import MONTHS
from webagent.reading.wishes import Measure, Wish
from webagent.routines.request import Request

IN_MONTH = re.compile(rf"(?<=\bin )(?i:{MONTH})|(?<=\w )(?=[A-Z])(?i:{MONTH})")


def worded_wishes(request: Request, rows: Sequence[str], known: frozenset[str]) -> list[Wish]:
    """The request's spare words that tell these rows apart, or that did on earlier visits."""
    compounds = [span for span in request.phrases(2) if "-" in span.text]
    wishes: list[Wish] = []
    # A small number turns up in any row by chance, in a time or a price.
    words = [word for word in request.words() if not re.fullmatch(r"\d{1,3}", word.text)]
    for span in compounds + words:
        hits = sum(bool(mentions(row, span.text)) for row in rows)
        telling = 0 < hits < len(rows) or stem("".join(WORD.findall(span.text))) in known
        if telling and not span.overlaps(wish.span for wish in wishes):
            cost = _mentioning(span.text, not is_negated(request.text, span))
            way = direction_marked(request.text[: span.start])
            wishes.append(Wish(span, _heading(span.text, way) if way and hits > 1 else cost))
    return wishes


def dated_wishes(request: Request, rows: Sequence[str], today: date) -> list[Wish]:
    """A day or a month that tells the rows apart, however each spells it."""
    days = {each.span: each.readings for each in find_dates(request.text, today) if each.readings}
    wishes = [Wish(span, _dated({(day.month, day.day) for day in days[span]})) for span in days]
    for span in find(IN_MONTH, request.text):
        month = MONTHS.index(span.text[:3].lower()) + 1
        wishes += [Wish(span, _dated({(month, day) for day in range(1, 32)}))] * (not days)
    free = [wish for wish in wishes if request.free([wish.span])]
    return [wish for wish in free if any(find_dates(row, today) for row in rows)]


def kindred_wishes(request: Request, rows: Sequence[str]) -> list[Wish]:
    """Names that no row has, though one row has a name much like it: Ireland and Dublin."""
    names = {name for row in rows for name in re.findall(r"\b[A-Z][a-z]{3,}\b", row)}
    wishes = []
    for word in request.words():
        if word.text.istitle() and names and not any(mentions(row, word.text) for row in rows):
            (best, name), (second, _), *_ = [
                *sorted(((likeness(word.text, [name]), name) for name in names), reverse=True),
                (0, ""),
            ]
            if best >= SYNONYM and best - second >= MARGIN:
                wishes.append(Wish(word, _mentioning(name, True)))
    return wishes


def described_row(request: Request, rows: Sequence[Element]) -> Element | None:
    """The one row that the request's spare words describe, though in other words than its own."""
    description = " ".join(word.text for word in request.words())
    twins = len({row.name for row in rows}) == 1
    subjects = [Subject(row, row.context if twins else row.name, row.context) for row in rows]
    return rank(description, subjects).best if description else None


def best_suggestion(typed: str, options: Sequence[Element]) -> Element | None:
    """The site's first suggestion that stands for the whole text, not just for how it begins."""
    wanted = [plain(word) for word in WORD.findall(typed)]
    spelt = {option: [plain(word) for word in WORD.findall(option.name)] for option in options}
    for option in sorted(options, key=lambda each: not {*wanted} <= {*spelt[each]}):
        words = spelt[option]
        unfinished = [w for w in wanted if w not in words and any(o.startswith(w) for o in words)]
        initials = "".join(word[0] for word in words).startswith("".join(wanted))
        if len(unfinished) < len(wanted) or initials:
            return option
    return None


def _dated(days: set[tuple[int, int]]) -> Measure:
    def cost(row: str) -> float | None:
        shown = (day for each in find_dates(row, date.today()) for day in each.readings)
        return 0 if any((day.month, day.day) in days for day in shown) else None

    return cost


def _heading(place: str, way: Direction) -> Measure:
    """Rows that have the place, and above all in that role, as in "from A" or "A to B"."""

    def cost(row: str) -> float | None:
        roles = [direction_marked(row[: span.start]) or "source" for span in mentions(row, place)]
        return float(roles[0] != way) if roles else None

    return cost


def _mentioning(phrase: str, wanted: bool) -> Measure:
    return lambda row: 0 if bool(mentions(row, phrase)) == wanted else None
