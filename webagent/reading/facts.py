"""Find the one fact that a question is about: a field of a record, a cell, or words in prose."""

import re
from collections.abc import Iterable
from dataclasses import replace

from webagent.models.encoder import likeness
from webagent.reading.criteria import Criteria, Period
from webagent.reading.fields import container, field, identity, label_fit, leader, person, verdict
from webagent.reading.lines import AUTHOR, POSTED
from webagent.reading.passages import (
    Answer,
    Passage,
    is_personal,
    joined,
    words_and_labels,
)
from webagent.reading.prose import in_prose, speaker
from webagent.reading.question import Question
from webagent.reading.ranking import clashes, share_named
from webagent.reading.terms import coverage, roots, spaced
from webagent.reading.values import day_of, values_in

RELEVANT = 0.7
"""The relevance below which a passage is not about the question."""
CONVINCING = 1.65
"""The least that relevance and certainty must add up to."""
TIE = 0.03
MOST_ROWS, MOST_PAGES, MOST_READ = 16, 40, 5
CLASH, NOT_MINE = 0.4, 0.8
DID_I = re.compile(r"\b(?:did|have) I\b")
LEADING = re.compile(
    r"\b(?:winning|winner|won(?!')|in the lead|leading|ahead|most votes|most popular)\b"
)


def best_fact(question: Question, candidates: Iterable[Passage], user: str = "") -> Answer | None:
    """The answer from the passage that is most about the question, unless two disagree."""
    fitting = (each for each in candidates if is_eligible(question, each))
    by_words = sorted(((_overlap(question, p, user), p) for p in fitting), key=lambda x: -x[0])
    distinct: dict[object, tuple[float, Passage]] = {}
    for overlap, passage in by_words:  # the same row turns up in many lists
        labels = frozenset(fact.label for fact in passage.facts if label_fit(question, fact))
        key = (passage.name, labels, passage.is_row or passage.page.address)
        distinct.setdefault(key if passage.name else passage, (overlap, passage))
    rows = [pair for pair in distinct.values() if pair[1].is_row][:MOST_ROWS]
    pages = [pair for pair in distinct.values() if not pair[1].is_row][:MOST_PAGES]
    ranked = sorted(((o + _likeness(question, p), p) for o, p in rows + pages), key=lambda x: -x[0])
    answers: list[Answer] = []
    for relevance, passage in ranked[:MOST_READ]:
        if relevance < max(RELEVANT, ranked[0][0] - 0.35):
            break
        if found := extract(question, passage):
            answers.append(replace(found, score=found.score + relevance))
    answers.sort(key=lambda answer: -answer.score)
    if not answers or answers[0].score < CONVINCING:
        return None
    best = answers[0]
    rivals = (other for other in answers[1:] if other.score > best.score - TIE)
    return best if all(_agree(best, other) for other in rivals) else None


def extract(question: Question, passage: Passage) -> Answer | None:
    """The answer, taking it that the passage is the right one. Its score is its certainty."""
    if question.wanted == "verdict":
        found = verdict(question, passage)
    elif question.wanted != "number" and LEADING.search(question.text):
        found = leader(passage)
    else:
        ways = (container, identity, field, speaker, person, in_prose)
        found = next(filter(None, (way(question, passage) for way in ways)), None)
    return found and replace(found, address=passage.page.address)


def is_eligible(question: Question, passage: Passage) -> bool:
    """Whether it has the question's names and dates, and the kind of value that is wanted."""
    criteria = Criteria.of(question.text)
    plain = {term.root for term in criteria.terms}
    names = [term for term in question.terms if term.is_name and term.root in plain]
    missing = [name for name in names if not name.credit(passage.words)]
    is_lacking = question.wanted != "verdict" and 2 * len(missing) >= max(len(names), 1)
    if is_lacking or any(name.root.isdecimal() for name in missing):
        return False
    if criteria.limits and re.search(r"\bmy\b", question.text) and not is_personal(passage.page):
        return False
    texts = [*(entry.name for entry in passage.entries), *(fact.text for fact in passage.facts)]
    for period in (limit for limit in criteria.limits if isinstance(limit, Period)):
        if not any(period.holds(day) for day in map(day_of, texts) if day):
            return all(term.credit(passage.words) for term in question.terms if term.is_name)
    if question.wanted in ("money", "email", "phone"):
        return any(values_in(text, question.wanted) for text in texts)
    return True


def _overlap(question: Question, passage: Passage, user: str) -> float:
    """Words count in full if they are in the name or together in one entry."""
    terms, name = question.terms, roots(f"{passage.name} {passage.page.name} {_parent(passage)}")
    together = max(
        (coverage(terms, name | words_and_labels(e)) for e in passage.entries), default=0
    )
    overlap = 0.6 * together + 0.4 * coverage(terms, passage.words)
    if coverage(terms, roots(passage.name)):
        numbered = any(term.root.isdecimal() and term.credit(roots(passage.name)) for term in terms)
        overlap += 0.25 * (numbered or share_named(terms, passage.name))
    is_mine = is_personal(passage.page) or bool(user and roots(user) <= passage.words)
    places = [passage.name.find(term.text) for term in terms if term.is_name]
    found = [place for place in places if place >= 0]
    overlap -= 0.2 * (found != sorted(found))  # from A to B is not from B to A
    overlap -= CLASH * _is_near_miss(question, passage)
    overlap -= NOT_MINE * bool(DID_I.search(question.text) and not is_mine)
    return overlap + 0.15 * (question.is_personal and is_mine)


def _is_near_miss(question: Question, passage: Passage) -> bool:
    """Whether a thing that is asked about shares only half of its name with the passage's."""
    phrases = re.findall(
        r"\b(?:the|an?|on|about) (?=(\w+ \w+)(?:\W*$| (?:cost|is|that)))", question.text
    )
    return clashes(" | ".join(phrases), question.terms, passage.name, passage.words)


def _likeness(question: Question, passage: Passage) -> float:
    name = spaced(passage.name)
    if passage.is_row:
        asked = (f for f in passage.facts if coverage(question.terms, roots(str(f))) or not f.label)
        return likeness(question.text, [f"{spaced(passage.page.name)}: {name}. {joined(asked)}"])
    facts = sorted(
        (fact for fact in passage.facts if fact.label not in (AUTHOR, POSTED)),
        key=lambda fact: (-coverage(question.terms, roots(str(fact))), -len(fact.text)),
    )
    placed = [f"{parent}: {name}"] if (parent := _parent(passage)) else []
    return likeness(question.text, [name, *placed, *(f"{name}. {fact}" for fact in facts[:2])])


def _parent(passage: Passage) -> str:
    return "".join(step.name for step in passage.page.trail[1:][-1:])


def _agree(one: Answer, other: Answer) -> bool:
    return roots(one.text) <= roots(other.text) or roots(other.text) <= roots(one.text)
