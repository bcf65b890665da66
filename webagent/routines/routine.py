"""A way through a site, with the record that it acts on and every form field as parameters."""

import json
from collections.abc import Iterable, Sequence
from typing import Self

from envs import Element, Observation
from webagent.episode import Step
from webagent.forms import Field, controls_by_field, messages
from webagent.language.acts import concludes
from webagent.language.words import NEGATION, WORD, is_content, stem
from webagent.pages import is_of_kind, path_kind, without_numbers
from webagent.reading.layout import page_name
from webagent.reading.places import place_of
from webagent.site_map import Frozen

DENIAL = "¬"
"""Stands among the stems of a text that holds a negation."""


class Stage(Frozen):
    """The fields of one page, as they first appear, and the control that leaves it."""

    fields: tuple[Field, ...] = ()
    role: str
    name: str
    leads_to: str = ""
    """If the control is a link that is named after a record, the kind of its path."""
    distinctions: frozenset[str] = frozenset()
    """If the control is one of a list of twins, the stems that told their rows apart."""
    writes: bool = False

    @property
    def concludes(self) -> bool:
        """Whether its control ends a job, rather than turning a page or abandoning a form."""
        return concludes(self.name, bool(self.fields))

    @property
    def lists(self) -> bool:
        return bool(self.distinctions or self.leads_to)

    def controls(self, seen: Observation) -> list[Element]:
        if self.leads_to:
            return [e for e in seen.elements if e.href and is_of_kind(e.href, self.leads_to)]
        names = {field.name for field in self.fields}
        alike = twins(seen, self.role, self.name)
        shared = [len(names & controls_by_field(seen, e).keys()) if names else 0 for e in alike]
        return [e for e, count in zip(alike, shared, strict=True) if count == max(shared)]

    def merge(self, other: Stage) -> Self:
        fields = {field.name: field for field in self.fields}
        for theirs in other.fields:
            mine = fields.get(theirs.name, theirs.model_copy(update={"required": False}))
            both = {
                "required": mine.required and theirs.required,
                "options": tuple(dict.fromkeys(mine.options + theirs.options)),
                "example": mine.example or theirs.example,
            }
            fields[theirs.name] = mine.model_copy(update=both)
        distinctions = self.distinctions | other.distinctions
        return self.model_copy(
            update={"fields": tuple(fields.values()), "distinctions": distinctions}
        )


class Routine(Frozen):
    intent: str = ""
    """What it does, as a verb and its object."""
    start: str
    subject: str | None = None
    """If it starts on the page of any one record, the kind of those pages."""
    stages: tuple[Stage, ...]
    end: str
    """The kind of path on which it ends; empty while its write has only been held back."""
    evidence: frozenset[str]
    """Stems of the headings and messages by which the last page showed success."""
    vocabulary: frozenset[str]
    """Stems of the words on its pages, whatever the values."""
    example: str = ""
    """An instruction that it carried out."""
    follows: str = ""
    """The last control of a job that must come first, as a cart is filled before it is ordered."""

    @property
    def fields(self) -> list[Field]:
        return list({field.name: field for stage in self.stages for field in stage.fields}.values())

    @property
    def writes(self) -> bool:
        return any(stage.writes for stage in self.stages)

    @property
    def lists(self) -> bool:
        return any(stage.lists for stage in self.stages)

    @property
    def route(self) -> list[str]:
        names = (stage.leads_to or without_numbers(stage.name) for stage in self.stages)
        return [self.subject or self.start, *names]

    @property
    def workflow(self) -> str:
        """The same for all routines that differ only in values."""
        return json.dumps(self.route, ensure_ascii=False)

    def with_nothing_required(self) -> Self:
        stages = []
        for stage in self.stages:
            fields = (
                field.model_copy(update={"required": field.required and field.kind == "toggle"})
                for field in stage.fields
            )
            stages.append(stage.model_copy(update={"fields": tuple(fields)}))
        return self.model_copy(update={"stages": tuple(stages)})

    def merge(self, other: Routine) -> Self:
        """What holds for both of two trajectories through one workflow."""
        both = [each for each in (self, other) if each.end] or [self]
        return self.model_copy(
            update={
                "stages": tuple(a.merge(b) for a, b in zip(self.stages, other.stages, strict=True)),
                "end": both[0].end,
                "evidence": both[0].evidence & both[-1].evidence,
                "vocabulary": self.vocabulary & other.vocabulary,
            }
        )

    def shows_success(self, click: Step, values: Sequence[str], record: str) -> bool:
        """Whether the last click was answered as it was in learning."""
        said = announcement(click, [*values, record])
        agrees = 2 * len(said & self.evidence) > len(self.evidence) or not self.evidence
        is_elsewhere = self.end and _outline(path_kind(click.after.url)) != _outline(self.end)
        if is_elsewhere and not (self.writes and self.evidence and agrees and messages(click)):
            return False
        if not messages(click) and click.before.url != click.after.url:
            # Where a site says nothing, what two records shared may be chance; the values are not.
            agrees |= bool(values) and all(each in click.after.text for each in values)
        denied = DENIAL in said - self.evidence
        return not self.writes or (agrees and not denied and bool(click.after.changes))


def name_of(seen: Observation) -> str:
    return page_name(place_of(seen))


def twins(seen: Observation, role: str, name: str) -> list[Element]:
    """The controls of this role and name, else those whose name differs only in its numbers."""
    alike = [
        element
        for element in seen.elements
        if element.role == role and without_numbers(element.name) == without_numbers(name)
    ]
    return [element for element in alike if element.name == name] or alike


def announcement(click: Step, values: Iterable[str]) -> frozenset[str]:
    """What the page newly says, in its messages or else its headline, apart from the values."""
    before, after = click.before, click.after
    known = {before.title, *before.headings, *before.alerts, *before.text.splitlines()}
    headline = [after.title, *after.headings[:1]]
    lines = [line for line in after.text.splitlines() if "[" not in line]
    news = ([e for e in part if e not in known] for part in (messages(click), headline, lines))
    said = " ".join(next(filter(None, news), []))
    for value in filter(None, values):
        said = said.replace(value, " ")
    return frozenset(word_stems(said) | ({DENIAL} if NEGATION.search(said) else set()))


def word_stems(text: str) -> set[str]:
    """Stems of ordinary words, leaving out codes and references."""
    words = WORD.findall(text)
    return {stem(w) for w in words if w.isalpha() and not w.isupper() and is_content(w)}


def _outline(path: str) -> tuple[list[str], int]:
    """A path's beginning and depth. The rest may be a record's name, which no mask catches."""
    segments = path.strip("/").split("/")
    return segments[:1], len(segments)
