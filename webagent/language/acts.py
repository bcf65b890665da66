"""What people do on websites, and the ordinary English words for each."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain

from webagent.language.words import NEGATION, QUOTED, WORD, Span, find, is_negated

ONWARD = re.compile(r"\b(?:next|continue|proceed|preview)\b|^review\b", re.IGNORECASE)
DISMISSAL = re.compile(
    r"\W*(?:cancel|back|close|reset|clear|discard|revert)\W*|[×✕]", re.IGNORECASE
)
UNDOING = re.compile(r"\W*(?:delete|remove|destroy|erase|purge|cancel)\b", re.IGNORECASE)
CONFIRMING = re.compile(rf"\W*(?:yes|ok|confirm|unsubscribe)\b|{UNDOING.pattern}", re.IGNORECASE)
MORE_TO_DO = re.compile(r"\W*(?:continue|proceed\b.*|next step)\W*", re.IGNORECASE)
SIGNING_OUT = re.compile(r"\b(?:log|sign)[ _-]?(?:out|off)\b", re.IGNORECASE)

_VERBS = """
accept activate add apply approve archive assign attach ban block book bookmark buy cancel change
check clear clone close compose copy create deactivate decline delete disable disapprove donate
duplicate edit enable enrol enroll flag follow hide invite join leave like lock make mark merge
modify move mute notify order pay pin place post print publish purchase rate register reject remove
rename renew rent reopen reply report request reschedule reserve resolve restore resume retarget
return revoke schedule send set share ship sign star start stop subscribe suspend tag transfer
unblock unfollow unlock unpin unsubscribe unwatch update upload vote watch withdraw write
"""
VERBS = frozenset(_VERBS.split())
"""The verbs with which a site labels a control that changes something."""

SPEECH = re.compile(r"\b(?:reply|comment|answer|message|note)\b")
LABELS = {
    "create": "create post compose write start",
    "add": "add attach bookmark",
    "buy": "buy order place purchase pay check",
    "change": "change edit modify set update apply",
    "remove": "cancel clear delete remove revoke withdraw",
    "say": "reply",
    "subscribe": "follow notify subscribe watch",
    "unsubscribe": "mute unfollow unsubscribe unwatch",
    "approve": "accept approve publish",
    "reject": "decline disapprove reject",
    "vote": "like vote",
    "move": "move transfer",
}
"""Each act, and the verbs with which sites label it."""
_GAP = r"((?:\s[\w'’-]+){0,8}?)\s"
"""The words that part a verb from its particle."""
PHRASINGS = {
    "create": r"create|new|start|begin|file|log|raise|report|open\san?|submit|post|write|publish"
    r"|set\sup|make\san?|register|draft|launch|kick\soff|review|rate|leave",
    "add": rf"add|put|pop|save|stick|throw|toss|chuck|append|include|bookmark|drop{_GAP}in(?:to)?",
    "buy": r"buy|purchase|order(?=\s(?:me|us|an?|the|some|\d|it|them|two|three)\b)|check\s?out"
    r"(?=\W*$|\s(?:with|now|my|the\s(?:cart|basket))\b)|pay\sfor|place\s(?:an|the|my)\sorder",
    "change": r"change|edit|update|set(?!\sup)|modify|make(?!\san?\b)|mark|switch|adjust|correct"
    r"|fix|raise(?!\san?\b)|lower|bump|increase|decrease|reduce|cut|(?:re)?assign|hand|treat"
    r"|rename|retitle|tag|should\s(?:now\s)?(?:be|read|say|cost)|from\snow\son|instead|close"
    r"|resolve|reopen|move|push|reclassify|downgrade|replace|swap",
    "remove": r"delete|remove|erase|cancel|discard|scrap|trash|bin|get\srid\sof|call\soff"
    rf"|refund|forget|withdraw|ditch|wipe|drop(?![^.,]*\b(?:to|in|into|by)\b)|take{_GAP}(?:off|out|down)",
    "say": r"reply|respond|answer|tell(?!\sme\b)|(?<!\sto\s)say|comment|chime\sin"
    rf"|weigh\sin|write\sback|thank|note|mention|let{_GAP}know|message|ask",
    "subscribe": r"subscribe|follow(?:ing)?|watch|track|notify\sme|alert\sme|keep\san\seye"
    r"|keep\sme\s\w+|(?:let\sme\sknow|(?:tell|email)\sme)\s(?:when|if|about)|notifications|updates"
    r"|ping\sme|sign\sme\sup|(?:hear|know|e-?mail|alert|told)\s(?:when|once|as\ssoon)",
    "unsubscribe": r"unsubscribe|unfollow|unwatch|mute|(?:stop|quit|no\smore|no\slonger|turn\soff"
    rf"|don['’]t\swant){_GAP}(?:follow|watch|track|notif|subscri|email|updat|alert)\w*"
    rf"|(?:off|from){_GAP}(?:watch\s?list|subscri\w+)|take\sme\soff",
    "approve": rf"approve|accept|publish|allow|ok(?:ay)?(?=\s(?:the|it|that)\b)|green-?light"
    rf"|let{_GAP}through",
    "reject": r"reject|disapprove|decline|deny|refuse|turn\sdown|bin",
    "vote": r"(?:up|down)?vote|poll|my\s(?:pick|choice)|ballot|thumbs\s(?:up|down)|helpful",
    "move": r"move|relocate|transfer|shift|belongs?",
    "lock": r"lock|freeze|close|shut|no\s(?:more|further)\s(?:replies|comments|posts)",
    "unlock": r"unlock|reopen",
    "suspend": r"suspend|pause|disable|deactivate|turn\soff|switch\soff|on\shold",
    "rename": r"rename|retitle",
}
"""Each act, and the ways in which people ask for it."""
OPPOSITES = {"subscribe": "unsubscribe", "say": "subscribe", "remove": "unsubscribe"}
SIMILAR = {
    "create": ("add", "say"),
    "add": ("create", "buy", "say"),
    "say": ("create", "add"),
    "change": ("add",),
}
DETERMINER = re.compile(
    r"(?:\b(?:the|my|our|his|her|their|that|this|your)|\w['’]s)\s(?:(?:\w+-\w+|only|\w+est)\s)?$",
    re.IGNORECASE,
)
FORBIDDING = re.compile(
    r"(?:^|[,.;]\s|please\s)(?:do\snot|don['’]?t|never)\s(\w+(?!\s?out))\b", re.I
)
TELLING = re.compile(r"poll|vote|ballot|notifications|updates|new", re.IGNORECASE)
"""Words that speak of an act even as nouns."""
THEN = re.compile(r"(?:,|;|\.|,?\sand)\s(?:then|after\sthat|afterwards),?\s", re.IGNORECASE)


def clauses_of(request: str) -> list[str]:
    """The jobs of a request that asks for one after another."""
    quotes = find(QUOTED, request)
    joints = [joint for joint in find(THEN, request) if not joint.overlaps(quotes)]
    starts, ends = [0, *(j.end for j in joints)], [*(j.start for j in joints), len(request)]
    return [request[start:end] for start, end in zip(starts, ends, strict=True)]


def concludes(control: str, has_fields: bool) -> bool:
    """Whether a control's name ends a job, rather than turning a page or abandoning a form."""
    return not (ONWARD.search(control) or (has_fields and DISMISSAL.fullmatch(control)))


def leading_verb(text: str) -> str | None:
    """The verb that a label opens with. "New topic" creates one."""
    first = next(iter(WORD.findall(text.lower())), "")
    return "create" if first == "new" else first if first in VERBS else None


def act_of(intent: str) -> str:
    """The act that a routine's name speaks of. A verb that fits none is an act of its own."""
    verb, _, rest = intent.partition(" ")
    if verb in ("post", "add", "write", "create", "send") and SPEECH.search(rest):
        return "say"
    return next((act for act, verbs in LABELS.items() if verb in verbs.split()), verb)


@lru_cache(maxsize=1000)
def acts_in(request: str) -> Mapping[str, list[Span]]:
    """Each act that the request may be asking for, with the words that say so."""
    quotes, found = find(QUOTED, request), defaultdict(list)
    for act, phrasing in PHRASINGS.items():
        for match in re.finditer(rf"\b(?:{phrasing})\b", request, re.IGNORECASE):
            whole = Span.of(match)
            is_noun = DETERMINER.search(request, 0, whole.start) and not TELLING.match(whole.text)
            if not (whole.overlaps(quotes) or is_noun or _is_refused(request, whole)):
                found[act].append(_without_gap(match))
    for act, opposite in OPPOSITES.items():  # "stop following" is not "following"
        taken = list(chain(*found[opposite]))
        found[act] = [verb for verb in found[act] if not any(s.overlaps(taken) for s in verb)]
    if found["vote"] and not quotes:  # to say something in a poll is to vote
        found["say"] = []
    return {act: list(chain(*verbs)) for act, verbs in found.items() if verbs}


def only_forbids(request: str) -> bool:
    """Whether it says not to do something, and asks for nothing instead."""
    unquoted = QUOTED.sub("", request)
    return not acts_in(request) and any(acts_in(m[1]) for m in FORBIDDING.finditer(unquoted))


def _without_gap(match: re.Match[str]) -> list[Span]:
    if match.lastindex is None:
        return [Span.of(match)]
    parts = (match.start(), match.start(match.lastindex)), (match.end(match.lastindex), match.end())
    return [Span(start, end, match.string[start:end]) for start, end in parts]


def _is_refused(request: str, span: Span) -> bool:
    return not NEGATION.search(span.text) and is_negated(request, span)
