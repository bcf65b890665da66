"""The last look at a goal before a write: is there more to it, or less, than the plan does?"""

import re
from collections.abc import Sequence
from itertools import chain

from envs import Observation
from webagent.language.acts import act_of, acts_in
from webagent.language.amounts import amounts_in
from webagent.language.dates import CLOCK, find_dates
from webagent.language.mood import (
    CONDITIONAL,
    UNDECIDED,
    holds_back,
    opening_word,
    orders,
    voices_desire,
)
from webagent.language.numbers import QUANTITY
from webagent.language.words import (
    QUOTED,
    Span,
    find,
    is_negated,
    is_phrase,
    mentions,
    runs_of,
    stem,
)
from webagent.models.encoder import FAINTLY_RELATED, likeness
from webagent.models.model import Scorer
from webagent.reading.layout import page_name
from webagent.reading.terms import content_roots, roots
from webagent.routines.binding import PATTERNS
from webagent.routines.fit import unmet_orders
from webagent.routines.labelled import CODE, holds_prose
from webagent.routines.matching import LIGHT_VERBS, foreign_words
from webagent.routines.plan import Plan

UNDOINGS = ("remove", "unsubscribe")
"""Acts that people ask for by saying what they no longer want."""
DELIBERATE = {"remove", "change", "buy", "approve", "reject"}
"""Acts whose words nobody uses in passing."""
SEVERAL = re.compile(
    r"\b(?:(?:all|both)(?=\s(?:\w+\s){0,4}?\w+[^s]s\b)|every|each|(?:any|every)thing|whatever)\b",
    re.IGNORECASE,
)
VARIANT = re.compile(r"\b[a-z]{4,}(?=\s(?:edition|version|size|colou?r|model)\sof\b)")
REWRITING = "say read text rewrite reword overwrite replace"
TERSE = 2
"""A goal with no more foreign words than this is just a list of values, and so an order."""
ORDINARY = {"basic", "main", "normal", "ordinary", "plain", "regular", "standard"}
OTHER_THING = re.compile(r"\b(?:(?:from|off|out\sof)\s(?:my|our)|and|plus)\s$", re.IGNORECASE)
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)")
NO_COUNT = re.compile(r"\b(?:(?:my|our|his|her|their)\s\d+(?:st|nd|rd|th)|a\spair(?!\sof))\b", re.I)
KIND_ODDS, VERB_ODDS = 4.0, 1.0
"""Log odds by which words must suit a telling context better than a neutral one."""


async def doubt(plan: Plan, seen: Observation, jobs: Sequence[Plan] = ()) -> str | None:
    """The question to put to the user, if there is one.

    Of the `jobs` that share a request, the first answers for its being an order. A name may yet
    find its place in a later one, so the last answers for those.
    """
    if (model := plan.model) is None:
        return None
    foreign = foreign_words(plan.request, plan.routine)
    shown = " ".join([seen.text, *plan.picked, plan.record.text if plan.record else ""])
    shown = PATTERNS["email"].sub("", shown)
    first, *_, last = [*jobs[:1], *jobs] or [plan, plan]
    unmet = await _unmet_demands(model, first, foreign_words(first.request, first.routine), shown)
    if plan is not first or plan is not last:
        unmet = [each for each in unmet if plan.request.is_capitalised(each) == (plan is last)]
    if unmet:
        listed = " or ".join(f"“{span.text}”" for span in runs_of(plan.request.text, unmet))
        return f"I found no place for {listed}. Go ahead without it?"
    if plan is first and not await _is_an_order(model, plan, foreign):
        return f"I am not sure that you are asking me to {plan.routine.intent}. Go ahead?"
    return _harm(plan)


def _harm(plan: Plan) -> str | None:
    """A question about a change that may be far more, or far less, than was meant."""
    text, intent = QUOTED.sub("", plan.request.text), plan.routine.intent
    several = plan.request.outside_reasons(plan.request.free(find(SEVERAL, plan.request.text)))
    if plan.record and several and act_of(intent) in ("change", "remove"):
        return f"I can do this to one at a time. Go ahead with “{page_name(plan.record)}” alone?"
    for field in filter(holds_prose, plan.routine.fields):
        is_meant = roots(text) & content_roots(f"{field.name} {intent.split()[-1]} {REWRITING}")
        if plan.value(field) and not (plan.readings[field.name].change or is_meant):
            return f"This would replace all of “{field.name}”. Go ahead?"
    return None


async def _unmet_demands(model: Scorer, plan: Plan, foreign: list[Span], shown: str) -> list[Span]:
    request, text = plan.request, plan.request.text
    dates = [mention.span for mention in find_dates(text, plan.today)]
    amounts = [span for span in find(QUANTITY, text) if not span.overlaps(find(NO_COUNT, text))]
    demands = [
        *request.free([*dates, *find(CLOCK, text), *amounts, *find(QUOTED, text)]),
        *(word for word in foreign if _is_added_on(text, word)),
        *request.free(each.span for each in amounts_in(text) if each.money or not each.value),
    ]
    title = plan.record.title if plan.record else ""
    if codes := [code for code in request.free(find(CODE, text)) if code.text not in title]:
        return codes
    own = acts_in(text).get(act_of(plan.routine.intent), [])
    demands = [span for span in demands if not span.overlaps(own)]
    if plan.record is None and act_of(plan.routine.intent) == "change":
        # It edits one fixed page, so "the" something that is not on it is another thing.
        demands += [w for w in foreign if re.search(r"\bthe\s$", text[: w.start], re.IGNORECASE)]
    if plan.record and act_of(plan.routine.intent) == "remove":
        # Taking a thing off some list is not deleting it, and a second thing would stay.
        known = f"{plan.routine.intent} {plan.record.title}"
        sources = [w for w in request.words() if OTHER_THING.search(text, 0, w.start)]
        if elsewhere := [word for word in sources if not roots(word.text) <= roots(known)]:
            return elsewhere
    if _is_spelt_out(plan):  # the other words say which record, or why
        names = [word for word in request.words() if request.is_capitalised(word)]
        names += request.free(find(VARIANT, text))
        demands = [span for span in demands + names if not mentions(shown, span.text)]
        story = [each for each in find(SENTENCE, text)[:-1] if not each.overlaps(_operative(plan))]
        demands = [span for span in demands if not (span in dates + names and span.overlaps(story))]
        demands += unmet_orders(plan)
    else:
        demands += [name for name in await request.names(model) if not mentions(shown, name.text)]
        demands += await _kinds(model, plan, foreign)
    return request.outside_reasons(demands)


def _operative(plan: Plan) -> list[Span]:
    """The words that ask for an act or give a value. A sentence with none only tells a story."""
    acts = acts_in(plan.request.text).values()
    return [*chain(*acts, *(reading.spans for reading in plan.readings.values()))]


def _is_spelt_out(plan: Plan) -> bool:
    return plan.record is not None or bool(QUOTED.search(plan.request.text))


async def _kinds(model: Scorer, plan: Plan, foreign: list[Span]) -> list[Span]:
    """Words that ask for a kind of the routine's object, as "refundable" does of a room."""
    text, intent = plan.request.text, plan.routine.intent
    thing = intent.split()[-1]
    # The noun after an option belongs to it, and "regular" asks for nothing special.
    options = [plan.readings.get(f.name) for f in plan.routine.fields if f.kind == "choice"]
    attached = {span.end + 1 for reading in options if reading for span in reading.spans}
    foreign = [w for w in foreign if w.start not in attached and w.text.lower() not in ORDINARY]
    heads = {head.start - 1 for head in mentions(text, thing)}
    modifiers = [word for word in foreign if word.end in heads and text[word.end] in " -"]
    phrases = [
        phrase
        for phrase in plan.request.phrases(2)
        if any(word.start == phrase.start for word in foreign)
        and is_phrase(phrase.text)
        and not is_negated(text, phrase)
        and (" " in phrase.text or likeness(thing, [phrase.text]) >= FAINTLY_RELATED)
    ]
    choice = f"When you {intent}, you must choose whether you want a"
    odds = await _odds(model, phrases, choice, "It was all about a")
    return modifiers + [phrase for phrase in phrases if odds[phrase] > KIND_ODDS]


def _is_added_on(text: str, word: Span) -> bool:
    """Whether it is a further thing wanted, as in "and a cake" or a closing "and wrapped"."""
    joined = re.search(r"(?:\b(?:and|plus|also)|[+&])\s(an?\s|the\s)?$", text[: word.start], re.I)
    if re.match(r"\W*[\"“]", text[word.end :]):
        return False  # it only introduces a quotation
    return bool(joined and (joined[1] or re.match(r"\s*(?:$|[.,;!?]|too\b)", text[word.end :])))


async def _is_an_order(model: Scorer, plan: Plan, foreign: list[Span]) -> bool:
    """Whether the goal asks for this act, rather than for another or for none."""
    text, opening = plan.request.text, opening_word(plan.request.text)
    act, unquoted = act_of(plan.routine.intent), QUOTED.sub("", text)
    if _is_spelt_out(plan) or act in UNDOINGS:
        awaited = act != "subscribe" and CONDITIONAL.search(unquoted)
        if awaited or UNDECIDED.search(unquoted):
            return False
    if orders(text, plan.routine.intent.split()[0]) or (
        plan.was_discussed and not holds_back(text)
    ):
        return True
    if _is_spelt_out(plan) or act in acts_in(text).keys() & DELIBERATE:
        telling = [each for each in find(SENTENCE, text) if each.overlaps(_operative(plan))]
        return act in UNDOINGS or not any(holds_back(QUOTED.sub("", e.text)) for e in telling)
    if holds_back(text) or (
        opening and opening in foreign and await _is_verb(model, plan, opening)
    ):
        return False
    imperative = opening is not None and stem(opening.text) in LIGHT_VERBS
    # Nobody gives a form's optional details in passing.
    detailed = any(field.value and plan.value(field) for field in plan.routine.fields)
    return imperative or voices_desire(text) or detailed or len(foreign) <= TERSE


async def _is_verb(model: Scorer, plan: Plan, word: Span) -> bool:
    if any(span.start == word.end + 1 for span in plan.request.claimed):
        return True  # a value is its object
    odds = await _odds(model, [word], "Could you please", "It was all about")
    return odds[word] > VERB_ODDS


async def _odds(model: Scorer, spans: list[Span], telling: str, neutral: str) -> dict[Span, float]:
    pairs = [(context, f" {span.text.lower()}") for span in spans for context in (telling, neutral)]
    scores = await model.score(pairs) if pairs else []
    return {span: scores[2 * index] - scores[2 * index + 1] for index, span in enumerate(spans)}
