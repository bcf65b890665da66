"""Read a request for a field that offers its own values: a list of options, or a checkbox."""

from dataclasses import dataclass

from webagent.forms import NO, YES, Field
from webagent.language.words import (
    CLAUSE,
    NEGATION,
    Span,
    content_stems,
    find,
    is_negated,
    mentions,
)
from webagent.models.encoder import RELATED, SYNONYM, likeness
from webagent.models.model import Scorer
from webagent.routines.copying import rank_options
from webagent.routines.request import Request

SAME_SENSE = -2.0
OTHER_SENSE = -4.5
"""Log odds of the request with a sibling option in the word's place."""
IMPLIED = 1.5
"""Log odds by which the model must prefer an option that the request never names."""
SIBLINGS_TRIED = 4
MAX_RANKED_OPTIONS = 30


@dataclass(frozen=True)
class Reading:
    """What the request says of a field. With no value, it says something that is not clear."""

    value: str | None
    spans: tuple[Span, ...] = ()


async def read_choice(model: Scorer, request: Request, field: Field) -> Reading | None:
    named = [
        (await _sense(model, request, field, option, span), option, span)
        for option, span in _named_options(request, field)
        if not is_negated(request.text, span)
    ]
    meant = {option: span for sense, option, span in named if sense >= SAME_SENSE}
    if len(meant) == 1:
        return Reading(next(iter(meant)), tuple(meant.values()))
    if not field.value and not meant and len({option for _, option, _ in named}) == 1:
        return Reading(named[0][1], (named[0][2],))
    if any(sense > OTHER_SENSE and option != field.value for sense, option, _ in named):
        return Reading(None)
    return None if named else await _implied(model, request, field)


def read_toggle(request: Request, field: Field) -> Reading | None:
    def closeness(clause: Span) -> float:
        shared = content_stems(clause.text) & content_stems(field.name)
        return likeness(clause.text, [field.name]) + 0.1 * len(shared)

    clause = max(find(CLAUSE, request.text), key=closeness, default=None)
    if clause is None or closeness(clause) < RELATED + 0.1:
        return None
    agrees = bool(NEGATION.search(clause.text)) == bool(NEGATION.search(field.name))
    return Reading(YES if agrees else NO)


def _named_options(request: Request, field: Field) -> list[tuple[str, Span]]:
    """Options that the request spells out or gives a synonym for; a longer one hides a shorter."""
    found: list[tuple[str, Span]] = []
    for option in sorted(field.options, key=len, reverse=True):
        spans = request.free(mentions(request.text, option.partition(" (")[0]))
        found += [(option, span) for span in spans if not span.overlaps(s for _, s in found)]
    for word in request.words() if len(field.options) <= MAX_RANKED_OPTIONS else ():
        nearest = max(field.options, key=lambda option: likeness(word.text, [option]))
        near = likeness(word.text, [nearest]) >= max(SYNONYM, likeness(word.text, [field.name]))
        if near and not word.overlaps(span for _, span in found):
            found.append((nearest, word))
    return found


async def _sense(model: Scorer, request: Request, field: Field, option: str, span: Span) -> float:
    """Is the word meant as the option? Then the request reads as well with a sibling in its place.

    "A large coffee" could have been "a small coffee"; "by and large" could not.
    """
    clauses = {clause.text.strip() for clause in find(CLAUSE, request.text)}
    siblings = [other for other in field.options if other != option][:SIBLINGS_TRIED]
    labelled = request.follows_label(span, field.name)
    if labelled or span.text in clauses or " " in span.text or not siblings:
        return 0.0
    before, after = request.text[: span.start], request.text[span.end :]
    variants = [f" {before}{each.lower()}{after}\n" for each in (span.text, *siblings)]
    contexts = ["Request:", f"{field.name}: {', '.join(field.options)}\nRequest:"]
    scores = await model.score([(context, each) for context in contexts for each in variants])
    halves = scores[: len(variants)], scores[len(variants) :]
    return sum(max(others) - own for own, *others in halves) / len(halves)


async def _implied(model: Scorer, request: Request, field: Field) -> Reading | None:
    """An option that the request describes in other words, if the model and the encoder agree."""
    phrases = [phrase.text for phrase in request.phrases(2) if content_stems(phrase.text)]
    if len(field.options) > MAX_RANKED_OPTIONS or not phrases:
        return None
    odds = await rank_options(model, request, field)
    likeliest = max(odds, key=odds.__getitem__)
    nearest = max(field.options, key=lambda option: likeness(option, phrases))
    if likeliest != nearest or likeliest == field.value or likeness(nearest, phrases) < RELATED:
        return None
    if not field.value:
        return Reading(likeliest) if field.required else None
    return Reading(None) if odds[likeliest] - odds.get(field.value, 0) > IMPLIED else None
