"""What a request asks for: a page or an answer, and an answer of what kind."""

import re
from dataclasses import dataclass
from typing import Literal

from webagent.language.dates import CLOCK, MONTH
from webagent.language.mood import orders
from webagent.language.words import QUOTED, WORD, find, is_content
from webagent.reading.terms import Term, root, terms_of
from webagent.reading.values import Kind

Wanted = Kind | Literal["person", "verdict", "thing"]

_CHANGES = """
add put pop buy purchase order book reserve cancel delete remove create make set change edit update
rename move close reopen assign reassign give mark raise lower bump drop file log submit post reply
answer write send leave rate subscribe unsubscribe follow unfollow lock unlock approve reject vote
apply redeem pay sell restock save enter record comment upload sign register fly stop treat
"""
CHANGES = _CHANGES.split()
"""Verbs that ask for a change when they begin a clause."""
MERELY_ASKS = re.compile(
    r"\bgive me\b|\badd up\b|\b(?:order|put) (?:them|by)\b|\b(?:the|my|our|very) (?:first|only)\b"
    r"|\bleave (?:\w+ ){1,3}(?:alone|be)(?=\W*$|[.,])",
    re.IGNORECASE,
)
ASKED = re.compile(r"(?:^|(?<=[.!?]))\s*(?:wh|how)[^.!?]*?(?:\?|(?=, and|, then))", re.IGNORECASE)
_START = r"(?:^|[.,;:!?]\s*|\b(?:please|you|and|then|just|now|to|let me|can I|could I)\s)"
SHOW = re.compile(
    rf"{_START}(?:open(?: up)?(?! (?:an?|new|or|and)\b)|show|display|list|browse|view|visit|see"
    rf"|sort|filter"
    r"|search(?: for)?|look (?:at|over|through)"
    r"|(?:pull|bring|call) up|(?:go|head|jump|navigate|switch)(?: over)? to"
    r"|(?:take|get|bring) (?:me|us) to)\b(?: (?:me|us)\b)?",
    re.IGNORECASE,
)
WH = re.compile(
    r"(?:^|[.,;:!?]\s*|\b(?:me|us|out|know|check|see|up|so|but|and|wonder|wondering|remember)\s"
    r"|\b(?:in|on|at|to|by|for|from|under|with)\s(?=wh(?:at|ich)\s(?!I\b)|how\b))"
    r"(?P<wh>(?:what|which|when|where|who|whom|whose|why|how(?! about)|whether"
    r"|(?<=\w )if)(?:['’]?s)?)\b",
    re.IGNORECASE,
)
YES_OR_NO = re.compile(
    r"(?:^|[.;:!?,]\s+)(?P<wh>is|are|was|were|does|do|did|has|have|can)\s(?!you (?:know"
    r"|remember)\b)"
    r"(?!(?<=can )you\b)[^.?]*\?",
    re.IGNORECASE,
)
TELL = re.compile(
    rf"{_START}(?P<wh>count|add up|total up|tally|(?:tell|give|get) (?:me|us)|find(?: out| me)?"
    r"|look up|check(?! (?:in|out)\b)|work out|name|I (?:need|want|['’]d like) (?:to know|the))\b",
    re.IGNORECASE,
)
DATED = re.compile(r"\b(?:(?:what|which|the)\sdate|when\sdid\sI)\b", re.IGNORECASE)
REFERRING = re.compile(r"\b(?:that|this|it|them)$|^its\b")
PRICE = r"price|cost|fare|bill|budget|revenue|fee|rent|quote|money"
_WANTED: dict[Wanted, str] = {
    "email": r"what.{0,40}\be-?mail(?: address)?(?:\W*$| (?:of|for|do|should|can|is)\b)",
    "phone": r".*\b(?:tele)?phone number(?:\W*$| (?:of|for|do|should|can|is)\b)|what number.*call",
    "person": r"who|whose|wh(?:ich|at) (?:person|member|user|customer|colleague|developer)\b",
    "time": r"what time|how (?:early|late)",
    "date": r"when|wh(?:at|ich)(?: is|['’]s| was)?(?: the)?(?: \w+)? (?:date|deadline)",
    "duration": r"how (?:long|quick|soon)|what.{0,20}\bduration",
    "number": r"how many|count|tally|\w+(?:\W+\w+){0,2} (?:number(?! of (?:the|my|that)\b)|size"
    r"|count) of\b"
    r"|how much (?!(?:money|is|are|was|were|do|does|did|will|would|has|have|had|can|could|for|more"
    r"|less|cheaper|in|to|should|I|we)\b)|how much.*\b(?:weigh|hold|carry)\b",
    "money": rf"how (?:much|little|cheap|expensive)|(?!which)\w+(?:\W+\w+){{0,5}}? (?:{PRICE})s?\b"
    r"(?<!what )|what.*\b(?:spen[dt]|pay|paid|come to|costs?|go for|sell for|start at)\b"
    r"|what(?: is|['’]s| was) the total",
}
MINE = re.compile(
    r"\b(?:my|mine|(?:did|have|am) I|(?:to|by|with) me|I(?:['’]ve| have| last| ever)? (?:\w+ed"
    r"|bought"
    r"|own)"
    r"|do I (?:have(?! to)|own|follow))\b",
    re.IGNORECASE,
)
SOMEONE = re.compile(
    r"(?:(?<=of )|(?<=for )|(?<=does )|(?<=is )|(?<=has ))(?:whoever|the (?:person|one|member"
    r"|user|customer|guy|colleague|developer) (?:who|that)\b"
    r"|the (?:person|member|user|customer) (?=\w+ing\b|whose|behind|on\b"
    r"|with\b))\s?(?P<clause>[^?.,]+)"
    r"|(?<=of |or )(?P<role>the (?:owner|author|reporter|seller|assignee) of [^?.,]+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    text: str
    clause: str
    """From the word that asks to the end of its sentence."""
    wanted: Wanted
    terms: tuple[Term, ...]

    @classmethod
    def of(cls, text: str) -> Question:
        asks = WH.search(text) or YES_OR_NO.search(text) or [None, *TELL.finditer(text)][-1]
        clause = text[asks.start("wh") :] if asks else text
        clause = re.split(r"(?<=\?)|(?<=[a-z]{4}[.!])\s", clause)[0]
        if asks and asks.re is TELL and not re.match("count|tally|add|total", clause, re.I):
            clause = f"What is{clause[len(asks['wh']) :].rstrip('.')}?"
        kinds = [kind for kind, form in _WANTED.items() if re.match(form, clause, re.IGNORECASE)]
        wanted: Wanted = kinds[0] if kinds else "thing"
        if asks and (asks.re is YES_OR_NO or asks["wh"] in ("if", "whether")):
            wanted = "thing" if " or " in clause else "verdict"
        return cls(text, clause, wanted, terms_of(text))

    @property
    def is_personal(self) -> bool:
        return bool(MINE.search(self.text))

    @property
    def focus(self) -> tuple[Term, ...]:
        """The first phrase after the asking word, less names: `release date`, `open tickets`."""
        by_root = {term.root: term for term in self.terms if not term.is_name}
        phrase: list[Term] = []
        for word in find(WORD, self.clause)[1:]:
            if term := by_root.get(root(word.text)):
                phrase.append(term)
            elif phrase and not is_content(word.text):
                break
        return tuple(phrase)

    def is_answered_by(self, answer: str) -> bool:
        """A name has letters, a time of day is more than a date, and what is past has its date."""
        if self.wanted == "time":
            return bool(CLOCK.search(answer))
        if DATED.search(self.text) and self.wanted in ("date", "thing"):
            return bool(re.search(rf"\d[-/]\d|\b\d{{4}}\b|\b{MONTH}\b", answer, re.IGNORECASE))
        return self.wanted != "person" or any(map(str.isalpha, answer))


def asks_for_change(request: str) -> bool:
    request = MERELY_ASKS.sub("", QUOTED.sub("", request))
    statements = ASKED.sub(". ", request)
    return any(orders(statements, verb) for verb in CHANGES)


def asks_for_answer(request: str) -> bool:
    asks = any(form.search(QUOTED.sub("", request)) for form in (WH, YES_OR_NO, TELL))
    return (asks or request.rstrip().endswith("?")) and not asks_for_change(request)


def page_asked_for(request: str) -> str | None:
    """The words that describe the page, if the request is to bring one up."""
    for order in SHOW.finditer(request):
        described = request[order.end() :].strip(" .?!")
        if described == "it" and (earlier := TELL.search(request)):  # find the list and open it
            described = request[earlier.end() : order.start()].strip(" ,")
        elif REFERRING.search(described) and (story := request[: order.start()].strip(" .,")):
            described = f"{REFERRING.sub('', described)} {SHOW.sub('', story)}".strip()
        if not (WH.match(described) or asks_for_change(request)):
            return described
    return None


def question_within(request: str) -> tuple[str, str] | None:
    """A person whom the request only describes: who that is, and the request with `{}` for them."""
    request = request.replace("{", "").replace("}", "")
    if match := SOMEONE.search(request):
        clause = match["clause"] or f"is {match['role']}"
        asked = f"Who is {clause}" if re.match(r"\w+ing\b|behind|on\b|with\b", clause) else clause
        asked = asked if re.match("who", asked, re.IGNORECASE) else f"Who {asked}"
        return f"{asked}?", f"{request[: match.start()]}{{}}{request[match.end() :]}"
    if match := re.fullmatch(r"(.*\bWho\b[^?]*\?)(.*)\b(?:their|his|her)\b(.*)", request):
        return match[1], f"{match[2].strip()} {{}}'s{match[3]}"
    return None
