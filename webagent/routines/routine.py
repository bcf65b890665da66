"""A way through a site, drawn from a trajectory, with every form field as a parameter."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel, ConfigDict

from envs import Click, Element, Observation
from webagent.episode import Episode, Step
from webagent.forms import Field, complaint, fields_of, is_field, submits
from webagent.language.words import NEGATION, WORD, is_content, stem
from webagent.pages import page_kind, path_kind, relative_address, without_numbers

DENIAL = "not"
ONWARD = re.compile(r"\b(?:next|continue|proceed|p?review)\b", re.IGNORECASE)
DISMISSAL = re.compile(r"\W*(?:cancel|back|close|reset|clear|discard)\W*", re.IGNORECASE)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Stage(Frozen):
    """The fields of one page, as they first appear, and the control that leaves it."""

    fields: tuple[Field, ...] = ()
    role: str
    name: str
    distinctions: frozenset[str] = frozenset()
    """If the control is one of a list of twins, the stems that told their rows apart."""
    writes: bool = False

    @property
    def concludes(self) -> bool:
        """Whether its control ends a job, rather than turning a page or abandoning a form."""
        return not (ONWARD.search(self.name) or (self.fields and DISMISSAL.fullmatch(self.name)))

    def controls(self, seen: Observation) -> list[Element]:
        return twins(seen, self.role, self.name)


class Routine(Frozen):
    intent: str = ""
    """What it does, as a verb and its object."""
    start: str
    stages: tuple[Stage, ...]
    end: str
    """The kind of path on which it ends."""
    evidence: frozenset[str]
    """Stems of the headings and messages by which the last page showed success."""
    vocabulary: frozenset[str]
    """Stems of the words on its pages, whatever the values."""
    example: str = ""
    """An instruction that it carried out."""

    @property
    def fields(self) -> list[Field]:
        return list({field.name: field for stage in self.stages for field in stage.fields}.values())

    @property
    def writes(self) -> bool:
        return any(stage.writes for stage in self.stages)

    @property
    def lists(self) -> bool:
        return any(stage.distinctions for stage in self.stages)

    @property
    def route(self) -> list[str]:
        return [self.start, *(without_numbers(stage.name) for stage in self.stages)]

    @property
    def workflow(self) -> str:
        """The same for all routines that differ only in values."""
        return json.dumps(self.route, ensure_ascii=False)

    def merge(self, other: "Routine") -> Self:
        """What holds for both of two trajectories through one workflow."""
        optional = {field.name for field in other.fields if not field.required}
        stages = []
        for mine, theirs in zip(self.stages, other.stages, strict=True):
            fields = tuple(
                field.model_copy(update={"required": field.required and field.name not in optional})
                for field in mine.fields
            )
            distinctions = mine.distinctions | theirs.distinctions
            stages.append(mine.model_copy(update={"fields": fields, "distinctions": distinctions}))
        return self.model_copy(
            update={
                "stages": tuple(stages),
                "evidence": self.evidence & other.evidence,
                "vocabulary": self.vocabulary & other.vocabulary,
            }
        )

    def shows_success(self, click: Step, values: Iterable[str]) -> bool:
        """Whether the last click was answered as it was in learning."""
        if path_kind(click.after.url) != self.end:
            return False
        said = announcement(click, values)
        agrees = 2 * len(said & self.evidence) > len(self.evidence) or not self.evidence
        denied = DENIAL in said - self.evidence
        return not self.writes or (agrees and not denied and bool(click.after.changes))


@dataclass(frozen=True)
class Trace:
    """A trajectory boiled down to a routine and the values that it was given."""

    routine: Routine
    values: dict[str, str]
    clicks: tuple[Step, ...]
    """The step that left each stage."""


def trace_of(episode: Episode) -> Trace | None:
    """Drop the steps that failed or led nowhere. None if nothing is left."""
    stages: list[Stage] = []
    clicks: list[Step] = []
    values: dict[str, str] = {}
    arrival = episode.start
    for step in episode.steps:
        if (control := _leaving_control(step)) is None:
            continue
        sent = fields_of(step.before, control) if submits(control, step.before) else []
        defaults = {field.name: field.value for field in fields_of(arrival)}
        given = {f.name: f.value for f in sent if f.value != defaults.get(f.name, "")}
        fields = [_parameter(field, defaults.get(field.name, ""), episode) for field in sent]
        rows = [twin.context for twin in twins(step.before, control.role, control.name)]
        writes = any(write.sent for write in step.after.writes)
        direct = any(
            (e.href, e.name) == (control.href, control.name) for e in episode.start.elements
        )
        if control.href and direct and not any(stage.writes for stage in stages):
            stages, clicks, values = [], [], {}  # all before a link of the start page was a detour
        if given or writes or page_kind(step.before) != page_kind(step.after):
            stages.append(
                Stage(
                    fields=tuple(fields),
                    role=control.role,
                    name=control.name,
                    distinctions=_distinctions(rows),
                    writes=writes,
                )
            )
            clicks.append(step)
            values |= given
        arrival = step.after
    if not stages:
        return None
    last = clicks[-1].after
    echoed = {stem(word) for value in values.values() for word in WORD.findall(value)}
    pages = "".join(f"\n{step.before.text}" for step in clicks)
    routine = Routine(
        start=relative_address(episode.start.url),
        stages=tuple(stages),
        end=path_kind(last.url),
        evidence=announcement(clicks[-1], values.values()),
        vocabulary=frozenset(_word_stems(last.text + pages) - echoed),
    )
    return Trace(routine, values, tuple(clicks))


def twins(seen: Observation, role: str, name: str) -> list[Element]:
    """The controls of this role and name, else those whose name differs only in its numbers."""
    alike = [
        element
        for element in seen.elements
        if element.role == role and without_numbers(element.name) == without_numbers(name)
    ]
    return [element for element in alike if element.name == name] or alike


def announcement(click: Step, values: Iterable[str]) -> frozenset[str]:
    """What the page newly says, in its headline and messages if there, apart from the values."""
    before, after = (
        [seen.title, *seen.headings[:1], *seen.alerts] for seen in (click.before, click.after)
    )
    known = {*before, *click.before.text.splitlines()}
    said = " ".join(line for line in after if line not in before) or " ".join(
        line for line in click.after.text.splitlines() if line not in known and "[" not in line
    )
    for value in values:
        said = said.replace(value, " ")
    return frozenset(_word_stems(said) | ({DENIAL} if NEGATION.search(said) else set()))


def _leaving_control(step: Step) -> Element | None:
    control = step.target
    if not isinstance(step.action, Click) or control is None or complaint(step):
        return None
    return None if is_field(control) or control.role == "option" else control


def _parameter(sent: Field, default: str, episode: Episode) -> Field:
    """Until a trajectory succeeds without it, a field that was empty and got filled is required."""
    picked_from_list = any(
        after.target and after.target.role == "option"
        for step, after in zip(episode.steps, episode.steps[1:], strict=False)
        if step.target and step.target.name.startswith(sent.name)
    )
    kind = sent.kind
    if kind in ("text", "suggest") and sent.value != default:
        kind = "suggest" if picked_from_list else "text"
    required = sent.required or bool(sent.value and not default)
    example = sent.value.partition(" (")[0] if kind == "suggest" else ""
    learnt = {"kind": kind, "value": default, "required": required, "example": example}
    return sent.model_copy(update=learnt)


def _distinctions(rows: list[str]) -> frozenset[str]:
    counts = Counter(root for row in rows for root in _word_stems(row))
    return frozenset(root for root, count in counts.items() if count < len(rows))


def _word_stems(text: str) -> set[str]:
    """Stems of ordinary words, leaving out codes and references."""
    words = WORD.findall(text)
    return {stem(w) for w in words if w.isalpha() and not w.isupper() and is_content(w)}
