"""Let the model say which part of a request belongs in which field, choosing only among spans."""

from collections.abc import Sequence
from dataclasses import dataclass

from webagent.forms import Field
from webagent.language.words import Span, is_content
from webagent.models.model import Scorer
from webagent.routines.request import Request

NONE = "none"
BEAM = 3
CUE_BONUS = 4.0
"""Log odds in favour of a span that comes right after the field's own label."""
NAME_BONUS = 2.0
"""Log odds for each word of a name that is put to use, and for each field that gets a name."""

FILLED_FORMS = """\
Each request is followed by the form that was filled in for it.

Request: send 40 dollars to Maria out of my savings account
From: savings
To: Maria

Request: Ship a parcel to Leeds
From: none
To: Leeds

Request: hi, it's Tom Reyes at Acme. The export button does nothing at all. Can you log that?
Name: Tom Reyes
Company: Acme
Order number: none
Message: The export button does nothing at all

Request: I have to be at the museum by noon, get me a taxi. I'm at the station
From: the station
To: the museum

Request: convert EUR-USD
From: EUR
To: USD

Request: sign up Priya Nair for the pottery course, she lives at 8 Elm Road
First name: Priya
Last name: Nair
Address: 8 Elm Road
Comments: none

Request: I am moving out of Oak Street
From: Oak Street
To: none

"""


@dataclass(frozen=True)
class Assignment:
    spans: tuple[Span | None, ...] = ()
    score: float = 0.0

    @property
    def used(self) -> list[Span]:
        return [span for span in self.spans if span]


async def assign(
    model: Scorer,
    request: Request,
    candidates: Sequence[tuple[Field, Sequence[Span]]],
    names: Sequence[Span] = (),
) -> list[Assignment]:
    """The likeliest ways to give each field one of its candidates or none, best first."""
    beam = [Assignment()]
    fields = [field for field, _ in candidates]
    for field, spans in candidates:
        choices = [
            (partial, span)
            for partial in beam
            for span in (None, *spans)
            if not (span and span.overlaps(partial.used))
        ]
        scores = await model.score(
            [(_form(request, fields, partial), _line(span)) for partial, span in choices]
        )
        grown = [
            Assignment(
                (*partial.spans, span), partial.score + score + _bonus(request, field, span, names)
            )
            for (partial, span), score in zip(choices, scores, strict=True)
        ]
        beam = sorted(grown, key=lambda each: -each.score)[:BEAM]
    return beam


async def likeliest_option(model: Scorer, request: Request, field: Field) -> str:
    prompt = f"{FILLED_FORMS}Request: {request.text}\n{field.name} ({', '.join(field.options)}):"
    scores = await model.score([(prompt, f" {option}\n") for option in field.options])
    return max(zip(scores, field.options, strict=True))[1]


def _form(request: Request, fields: list[Field], partial: Assignment) -> str:
    filled = zip(fields, partial.spans, strict=False)
    lines = "".join(f"{field.name}:{_line(span)}" for field, span in filled)
    return f"{FILLED_FORMS}Request: {request.text}\n{lines}{fields[len(partial.spans)].name}:"


def _line(span: Span | None) -> str:
    return f" {span.text if span else NONE}\n"


def _bonus(request: Request, field: Field, span: Span | None, names: Sequence[Span]) -> float:
    if span is None:
        return 0.0
    named = sum(name.overlaps([span]) for name in names)
    # "To" also comes before verbs, so a label such as that one counts only before a name.
    cued = request.cue(span, field) if named or is_content(field.name) else 0
    return CUE_BONUS * cued + NAME_BONUS * (named + bool(named))
