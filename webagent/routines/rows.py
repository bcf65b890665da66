"""Which rows of a list a plan's goal means."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from envs import Element, Observation
from webagent.forms import TYPED_ROLES, Field, controls_by_field
from webagent.language.words import QUOTED, is_negated, mentions, stems
from webagent.reading.layout import page_name
from webagent.reading.wishes import best_rows
from webagent.routines.choosing import dated_wishes, described_row, kindred_wishes, worded_wishes
from webagent.routines.plan import Declined, Plan
from webagent.routines.routine import Stage

ROWS_QUOTED = 5
OWN = re.compile(r"\b(?:[Mm]y|I\s(?:wrote|said|posted))\b")


def wanted_rows(plan: Plan, stage: Stage, listed: list[Element], user: str) -> list[Element]:
    """Those that the goal allows. Any result of a search will do, but not any of one's records."""
    rows, stages, request = listed, plan.routine.stages, plan.request
    names = [word.text for word in request.words() if word.text[0].isupper()]
    is_theirs = any(0 < sum(bool(mentions(r.context, n)) for r in rows) < len(rows) for n in names)
    if user and OWN.search(QUOTED.sub("", request.text)) and not is_theirs:
        rows = [row for row in rows if mentions(row.context, user)] or rows
    searched = any(plan.value(f) for s in stages[: stages.index(stage)] for f in s.fields)
    wishes = plan.wishes_at(stage)
    contexts = [f"{row.context} {row.name}" for row in rows]
    worded = worded_wishes(request, contexts, stage.distinctions)
    worded = [each for each in worded if not mentions(plan.routine.intent, each.span.text)]
    if not searched and rows[1:]:
        sure = dated_wishes(request, contexts, plan.today) or kindred_wishes(request, contexts)
        wishes = sure + wishes
        worded = [each for each in worded if not each.span.overlaps(w.span for w in sure)]
    if not (searched or wishes) and (row := described_row(request, rows)) and rows[1:]:
        request.claim(word for word in request.words() if mentions(row.context, word.text))
        return [row]
    for wish in worded + wishes:
        if not (rows := best_rows(rows, wish)):
            raise Declined(f"I stopped, as nothing on offer matches “{wish.span.text}”.")
        request.claim([wish.span])
    if plan.row and len(rows) == len(listed) > 1:
        raise Declined(f"I stopped, as “{plan.row}” picks none of these: {quote(rows)}")
    if differ(rows) and plan.routine.writes and not (plan.is_trial or searched):
        raise Declined(f"I stopped, as the goal could mean any of these: {quote(rows)}")
    return rows


def named_sibling(plan: Plan, stage: Stage, seen: Observation) -> Element | None:
    """A control that begins as the stage's does, in the one card that has a name from the goal."""
    request, opening = plan.request, stems(stage.name)[:2]
    alike = [e for e in seen.elements if e.role == stage.role and stems(e.name)[:2] == opening]
    if stage.fields or len({each.name for each in alike}) < 2:
        return None
    names = [word for word in request.words() if request.is_capitalised(word)]
    names = [name for name in names if not is_negated(request.text, name)]
    cards = {each: _text_above(each, seen) for each in alike}
    named = [each for each in alike if any(mentions(cards[each], name.text) for name in names)]
    if len(named) != 1:
        return None
    request.claim(name for name in names if mentions(cards[named[0]], name.text))
    return replace(named[0], context=cards[named[0]])


def _text_above(control: Element, seen: Observation) -> str:
    """Back to the last heading or control."""
    above = seen.text.partition(f"[{control.ref}] ")[0].splitlines()
    lines = takewhile(lambda line: not line.startswith(("#", "[")), reversed(above))
    return " ".join(reversed(list(lines)))


def own_control(plan: Plan, field: Field, seen: Observation) -> Element | None:
    """Where each row of a list has the field, that of the row which the goal means."""
    controls = controls_by_field(seen).get(field.name, [])
    rows = [each for each in controls if each.value and each.role in TYPED_ROLES]
    if len({row.context for row in rows}) < 2:
        return None
    if plan.record and not plan.routine.subject:
        named = [row for row in rows if mentions(row.context, page_name(plan.record))]
        own = named[0] if len(named) == 1 else None
    else:
        own = described_row(plan.request, rows)
    if own is None and not plan.is_trial:
        raise Declined(f"I stopped, as I cannot tell which row is meant: {quote(rows)}")
    return own


def differ(rows: Sequence[Element]) -> bool:
    return len({(row.context, row.name) for row in rows}) > 1


def longest_list(seen: Observation) -> list[Element]:
    by_name: dict[str, list[Element]] = {}
    for element in seen.elements:
        by_name.setdefault(element.name, []).append(element)
    return max((rows for rows in by_name.values() if len(rows) > 1), key=len, default=[])


def quote(rows: Sequence[Element]) -> str:
    more = f" and {len(rows) - ROWS_QUOTED} more" if len(rows) > ROWS_QUOTED else ""
    shown = (row.context.removesuffix(row.name).strip() for row in rows[:ROWS_QUOTED])
    return "; ".join(shown) + more
