"""How well a goal fits a routine, going by its act, its object, its record and its values."""

import re
from dataclasses import dataclass
from itertools import takewhile

from webagent.forms import Field
from webagent.language.acts import SIMILAR, act_of, acts_in
from webagent.language.amounts import DELIVERY, amounts_in
from webagent.language.mood import opening_word, orders
from webagent.language.numbers import WHOLE
from webagent.language.words import QUOTED, WORD, Span, find, is_content, mentions
from webagent.models.encoder import SYNONYM, likeness
from webagent.reading.ranking import FITS
from webagent.reading.rows import POSTS
from webagent.reading.terms import coverage, roots, terms_of
from webagent.routines.binding import DATE_LABEL
from webagent.routines.labelled import NAMING, SAYING, is_numeric
from webagent.routines.plan import Plan
from webagent.routines.records import Sighting
from webagent.routines.routine import Routine

ACT, OBJECT, MEANING, RECORD = 3.0, 2.0, 3.0, 5.0
VALUE, UNUSED, MISSING, IDLE = 1.5, 3.0, 1.0, 4.0
"""Log odds, set by hand on goals that were written for the purpose."""
DEFINITE = re.compile(r"^(?:\w+\s)?(?:the|that)\b", re.IGNORECASE)
"""A goal that opens with "the" speaks of something that exists."""
WANTING = re.compile(rf"\b(?:want|need|like|take|get)\s(?:an?|some|{WHOLE})\b", re.IGNORECASE)
NEW_THING = re.compile(r"\b(?:an?|another)\s(?:new\s)?(?:[\"“”]+\s)?([\w\s-]+)", re.IGNORECASE)
TAKING_OUT = re.compile(r"\b(?:from|off|out\sof)\s(?:my|our)\b", re.IGNORECASE)
BEST_RECORD = 1.3


@dataclass
class Draft:
    plan: Plan
    sighting: Sighting | None
    leads_to_sale: bool
    """Whether buying takes this routine first."""
    things: frozenset[str]
    """The roots of the words for what this site's routines make."""
    fit: float = 0

    @property
    def is_sighted(self) -> bool:
        return self.sighting is not None and self.sighting.score >= FITS

    def description(self) -> list[Span]:
        """The words that may describe the record: all that are neither a value nor the act."""
        request, own = self.plan.request, self.sighting.spans if self.sighting else ()
        taken = [span for span in request.claimed if span not in own]
        taken += [span for spans in self.acts.values() for span in spans]
        if QUOTED.search(request.text):  # these only introduce a quotation
            taken += find(NAMING, request.text) + find(SAYING, request.text)
            taken += mentions(request.text, "under")
        named = roots(self.plan.routine.intent)
        return [
            word
            for word in find(WORD, request.text)
            if word.overlaps(own) or not (word.overlaps(taken) or roots(word.text) <= named)
        ]

    @property
    def acts(self) -> dict[str, list[Span]]:
        """The acts that the goal asks for, less words that name the record or tick a box."""
        own = [*self.sighting.spans] if self.sighting and self.is_sighted else []
        if not self.plan.routine.subject:
            boxes = (field.name for field in _given(self.plan) if field.kind == "toggle")
            own += [span for name in boxes for span in self.plan.readings[name].spans]
        found = acts_in(self.plan.request.text).items()
        return {act: spans for act, spans in found if not all(s.overlaps(own) for s in spans)}


def fit_of(draft: Draft) -> float:
    plan, routine = draft.plan, draft.plan.routine
    text, given = plan.request.text, _given(plan)
    unused = plan.request.free(find(QUOTED, text))
    missing = [f for f in routine.fields if plan.question(f)]
    if not (find(QUOTED, text) or routine.subject):  # only the model finds unquoted words
        missing = [f for f in missing if f.kind not in ("suggest", "text")]
    if act_of(routine.intent) != "change":  # a form that proposes a text seldom wants another
        overridden = [field for field in given if field.kind == "text" and field.value]
        given = [field for field in given if field not in overridden]
        missing += overridden
    labelled = sum(coverage(terms_of(field.name), _nouns(draft)) for field in given)
    fit = ACT * _act(draft) + OBJECT * _object(draft) + VALUE * (min(len(given), 3) + 2 * labelled)
    fit += MEANING * likeness(_outline(draft), [routine.intent])
    fit -= UNUSED * (len(unused) + len(unmet_orders(plan))) + MISSING * len(missing)
    fit -= IDLE * _makes_another_thing(draft)
    is_correction = draft.is_sighted and plan.correction is not None
    fit -= IDLE * (plan.changes_nothing and not (_has_open_list(routine) or is_correction))
    if routine.subject:
        score = min(draft.sighting.score, BEST_RECORD) if draft.sighting else 0
        fit += RECORD * max(score - FITS, -0.3)
    return fit - 0.1 * len(routine.stages) - 0.5 * bool(routine.subject and routine.lists)


def is_named(draft: Draft) -> bool:
    """Whether the goal has every word for what the routine acts on."""
    return _object(draft) == 1


def is_possible(draft: Draft) -> bool:
    if _makes_another_thing(draft):
        return False
    return is_plain(draft) or not (draft.plan.routine.subject or _is_unfounded(draft))


def is_plain(draft: Draft) -> bool:
    """Whether the goal's own words show that it wants this routine."""
    plan, act, given = draft.plan, _act(draft), _given(draft.plan)
    if plan.routine.subject and act_of(plan.routine.intent) == "add" and not plan.routine.fields:
        # "Put" and "add" say nothing until they say where.
        is_taken_out = not act and TAKING_OUT.search(plan.request.text)
        return (_object(draft) > 0 and act >= 0 and not is_taken_out) or _is_shopping(draft)
    if plan.routine.subject and act_of(plan.routine.intent) == "remove":
        is_post = all(roots(e) & roots(POSTS) for e in (plan.routine.intent, _outline(draft)))
        return act == 1 and (_object(draft) > 0 or is_post or _acts_on_record(plan.routine))
    if plan.routine.subject:
        return act == 1 or (act > -1 and any(not _is_stray(draft, field) for field in given))
    if not plan.routine.fields:
        return act == 1 and (_object(draft) > 0 or plan.routine.lists)
    spelt_out = QUOTED.search(plan.request.text) or act_of(plan.routine.intent) == "change"
    return bool(spelt_out and given) and not _is_unfounded(draft)


def _makes_another_thing(draft: Draft) -> bool:
    """Whether the new thing that the goal asks for is one that some other routine makes."""
    routine = draft.plan.routine
    new = NEW_THING.search(QUOTED.sub("", draft.plan.request.text))
    if not (new and routine.fields and act_of(routine.intent) in ("create", "add")):
        return False
    phrase = list(takewhile(lambda w: is_content(w) and not NAMING.match(w), new[1].split()))
    is_own = coverage(terms_of(routine.intent.partition(" ")[2]), roots(" ".join(phrase)))
    return not is_own and bool(roots("".join(phrase[-1:])) & draft.things)


def _is_unfounded(draft: Draft) -> bool:
    """Whether nothing but free text, which any form takes, speaks for the routine."""
    plan = draft.plan
    if any(field.kind == "suggest" and field.required for field in plan.routine.fields):
        return False  # the site will vouch for those values, or not
    words = _nouns(draft)
    entered = [field for field in _given(plan) if field.kind != "toggle"]
    named = _object(draft) > 0 or any(coverage(terms_of(f.name), words) > 0.5 for f in entered)
    if act_of(plan.routine.intent) == "change":
        named |= any(mentions(plan.request.text, name) for name in plan.readings)
        return not (plan.readings and (named or any(f.kind == "email" for f in _given(plan))))
    unasked = act_of(plan.routine.intent) in ("create", "add") and _act(draft) <= 0
    if unasked and (not QUOTED.search(plan.request.text) or DEFINITE.search(_outline(draft))):
        return True
    telling = any(f.kind not in ("text", "number") or DATE_LABEL.fullmatch(f.name) for f in entered)
    return _act(draft) == -1 or not (named or telling)


def unmet_orders(plan: Plan) -> list[Span]:
    """Verbs that open a clause and ask for an act that the plan does not do."""
    text, own = plan.request.text, act_of(plan.routine.intent)
    done = {own, *SIMILAR.get(own, ())} | ({"change", "say", "add"} if plan.readings else set())
    acts = acts_in(text)
    met = [span for act in done for span in acts.get(act, ())]
    if own != "change":  # "make" and "set" fill any form, but "close" changes something else
        met = [span for span in met if span not in acts.get("change", ()) or _is_light(span)]
        met += acts.get(own, ())
    asked = {spans[0] for spans in acts.values() if orders(text, spans[0].text)}
    met += mentions(text, plan.routine.intent.split()[0])
    return sorted(span for span in plan.request.free(asked) if not span.overlaps(met))


def _acts_on_record(routine: Routine) -> bool:
    """Whether its object is the record itself, and not something on the record's page."""
    thing = routine.intent.split()[-1]
    return thing == "item" or roots(thing) <= roots((routine.subject or "").split("*")[-2])


def _is_shopping(draft: Draft) -> bool:
    wants_some = not draft.acts and WANTING.search(draft.plan.request.text)
    return draft.leads_to_sale and ("buy" in draft.acts or bool(wants_some))


def _is_stray(draft: Draft, field: Field) -> bool:
    """Whether the field has only a bare count, which could be meant for anything."""
    said = " ".join(span.text for span in draft.plan.readings[field.name].spans)
    bare = is_numeric(field) and not any(amount.money for amount in amounts_in(said))
    bare &= not DELIVERY.search(draft.plan.request.text)
    return bare and not coverage(terms_of(field.name), roots(_outline(draft)))


def _is_light(verb: Span) -> bool:
    return verb.text.lower() in ("make", "set", "mark", "raise", "tag", "update")


def _given(plan: Plan) -> list[Field]:
    return [field for field in plan.routine.fields if plan.value(field)]


def _has_open_list(routine: Routine) -> bool:
    """Whether its one field is a list, whose options may differ from record to record."""
    return [field.kind for field in routine.fields] == ["choice"]


def _act(draft: Draft) -> float:
    """1 if the goal asks for the routine's act, -1 if only for others, 0 if it does not say."""
    intent, text = draft.plan.routine.intent, draft.plan.request.text
    act, asked = act_of(intent), draft.acts
    if act == "change" and [span.text.lower() for span in asked.get(act, ())] == ["make"]:
        return 0.4  # "make it urgent" goes as well with a new thing
    if (
        act in asked
        or _is_shopping(draft)
        or orders(QUOTED.sub("", text), intent.split()[0])
        or (not asked and _opens_with_synonym(text, intent.split()[0]))
    ):
        return 1
    if any(other in asked for other in SIMILAR.get(act, ())):
        return 0.4
    # Setting a value has as many verbs as there are values.
    return -0.3 if act == "change" and asked else -1 if asked else 0


def _opens_with_synonym(goal: str, verb: str) -> bool:
    opening = opening_word(goal)
    return opening is not None and likeness(opening.text.lower(), [verb]) >= SYNONYM


def _object(draft: Draft) -> float:
    """The share of the words for what the routine acts on that the goal has too."""
    terms = terms_of(draft.plan.routine.intent.partition(" ")[2])
    words = roots(_outline(draft))
    return sum(term.credit(words) for term in terms) / max(1, len(terms))


def _nouns(draft: Draft) -> frozenset[str]:
    """The roots of the words that may name a field, which a verb of buying does not."""
    return roots(_outline(draft)) - roots(" ".join(e.text for e in draft.acts.get("buy", ())))


def _outline(draft: Draft) -> str:
    """The goal without its quotations and its record's name."""
    text = draft.plan.request.text
    hidden = [*find(QUOTED, text), *(draft.sighting.spans if draft.sighting else ())]
    words = [
        word for word in find(WORD, text) if not (word.overlaps(hidden) and is_content(word.text))
    ]
    return " ".join(word.text for word in words)
