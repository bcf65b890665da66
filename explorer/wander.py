"""The exploring policy. It has no goal and sees no reward."""

from random import Random

from envs import Action, Click, Element, Stop
from explorer.site_map import Page, SiteMap
from explorer.values import Values
from webagent.episode import Decision
from webagent.forms import NO, Field, complaint, fields_of, setting, submits, suggestions
from webagent.pages import page_kind
from webagent.policies.policy import Decisions, Procedure
from webagent.routines.routine import ONWARD

SUBMISSIONS = 3
PROBES = 4
VARIETY = 0.6
"""The chance of changing a field that could be left alone, once its form has been tried."""


class Explorer(Procedure):
    """Heads for what is untried, fills each form as a unit, and stops at a write or a dead end."""

    def __init__(self, site_map: SiteMap, values: Values, random: Random) -> None:
        self._map = site_map
        self._values = values
        self._random = random

    async def proceed(self) -> Decisions:
        visited: set[Page] = set()
        while control := self._map.choose(self.seen, visited, self._random):
            visited.add(page_kind(self.seen))
            move = self._map.attempt(self.seen, control)
            if submits(control, self.seen):
                async for decision in self._submit(control, vary=self._map.tries[move] > 1):
                    yield decision
            else:
                yield _do(Click(control.ref))
            step = self.episode.steps[-1]
            final = bool(step.after.writes) and not ONWARD.search(control.name)
            self._map.record(move, step, accepted=not complaint(step), final=final)
            turned_back = page_kind(self.seen) in visited - {page_kind(step.before)}
            if final or complaint(step) or turned_back:
                break
        yield _do(Stop())

    async def _submit(self, button: Element, vary: bool) -> Decisions:
        """Send the least that the form needs, or a variation; if it complains, fill in more."""
        fields = fields_of(self.seen, button)
        typed = [f for f in fields if f.kind not in ("choice", "toggle", "date", "number")]
        chosen = [
            field
            for field in fields
            if (_is_empty(field) and (field.required or typed == [field]))
            or (
                vary
                and (_is_empty(field) or field not in typed)
                and self._random.random() < VARIETY
            )
        ]
        for _ in range(SUBMISSIONS):
            for field in chosen:
                async for decision in self._fill(field):
                    yield decision
            same = (e for e in self.seen.elements if (e.role, e.name) == (button.role, button.name))
            button = self.seen.element(button.ref) or next(same, button)
            yield _do(Click(button.ref))
            step = self.episode.steps[-1]
            if step.after.changes and not complaint(step):
                return
            button = next((e for e in self.seen.elements if e.name == button.name), button)
            now = fields_of(self.seen, button)
            empty = [field for field in now if not field.value]
            chosen = empty or [
                f for f in now if f.kind != "toggle" and f.name in {c.name for c in chosen}
            ]

    async def _fill(self, field: Field) -> Decisions:
        probes = (
            [self._values.beginning() for _ in range(PROBES)] if field.kind == "suggest" else []
        )
        for value in [*probes, self._values.invent(field)]:
            if (action := setting(self.seen, field.name, value)) is None:
                return
            yield _do(action)
            if offered := suggestions(self.episode.steps[-1]):
                yield _do(Click(self._random.choice(offered).ref))
                return


def _is_empty(field: Field) -> bool:
    return field.value == (NO if field.kind == "toggle" else "")


def _do(action: Action) -> Decision:
    return Decision(action, "explorer")
