"""Answers that a record's labelled values give."""

import re
from collections.abc import Sequence
from itertools import pairwise

from webagent.pages import path_kind
from webagent.reading.criteria import Criteria, state_of
from webagent.reading.lines import AUTHOR, POSTED, SHARE, Fact
from webagent.reading.passages import (
    BEGINS,
    ROLES,
    SECONDARY,
    Answer,
    Passage,
    is_prose,
    status_of,
)
from webagent.reading.question import Question
from webagent.reading.terms import Term, content_roots, coverage, roots, terms_of
from webagent.reading.values import kind_of, values_in
from webagent.site_map import Link

VERDICT = re.compile(r"(?:(yes|yep|sure|it is|they are|it does)|no|nope)[.,!]", re.IGNORECASE)


def identity(question: Question, passage: Passage) -> Answer | None:
    """The record's own name or number, if the question is which record it is."""
    link = passage.entries[0].link if passage.is_row else None
    kind = roots(
        path_kind(link.address if link else passage.page.address).strip("/*").split("/")[-1]
    )
    kind |= roots(" ".join(["item", *(step.name for step in passage.page.trail)]))
    identifies = [term for term in question.focus[:2] if term.root in roots("number id title")]
    is_numbered = re.search(r"#\d|\d{4}", passage.name) or "title" in question.clause
    is_which = question.clause.lower().startswith("which") and question.focus[:1]
    if question.wanted != "thing":
        return None
    if re.search(r"\d about\W*$", question.clause):
        return Answer(passage.name, link=link, score=0.4)
    if identifies and not is_numbered:
        is_labelled = any(question.focus[0].root in roots(fact.label) for fact in passage.facts)
        codes = [f.text for f in passage.facts if not f.label and kind_of(f.text) == "code"]
        return Answer(codes[0], score=0.4) if codes and not is_labelled else None
    if roots(passage.name) <= roots(question.text):
        return None
    if identifies and (identifies[0] == question.focus[0] or question.focus[0].credit(kind)):
        return Answer(passage.name, link=link, score=0.4)
    if is_which and question.focus[0].credit(kind):
        here = Link(name=passage.name, address=passage.page.address)
        return Answer(passage.name.rstrip("?"), link=link or here, score=0.4)
    return None


def container(question: Question, passage: Passage) -> Answer | None:
    """The part of the site that the page is in, by the trail of links that leads to it."""
    is_asked = not passage.is_row and re.search(r"\b(?:in|on|under|belong|lives?)\b", question.text)
    for link in reversed(passage.page.trail) if is_asked and question.wanted == "thing" else ():
        if coverage(question.focus[:1], roots(path_kind(link.address))):
            return Answer(link.name, link=link, score=0.5)
    return None


def leader(passage: Passage) -> Answer | None:
    """The label with the greatest share in a chart, such as a poll's results."""
    shares = {f.label: float(f.text[:-1]) for f in passage.facts if SHARE.fullmatch(f.text)}
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    if len(ranked) < 2 or shares[ranked[0]] == shares[ranked[1]]:
        return None
    return Answer(f"{ranked[0]} ({shares[ranked[0]]:g}%)", score=0.6)


def field(question: Question, passage: Passage) -> Answer | None:
    """The value whose label the question names, else the only one of the kind that it wants."""
    asked = roots(question.text)
    named = roots(passage.name)
    options = [
        (label_fit(question, fact, named), coverage(question.terms, entry.words), fact)
        for entry in passage.entries
        for fact in entry.facts
        if _is_of_kind(question, fact)
        and not roots(fact.text) <= asked | named
        and fact.label != AUTHOR
    ]
    fit, _, fact = max(options, key=lambda option: option[:2], default=(0, 0, None))
    if fact and fit:
        return Answer(_value(question, fact), link=fact.link, score=min(0.6, 0.3 + 0.3 * fit))
    bare = [fact for _, _, fact in options if kind_of(fact.text) == question.wanted != "number"]
    bare = [f for f in bare if f.label != POSTED or coverage(question.terms, roots(BEGINS))]
    bare = [fact for fact in bare if roots(fact.label).isdisjoint(roots(SECONDARY))]
    if bare and not _has_in_prose(question, passage):
        fact = max(bare, key=lambda fact: "total" in roots(fact.label) and _is_nonzero(fact))
        return Answer(_value(question, fact), link=fact.link, score=0.3)
    return None


def person(question: Question, passage: Passage) -> Answer | None:
    """For "who" with no label named, the record's one person."""
    asked = roots(question.text)
    is_plain_row = passage.is_row and not passage.entries[0].link
    for fact in passage.facts if question.wanted == "person" else ():
        is_role = not roots(fact.label).isdisjoint(roots(ROLES)) and fact.label != AUTHOR
        is_new = roots(fact.text).isdisjoint(asked) and not roots(fact.label) & roots(SECONDARY)
        if (is_role or is_plain_row) and is_new and _is_of_kind(question, fact):
            return Answer(fact.text, link=fact.link, score=0.2)
    return None


def verdict(question: Question, passage: Passage) -> Answer | None:
    """Yes or no, where a field settles it or a reply plainly does."""
    criteria = Criteria.of(question.text)
    if criteria.limits or criteria.extreme or criteria.negated:
        return None
    claim = [term for term in criteria.terms if not term.credit(roots(passage.name))]
    fields = [fact for fact in passage.facts if fact.label not in ("", AUTHOR, POSTED)]
    if criteria.state and (status := status_of(fields)):
        return _yes_if(state_of(status.text) == criteria.state, status)
    addressed = [
        f for f in fields if any(t.credit(roots(f.label)) and not t.is_name for t in claim)
    ]
    for fact in addressed:
        if fact.text.lower() in ("yes", "true", "no", "false"):
            return _yes_if(fact.text.lower() in ("yes", "true"), fact)
    for fact in addressed or fields:
        if any(term.credit(roots(fact.text)) for term in claim) and _settles(claim, fact):
            return _yes_if(True, fact)
    if len(addressed) == 1:
        return _yes_if(False, addressed[0])
    prose = [fact for fact in passage.facts if is_prose(fact)]
    for asked, reply in pairwise(prose):
        plain = VERDICT.match(reply.text)
        if plain and asked.text.endswith("?") and coverage(claim, roots(asked.text)) > 0.4:
            return _yes_if(bool(plain[1]), reply)
    return None


def label_fit(question: Question, fact: Fact, named: frozenset[str] = frozenset()) -> float:
    """Over 1 if the label is the very thing asked for; 0 if it is not asked for at all."""
    label = content_roots(re.sub(r"\(.*\)|Number of|Num\b", "", fact.label))
    terms = [term for term in question.terms if not term.is_name and term.root not in named]
    asked = [term for term in terms if term.credit(label)]
    focus = [term for term in question.focus if term in terms]
    if question.wanted == "person":
        asked = asked if len(asked) < len(terms) or focus else []
    elif question.wanted in ("thing", "number") and not (
        _asks_where(question) or {*asked} & {*focus}
    ):
        return 0
    if not asked:
        return 0
    spelled = coverage(terms_of(" ".join(label)), frozenset(t.root for t in question.terms))
    return 0.4 * sum(t.credit(label) for t in asked) + 0.4 * coverage(focus, label) + 0.3 * spelled


def _is_of_kind(question: Question, fact: Fact) -> bool:
    match question.wanted:
        case "thing" if _asks_where(question):
            return kind_of(fact.text) is None
        case "thing" | "verdict":
            return True
        case "person":
            return kind_of(fact.text) is None and len(fact.text.split()) <= 3
        case "number" if SHARE.fullmatch(fact.text):
            return False
        case "date":
            return bool(values_in(fact.text, "date") or values_in(fact.text, "time"))
        case kind:
            return bool(values_in(fact.text, kind))


def _asks_where(question: Question) -> bool:
    return question.clause.lower().startswith("where")


def _value(question: Question, fact: Fact) -> str:
    if question.wanted in ("money", "number") and (found := values_in(fact.text, question.wanted)):
        return found[0].text
    if question.wanted == "date" and (found := values_in(fact.text, "date")):
        return fact.text[found[0].start :].rstrip(")")
    return fact.text.removeprefix("on ")


def _is_nonzero(fact: Fact) -> bool:
    return bool(re.search("[1-9]", fact.text))


def _has_in_prose(question: Question, passage: Passage) -> bool:
    prose = (fact for fact in passage.facts if is_prose(fact))
    return not passage.is_row and any(_is_of_kind(question, fact) for fact in prose)


def _settles(claim: Sequence[Term], fact: Fact) -> bool:
    return all(term.credit(roots(str(fact))) for term in claim if term.is_name)


def _yes_if(holds: bool, fact: Fact) -> Answer:
    return Answer("Yes" if holds else "No", quote=str(fact), score=0.5)
