"""A routine chosen for a goal, with what the goal says of its fields and what it leaves over."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from webagent.episode import Episode
from webagent.forms import Field
from webagent.language.dates import CLOCK, find_dates
from webagent.language.numbers import NUMBER
from webagent.language.words import WORD, Span, content_stems, find, join, mentions, stem
from webagent.models.model import Scorer
from webagent.routines.binding import Binding
from webagent.routines.choosing import Wish, measurable_wishes
from webagent.routines.matching import rank, wants_something_else
from webagent.routines.options import Reading
from webagent.routines.request import Request
from webagent.routines.routine import Routine, Stage

ROUTINES_TRIED = 3
MAX_GOAL_WORDS = 150
OPTIONS_QUOTED = 8


@dataclass
class Plan:
    model: Scorer
    routine: Routine
    request: Request
    readings: dict[str, Reading]
    wishes: list[Wish]
    today: date

    def value(self, field: Field) -> str | None:
        reading = self.readings.get(field.name)
        return reading.value if reading else None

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
            question = f"I could not place “{reading.spans[0].text}”. {question}"
        return question

    async def take_answer(self, field: Field, answer: str) -> None:
        if field.kind in ("text", "suggest"):
            value = answer.strip().removeprefix(f"{field.name.lower()} ") or None
        else:
            binding = Binding(self.model, Request(f"{field.name}: {answer}"), self.today)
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
            if name.start >= wide.end and text[wide.end : name.start] in (" ", ", ", " ("):
                wide = join(text, wide, name)
        for name in reversed(names):
            if name.end <= wide.start and text[name.end : wide.start] == " ":
                wide = join(text, name, wide)
        return list(dict.fromkeys([wide, core]))

    async def unused(self, episode: Episode) -> str:
        """The parts of the goal that look like demands, and that no field or page has met."""
        text = self.request.text
        dates = [mention.span for mention in find_dates(text, self.today)]
        values = self.request.free([*dates, *find(CLOCK, text), *find(NUMBER, text)])
        pages = " ".join(step.before.text for step in episode.steps) + episode.seen.text
        words = [
            *(n for n in await self.request.names(self.model) if not _shows(episode.seen.text, n)),
            *(word for word in self._qualifiers() if not _shows(pages, word)),
        ]
        merged: list[Span] = []
        for span in sorted([*values, *words]):
            if merged and not text[merged[-1].end : span.start].strip(" -"):
                span = join(
                    text, previous := merged.pop(), max(span, previous, key=lambda s: s.end)
                )
            merged.append(span)
        return " or ".join(f"“{span.text}”" for span in merged)

    def _qualifiers(self) -> list[Span]:
        """The spare words that say what kind of thing is wanted, as "refundable" does a room."""
        text, spare = self.request.text, self.request.words()
        verb, *_, thing = self.routine.intent.split()
        found = []
        for head in mentions(text, thing):
            for word in reversed([word for word in spare if word.end < head.start]):
                if text[word.end : head.start] not in (" ", "-") or stem(word.text) == stem(verb):
                    break
                found.append(head := word)
        return found


async def make_plan(
    model: Scorer, goal: str, routines: Sequence[Routine], today: date
) -> Plan | None:
    """Bind the goal to the likeliest routine that does what it asks."""
    if len(WORD.findall(goal)) > MAX_GOAL_WORDS:
        return None
    for routine in (await rank(model, goal, routines))[:ROUTINES_TRIED]:
        lists = any(stage.distinctions for stage in routine.stages)
        wishes = measurable_wishes(goal) if lists else []
        binding = Binding(model, Request(goal), today)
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
            return Plan(model, routine, binding.request, binding.readings, wishes, today)
    return None


def _shows(page: str, word: Span) -> bool:
    return content_stems(word.text) <= content_stems(page)
