"""The actions that a page affords for a goal."""

from datetime import date
from functools import lru_cache

from envs import Action, Click, Dialog, Element, Observation, Press, Select, Type
from webagent.forms import TYPED_ROLES
from webagent.language.dates import CLOCK, clock_time, find_dates
from webagent.language.words import QUOTED, WORD, find, is_content, stretches

LONGEST_VALUE = 3
MAX_VALUES = 8


def afforded(seen: Observation, goal: str) -> list[Action]:
    """Click each control, choose each option, and type each of the goal's values in each field."""
    if seen.dialog is not None:
        return [Dialog(True), Dialog(False)]
    usable = [e for e in seen.elements if not {"disabled", "covered"} & set(e.states)]
    return [action for element in usable for action in _on(element, goal)]


@lru_cache(maxsize=256)
def _values(goal: str, input_type: str) -> list[str]:
    if input_type == "date":
        return [str(day) for each in find_dates(goal, date.today()) for day in each.readings]
    if input_type == "time":
        return [f"{clock_time(span.text):%H:%M}" for span in find(CLOCK, goal)]
    return _spans(goal)


def _spans(goal: str) -> list[str]:
    """The spans of a goal that might be typed: what it quotes, names and numbers come first."""
    quoted = find(QUOTED, goal)
    chunks = [chunk.strip(".,;:!?\"'()") for chunk in goal.split()]
    coded = [chunk for chunk in chunks if any(char.isdigit() or char == "@" for char in chunk)]
    runs = [
        (run, WORD.findall(run.text))
        for run in stretches(goal, find(WORD, goal)[1:], LONGEST_VALUE)
        if not run.overlaps(quoted) and not set(run.text) & set(',.:;"')
    ]
    names = [run.text for run, words in runs if all(word[0].isupper() for word in words)]
    others = [run.text for run, words in runs if all(map(is_content, words))]
    marked = [span.text for span in quoted] + coded + names
    return list(dict.fromkeys(marked or others))[:MAX_VALUES]


def _on(element: Element, goal: str) -> list[Action]:
    if element.role == "select":
        return [Select(element.ref, o) for o in element.options if o != element.value]
    if element.role not in TYPED_ROLES or "readonly" in element.states:
        return [Click(element.ref)]
    values = _values(goal, element.input_type)
    typing: list[Action] = [Type(element.ref, value) for value in values if value != element.value]
    return [*typing, Press("Enter", element.ref)] if element.value else typing
