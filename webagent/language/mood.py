"""What kind of request this is: to look something up, to undo something, or not to act."""

import re

from webagent.language.words import WORD, find, is_negated, stem

_LEAD_IN = (
    r"(?:^|[.,;:!?]\s*|\b(?:please|just|you|and|then|only|first"
    r"|(?:want|need|like|have|trying)\sto|wanna)\s)"
)
LOOK_UP = re.compile(
    rf"{_LEAD_IN}(?:show|list|search|find|look\s(?:up|for|at|into)|check(?!\s(?:in|out))|compare"
    r"|browse|tell|know|view|open|display|price|quote)\b"
    r"|\b(?:wondering|curious|just\s(?:looking|checking|browsing))\b",
    re.IGNORECASE,
)
QUESTION = re.compile(
    r"(?:^|[.;:!?]\s*)(?:(?:hi|hey|hello|so)\W+)?(?:what|which|when|where|who|why|how(?!\sabout)"
    r"|(?:is|are|does|did|do|has|have)\s(?:there|the|my|our|you|any|I)|any)\b"
    r"|\b(?:how\s(?:much|many|long)|what(?:['’]s|\s(?:is|are|time|does|would)))\b",
    re.IGNORECASE,
)
ALTERATION = re.compile(
    rf"{_LEAD_IN}(cancel|delete|remove|undo|refund|change|modify|edit|update|move|reschedule"
    r"|switch|upgrade|check\s(?:in|out))\b",
    re.IGNORECASE,
)


def seeks_information(request: str) -> bool:
    return bool(QUESTION.search(request) or LOOK_UP.search(request))


def only_asks(request: str, verb: str) -> bool:
    """Whether it seeks information, without also asking for the verb to be carried out."""
    order = rf"{_LEAD_IN}{re.escape(verb)}\b"
    return seeks_information(request) and not re.search(order, request, re.IGNORECASE)


def forbids(request: str, verb: str) -> bool:
    words = find(WORD, request)
    return any(stem(word.text) == stem(verb) and is_negated(request, word) for word in words)


def alterations(request: str) -> set[str]:
    """The verbs with which it asks to change or undo something that exists."""
    return {match[1].split()[0].lower() for match in ALTERATION.finditer(request)}
