"""The policy that explores a widget or a one-page application. It has no goal and no reward."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from envs import Action, Click, Dialog, Element, Observation, Stop, Type
from explorer.values import Values
from relabeler.deeds import concludes, is_futile, look_of, revealed
from webagent.episode import Decision, Step, describe
from webagent.forms import (
    TYPED_ROLES,
    Field,
    controls_by_field,
    fields_of,
    is_field,
    setting,
    suggestions,
)
from webagent.language.acts import SIGNING_OUT
from webagent.pages import without_numbers
from webagent.policies.policy import Decisions, Procedure

FUTILE_STEPS = 3
"""After so many in a row that change nothing, a trajectory is not worth going on with."""
PROBES = 2
FILL, ALTER = 0.95, 0.15
"""The chances of giving a value to an empty field, and to one that has a value already."""
AGAIN = 0.6
"""The chance of using a control again that is still there: few walks get far otherwise."""
FOLLOW_UP = 0.8
"""The chance of keeping to the controls that the last step brought up."""


class Rambler(Procedure):
    """Fills each form that it meets as a unit, and clicks at random with a taste for the new.

    `endings` counts how often each kind of control has been a dead end.
    """

    def __init__(self, endings: Counter[str], random: Random) -> None:
        self._endings = endings
        self._random = random
        self._values = Values(random)
        self._met: set[int] = set()

    async def proceed(self) -> Decisions:
        while not self._is_over():
            if self.seen.dialog is not None:
                yield _do(Dialog(True))
            elif form := [e for e in _usable(self.seen) if is_field(e) and e.ref not in self._met]:
                self._met.update(element.ref for element in form)
                async for decision in self._fill(form):
                    yield decision
                    if self._is_over():
                        break
            elif control := self._choose([e for e in _usable(self.seen) if not is_field(e)]):
                yield _do(Click(control.ref))
            else:
                break
        yield _do(Stop())

    def _is_over(self) -> bool:
        steps = self.episode.steps
        futile = len(steps) >= FUTILE_STEPS and all(map(is_futile, steps[-FUTILE_STEPS:]))
        return futile or any(map(concludes, steps))

    async def _fill(self, form: Sequence[Element]) -> Decisions:
        controls = controls_by_field(self.seen)
        fields = {controls[field.name][0].ref: field for field in fields_of(self.seen)}
        ticked_share = self._random.random()
        for element in form:
            field = fields.get(element.ref)
            if element.role in ("checkbox", "switch"):
                if self._random.random() < ticked_share:
                    yield _do(Click(element.ref))
            elif "readonly" in element.states and not element.value:
                async for decision in self._pick(element):
                    yield decision
            elif field and field.kind != "password":
                is_typed = bool(field.value) and field.kind != "choice"
                if self._random.random() < (ALTER if is_typed else FILL):
                    async for decision in self._enter(element, field):
                        yield decision

    async def _enter(self, box: Element, field: Field) -> Decisions:
        """Take one of the field's suggestions if it makes any, or else invent a value."""
        if box.role in TYPED_ROLES and field.kind in ("text", "suggest") and not field.multiline:
            for _ in range(PROBES):
                yield _do(Type(box.ref, self._values.beginning()))
                if offered := suggestions(self.episode.steps[-1]):
                    yield _do(Click(self._random.choice(offered).ref))
                    return
        if action := setting(self.seen, field.name, self._values.invent(field, self.seen)):
            yield _do(action)

    async def _pick(self, box: Element) -> Decisions:
        """A field that takes no typing may open a picker: click about in that until it is set."""
        outside = {element.ref for element in self.seen.elements}
        yield _do(Click(box.ref))
        while (now := self.seen.element(box.ref)) and not now.value:
            control = self._choose([e for e in _usable(self.seen) if e.ref not in outside])
            if control is None:
                return
            yield _do(Click(control.ref))

    def _choose(self, controls: Sequence[Element]) -> Element | None:
        """Each role has the same chance, and each kind of control within it, but for novelty."""
        steps = self.episode.steps
        dead = {step.description for step in dead_ends(steps)}
        live = [
            control
            for control in controls
            if "selected" not in control.states
            and describe(Click(control.ref), self.seen) not in dead
        ]
        if not live:
            return None
        last = steps[-1] if steps else None
        new = revealed(last) if last else []
        if last and last.target and last.target.role != "button":
            alike = [e for e in live if (e.role, e.name) == (last.target.role, last.target.name)]
            pages_on, works_down_a_list = len(alike) == 1 and new, len(alike) > 1 and not new
            if (pages_on or works_down_a_list) and self._random.random() < AGAIN:
                return self._random.choice(alike)
        if self._random.random() < FOLLOW_UP:
            live = [control for control in live if control in new] or live
        role = self._random.choice(sorted({control.role for control in live}))
        peers = [control for control in live if control.role == role]
        sizes = Counter(map(control_kind, peers))
        weights = [1 / sizes[kind] / (1 + self._endings[kind]) for kind in map(control_kind, peers)]
        return self._random.choices(peers, weights)[0]


def control_kind(control: Element) -> str:
    """Its role and first word, as what follows tends to be data."""
    return " ".join([control.role, *without_numbers(control.name).lower().split()[:1]])


def dead_ends(steps: Sequence[Step]) -> list[Step]:
    """The steps that ended the trajectory, did nothing, or only led back to an earlier page."""
    looks = [look_of(step.before) for step in steps]
    return [
        step
        for number, step in enumerate(steps, 1)
        if concludes(step) or look_of(step.after) in looks[:number]
    ]


def _usable(seen: Observation) -> list[Element]:
    return [
        element
        for element in seen.elements
        if not {"disabled", "covered"} & set(element.states)
        and element.role != "scrollable"
        and not SIGNING_OUT.search(element.name)
    ]


def _do(action: Action) -> Decision:
    return Decision(action, "explorer")
