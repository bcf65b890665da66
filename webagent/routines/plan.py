"""A routine chosen for a goal, with what the goal says of its fields and what it leaves over."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Self

from webagent.forms import Field
from webagent.language.acts import act_of
from webagent.language.mood import stops_short
from webagent.language.words import QUOTED, Span, find, join, stem, stems
from webagent.models.model import Scorer
from webagent.reading.layout import page_name
from webagent.reading.wishes import Wish, measurable_wishes
from webagent.routines.binding import Binding
from webagent.routines.labelled import (
    HANDING_WORD,
    HOLDER,
    holds_prose,
    is_numeric,
    postal_address,
)
from webagent.routines.options import Reading, read_stated_choice
from webagent.routines.request import Request
from webagent.routines.rewording import implied_swaps
from webagent.routines.routine import Routine, Stage
from webagent.site_map import Place

OPTIONS_QUOTED = 8
REFUSAL = re.compile(r"\W*(?:never\s?mind|forget it|stop|cancel|abort|no,? thanks)\W*", re.I)
ONLY_QUOTES = re.compile(
    r"(?:(?:.{0,40}\b(?:says?|saying|reads?|be|is|it|['’]s|use|put|write|with|to)|\w*)[:,]?\s)?"
    r"[\"“].*[\"”][\s.,]*(?:please\W*)?",
    re.IGNORECASE,
)
"""An answer whose other words only introduce its quotation."""
NAMED_OPTION = re.compile(r"(?<=\b(?:to|as) )[A-Z]\w+")
AMENDING = frozenset(stems("actually sorry wait make change set use put instead rather meant mean"))

RIVALS_QUOTED = 4


class Declined(Exception):
    """A routine fits the goal, yet must not be run. The message tells the user why."""


class Ambiguous(Declined):
    """The goal fits several records."""

    def __init__(self, rivals: tuple[Place, ...]) -> None:
        names = "; ".join(map(page_name, rivals[:RIVALS_QUOTED]))
        super().__init__(f"I did nothing, as that could mean any of these: {names}")
        self.rivals = rivals


@dataclass
class Plan:
    routine: Routine
    request: Request
    readings: dict[str, Reading]
    record: Place | None = None
    """What it acts on, if the routine has a subject."""
    wishes: list[Wish] = dataclasses.field(default_factory=list)
    model: Scorer | None = None
    """The small model that read the goal, and whose reading is therefore checked before a write."""
    today: date = dataclasses.field(default_factory=date.today)
    picked: tuple[str, ...] = ()
    """The suggestions that were taken for its values."""
    weighed: tuple[tuple[Routine, float], ...] = ()
    """The likeliest routines for the goal, each with its probability."""
    rivals: tuple[Place, ...] = ()
    """If the goal leaves its record open, those among which the user must choose."""
    spelling: Callable[[str], str] = str
    """Gives a person's name in the letter case that the site uses."""
    row: str = ""
    """Words that must pick one of the rows that are listed."""
    was_discussed: bool = False
    """Whether the user has answered a question about it, and so shown that it is wanted."""
    is_trial: bool = False
    """In learning, any row will do, and a value that the page has no place for gives way."""

    @classmethod
    def given(
        cls,
        routine: Routine,
        readings: dict[str, Reading],
        record: Place | None = None,
        row: str = "",
    ) -> Self:
        """A plan whose parts need no reading, but for the words that pick a row."""
        return cls(routine, Request(row), readings, record, measurable_wishes(row), row=row)

    def value(self, field: Field) -> str | None:
        reading = self.readings.get(field.name)
        return reading.value if reading else None

    @property
    def changes_nothing(self) -> bool:
        edits = act_of(self.routine.intent) == "change"
        return edits and bool(self.routine.fields) and not self.readings

    @property
    def correction(self) -> tuple[Field, Reading] | None:
        """A new value that the goal may be giving in place of one in the record's text."""
        field = next(filter(holds_prose, self.routine.fields), None)
        swaps = list(implied_swaps(self.request)) if field else []
        return (field, swaps[-1]) if field and swaps else None

    def stops_before(self, stage: Stage) -> bool:
        """Whether the user wants all made ready, and to use this last control themselves."""
        prepares = bool(stage.fields) or stage is not self.routine.stages[0]
        return prepares and stops_short(self.request.text, stage.name)

    def wishes_at(self, stage: Stage) -> list[Wish]:
        return self.wishes if stage.lists else []

    def question(self, field: Field) -> str | None:
        """What to ask the user about the field, unless it is settled or can keep its default."""
        reading = self.readings.get(field.name)
        missing = field.required and not field.value and field.kind != "toggle"
        if self.record and field.kind == "choice" and not self.is_trial:
            # Where a choice is all that the routine makes, its default is nobody's wish.
            missing |= self._only_chooses(field)
        if field.enabled_by and field.kind == "text":  # "reassign" needs a person, not the default
            switch, option = field.enabled_by
            missing |= self.readings.get(switch, Reading(None)).value == option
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
        if REFUSAL.fullmatch(answer):
            raise Declined(f"I stopped, as you gave nothing for “{field.name}”.")
        self.was_discussed = True
        address = list(postal_address(Request(answer), self.routine.fields))
        self.readings |= {each.name: Reading(reading.value) for each, reading in address}
        if any(each.name == field.name for each, _ in address):
            return
        value = answer.strip().removeprefix(f"{field.name.lower()} ") or None
        quotes, is_number = find(QUOTED, answer), is_numeric(field)
        if field.kind == "text" and len(quotes) == 1 and ONLY_QUOTES.fullmatch(answer.strip()):
            value = quotes[0].text
        elif field.kind == "suggest" and len(answer.split()) > 2:  # a sentence around the name
            readings = (await self._bound(answer, [field])).readings
            value = readings.get(field.name, Reading(value)).value
        elif HOLDER.search(field.name) and value:
            said = Request(answer, find(HANDING_WORD, answer))
            names = [word for word in said.words() if said.is_capitalised(word)] or said.words()[:1]
            value = self.spelling(names[-1].text) if names else None
        elif is_number or field.kind not in ("text", "suggest"):
            readings = (await self._bound(f"{field.name}: {answer}", [field])).readings
            value = readings.get(field.name, Reading(None)).value
        self.readings[field.name] = Reading(value)

    def read_again(self, shown: Field) -> None:
        """Read the goal for a list whose options depend on the record, as a poll's do."""
        reading = self.readings.get(shown.name)
        if reading and reading.value in shown.options:
            return
        freed = reading.spans if reading else ()
        request = Request(self.request.text, [e for e in self.request.claimed if e not in freed])
        fresh = shown.model_copy(update={"required": False})
        if found := read_stated_choice(request, fresh, edits=False):
            self.readings[shown.name] = found
            self.request.claim(found.spans)
            return
        named = [*freed, *self.request.free(find(NAMED_OPTION, self.request.text))]
        if named and shown.options and (reading or self._only_chooses(shown)):
            offered = ", ".join(shown.options[:OPTIONS_QUOTED])
            raise Declined(f"I stopped, as “{named[0].text}” is not on offer here, only {offered}.")

    def _only_chooses(self, field: Field) -> bool:
        return [each.name for each in self.routine.fields if each.kind != "toggle"] == [field.name]

    def make_do(self, shown: Field) -> None:
        """In a trial, take any other option where this record lacks the one that was chosen."""
        if self.value(shown) not in (None, *shown.options):
            others = (option for option in shown.options if option != shown.value)
            self.readings[shown.name] = Reading(next(others, None))

    async def amend(self, correction: str) -> bool:
        """Take the values that a correction gives, unless there is more to it than those."""
        fields = [field.model_copy(update={"required": False}) for field in self.routine.fields]
        binding = await self._bound(correction, fields)
        understood = AMENDING | self.routine.vocabulary
        if any(stem(word.text) not in understood for word in binding.request.words()):
            return False
        self.readings |= {n: Reading(r.value, (), r.change) for n, r in binding.readings.items()}
        return bool(binding.readings)

    async def _bound(self, text: str, fields: list[Field]) -> Binding:
        binding = Binding(self.model, Request(text), "", self.today)
        await binding.bind(fields)
        return binding

    async def wordings(self, field: Field) -> list[Span]:
        """What to type for suggestions: first with the names that touch it, as "Paris, Texas"."""
        reading, text = self.readings[field.name], self.request.text
        if not (reading.spans and self.model):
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
