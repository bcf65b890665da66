"""Values that a request sets apart itself: quotations and amounts, and the words that mark them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from webagent.forms import NO, YES, Field
from webagent.language.acts import acts_in
from webagent.language.addresses import address_in
from webagent.language.amounts import Amount, amounts_in
from webagent.language.words import (
    QUOTED,
    WORD,
    Span,
    content_stems,
    find,
    is_content,
    is_negated,
    is_phrase,
    mentions,
    plain,
    stem,
)
from webagent.models.encoder import CLOSE, likeness
from webagent.reading.terms import coverage, roots, terms_of
from webagent.routines.options import Reading
from webagent.routines.request import Request

NAMING = re.compile(
    r"\b(?:call(?:ed)?|name[ds]?|(?:re)?title[ds]?|entitled|head(?:ed|line|ing)|subject|rename"
    r"|label(?:led)?)\b",
    re.IGNORECASE,
)
SAYING = re.compile(
    r"\b(?:say(?:s|ing)?|writ(?:e|ing)|text|body|message|reads?|reading|tell|not(?:e|ing)|comment"
    r"|reply|answer|ask(?:ing)?|explain(?:ing)?|describ(?:e|ed|ing)|content)\b",
    re.IGNORECASE,
)
REPLACING = re.compile(
    r"\b(?:replace|rewrite|reword|overwrite|instead|(?:to|should|it)\s(?:say|read|be))\b|\b(?:to|as)\W+[\"“]",
    re.IGNORECASE,
)
"""Without such words, a text is added to what a long field holds, so that nothing is lost."""
TITLES = ("title", "subject", "name", "summary", "headline")
QUERIES = ("search", "keywords", "filter", "query")
MONEY = ("price", "cost", "amount", "fee", "budget")
COUNTS = ("quantity", "number in stock", "number of items", "count")
TICKING = re.compile(r"\b(un)?tick\s\"$|\"\s(un)?ticked\b")
NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")
HOLDER = re.compile(r"assign|owner|responsible", re.IGNORECASE)
HANDING_WORD = re.compile(r"\b(?:(?:re)?assign|give|hand|pass|owner|in\scharge|own|take)\b", re.I)
HANDING = re.compile(
    r"\b(?:(?:re)?assign|give|hand|pass)\b[^.]*\sto\s([^\W\d]\w+)|\b(?:owner|owned\sby)\s([^\W\d]\w+)"
    r"|\b(?:have|let)\s(\w+)\s(?:own|take|handle)\b|\b(\w+)\s(?:in\scharge|as\s(?:its\s|the\s)?owner)",
    re.IGNORECASE,
)
HANDING_ON = re.compile(
    r"\b(?:(?:re)?assign|hand(?=\s(?:it|the|that|over))|pass(?=\s(?:it|the|that))"
    r"|(?:someone|somebody)\selse|(?:new|another|different|its)\sowner|owned\sby|in\scharge)\b",
    re.IGNORECASE,
)
SETTING = re.compile(
    r"\s(?:to|is\snow|should\sbe)\s(?=((?:(?!\s(?:and|please|on|for)\b)[^,;\"“”!?])+?)\.?(?:$|[,;!?]|\s(?:and|please|on|for)\b))"
)
REST = re.compile(
    r"(?:\b(?:saying|say|that\ssays)(?:\sthat)?:?|\w:)\s+"
    r"(?!(?:in|on|to|at|that)\b)([^\"“”]+?)\s*$",
    re.IGNORECASE,
)
BENEFICIARY = re.compile(
    r"\b(?:(?:for|name\s(?:of|is)|under)\s(?:(?:my|our)(?:\s[a-z]+){1,2},?\s)?|[Mm]y\s[a-z]+,\s"
    r"(?=\w+\s\w+,))([A-Z][a-z'’-]+(?:\s[A-Z][\w'’-]+){0,2})"
)
PERSON_LABEL = r"\b(?:full|your|passenger|guest|customer) name"
VISIBLE = re.compile(r"\b(?:public|visible|published|listed)\b", re.IGNORECASE)
HIDING = re.compile(r"\b(?:hide|hidden|unpublish|unlist|delist|private|off\ssale)\b", re.I)
SHOWING = re.compile(r"\b(?:unhide|publish|relist)\b", re.IGNORECASE)
ADDRESS_LABELS = {
    "given": r"first name|given name",
    "family": r"last name|family name|surname",
    "street": r"street|first line|line 1|^address$",
    "unit": r"second line|line 2|apartment|suite",
    "city": r"city|town",
    "region": r"state|county|province|region",
    "postcode": r"zip|post(?:al )?code",
    "country": r"country",
}
CODE = re.compile(r"\b(?:[A-Z]{4,}\d+|(?<=code\s)[A-Z]{4,})\b")
CODE_LABEL = re.compile(
    r"(?:(?:coupon|voucher|promo\w*|discount|gift)\s?)?(?:code)?", re.IGNORECASE
)
UNNAMED = re.compile(r"\b(?:the|an?|its|my|our|new|be)\s$", re.IGNORECASE)
FULL_NAME = re.compile(
    r"(?<=[a-z,]\s)(?<!\b(?:by|in|at|on)\s)(?<!via\s)"
    r"[A-Z][a-z'’-]+\s[A-Z][a-z'’-]+\b(?!\s[A-Z])"
)
CUE_WORDS = 5
LONGEST_VALUE_SEEN = 4990
"""The observer abridges at about this length, and typing that back would lose the rest."""


def labelled_values(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Quotations that follow a field's own label, and checkboxes that are named to be ticked."""
    text = request.text
    for span in request.free(find(QUOTED, text)):
        ticking = TICKING.search(text, 0, span.start) or TICKING.match(text, span.end)
        ticked = [f for f in fields if f.kind == "toggle" and f.name == span.text and ticking]
        sought = [f for f in fields if f.kind == "text" and likeness(f.name, QUERIES) >= CLOSE]
        labelled = [f for f in fields if f.kind != "toggle" and request.follows_label(span, f.name)]
        labelled = labelled or sought[: text[: span.start].endswith('for "')]
        field = max(ticked or labelled, key=lambda each: len(each.name), default=None)
        if field and ticked and ticking:
            whole = Span(min(span.start, ticking.start()), max(span.end, ticking.end()), span.text)
            yield field, Reading(NO if any(ticking.groups()) else YES, (whole,))
        elif field and field.kind == "choice":
            if same := [option for option in field.options if plain(option) == plain(span.text)]:
                yield field, Reading(same[0], (span,))
        elif field and field.kind in ("text", "suggest"):
            yield field, _text_for(field, span, text)


def postal_address(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """The parts of an address, for a form that asks for at least a street and a city."""
    places = {part: _labelled(label, fields) for part, label in ADDRESS_LABELS.items()}
    if places["street"] and places["city"]:
        parts = address_in(request.text)
        for part, span in [each for each in parts.items() if request.free([each[1]])]:
            if (field := places[part]) and span.text in (field.options or [span.text]):
                yield field, Reading(span.text, (span,))


def quotations(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Give each other quotation to the field that the words before it point to, else in order."""
    quotes = find(QUOTED, request.text)
    pairs = [
        (_suitability(request.text, span, quotes, field, fields), span, field)
        for span in request.free(quotes)
        for field in fields
    ]
    used: set[object] = set()
    for suitability, span, field in sorted(pairs, key=lambda pair: -pair[0]):
        if suitability > 0 and not used & {span, field.name}:
            used |= {span, field.name}
            yield field, _text_for(field, span, request.text)


def _text_for(field: Field, span: Span, request: str) -> Reading:
    adds = holds_prose(field) and not REPLACING.search(request)
    return Reading(span.text, (span,), partial(_appended, span.text) if adds else None)


def _appended(addition: str, present: str) -> str | None:
    is_abridged = len(present) >= LONGEST_VALUE_SEEN
    return None if is_abridged else f"{present}\n\n{addition}".strip()


def _suitability(
    text: str, span: Span, quotes: list[Span], field: Field, fields: Sequence[Field]
) -> float:
    since = max((quote.end for quote in quotes if quote.end < span.start), default=0)
    making = {verb.text for verb in acts_in(text).get("create", ()) if not SAYING.match(verb.text)}
    before = [word for word in text[since : span.start].split() if word not in making]
    lead = " ".join(before[-2 * CUE_WORDS :])
    near = " ".join(WORD.findall(lead)[-CUE_WORDS:])
    cued = near if NAMING.search(near) or SAYING.search(near) else lead
    names, says = (max((m.end() for m in p.finditer(cued)), default=0) for p in (NAMING, SAYING))
    is_title = not field.multiline and likeness(field.name, TITLES) >= CLOSE
    label = terms_of(field.name)
    score = 3 * coverage(label, roots(near)) + 2 * coverage(label, roots(lead))
    score += 2 * (is_title and names > says) + 2 * (field.multiline and says > names)
    if not field.value:
        score += 4 * field.required + 0.3 * (is_title or field.multiline)
    score += 0.4 * ([each for each in fields if each.multiline] == [field])
    score += 0.5 * (
        score > 0 and field.multiline and span == max(quotes, key=lambda q: len(q.text))
    )
    # With nothing else to go by, the quotations fill the form from the top.
    return score and score - 0.1 * abs(quotes.index(span) - fields.index(field)) / len(fields)


def amounts(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Give each amount to the one numeric field that its unit or the request's words point to."""
    free = [each for each in amounts_in(request.text) if request.free([each.span])]
    free = [each for each in free if not each.span.overlaps(find(QUOTED, request.text))]
    left = list(fields)
    for amount in sorted(free, key=lambda each: not each.money):
        scores = sorted(((_aptness(request, amount, f), f.name) for f in left), reverse=True)
        if scores and scores[0][0] >= 1 and (len(scores) == 1 or scores[0][0] > scores[1][0]):
            field = next(each for each in left if each.name == scores[0][1])
            left.remove(field)
            change = amount.applied_to if amount.value is None else None
            yield field, Reading(amount.value or amount.span.text, (amount.span,), change)


def codes(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """A word such as SUMMER25, for the field that asks for a code."""
    said = [e for e in request.free(find(CODE, request.text)) if not is_negated(request.text, e)]
    for field in filter(takes_code, fields) if said else ():
        yield field, Reading(None if said[1:] else said[0].text, tuple(said))


def takes_code(field: Field) -> bool:
    return bool(CODE_LABEL.fullmatch(field.name))


def holds_prose(field: Field) -> bool:
    return field.multiline and bool(field.value)


def assignee(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Who is to be given the thing, for the field that holds that."""
    holders = [field for field in fields if HOLDER.search(field.name) and not field.multiline]
    named = (
        Span(m.start(m.lastindex or 0), m.end(m.lastindex or 0), m[m.lastindex or 0])
        for m in HANDING.finditer(request.text)
    )
    people = [span for span in request.free(named) if is_content(span.text)]
    people = [span for span in people if not UNNAMED.search(request.text, 0, span.start)]
    if len(holders) == 1 and people:
        verbs = request.free(find(HANDING_WORD, request.text))
        yield holders[0], Reading(people[-1].text, (people[-1], *verbs))
    elif len(holders) == 1 and (verbs := request.free(find(HANDING_ON, request.text))):
        request.claim(verbs)
        yield holders[0], Reading(None)  # the user is asked to whom


def beneficiary(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Whom a new thing is for, where the form asks for a full name or an owner."""
    given, family = (_labelled(ADDRESS_LABELS[part], fields) for part in ("given", "family"))
    found = [Span(*match.span(1), match[1]) for match in BENEFICIARY.finditer(request.text)]
    if family and not family.value:  # a form that needs a name, so any will be the one meant
        found += find(FULL_NAME, request.text)
    for span in request.free(each for each in found if is_phrase(each.text))[:1]:
        first, _, last = span.text.rpartition(" ")
        if first and given and family:
            yield from ((given, Reading(first, (span,))), (family, Reading(last, (span,))))
        elif field := _labelled(PERSON_LABEL if first else HOLDER.pattern, fields):
            yield field, Reading(span.text, (span,))


def _labelled(pattern: str, fields: Sequence[Field]) -> Field | None:
    return next((field for field in fields if re.search(pattern, field.name, re.I)), None)


def visibility(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Hiding or showing a record, for the checkbox that says whether it is seen."""
    boxes = [field for field in fields if VISIBLE.search(field.name)]
    for pattern, value in ((HIDING, NO), (SHOWING, YES)):
        if len(boxes) == 1 and (said := request.free(find(pattern, request.text))):
            yield boxes[0], Reading(value, tuple(said))
            return


def settings(request: Request, fields: Sequence[Field]) -> Iterator[tuple[Field, Reading]]:
    """Unquoted values in the form "change the LABEL to VALUE", if one field has that label."""
    for match in SETTING.finditer(request.text):
        span, lead = Span(match.start(1), match.end(1), match[1]), request.text[: match.start()]
        named = [f for f in fields if request.free(mentions(lead, f.name))]
        if named and request.free([span]):
            yield max(named, key=lambda f: len(f.name)), Reading(span.text, (span,))


def said_outright(request: Request) -> Reading | None:
    """An unquoted text that takes up the rest of the request, after a colon or "saying"."""
    match = REST.search(request.text)
    span = match and Span(match.start(1), match.end(1), match[1])
    return Reading(span.text, (span,)) if span and request.free([span]) else None


def is_numeric(field: Field) -> bool:
    return field.kind == "number" or (field.kind == "text" and bool(NUMERAL.fullmatch(field.value)))


def _aptness(request: Request, amount: Amount, field: Field) -> float:
    label = re.sub(r"\(.*?\)", "", field.name).strip() or field.name
    is_money = likeness(label, MONEY) >= CLOSE
    if amount.money and not is_money:
        return 0
    own = terms_of(label)
    spare = " ".join(word.text for word in request.words())
    named = sum(term.credit(roots(spare)) for term in own) / max(1, len(own))
    after = stem(next(iter(WORD.findall(request.text[amount.span.end :])), ""))
    beside = request.follows_label(amount.span, field.name) or after in content_stems(label)
    counts = not amount.money and likeness(label, COUNTS) >= CLOSE and amount.span.text != "one"
    whole = bool(mentions(request.text, label))
    return 3 * beside + 2 * named + whole + 2 * (amount.money and is_money) + counts
