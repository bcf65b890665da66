"""Source and goal: the two roles that English marks when anything moves, is sent or spans time."""

import re
from typing import Literal

Direction = Literal["source", "goal"]

_MARKERS: dict[Direction, str] = {
    "source": r"from|frm|out\s?(?:of|ta)|origin(?:ating)?|source|leav(?:e|es|ing)|dep(?:art\w*)?"
    r"|start(?:s|ing)?|begin(?:s|ning)?|(?:I['’]?m|I\sam|we['’]re|we\sare|live|based)(?=\sin)",
    "goal": r"(?:in|on)?to|towards?|dest(?:ination)?|target|arr(?:iv\w+)?|end(?:s|ing)?(?:\sup)?"
    r"|land(?:s|ing)?|reach(?:ing)?|(?:bound|head\w*)\sfor",
}
_LINK = r"(?:\s(?:city|place|point))?(?:\s(?:is|in|at))?(?:\s*[:=]\s*|\s)(?:the\s)?$"
ARROW = re.compile(r"(?:>|→)\s*$")


def direction_of_label(label: str) -> Direction | None:
    found = [d for d, marker in _MARKERS.items() if re.search(rf"\b(?:{marker})\b", label, re.I)]
    return found[0] if len(found) == 1 else None


def precedes_goal(after: str) -> bool:
    return bool(re.match(r"\s*(?:to\s|-|>|→)", after, re.IGNORECASE))


def direction_marked(before: str) -> Direction | None:
    """The role that these words give to what comes right after them."""
    if ARROW.search(before):
        return "goal"
    marked = (
        d for d, marker in _MARKERS.items() if re.search(rf"\b(?:{marker}){_LINK}", before, re.I)
    )
    return next(marked, None)
