"""Change a few words of a long text, and leave the rest as it is."""

import re
from collections.abc import Iterator
from functools import partial

from webagent.language.dates import MONTH
from webagent.language.words import QUOTED, Span, find
from webagent.reading.terms import coverage, roots, terms_of
from webagent.routines.labelled import LONGEST_VALUE_SEEN
from webagent.routines.options import Reading
from webagent.routines.request import Request

_WORDS = r"[\"“](?P<{0}>[^\"“”]+)[\"”]"
_OLD, _NEW = _WORDS.format("old"), _WORDS.format("new")
SWAPS = [
    re.compile(rf"{_OLD}[^\"“”]*\b(?:with|to|for|should\s(?:be|say|read))\s{_NEW}", re.IGNORECASE),
    re.compile(rf"{_NEW},?\s(?:instead\sof|rather\sthan|not)\s{_OLD}", re.IGNORECASE),
    re.compile(rf"\bfrom\s(?P<old>[^\"“”,.]+?)\sto\s{_NEW}", re.IGNORECASE),
]
DISOWNED = re.compile(r"\b(?:not|instead\sof|rather\sthan|from)\s$", re.IGNORECASE)
CORRECTING = re.compile(
    r"\b(?:wrong|mistake|typo|correct|instead|rather\sthan|should\s(?:be|say|read)|new\s\w+"
    r"|(?:change|fix|update)\s(?:just\s)?the\s(?:number|figure|day|month|time))\b|,\snot\s",
    re.IGNORECASE,
)
"""Without such words, a number or a day may be there for any reason."""
NAME = re.compile(r"(?<=[\w,]\s)[A-Z][a-z]+\b")
KINDS = (
    re.compile(r"(?<![\w#.:])\d+(?:[.:]\d+)?\b"),
    re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b", re.IGNORECASE),
    re.compile(rf"\b(?=[A-Z])(?i:{MONTH})\b"),
)
"""Values of which a new one shows which old one it replaces."""


def stated_swap(request: Request) -> Reading | None:
    """For a request that gives both the old words and the new, and no other quotation."""
    for match in filter(None, (swap.search(request.text) for swap in SWAPS)):
        old, new = (Span(*match.span(part), match[part]) for part in ("old", "new"))
        others = [e for e in request.free(find(QUOTED, request.text)) if not e.overlaps([old, new])]
        if len(request.free([old, new])) == 2 and not others:
            swap = partial(_swapped, _whole(old.text), new.text, request.text)
            return Reading(new.text, (old, new), swap)
    return None


def implied_swaps(request: Request) -> Iterator[Reading]:
    """For one that gives a new number, day, month or name. The text must show what it replaces."""
    for kind in (*KINDS, NAME) if CORRECTING.search(request.text) else ():
        said = request.free(find(kind, request.text))
        if kind is NAME:
            said = [each for each in said if not any(k.match(each.text) for k in KINDS)]
        old = [each for each in said if DISOWNED.search(request.text, 0, each.start)]
        new = [each for each in said if each not in old]
        if len(new) == 1 and (len(old) == 1 or not (old or kind is NAME)):
            sought = _whole(old[0].text, re.IGNORECASE) if old else kind
            swap = partial(_swapped, sought, new[0].text, request.text)
            yield Reading(new[0].text, tuple(said), swap)


def _whole(words: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\d[.,:]){re.escape(words)}(?!\w|[.,:]\d)", flags)


def _swapped(old: re.Pattern[str], new: str, request: str, present: str) -> str | None:
    """Only where one line that has the old words fits the request best, and has them once."""
    lines, terms = present.splitlines(keepends=True), terms_of(request)
    fits = {at: coverage(terms, roots(line)) for at, line in enumerate(lines) if old.search(line)}
    best = [at for at, fit in fits.items() if fit == max(fits.values())]
    found = old.findall(lines[best[0]]) if len(best) == 1 else []
    if len(found) != 1 or found[0] == new or len(present) >= LONGEST_VALUE_SEEN:
        return None
    spelt = new.lower() if old.flags & re.IGNORECASE and found[0].islower() else new
    lines[best[0]] = old.sub(lambda _: spelt, lines[best[0]])
    return "".join(lines)
