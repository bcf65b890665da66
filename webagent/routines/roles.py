"""Two values that would each suit either of two fields: which goes where?"""

import re

from webagent.forms import Field
from webagent.language.words import Span
from webagent.models.model import Scorer
from webagent.routines.copying import FILLED_FORMS
from webagent.routines.request import Request


async def in_order(
    model: Scorer, request: Request, intent: str, fields: tuple[Field, Field], spans: list[Span]
) -> bool | None:
    """Whether the value that comes first belongs in the first field. None if that is unclear."""
    (one, other), (early, late) = fields, spans
    cues = request.cue(early, one) + request.cue(late, other)
    cues -= request.cue(early, other) + request.cue(late, one)
    if cues:
        return cues > 0
    if re.fullmatch(r"\W*", request.text[early.end : late.start]):
        return True

    # The model misreads codes and has favourite values, so it is shown two familiar ones, both
    # ways round. It is believed only if two differently worded questions get the same answer.
    text, as_form, as_sentence = request.text, [], []
    values = one.example or early.text, other.example or late.text
    for a, b in (values, values[::-1]):
        shown = f"{text[: early.start]}{a}{text[early.end : late.start]}{b}{text[late.end :]}"
        form = f"{FILLED_FORMS}Request: {shown}\n"
        restated = f'The customer wrote: "{shown}"\nIn other words: {intent}'
        for sign, x, y in ((1, a, b), (-1, b, a)):
            as_form.append((sign, form, f"{one.name}: {x}\n{other.name}: {y}\n"))
            as_form.append((sign, form, f"{other.name}: {y}\n{one.name}: {x}\n"))
            as_sentence.append(
                (sign, restated, f" {one.name.lower()} {x} {other.name.lower()} {y}.")
            )
    answers = {await _margin(model, readings) > 0 for readings in (as_form, as_sentence)}
    return answers.pop() if len(answers) == 1 else None


async def _margin(model: Scorer, readings: list[tuple[int, str, str]]) -> float:
    scores = await model.score([(context, reading) for _, context, reading in readings])
    return sum(sign * score for (sign, _, _), score in zip(readings, scores, strict=True))
