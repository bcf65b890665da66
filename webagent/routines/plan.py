"""A routine chosen for a goal, with what the goal says of its fields and what it leaves over."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from webagent.forms import Field
from webagent.language.mood import orders
from webagent.language.words import Span, content_stems, join
from webagent.models.model import Scorer
from webagent.routines.binding import Binding
from webagent.routines.choosing import Wish, measurable_wishes
from webagent.routines.matching import (
    rank,
    wants_something_else,
)
from webagent.routines.options import Reading
from webagent.routines.request import Request
from webagent.routines.routine import Routine, Stage

ROUTINES_TRIED = 3
OPTIONS_QUOTED = 8


@dataclass
class Plan:
    model: Scorer
    routine: Routine
    request: Request
    readings: dict[str, Reading]
    wishes: list[Wish]
    today: date
    picked: tuple[str, ...] = ()
    """The suggestions that were taken for its values."""

    def value(self, field: Field) -> str | None:
        reading = self.readings.get(field.name)
        return reading.value if reading else None

    def fit(self) -> int:
        """How well the goal fills the form. Free text counts for little, as anything fills it."""
        fields = self.routine.fields
        given = sum(
            1 if f.kind == "text" else 2 for f in fields if self.value(f) and not f.multiline
        )
        named = content_stems(self.request.text) & content_stems(self.routine.intent)
        return given + 2 * len(named) - sum(self.question(field) is not None for field in fields)

    def wishes_at(self, stage: Stage) -> list[Wish]:
        return self.wishes if stage.distinctions else []

    def question(self, field: Field) -> str | None:
        """What to ask the user about the field, unless it is settled or can keep its default."""
        reading = self.readings.get(field.name)
        missing = field.required and not field.value and field.kind != "toggle"
        if self.value(field) is not None or not (reading or missing):
            return None
        question = f"What should I put for “{field.name}”?"
        if field.kind == "date":
            question += " Please give the day and the month's name."
        elif 0 < len(field.options) <= OPTIONS_QUOTED:
            question += f" It can be {', '.join(field.options)}."
        if reading and reading.spans:
            said = " ".join(span.text for span in reading.spans)
            return f"I cannot use “{said}” as it is. {question}"
        for other in self.routine.fields:
            if other.kind == field.kind == "suggest" and (value := self.value(other)):
                question = f"I have “{value}” for “{other.name}”. {question}"
        return question

    async def take_answer(self, field: Field, answer: str) -> None:
        if field.kind in ("text", "suggest"):
            value = answer.strip().removeprefix(f"{field.name.lower()} ") or None
        else:
            binding = Binding(self.model, Request(f"{field.name}: {answer}"), "", self.today)
            await binding.bind([field])
            value = binding.readings.get(field.name, Reading(None)).value
        self.readings[field.name] = Reading(value)

    async def wordings(self, field: Field) -> list[Span]:
        """What to type for suggestions: first with the names that touch it, as "Paris, Texas"."""
        reading, text = self.readings[field.name], self.request.text
        if not reading.spans:
            return [Span(0, 0, reading.value or "")]
        wide = core = reading.spans[0]
        names = await self.request.names(self.model)
        for name in names:
            if name.start >= wide.end and text[wide.end : name.start] in (" ", "-", ", ", " ("):
                wide = join(text, wide, name)
        for name in reversed(names):
            if name.end <= wide.start and text[name.end : wide.start] in (" ", "-"):
                wide = join(text, name, wide)
        return list(dict.fromkeys([wide, core]))


async def make_plan(
    model: Scorer, goal: str, routines: Sequence[Routine], today: date
) -> Plan | None:
    """Bind the goal to the likeliest routine that does what it asks."""
    plans = []
    for routine in (await rank(model, goal, routines))[:ROUTINES_TRIED]:
        wishes = measurable_wishes(goal) if routine.lists else []
        binding = Binding(model, Request(goal), routine.intent, today)
        await binding.bind(routine.fields, reserved=[wish.span for wish in wishes])
        # The site has not yet vouched for a suggested value, so its words may mean anything.
        unproven = [
            span
            for field in routine.fields
            if field.kind == "suggest" and field.name in binding.readings
            for span in binding.readings[field.name].spans
        ]
        spare = Request(goal, [span for span in binding.request.claimed if span not in unproven])
        if not await wants_something_else(model, spare, routine):
            plans.append(Plan(model, routine, binding.request, binding.readings, wishes, today))
            if orders(goal, routine.intent):
                break
    return max((plan for plan in plans if plan.fit() >= 0), key=Plan.fit, default=None)
