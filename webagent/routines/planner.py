"""Choose the routines that carry out a goal, with a model too small to be asked outright."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial
from itertools import chain

from webagent.language.acts import act_of, acts_in, clauses_of
from webagent.language.mood import holds_back, orders
from webagent.language.words import WORD, Span, find
from webagent.models.model import Scorer
from webagent.reading.layout import page_name
from webagent.reading.terms import content_roots, roots
from webagent.reading.wishes import ROW, measurable_wishes
from webagent.routines.binding import Binding
from webagent.routines.fit import Draft, fit_of, is_named, is_plain, is_possible
from webagent.routines.labelled import HOLDER, takes_code
from webagent.routines.matching import allowed, wants_something_else
from webagent.routines.plan import Ambiguous, Declined, Plan
from webagent.routines.records import (
    CERTAIN,
    Sighting,
    as_spelt_in,
    home_for,
    identify,
    looked_at_again,
    offers,
    sight,
    variants_of,
    with_namesakes,
)
from webagent.routines.request import Request
from webagent.routines.routine import Routine
from webagent.site_map import Place

MAX_GOAL_WORDS, LONGEST_WORD = 150, 15
SHORTLIST = 5
ROUTINES_TRIED = 3
CLEAR_LEAD = 2.5
RIVALS_OFFERED = 4
COMPARATIVE = re.compile(
    r"(?:(?<=\bthe\s)|(?<=\bmy\s)|(?<=\bour\s)|(?<=['’]s\s))(?:(?:bigg|larg|small|cheap|dear|prici"
    r"|new|old|long|short|heavi|light|earli|high|low)e(?:r|st)|latest|most\s\w+|least\s\w+)\b"
)
PRONOUN = re.compile(r"\b(?:it|that|them|there|its)\b", re.IGNORECASE)


@dataclass
class Planner:
    model: Scorer | None
    routines: Sequence[Routine]
    records: Callable[[str], Sequence[Place]]
    today: date
    chance: Callable[[Routine], float] = lambda _: 1.0
    chains: bool = True
    """Whether a goal may take several routines."""

    async def plan(self, goal: str) -> list[Plan]:
        """One plan for each job in the goal, in order; none if any job has no routine."""
        if is_too_long(goal):
            raise Declined(
                f"I did nothing: this model reads goals of up to {MAX_GOAL_WORDS} words."
            )
        plans: list[Plan] = []
        for clause in clauses_of(goal) if self.chains else [goal]:
            earlier = plans[-1].record if plans and PRONOUN.search(clause) else None
            if (plan := await self._plan(clause, earlier)) is None:
                return []
            plans.append(plan)
        return plans + await self._following(plans[-1]) if self.chains else plans

    async def shortlist(self, goal: str, length: int) -> list[Routine]:
        """The likeliest routines that change something, for each job in the goal."""
        ranked = [await self._ranked(clause, None) for clause in clauses_of(goal)]
        routines = [draft.plan.routine for drafts in ranked for draft in drafts[:length]]
        sequels = self._sequels(routines[0]) if routines else []
        return list({each.workflow: each for each in routines + sequels if each.writes}.values())

    async def _plan(self, goal: str, earlier: Place | None) -> Plan | None:
        ranked = await self._ranked(goal, earlier)
        total = sum(math.exp(draft.fit) for draft in ranked)
        weighed = tuple((each.plan.routine, math.exp(each.fit) / total) for each in ranked)
        close = [draft for draft in ranked if draft.fit >= ranked[0].fit - CLEAR_LEAD]
        refusal: Declined | None = None
        first: Routine | None = None
        for draft in list(filter(is_possible, close))[:ROUTINES_TRIED]:
            routine, plain = draft.plan.routine, is_plain(draft)
            if first and not (act_of(routine.intent) == act_of(first.intent) and is_named(draft)):
                continue
            draft = await self._draft(goal, routine, draft.sighting, self.model)
            spare, model = _spare(draft.plan), self.model
            if plain or (model and not await wants_something_else(model, spare, routine)):
                draft.plan.weighed = weighed
                try:
                    return self._settled(draft)
                except Declined as reason:  # a like routine may act on another kind of record
                    refusal, first = refusal or reason, routine
        if refusal:
            raise refusal
        return None

    async def _ranked(self, goal: str, earlier: Place | None) -> list[Draft]:
        """By fit times the chance of working. The language model is a worse judge of fit."""
        routines = allowed(goal, self.routines)
        acts = [span for spans in acts_in(goal).values() for span in spans]
        kinds = sorted({routine.subject for routine in routines if routine.subject})
        sightings = {k: seen for k in kinds if (seen := self._sight(goal, acts, k, earlier))}
        if self.model:  # which shows that there is torch to run the reranker
            sightings = looked_at_again(goal, sightings)
        drafts = [
            await self._draft(goal, r, sightings.get(r.subject or ""), None) for r in routines
        ]
        if any(each.is_by_number for each in sightings.values()):
            drafts = [each for each in drafts if each.sighting or each.plan.routine.lists] or drafts
        drafts.sort(key=lambda each: -math.exp(each.fit) * self.chance(each.plan.routine))
        # To order a thing that the goal names, the sale must begin with that thing.
        sales = [each for each in drafts if each.leads_to_sale and each.is_sighted]
        if sales and drafts[0].plan.routine in self._sequels(sales[0].plan.routine):
            drafts = drafts[1:] if act_of(drafts[0].plan.routine.intent) == "buy" else drafts
        return drafts[:SHORTLIST]

    def _sight(
        self, goal: str, acts: list[Span], kind: str, earlier: Place | None
    ) -> Sighting | None:
        records = self.records(kind)
        if earlier and (
            same := [each for each in records if page_name(each) == page_name(earlier)]
        ):
            return Sighting(same[0], (), CERTAIN)
        return sight(goal, acts, records, kind.strip("/*").rpartition("/")[2].removesuffix("s"))

    async def _draft(
        self, goal: str, routine: Routine, sighting: Sighting | None, model: Scorer | None
    ) -> Draft:
        wishes = measurable_wishes(goal) if routine.lists or not routine.writes else []
        request = Request(goal, sighting.spans if sighting else ())
        request.claim(Span.of(match) for match in ROW.finditer(goal))
        binding = Binding(
            model,
            request,
            routine.intent,
            self.today,
            edits=act_of(routine.intent) == "change",
            about_record=bool(routine.subject),
        )
        await binding.bind(routine.fields, reserved=[wish.span for wish in wishes])
        plan = Plan(routine, request, binding.readings, None, wishes, self.model, self.today)
        leads_to_sale = any(act_of(each.intent) == "buy" for each in self._sequels(routine))
        draft = Draft(plan, sighting, leads_to_sale, self._things)
        draft.fit = fit_of(draft)
        return draft

    @cached_property
    def record_names(self) -> set[str]:
        kinds = {routine.subject for routine in self.routines if routine.subject}
        return {page_name(record) for kind in kinds for record in self.records(kind)}

    @cached_property
    def _things(self) -> frozenset[str]:
        """The roots of the words for what routines make, and for the one field of a form."""
        made = [e.intent for e in self.routines if act_of(e.intent) in ("create", "add", "say")]
        lone = [each.fields[0].name for each in self.routines if len(each.fields) == 1]
        return roots(" ".join(name.split()[-1] for name in made + lone)) - roots("name item")

    def _settled(self, draft: Draft) -> Plan:
        """Now that the values are known, what is left of the goal must describe one record."""
        plan = draft.plan
        if kind := plan.routine.subject:
            other_kinds = {each.subject for each in self.routines if each.subject} - {kind}
            others = chain(*map(self.records, sorted(other_kinds)))
            records = with_namesakes(self.records(kind), others)
            plan.spelling = partial(as_spelt_in, records)
            try:
                plan.record = _record_of(draft, records)
            except Ambiguous as doubt:
                plan.record, plan.rivals = doubt.rivals[0], doubt.rivals
            if plan.changes_nothing and plan.correction:
                text, reading = plan.correction
                plan.readings[text.name] = reading
                plan.request.claim(reading.spans)
            for field in filter(HOLDER.search, plan.readings):
                name = plan.readings[field].value
                plan.readings[field] = replace(
                    plan.readings[field], value=name and plan.spelling(name)
                )
        return plan

    def _sequels(self, routine: Routine) -> list[Routine]:
        """The routines that only this one makes possible."""
        return [e for e in self.routines if e.follows == routine.route[-1] and not e.subject]

    async def _following(self, plan: Plan) -> list[Plan]:
        """Sequels that take a value which the plan leaves over, then one that completes a sale."""
        goal, plans = plan.request.text, []
        sequels = allowed(goal, self._sequels(plan.routine))
        for routine in sorted(sequels, key=lambda each: len(each.stages)):
            binding = Binding(None, plan.request, routine.intent, self.today, about_record=True)
            buying = plan.request.free(acts_in(goal).get("buy", ()))
            buying = [verb for verb in buying if orders(goal, verb.text) and not holds_back(goal)]
            if act_of(routine.intent) == "change" or any(map(takes_code, routine.fields)):
                await binding.bind(routine.fields)
            elif act_of(routine.intent) == "buy" and buying:
                plan.request.claim(buying)
            else:
                continue
            if binding.readings or act_of(routine.intent) == "buy":
                reader = self.model, self.today
                plans.append(
                    Plan(routine, plan.request, binding.readings, plan.record, [], *reader)
                )
        return sorted(plans, key=lambda each: act_of(each.routine.intent) == "buy")


def is_too_long(goal: str) -> bool:
    return max(len(WORD.findall(goal)), len(goal) / LONGEST_WORD) > MAX_GOAL_WORDS


def _record_of(draft: Draft, records: Sequence[Place]) -> Place:
    plan, sighting = draft.plan, draft.sighting
    able = [each for each in records if offers(each, plan.routine.stages[0].name)]
    if sighting and sighting.score == CERTAIN:
        record = sighting.place
    elif sighting and sighting.scored[1:] and _comparative(draft):
        rivals = tuple(place for place, _ in sighting.scored[:RIVALS_OFFERED])
        raise Ambiguous(rivals)
    elif vouched := _vouched(draft, records if act_of(plan.routine.intent) != "create" else able):
        record = vouched
    elif act_of(plan.routine.intent) == "create":
        record = home_for(plan.request.text, able or records, draft.description())
    else:
        record = identify(plan.request.text, records, draft.description())
    if offers(record, plan.routine.stages[0].name) or not (variants := variants_of(record, able)):
        return record
    raise Ambiguous(tuple(variants))


def _vouched(draft: Draft, records: Sequence[Place]) -> Place | None:
    """The reranker's choice. What cannot be undone needs two of the record's own words too."""
    if not (draft.sighting and draft.sighting.is_vouched):
        return None
    said = content_roots(" ".join(word.text for word in draft.description()))
    for record in (each for each in records if each.address == draft.sighting.place.address):
        shared = said & content_roots(f"{record.title} {record.text}")
        if act_of(draft.plan.routine.intent) != "remove" or len(shared) > 1:
            return record
    return None


def _comparative(draft: Draft) -> Span | None:
    """A word that picks the record out by comparing it with others, which no name shows."""
    rows_compared = draft.plan.routine.lists
    found = draft.plan.request.free(find(COMPARATIVE, draft.plan.request.text))
    return None if rows_compared else next(iter(draft.plan.request.outside_reasons(found)), None)


def _spare(plan: Plan) -> Request:
    """The site has not yet vouched for a suggested value, so its words may mean anything."""
    unproven = [
        span
        for each in plan.routine.fields
        if each.kind == "suggest" and each.name in plan.readings
        for span in plan.readings[each.name].spans
    ]
    claimed = [span for span in plan.request.claimed if span not in unproven]
    return Request(plan.request.text, claimed)
