"""Answer from a list: count its rows, add them up, or pick the one that is the most or least."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from webagent.reading.criteria import Criteria, Extreme
from webagent.reading.facts import extract
from webagent.reading.fields import field, identity
from webagent.reading.layout import Entry, Page
from webagent.reading.lines import Fact
from webagent.reading.passages import ROLES, Answer, Passage
from webagent.reading.question import Question
from webagent.reading.rows import (
    ANY_ROW,
    POSTS,
    Selection,
    head_of,
    measure,
    preference,
    selections,
)
from webagent.reading.terms import coverage, roots
from webagent.reading.values import Kind, kind_of, magnitude

MOST_DOUBT = 1.0


def is_about_rows(question: Question) -> bool:
    criteria = Criteria.of(question.text)
    if question.wanted == "verdict":
        return bool(re.match(r"\w+ there\b", question.clause))
    return bool(criteria.operation or criteria.extreme or criteria.limits)


def best_tally(question: Question, pages: Iterable[Page], user: str = "") -> Answer | None:
    """The answer from the list that accounts for most of the question and leaves out no rows.

    An answer with a link and no text means that the row was found, and its page must be asked.
    """
    criteria = Criteria.of(question.text)
    found = fitting_selections(question, pages, user)
    for selection in found:
        if selection.doubt > min(MOST_DOUBT, found[0].doubt + 0.3):
            break
        if answer := _tally(question, criteria, selection):
            return replace(answer, address=selection.page.address, score=-selection.doubt)
    return None


def fitting_selections(question: Question, pages: Iterable[Page], user: str) -> list[Selection]:
    """The likeliest first."""
    criteria = Criteria.of(question.text)
    found = (each for page in pages for each in selections(question, criteria, page, user))
    return sorted(found, key=lambda e: (round(e.doubt, 2), -e.breadth, len(e.page.address)))


def _tally(question: Question, criteria: Criteria, selection: Selection) -> Answer | None:
    rows = selection.rows
    if question.wanted == "verdict":
        return None if selection.doubt > 0.15 else Answer("Yes" if rows else "No")
    if criteria.operation == "count" and not criteria.extreme:
        return _count(question, criteria, selection)
    if not rows:
        return None
    if criteria.extreme:
        return _extreme(question, criteria, criteria.extreme, selection)
    if criteria.operation or (question.wanted == "money" and "spen" in question.clause):
        return _sum(criteria, rows, "number" if question.wanted == "number" else "money")
    return _detail(question, criteria, rows, selection)


def _count(question: Question, criteria: Criteria, selection: Selection) -> Answer | None:
    heads = head_of(question, criteria)[-1:]
    if selection.rows and all(measure(row, "number", heads) for row in selection.rows):
        is_key = all(term.credit(selection.noun) for term in heads)
        if not is_key:  # the things to be counted have a column of their own
            return _sum(replace(criteria, terms=heads), selection.rows, "number")
    are_posts = selection.noun == roots(POSTS)  # which their page's name does not describe
    nouns = selection.noun if are_posts else selection.noun | selection.scope | roots(ANY_ROW)
    is_sort = len(selection.rows) > 1 and (
        coverage(heads, selection.rows[0].words) or selection.doubt
    )
    are_rows = not heads or coverage(heads, nouns) or is_sort
    return Answer(str(len(selection.rows))) if are_rows else None


def _sum(criteria: Criteria, rows: Sequence[Entry], kind: Kind) -> Answer | None:
    facts = [measure(row, kind, criteria.terms) for row in rows]
    sizes = [size for fact in facts if fact and (size := magnitude(fact.text, kind)) is not None]
    if len(sizes) < len(rows) or (criteria.operation == "difference" and len(rows) != 2):
        return None
    result = sum(sizes) / (len(sizes) if criteria.operation == "average" else 1)
    if criteria.operation == "difference":
        result = abs(sizes[0] - sizes[1])
    sign = re.match(r"[$€£¥₹]?", str(facts[0] and facts[0].text))
    return Answer(f"{sign[0]}{result:,.2f}" if sign and sign[0] else f"{round(result, 2):.12g}")


def _extreme(
    question: Question, criteria: Criteria, extreme: Extreme, selection: Selection
) -> Answer | None:
    rows = selection.rows
    if len(rows) == 1 and question.wanted == "person":  # the superlative is about something else
        return None
    kinds: tuple[Kind, ...] = (extreme.kind,)
    if extreme.kind == "date":
        kinds += ("time",)
    elif extreme.kind == "number" and (question.wanted == "money" or _is_about_size(question)):
        kinds += ("money",)
    for kind in kinds:
        terms = extreme.of if kind == "number" else criteria.terms
        facts = [measure(row, kind, terms) for row in rows]
        if kind == "number" and _counts_rows(extreme, selection):
            return _commonest(question, extreme, rows)
        if all(facts):
            sizes = [extreme.sign * (magnitude(f.text, kind) or 0) for f in facts if f]
            best = [row for row, size in zip(rows, sizes, strict=True) if size == min(sizes)]
            return _detail(question, criteria, best, selection, facts[sizes.index(min(sizes))])
    return None


def _is_about_size(question: Question) -> bool:
    return bool(re.search(r"\b(?:biggest|largest|smallest|spent)\b", question.text, re.I))


def _counts_rows(extreme: Extreme, selection: Selection) -> bool:
    """Whether it asks who has the most rows, and not for the most in a column."""
    plurals = [term for term in extreme.of if term.text.endswith("s")]
    has_column = measure(selection.rows[0], "number", plurals)
    return any(t.credit(selection.noun) or not has_column for t in plurals)


def _commonest(question: Question, extreme: Extreme, rows: Sequence[Entry]) -> Answer | None:
    focus = [term for term in question.focus if term.root not in {t.root for t in extreme.of}]
    labels = [fact.label for fact in rows[0].facts if not kind_of(fact.text)]
    if question.wanted == "person":
        labels = [label for label in labels if roots(label) & roots(ROLES)]
    label = max(labels, key=lambda label: preference(label, focus), default="")
    if not label or preference(label, focus) < (0 if question.wanted == "person" else 0.01):
        return None
    counts = Counter(fact.text for row in rows if (fact := row.get(label)))
    ranked = sorted(counts, key=lambda value: extreme.sign * counts[value])
    is_clear = len(ranked) > 1 and counts[ranked[0]] != counts[ranked[1]]
    return Answer(f"{ranked[0]} ({counts[ranked[0]]})") if is_clear else None


def _detail(
    question: Question,
    criteria: Criteria,
    rows: Sequence[Entry],
    selection: Selection,
    deciding: Fact | None = None,
) -> Answer | None:
    """What the question wants to know of the rows that were picked, if it is the same for all."""
    answers = [_detail_of(question, criteria, row, selection, deciding) for row in rows[:5]]
    is_same = len({answer and (answer.text or answer.link) for answer in answers}) == 1
    return answers[0] if is_same and len(rows) <= 5 else None


def _detail_of(
    question: Question, criteria: Criteria, row: Entry, selection: Selection, deciding: Fact | None
) -> Answer | None:
    about_row = selection.noun | selection.scope | roots(ANY_ROW)
    measured = {term.root for term in criteria.extreme.of} if criteria.extreme else set()
    asked = tuple(t for t in criteria.terms if not (t.credit(about_row) or t.root in row.words))
    focus = [t for t in question.focus if t in asked or t.root in {each.root for each in asked}]
    passage = Passage(selection.page, row.name, (row,), is_row=True)
    measured |= roots("number id title")
    if question.wanted == "thing" and all(term.root in measured for term in focus) and row.name:
        is_content = re.match(r"what (?:did|was in|is in)", question.clause, re.IGNORECASE)
        name = row.name.rstrip("?") + (f" ({deciding.text})" if deciding else "")
        return Answer("" if is_content else name, link=row.link)
    narrowed = replace(question, terms=asked)
    if found := (not row.name and identity(question, passage)) or field(narrowed, passage):
        return replace(found, link=found.link or row.link)
    if question.wanted == "person":
        people = (f for f in row.facts if roots(f.label) & roots(ROLES) and f.text != row.name)
        person = next(people, Fact("", row.name) if row.get("Name") else None)
        if person and preference(person.label, asked) >= 0 and len(asked) <= 2:
            return Answer(person.text, link=person.link)
    if row.name and row.link:
        return Answer("", link=row.link)
    return extract(narrowed, passage)
