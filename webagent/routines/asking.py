"""Ask a capable model, in one call, which routines carry out a goal and with what values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel, ConfigDict, ValidationError

from webagent.forms import NO, YES, Field
from webagent.language.acts import acts_in
from webagent.language.mood import seeks_information
from webagent.models.model import Model
from webagent.routines.options import Reading
from webagent.routines.plan import Declined, Plan
from webagent.routines.planner import Planner, is_too_long
from webagent.routines.records import identify
from webagent.routines.routine import Routine
from webagent.site_map import Place

ROUTINES_SHOWN = 3
OPTIONS_SHOWN = 12
TICKS = {"yes": YES, "true": YES, "no": NO, "false": NO}

PROMPT = """\
Today is {today}. These routines can be run on a website:
{routines}
Goal: {goal}

Reply with JSON only: {{"run": [{{"routine": 1, "record": "", "row": "", "values": {{"Field": \
"value"}}}}]}}. Give only values that the goal states. Reply {{"run": []}} unless the routines do \
all that the goal asks and it leaves no * field open."""


class _Call(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    routine: int
    record: str | None = ""
    row: str | None = ""
    values: dict[str, str | bool] = {}


class _Reply(BaseModel):
    run: list[_Call]


@dataclass(frozen=True)
class AskingPlanner:
    model: Model
    routines: Sequence[Routine]
    records: Callable[[str], Sequence[Place]]
    today: date

    async def plan(self, goal: str) -> list[Plan]:
        """None where anything is amiss, which leaves the goal to the model step by step."""
        if is_too_long(goal) or (seeks_information(goal) and not acts_in(goal)):
            return []
        planner = Planner(None, self.routines, self.records, self.today)
        if not (shown := await planner.shortlist(goal, ROUTINES_SHOWN)):
            return []
        listed = "".join(f"{n}. {_summary(each)}\n" for n, each in enumerate(shown, 1))
        prompt = PROMPT.format(today=f"{self.today:%a %Y-%m-%d}", routines=listed, goal=goal)
        reply = await self.model.complete([{"role": "user", "content": prompt}])
        try:
            calls = _Reply.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1]).run
            return [self._plan(dict(enumerate(shown, 1))[call.routine], call) for call in calls]
        except ValidationError, KeyError, Declined:
            return []

    def _plan(self, routine: Routine, call: _Call) -> Plan:
        fields = {field.name: field for field in routine.fields}
        readings = {
            name: Reading(
                TICKS[str(value).lower()] if fields[name].kind == "toggle" else str(value)
            )
            for name, value in call.values.items()
            if value != ""
        }
        records = self.records(routine.subject) if routine.subject else None
        record = None if records is None else identify(call.record or "", records)
        return Plan.given(routine, readings, record, call.row or "")


def _summary(routine: Routine) -> str:
    parts = [routine.intent]
    parts += ["record: words naming it"] if routine.subject else []
    parts += ["row: words picking one of those listed"] if routine.lists else []
    return "; ".join([*parts, *map(_signature, routine.fields)])


def _signature(field: Field) -> str:
    name = field.name + "*" * (field.required and not field.value)
    options = "|".join(field.options[:OPTIONS_SHOWN]) + "|…" * (len(field.options) > OPTIONS_SHOWN)
    form = options or {"date": "YYYY-MM-DD", "time": "HH:MM", "toggle": "yes|no"}.get(field.kind)
    return f"{name} ({form})" if form else name
