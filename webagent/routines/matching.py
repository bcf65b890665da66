"""Decide whether a routine does what a request wants done."""

from collections.abc import Sequence

from webagent.language.mood import alterations, forbids, only_asks, seeks_information
from webagent.language.words import WORD, Span, is_content, stem, stems
from webagent.models.encoder import RELATED, likeness
from webagent.models.model import Scorer
from webagent.routines.request import Request
from webagent.routines.routine import Routine

RIVAL_LEAD = 4.0
"""Log odds by which a purpose in the request's own words must beat the routine's to rule it out."""
LONGEST_PURPOSE = 4
SHORTLIST = 6

PURPOSES = """\
Each request is followed by what the person wants done, in a few words.

Request: I need a table for two tonight
Wanted: reserve a table

Request: how much does a library card cost?
Wanted: look up a price

Request: could you get 40 dollars over to Maria?
Wanted: send money

Request: I can't make Friday, so drop my appointment
Wanted: cancel an appointment

Request: dentist, Tuesday at 3 please, my tooth hurts
Wanted: make an appointment

"""


async def rank(model: Scorer, goal: str, routines: Sequence[Routine]) -> list[Routine]:
    """The routines that the goal's grammar allows, likeliest first."""
    allowed = [routine for routine in routines if _allows(goal, routine)]
    # Someone who is not just asking wants the job finished, not its first half.
    finished = [routine.route for routine in allowed if routine.writes]
    allowed = [
        routine
        for routine in allowed
        if routine.writes
        or not any(field.required for field in routine.fields)
        or not any(route[: len(routine.route)] == routine.route for route in finished)
    ]
    allowed = sorted(allowed, key=lambda routine: -likeness(goal, [routine.example]))[:SHORTLIST]
    if len(allowed) < 2:
        return allowed
    prompt = _prompt(goal, allowed)
    scores = await model.score([(prompt, f" {routine.intent}\n") for routine in allowed])
    return [allowed[index] for index in sorted(range(len(allowed)), key=lambda i: -scores[i])]


async def wants_something_else(model: Scorer, request: Request, routine: Routine) -> bool:
    """Whether the words that no field took spell a much likelier purpose than the routine's."""
    if not routine.fields or not routine.writes:  # here, filled fields are too little evidence
        spare = " ".join(word.text for word in request.words())
        if likeness(routine.intent, [request.text, spare]) < RELATED:
            return True
    verb = routine.intent.split()[0]
    phrases = [p.text.lower() for p in request.phrases(LONGEST_PURPOSE) if _has_meaning(p)]
    rivals = {
        rival
        for phrase in phrases
        for rival in (phrase, f"{verb} a {phrase}", f"{phrase} {routine.intent.partition(' ')[2]}")
        if " " in rival and not set(stems(rival)) <= {*stems(routine.intent), "a"}
    }
    purposes = [routine.intent, *sorted(rivals)]
    prompt = _prompt(request.text, [routine])
    own, *scores = await model.score([(prompt, f" {purpose}\n") for purpose in purposes])
    # A search is the first half of many jobs, so it never gets the benefit of a doubt.
    strict = seeks_information(routine.intent) and not seeks_information(request.text)
    return max(scores, default=own) - own > (0 if strict else RIVAL_LEAD)


def _allows(goal: str, routine: Routine) -> bool:
    verb = routine.intent.split()[0]
    if routine.writes and (only_asks(goal, verb) or forbids(goal, verb)):
        return False
    words = f"{routine.intent} {' '.join(stage.name for stage in routine.stages)}"
    return {stem(each) for each in alterations(goal)} <= set(stems(words))


def _has_meaning(phrase: Span) -> bool:
    words = WORD.findall(phrase.text)
    return is_content(words[0]) and is_content(words[-1])


def _prompt(goal: str, routines: Sequence[Routine]) -> str:
    shown = "".join(
        f"Request: {routine.example}\nWanted: {routine.intent}\n\n" for routine in routines
    )
    return f"{PURPOSES}{shown}Request: {goal}\nWanted:"
