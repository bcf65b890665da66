"""Decide whether a routine does what a request wants done."""

import re
from collections.abc import Sequence

from webagent.language.acts import act_of, acts_in, only_forbids
from webagent.language.direction import direction_of_label
from webagent.language.mood import (
    alterations,
    forbids,
    inquiring_words,
    only_asks,
    orders,
    seeks_information,
)
from webagent.language.words import QUOTED, WORD, Span, is_content, is_phrase, mentions, stem, stems
from webagent.models.encoder import CLOSE, RELATED, likeness
from webagent.models.model import Scorer
from webagent.reading.terms import coverage, roots, terms_of
from webagent.reading.wishes import measurable_wishes
from webagent.routines.request import Request
from webagent.routines.routine import Routine

RIVAL_LEAD = 1.0
"""Log odds by which a purpose in the request's words must beat the routine's to rule it out."""
_LIGHT_VERBS = """apply arrange book buy enrol file grab order organise purchase put register
request reserve schedule secure send sign submit"""
LIGHT_VERBS = frozenset(stems(_LIGHT_VERBS))
"""Verbs that all mean "make this happen", so that a request may use one for another."""
LONGEST_PURPOSE = 4
OWN_RECORD = re.compile(r"\b(?:for|of|is|does|on)\s(?:my|our)\b|\bI(?:['’]ve|\shave)?\s\w+ed\b")
"""A question about something that the user has already is not answered by a search."""
ASPECTS = """price rate little lowest highest best start end time long take duration many number
available option ticket"""
"""What one may ask about the results of any search, whatever they are results of."""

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


def allowed(goal: str, routines: Sequence[Routine]) -> list[Routine]:
    """The routines that the goal's grammar allows."""
    routines = [routine for routine in routines if _allows(goal, routine)]
    # Someone who is not just asking wants the job finished, not its first half.
    finished = [routine.route for routine in routines if routine.writes]
    return [
        routine
        for routine in routines
        if routine.writes
        or not any(field.required for field in routine.fields)
        or not any(route[: len(routine.route)] == routine.route for route in finished)
    ]


async def wants_something_else(model: Scorer, request: Request, routine: Routine) -> bool:
    """Whether words that are foreign to the routine spell a likelier purpose than its own."""
    verb, thing = routine.intent.split()[0], routine.intent.split()[-1]
    on_topic = mentions(request.text, thing) or likeness(request.text, [routine.intent]) >= RELATED
    demanding = routine.writes or sum(field.required for field in routine.fields) > 1
    if not on_topic and not (routine.fields and demanding):
        return True  # only a form that takes all the values speaks for itself
    if not routine.fields and not routine.lists:
        named = await request.names(model)
        if any(stem(name.text) not in routine.vocabulary for name in named):
            return True
    if not routine.writes and seeks_information(request.text):
        asked_about = [w for w in request.words() if coverage(terms_of(w.text), roots(ASPECTS))]
        request = Request(request.text, request.claimed + inquiring_words(request.text))
        request.claim([*asked_about, *(wish.span for wish in measurable_wishes(request.text))])
    elif seeks_information(routine.intent):  # a search is only the first half of most jobs
        routine = routine.model_copy(update={"vocabulary": frozenset()})
    if orders(request.text, routine.intent):
        return False
    foreign = request.outside_reasons(foreign_words(request, routine))
    endings = {word.end for word in foreign}
    phrases = [
        p for p in request.phrases(LONGEST_PURPOSE) if p.end in endings and is_phrase(p.text)
    ]
    rivals = {
        rival
        for phrase in (phrase.text.lower() for phrase in phrases)
        for rival in (phrase, f"{verb} a {phrase}", f"{phrase} {routine.intent.partition(' ')[2]}")
    }
    if not rivals:
        return False
    prompt = f"{PURPOSES}Request: {routine.example}\nWanted: {routine.intent}\n\n"
    prompt += f"Request: {request.text}\nWanted:"
    own, *scores = await model.score([(prompt, f" {p}\n") for p in (routine.intent, *rivals)])
    return max(scores) - own > RIVAL_LEAD


def foreign_words(request: Request, routine: Routine) -> list[Span]:
    """The spare words that neither stand on the routine's pages nor mean what it does."""
    own = [word for word in WORD.findall(routine.intent) if is_content(word)]
    known = routine.vocabulary | (LIGHT_VERBS if stems(routine.intent)[0] in LIGHT_VERBS else set())
    return [
        word
        for word in request.words()
        if stem(word.text) not in known
        and direction_of_label(word.text) is None
        and likeness(word.text, own) < CLOSE
    ]


def _allows(goal: str, routine: Routine) -> bool:
    verb = routine.intent.split()[0]
    goal = QUOTED.sub("", goal)
    asked = acts_in(goal)
    if only_forbids(goal) and (routine.writes or not seeks_information(goal)):
        return False
    if routine.writes and (only_asks(goal, verb) or forbids(goal, verb)):
        return act_of(routine.intent) == "subscribe" and "subscribe" in asked
    if not routine.writes and not orders(goal, verb):
        # Any words fill a search box, so it takes a form with more to it.
        demanding = any(field.required and field.kind != "text" for field in routine.fields)
        return demanding and not (alterations(goal) or OWN_RECORD.search(goal))
    if routine.subject or act_of(routine.intent) in asked.keys() & {"change", "remove"}:
        return True
    words = f"{routine.intent} {' '.join(stage.name for stage in routine.stages)}"
    return {stem(each) for each in alterations(goal)} <= set(stems(words))
