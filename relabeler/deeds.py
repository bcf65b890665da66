"""What a trajectory did that a person would ask for, apart from the steps that only led there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from envs import AskUser, Element, Observation
from webagent.episode import Episode, Step
from webagent.forms import complaint, is_field, submits, suggestions

PASSING = re.compile(r"\[\d+\] | focused")
LONGEST_NAME = 4
FEWEST_WORDS = 2
"""A longer name, or a row, is cut to as few words as tell it from the others, but no fewer."""


@dataclass(frozen=True)
class Deed:
    """A field set to a value, a box ticked or cleared, or a control used."""

    kind: Literal["set", "tick", "clear", "use"]
    role: str
    name: str
    value: str = ""
    row: str = ""
    """The first words of the row or card that it stands in, if others have the same control."""
    ref: int = field(default=0, compare=False)


def deeds_of(episode: Episode) -> list[Deed]:
    steps = effective_steps(episode)
    deeds: list[Deed] = []
    opened: dict[int, int] = {}  # for a field that was clicked, the number of deeds by then
    row = ""  # that of the control which brought up the next one
    offered: list[Element] = []
    for step in steps:
        picks, offered = step.target in offered, suggestions(step)
        target, settings = step.target, list(_settings(step))
        for setting in settings:
            earlier = deeds[: opened.pop(setting.ref, None)]  # the rest worked the field's picker
            deeds = [deed for deed in earlier if not _overrides(setting, deed)]
            undoes = setting.kind != "set" and setting.role != "radio" and deeds != earlier
            deeds += [] if undoes else [setting]
        if target is None or (
            (settings or picks) and target.role != "button" and not concludes(step)
        ):
            continue
        if is_field(target) and not concludes(step):
            opened[target.ref] = len(deeds)
        elif step is not steps[-1] and _only_reveals(step, target):
            row = _row(target, step.before)
        elif not is_field(target):
            name, own_row = _name(target, step.before), _row(target, step.before)
            deeds.append(Deed("use", target.role, name, row=own_row or row, ref=target.ref))
            row = ""
    return deeds


def effective_steps(episode: Episode) -> list[Step]:
    """Those that the page took, or whose write was held back."""
    return [
        step
        for step in episode.page_steps
        if not isinstance(step.action, AskUser) and (step.held_write or not step.after.error)
    ]


def concludes(step: Step) -> bool:
    """Whether something was sent, or the site ended the episode."""
    return step.after.finished or bool(step.after.writes)


def completes_a_request(step: Step) -> bool:
    """It concludes, sends a filled form, or changes a control that no button waits to send."""
    if concludes(step):
        return bool(step.held_write) or not complaint(step)
    if step.target is None or is_futile(step) or complaint(step):
        return False
    seen, now = step.before, step.after.element(step.target.ref)
    if submits(step.target, seen):
        return any(e.value or "checked" in e.states for e in filter(is_field, seen.elements))
    toggled = now and ("selected" in now.states or is_field(now))
    return bool(toggled) and not any(submits(element, seen) for element in seen.elements)


def is_futile(step: Step) -> bool:
    return not concludes(step) and look_of(step.before) == look_of(step.after)


def look_of(seen: Observation) -> str:
    """The same for two observations that differ only in references and focus."""
    return f"{seen.url} {seen.dialog} {PASSING.sub('', seen.text)}"


def revealed(step: Step) -> list[Element]:
    known = {(element.ref, element.name) for element in step.before.elements}
    return [e for e in step.after.elements if (e.ref, e.name) not in known]


def _settings(step: Step) -> Iterator[Deed]:
    """The fields that the step changed, directly or through a picker, unless it emptied them."""
    for now in filter(is_field, step.after.elements):
        if (then := step.before.element(now.ref)) is None or then.role != now.role:
            continue
        row, ticked = _row(then, step.before), "checked" in now.states
        if ticked != ("checked" in then.states):
            if then == step.target:
                group = now.context if now.role == "radio" else ""
                yield Deed("tick" if ticked else "clear", now.role, now.name, group, row, now.ref)
        elif now.value != then.value and now.value:
            yield Deed("set", now.role, then.name or then.placeholder, now.value, row, now.ref)


def _overrides(new: Deed, old: Deed) -> bool:
    same_group = new.role == old.role == "radio" and new.value == old.value
    return same_group or (old.kind != "use" and old.ref == new.ref)


def _only_reveals(step: Step, target: Element) -> bool:
    """Whether it opened a menu, a tab or another page of a list, and is still there itself."""
    stays = any((e.role, e.name) == (target.role, target.name) for e in step.after.elements)
    submits = target.role == "button" and any(e.value for e in step.before.elements)
    return stays and not submits and bool(revealed(step))


def _name(element: Element, seen: Observation) -> str:
    if len(element.name.split()) <= LONGEST_NAME:
        return element.name
    return _beginning(element.name, [other.name for other in seen.elements])


def _row(element: Element, seen: Observation) -> str:
    twins = [e for e in seen.elements if (e.role, e.name) == (element.role, element.name)]
    return _beginning(element.context, [twin.context for twin in twins]) if twins[1:] else ""


def _beginning(text: str, others: Sequence[str]) -> str:
    words, rivals = text.split(), [other.split() for other in others if other != text]
    length = FEWEST_WORDS
    while length < len(words) and any(rival[:length] == words[:length] for rival in rivals):
        length += 1
    return " ".join(words[:length])
