"""Bind a freely worded request to a routine's fields, the surest kinds of value first."""

import heapq
import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise

from webagent.forms import Field
from webagent.language.acts import UNDOING
from webagent.language.addresses import address_in
from webagent.language.dates import CLOCK, clock_time, find_dates
from webagent.language.direction import precedes_goal
from webagent.language.numbers import NUMBER, PARTY_WORD, head_count, number
from webagent.language.words import (
    QUOTED,
    WORD,
    Span,
    content_stems,
    find,
    is_content,
    mentions,
    runs_of,
    stem,
)
from webagent.models.encoder import CLOSE, RELATED, likeness
from webagent.models.model import Scorer
from webagent.reading.values import PATTERNS as VALUES
from webagent.routines.copying import assign
from webagent.routines.labelled import (
    NAMING,
    TITLES,
    amounts,
    assignee,
    beneficiary,
    codes,
    holds_prose,
    is_numeric,
    labelled_values,
    postal_address,
    quotations,
    said_outright,
    settings,
    visibility,
)
from webagent.routines.options import Reading, read_choice, read_stated_choice, read_toggle
from webagent.routines.request import Request
from webagent.routines.rewording import stated_swap
from webagent.routines.roles import in_order

PATTERNS = {
    "email": VALUES["email"],
    "password": re.compile(r"\{\{\w+\}\}"),
    "tel": re.compile(r"(?<![\w.])\+?\(?\d(?:[\s().-]{0,2}\d){6,14}\b"),
    "time": CLOCK,
}
DATE_LABEL = re.compile(r"due|deadline|released|(?:\w+ )?date", re.IGNORECASE)
CLAUSE_START = re.compile(r"(?:^|[^\w\s'’]|\b(?:that|because|about|saying|and|but))\s*$", re.I)
CLAUSE_END = re.compile(r"\s*(?:$|[^\w\s]|and\b)")
LONGEST_NAME, LONGEST_LINE, LONGEST_TEXT = 4, 8, 40
"""In words."""
MAX_CANDIDATES = 80
PEOPLE = ("number of people", "guests", "passengers", "party size", "adults")


class Binding:
    """What a request says of each field. A field that it does not speak of is absent."""

    def __init__(
        self,
        model: Scorer | None,
        request: Request,
        intent: str,
        today: date,
        edits: bool = False,
        about_record: bool = False,
    ) -> None:
        """Without a model only rules are used. `edits` says that the form is filled already."""
        self._edits, self._about_record = edits, about_record
        set_apart = QUOTED.search(request.text) or "city" in address_in(request.text)
        self._is_spelt_out = about_record or edits or bool(set_apart)
        self.request = request
        self.readings: dict[str, Reading] = {}
        self._model = model
        self._intent = intent
        self._today = today

    async def bind(self, fields: Sequence[Field], reserved: Sequence[Span] = ()) -> None:
        """Read the fields. The reserved spans have another use, though a date may share one."""

        def of(kind: str) -> list[Field]:
            return [f for f in fields if f.kind == kind and f.name not in self.readings]

        others = [field for field in fields if not holds_prose(field)]
        if self._edits and not any(map(self._is_spoken_for, others)):
            for field in list(filter(holds_prose, fields))[:1]:
                self._note(field, stated_swap(self.request))
        self._note_all(labelled_values(self.request, fields))
        self._note_all(postal_address(self.request, fields))
        self._note_all(quotations(self.request, [f for f in of("text") if not is_numeric(f)]))
        self._note_all(codes(self.request, of("text")))
        await self._dates(of("date") or [f for f in of("text") if DATE_LABEL.fullmatch(f.name)])
        self.request.claim(reserved)
        for kind, pattern in PATTERNS.items():
            await self._match(of(kind), self.request.free(find(pattern, self.request.text)))
        counts = of("number") + [field for field in of("choice") if _counts(field)]
        self._people(counts)
        for field in of("choice"):
            if field in counts and any(map(str.isdigit, field.options)):
                continue
            if self._is_spelt_out:
                self._note(field, read_stated_choice(self.request, field, self._edits))
            else:
                self._note(field, await read_choice(self._model, self.request, field))
        self._note_all(assignee(self.request, of("text")))
        if self._edits:
            self._note_all(settings(self.request, [f for f in of("text") if not is_numeric(f)]))
        self._note_all(
            amounts(self.request, [f for f in of("number") + of("text") if is_numeric(f)])
        )
        if model := self._model:
            lines = of("suggest") + [f for f in of("text") if not f.multiline]
            await self._phrases(model, list(filter(self._invites, lines)), counts)
            await self._check_roles(model, [field for field in fields if field.kind == "suggest"])
        if self._edits:
            self._note_all(visibility(self.request, of("toggle")))
        else:
            self._note_all(beneficiary(self.request, of("text")))
        for field in of("toggle"):
            if self._edits and UNDOING.match(field.name):
                continue  # it deletes some part of the record, not what a goal would call so
            if not self._is_spelt_out or field.required or self._is_spoken_of(field):
                self._note(field, read_toggle(self.request, field))
        for field in of("text"):
            if not field.multiline or field.value or not self._invites(field):
                continue
            if self._is_spelt_out:
                is_meant = self._about_record or not self._edits or self._is_named(field)
                self._note(field, said_outright(self.request) if is_meant else None)
            elif model:
                await self._prose(model, field, [f for f in fields if f.kind != "choice"])
        named = [field for field in fields if field.kind != "toggle" and self._is_named(field)]
        if self._edits and not self.readings and len(named) == 1 and not holds_prose(named[0]):
            self._note(named[0], Reading(None))  # the user is asked for its new value

    def _invites(self, field: Field) -> bool:
        """Spare words may only describe the record, or introduce the quotations."""
        needed = field.required and not field.value
        labelled = self._is_named(field) and not (field.value or self._edits)
        return (
            not self._is_spelt_out
            or labelled
            or (needed and (field.multiline or not self._about_record))
        )

    def _is_spoken_for(self, field: Field) -> bool:
        """Whether the request names the field, if only as "the title"."""
        unquoted = QUOTED.sub("", self.request.text)
        is_title = likeness(field.name, TITLES) >= CLOSE and NAMING.search(unquoted)
        return bool(is_title or mentions(unquoted, field.name))

    def _is_spoken_of(self, field: Field) -> bool:
        label, spare = content_stems(field.name), {stem(w.text) for w in self.request.words()}
        return 2 * len(label & spare) > len(label)

    def _note_all(self, readings: Iterable[tuple[Field, Reading]]) -> None:
        for field, reading in list(readings):
            self._note(field, reading)

    def _note(self, field: Field, reading: Reading | None) -> None:
        if reading:
            self.readings[field.name] = reading
            self.request.claim(reading.spans)
            self.request.claim_label(field.name)

    async def _dates(self, fields: list[Field]) -> None:
        found = {each.span: each.readings for each in find_dates(self.request.text, self._today)}
        spans = self.request.free(found)
        if len(asked_for := self.request.outside_reasons(spans)) >= max(1, len(fields)):
            self.request.claim(span for span in spans if span not in asked_for)
            spans = asked_for
        clear = [span for span in spans if found[span]]
        if len(fields) == len({found[span] for span in spans}) == 1:
            self.request.claim(spans[1:])  # the same day, said twice
            spans = spans[:1]
        previous = ""
        for field, span in await self._pair(fields, clear if len(spans) > len(fields) else spans):
            days = [day.isoformat() for day in found[span]]
            days = [day for day in days if field.minimum <= day <= (field.maximum or day)]
            # In "Dec 30 to Jan 3" the second date's year depends on the first.
            days = [day for day in days if day >= previous or day[:4] in span.text]
            previous = days[0] if days else previous
            self._note(field, Reading(days[0] if len(days) == 1 else None, (span,)))

    async def _match(self, fields: list[Field], spans: list[Span]) -> None:
        for field, span in await self._pair(fields, spans):
            value = f"{clock_time(span.text):%H:%M}" if field.kind == "time" else span.text
            self._note(field, Reading(value, (span,)))

    async def _pair(self, fields: list[Field], spans: list[Span]) -> list[tuple[Field, Span]]:
        marked = [(f, s) for f in fields for s in spans if self.request.follows_label(s, f.name)]
        if len(fields) * len(spans) > 1 and len(marked) == len(spans) == len(
            {s for _, s in marked}
        ):
            return marked
        if len(fields) * len(spans) <= 1 or self._model is None:
            return list(zip(fields, spans, strict=False))
        best = (await assign(self._model, self.request, [(f, spans) for f in fields], spans))[0]
        return [(field, span) for field, span in zip(fields, best.spans, strict=True) if span]

    def _people(self, counts: list[Field]) -> None:
        heads = [field for field in counts if likeness(field.name, PEOPLE) > 0.6]
        if len(heads) == 1 and (party := head_count(self._unclaimed_text())):
            value = _count(heads[0], str(party.people)) if party.people else None
            # Only the count is spoken for: "two front-row seats" says more than how many.
            said = [
                word for word in find(PARTY_WORD, self.request.text) if word.overlaps(party.spans)
            ]
            self._note(heads[0], Reading(value, tuple(said)))

    async def _phrases(self, model: Scorer, fields: list[Field], counts: list[Field]) -> None:
        """Names, short texts and numbers compete for the same words, so they are read together."""
        fields = [field for field in fields if not field.value or self._is_named(field)]
        counts = [field for field in counts if field.name not in self.readings]
        counts = [
            field
            for field in counts
            if not self._about_record or field.required > bool(field.value)
        ]
        if not fields and not (counts and self.request.free(find(NUMBER, self.request.text))):
            return
        names = await self.request.names(model)
        names += [word for word in self.request.words()[:1] if self._opens_route(word, names)]
        fields = self._marked_names(fields, names)
        names = self.request.free(names)
        numbers = self.request.free(find(NUMBER, self.request.text))
        dates = [each.span for each in find_dates(self.request.text, self._today)]
        unread = dates + find(CLOCK, self.request.text)
        numbers = [span for span in numbers if not span.overlaps(unread)]
        candidates = [(field, self._candidates(field, unread, names)) for field in fields]
        candidates += [(field, numbers) for field in counts if numbers and self._may_count(field)]
        if not candidates:
            return
        quoted = self.request.free(find(QUOTED, self.request.text))
        best = (await assign(model, self.request, candidates, names + numbers + quoted))[0]
        for (field, _), span in zip(candidates, best.spans, strict=True):
            if span:
                value = _count(field, number(span.text)) if field in counts else span.text
                self._note(field, Reading(value, (span,)))

    def _marked_names(self, fields: list[Field], names: list[Span]) -> list[Field]:
        """Settle "from X" and "to Y" if that leaves no name or no field over. Returns the rest."""
        runs = runs_of(self.request.text, names)
        suggesting = [field for field in fields if field.kind == "suggest"]
        marked = {f: run for f in suggesting for run in runs if self.request.cue(run, f) > 0}
        if 0 < len(set(marked.values())) == len(marked) in (len(runs), len(suggesting)):
            self._note_all((field, Reading(run.text, (run,))) for field, run in marked.items())
            spare = len(runs) > len(marked)
            return [f for f in fields if f not in marked and (spare or self._is_named(f))]
        return fields

    async def _check_roles(self, model: Scorer, fields: list[Field]) -> None:
        """Fields that take the same kind of value are easily mixed up, so look at each pair."""
        for pair in pairwise(field for field in fields if field.name in self.readings):
            readings = sorted((self.readings[f.name] for f in pair), key=lambda each: each.spans)
            spans = [reading.spans[0] for reading in readings]
            ordered = await in_order(model, self.request, self._intent, pair, spans)
            for field, reading in zip(pair, readings if ordered else readings[::-1], strict=True):
                self.readings[field.name] = Reading(None) if ordered is None else reading

    async def _prose(self, model: Scorer, field: Field, rivals: list[Field]) -> None:
        """A quotation, or whole clauses. They may hold the words that settled a list of options."""
        text, own = self.request.text, content_stems(self._intent)
        taken = [
            span for f in rivals if f.name in self.readings for span in self.readings[f.name].spans
        ]
        spare = [word for word in self.request.words() if stem(word.text) not in own]
        quoted = self.request.free(find(QUOTED, text))
        spans = quoted or [
            span
            for span in Request(text, taken).phrases(LONGEST_TEXT)
            if CLAUSE_START.search(text[: span.start])
            and CLAUSE_END.match(text, span.end)
            and span.overlaps(spare)
        ]
        wanted = spare if field.required or quoted else []
        beam = await assign(
            model, self.request, [(field, self._shortlist(field, spans, []))], wanted
        )
        best = next((each for each in beam if each.used or not field.required), beam[0])
        if best.used:
            self._note(field, Reading(best.used[0].text, tuple(best.used)))

    def _candidates(self, field: Field, unread: list[Span], names: list[Span]) -> list[Span]:
        needed = field.required or self._is_named(field)

        def meaningful(word: str) -> bool:
            return is_content(word) or (word[0].isupper() and word != "I")

        def is_name(span: Span) -> bool:
            numeric = span.text.isdigit() and not field.example.isdigit()
            joined = not re.search(r"[^\w\s.'’]", span.text)
            words = WORD.findall(span.text)
            return all(map(meaningful, words)) and joined and not numeric

        def is_phrase(span: Span) -> bool:
            words = WORD.findall(span.text)
            # Nothing obliges an optional field to be filled, so it takes more than a spare word.
            invited = needed or span.overlaps(names)
            says_more = not content_stems(span.text) <= content_stems(self._intent)
            return meaningful(words[0]) and meaningful(words[-1]) and invited and says_more

        if field.kind == "suggest":
            spans = filter(is_name, self.request.phrases(LONGEST_NAME))
        else:
            spans = filter(is_phrase, self.request.phrases(LONGEST_LINE))
        return self._shortlist(field, [span for span in spans if not span.overlaps(unread)], names)

    def _shortlist(self, field: Field, spans: list[Span], names: list[Span]) -> list[Span]:
        """A long request has thousands of spans; those that are marked, named or short go first."""

        def promise(span: Span) -> tuple[int, bool, int]:
            return self.request.cue(span, field), span.overlaps(names), span.start - span.end

        return heapq.nlargest(MAX_CANDIDATES, spans, key=promise)

    def _opens_route(self, word: Span, names: list[Span]) -> bool:
        """Whether it is the X of a bare "X to Y", and so a name however unlike one it looks."""
        own = WORD.findall(self._intent)
        bare = word.start == 0 and precedes_goal(self.request.text[word.end :])
        return bare and word not in names and likeness(word.text, own) < RELATED

    def _may_count(self, field: Field) -> bool:
        """A stray number changes a default only if the request also names the field."""
        return not field.value or self._is_named(field) or likeness(field.name, PEOPLE) <= 0.6

    def _is_named(self, field: Field) -> bool:
        return bool(self.request.free(mentions(self.request.text, field.name)))

    def _unclaimed_text(self) -> str:
        text = self.request.text
        for span in self.request.claimed + find(CLOCK, text):
            text = text[: span.start] + "·" * (span.end - span.start) + text[span.end :]
        return text


def _counts(field: Field) -> bool:
    return bool(field.options) and all(re.match(r"\d+\+?(?:\s\w+)?$", o) for o in field.options)


def _count(field: Field, digits: str) -> str | None:
    if not field.options:
        return digits
    return next((option for option in field.options if option.split()[0] == digits), None)
