"""What kind of request this is: to look something up, to undo something, or not to act."""

import re

from webagent.language.words import QUOTED, WORD, Span, find, is_negated, stem, stems

_LEAD_IN = (
    r"(?:^|[.,;:!?]\s*|\b(?:please|pls|plz|kindly|just|u|now|so|and|then|only|first"
    r"|(?:can|could|would|will|about|if|don['’]t|^)\s?you|you\sto|(?:want|need|like|have|trying)\sto|wanna)\s)"
)
LOOK_UP = re.compile(
    rf"{_LEAD_IN}(?:show|list|search(?!\s(?:is|was|has|does))|count|(?:bring|pull)\sup|take\sme\sto|find|look\s(?:up|for|at|into|over|through)|(?<!\sto\s)see|(?<=like\sto\s)see|check(?!\s(?:in|out))|compare"
    r"|browse|tell(?=\s(?:me|us)\b)|know|view|open(?!\san?\s|.*\b(?:again|back)\b)|display|price|quote)\b"
    r"|\b(?:wondering|curious|just\s(?:looking|checking|browsing))\b",
    re.IGNORECASE,
)
QUESTION = re.compile(
    r"(?:^|[.;:!?]\s*)(?:(?:hi|hey|hello|so)\W+)?(?:whats?|which|when|where|who|why|how(?!\sabout)"
    r"|(?:on|in|at|by|for|to|from)\s(?:what|which)"
    r"|is|are|was|were|does|did|has|should|shall|(?:do|have)\s(?:the|my|our|you|any|I)|any)\b"
    r"|(?<=,\s)(?:what|which|when|where|who|how(?!\sabout))\b(?=[^.]*\?)"
    r"|\b(?:how\s(?:much|many|long)|what(?:['’]s|\s(?:is|are|time|does|would)))\b",
    re.IGNORECASE,
)
ALTERATION = re.compile(
    rf"{_LEAD_IN}(cancel|delete|remove|undo|refund|change|modify|edit|update|move|reschedule"
    r"|switch|upgrade|fix|correct|revoke|check\s(?:in|out))\b",
    re.IGNORECASE,
)
DESIRE = re.compile(
    r"\b(?:needs?|want|wanna|wish|require|gotta|must|(?:like|have|got|trying|looking)\sto|d\slike"
    r"|looking\sfor|(?:can|could|would|will)\s(?:you|u|I)|please|pls|plz|let['’]?s)\b"
    rf"|{_LEAD_IN}\w+\s(?:me|us)\b",
    re.IGNORECASE,
)
OPENING = re.compile(
    r"\W*(?:(?:hi|hey|hello|please|pls|plz|kindly|just|(?:can|could|would)\syou)\W+)*(\w+)\b(?!\s(?:me|us)\b)",
    re.IGNORECASE,
)
UNWANTED = re.compile(
    r"\b(?:already|no\slonger|any\s?more|anything\sbut|(?:not|dont)\s(?:need|want))\b"
    r"|n['’]t\s(?:need|want)\b",
    re.IGNORECASE,
)
UNDECIDED = re.compile(
    r"\b(?:never\s?mind|hold\soff|not\s(?:yet|sure)|maybe|might|thinking|considering)\b",
    re.IGNORECASE,
)
CONDITIONAL = re.compile(
    r"\b(?:unless|provided|(?<!even\s)if(?!\s(?:possible|you\s(?:can|could|would|please|do))))\b",
    re.IGNORECASE,
)
HALFWAY = re.compile(
    r"\b(?:(?:get|go)\s(?:only\s)?as\sfar\sas|leave\sme\s(?:on|at)|(?<!a\s)stop\s(?:at\sthe|before)"
    r"|all\sI\s(?:have|need)\sto\sdo)\b",
    re.IGNORECASE,
)
KEPT_BACK = re.compile(
    r"\b(?:I(?:['’]ll|\swill|\scan)|let\sme)\s(?:press\s|click\s)?(\w+)\b[^.]{0,40}\bmyself"
    r"|\b(?:don['’]t|do\snot|without)\s(?:press\w*\s|click\w*\s)?(\w+)",
    re.IGNORECASE,
)


def inquiring_words(request: str) -> list[Span]:
    return find(QUESTION, request) + find(LOOK_UP, request)


def seeks_information(request: str) -> bool:
    return bool(inquiring_words(request))


def orders(request: str, verb: str) -> bool:
    """Whether it says outright to do this."""
    return bool(re.search(rf"{_LEAD_IN}{re.escape(verb)}\b", request, re.IGNORECASE))


def opening_word(request: str) -> Span | None:
    """The word that is the verb if the request is an imperative."""
    match = OPENING.match(request)
    return Span(match.start(1), match.end(1), match[1]) if match else None


def only_asks(request: str, verb: str) -> bool:
    return seeks_information(request) and not orders(request, verb)


def voices_desire(request: str) -> bool:
    return bool(DESIRE.search(request))


def holds_back(request: str) -> bool:
    """Whether it says that something is done already, not wanted, or not yet decided."""
    return bool(UNWANTED.search(request) or UNDECIDED.search(request))


def stops_short(request: str, control: str) -> bool:
    """Whether it asks for a job to be prepared, but not for this control to end it."""
    request = QUOTED.sub("", request)
    verbs = {stem(own or other) for own, other in KEPT_BACK.findall(request)}
    return bool(HALFWAY.search(request) or verbs & {*stems(control)[:1], *stems("submit confirm")})


def forbids(request: str, verb: str) -> bool:
    words = find(WORD, request)
    reversals = {stem(prefix + verb) for prefix in ("un", "de", "dis")}
    return any(
        stem(word.text) in reversals
        or (stem(word.text) == stem(verb) and is_negated(request, word))
        for word in words
    )


def alterations(request: str) -> set[str]:
    """The verbs with which it asks to change or undo something that exists."""
    return {match[1].split()[0].lower() for match in ALTERATION.finditer(request)}
