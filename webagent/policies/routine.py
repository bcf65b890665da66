"""Replay learnt routines with the goal's values, asking or declining rather than guessing."""

import re
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import urljoin

from envs import Action, AskUser, Click, Dialog, Element, Find, GiveUp, Goto, Press, Stop
from webagent.episode import Candidate, Decision, Episode
from webagent.forms import (
    YES,
    Field,
    complaint,
    controls_by_field,
    fields_of,
    messages,
    options_on,
    setting,
    suggestions,
)
from webagent.pages import relative_address
from webagent.policies.memory import Memory
from webagent.policies.policy import Decisions, Procedure
from webagent.reading.answers import answer
from webagent.reading.atlas import Atlas
from webagent.reading.layout import page_name
from webagent.reading.places import is_cut
from webagent.reading.question import Question, page_asked_for
from webagent.reading.sorting import sorting_action, split_order
from webagent.reading.wishes import best_rows, measurable_wishes
from webagent.routines.choosing import best_suggestion
from webagent.routines.doubts import doubt
from webagent.routines.options import Reading
from webagent.routines.plan import Declined, Plan
from webagent.routines.records import identify, is_about, pick
from webagent.routines.refinding import refound_controls, refound_field
from webagent.routines.request import Request
from webagent.routines.routine import Routine, Stage, name_of
from webagent.routines.rows import (
    differ,
    longest_list,
    named_sibling,
    own_control,
    quote,
    wanted_rows,
)
from webagent.routines.trace import ends_job, with_dialogs_answered
from webagent.site_map import Place

SOURCE = "routine"
MAX_QUESTIONS_PER_FIELD = 2
INTENTS_QUOTED = 8
AGREEMENT = re.compile(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go ahead)(?:\W+please)?\W*", re.I)

Planning = Callable[[str], Awaitable[Sequence[Plan]]]


class Stuck(Exception):
    """The routine cannot go on, though a model might. The message tells the user why."""


class Broken(Stuck):
    """The site is not as the routine knows it."""


def replay(
    routine: Routine,
    values: dict[str, str],
    subject: str | Place = "",
    memory: Memory | None = None,
    asks: bool = True,
) -> RoutinePolicy:
    """Run a routine with no model. `subject` is its record, or words for that or for a row."""
    if not asks:
        routine = routine.with_nothing_required()

    async def planning(goal: str) -> list[Plan]:
        readings = {name: Reading(value) for name, value in values.items()}
        if isinstance(subject, Place):
            return [Plan(routine, Request(""), readings, subject, is_trial=True)]
        if routine.subject and memory:
            record = identify(subject, memory.site_map.records(routine.subject))
            return [Plan(routine, Request(""), readings, record)]
        return [Plan.given(routine, readings, row=subject)]

    return RoutinePolicy(planning, memory)


class RoutinePolicy(Procedure):
    def __init__(self, planning: Planning, memory: Memory | None = None) -> None:
        self.settled = False
        """Whether its giving up is final, so that no other policy should try."""
        self._planning = planning
        self._memory = memory
        self._plans: list[Plan] | None = None
        self._heard = 0
        self._used: list[str] = []
        self._assumed: list[str] = []
        self._answers: list[str] = []

    async def decide(self, episode: Episode) -> Decision:
        if len(episode.corrections) > self._heard:
            self._decisions = None
        if self._decisions and episode.steps and episode.steps[-1].decision.source != SOURCE:
            return self._do(GiveUp("I cannot pick up a routine after a step that is not its own."))
        return await super().decide(episode)

    async def proceed(self) -> Decisions:
        try:
            for plan in (plans := list(await self._current_plans())):
                jobs = [each for each in plans if each.request is plan.request]
                try:
                    async for decision in self._follow(plan, jobs, plan is plans[-1]):
                        yield decision
                except Broken:
                    self._note(plan, worked=False)
                    raise
                self._note(plan, worked=True)
                self._plans = self._plans and self._plans[1:]
            yield self._do(Stop("\n".join(self._answers)), "The page shows what it did before.")
        except (Stuck, Declined) as reason:
            self.settled = isinstance(reason, Declined)
            yield Decision(GiveUp(str(reason)), SOURCE)

    async def _current_plans(self) -> list[Plan]:
        if self._plans is None:
            self._plans = list(await self._planning(self.episode.goal))
        if not self._plans:
            known = sorted({each.intent for each in self._memory.routines}) if self._memory else []
            raise Stuck(f"I did nothing: that is not something I have learnt here ({_few(known)}).")
        corrections, self._heard = (
            self.episode.corrections[self._heard :],
            len(self.episode.corrections),
        )
        for _, text in corrections:
            if self.episode.sent or not await self._plans[0].amend(text):
                raise Stuck(f"I stopped, as I cannot work “{text}” into what I was doing.")
        return self._plans

    def _note(self, plan: Plan, worked: bool) -> None:
        if self._memory:
            self._memory.note_replay(plan.routine, worked)

    async def _follow(self, plan: Plan, jobs: list[Plan], is_last: bool) -> Decisions:
        routine = plan.routine
        self._used, self._assumed = [], []
        if plan.rivals:
            names = "; ".join(map(page_name, plan.rivals[:INTENTS_QUOTED]))
            yield self._do(AskUser(f"Which do you mean: {names}?"), "The goal fits several.")
            chosen = pick(self.episode.steps[-1].user_reply or "", plan.rivals)
            for each in self._plans or []:  # its sequels act on the same record
                each.record = chosen if each.record in plan.rivals else each.record
        for field in routine.fields:
            if not (plan.record and field.kind == "choice"):
                async for decision in self._settle(plan, field):
                    yield decision
        async for decision in self._go_to_start(plan):
            yield decision
        commit = next((stage for stage in reversed(routine.stages) if stage.writes), None)
        for stage in routine.stages:
            if not stage.controls(self.seen) and is_cut(self.seen):
                yield self._do(Find(stage.name), "The page is too long to be seen at once.")
            for field in stage.fields:
                async for decision in self._fill(plan, stage, field):
                    yield decision
            control = self._choose(plan, stage)
            if stage is commit and plan.changes_nothing:
                raise Declined("I stopped, as I cannot tell from the goal what to change.")
            if stage is commit and is_last and plan.stops_before(stage):
                self._answers.append(f"All is ready. I have not pressed “{stage.name}”.")
                return
            if stage is commit and (question := await doubt(plan, self.seen, jobs)):
                yield self._do(AskUser(question), "This step cannot be taken back.")
                if not AGREEMENT.fullmatch(self.episode.steps[-1].user_reply or ""):
                    raise Declined(f"I stopped before “{stage.name}”, as you did not say yes.")
            yield self._do(Click(control.ref), f"Next in “{routine.intent}”.")
            if self.seen.dialog:
                yield self._do(Dialog(True), "The page asks whether that was meant.")
            if self.episode.steps[-1].held_write:
                raise Declined(f"I stopped at “{stage.name}”, as its write was not approved.")
            self._check()
        # An option that only unlocks another field is not shown back.
        switches = {field.enabled_by[0] for field in routine.fields if field.enabled_by}
        given = {field.name: value for field in routine.fields if (value := plan.value(field))}
        values = [value for name, value in given.items() if name not in switches] or [
            *given.values()
        ]
        record = page_name(plan.record) if plan.record else ""
        last = with_dialogs_answered(self.episode.steps)[-1]
        if not routine.shows_success(last, values, record) or (
            routine.writes and not ends_job(last)
        ):
            raise Stuck(f"I took every step, but the page shows no success: {self._headline()}")
        described = None if routine.writes else page_asked_for(plan.request.text)
        if described and (order := split_order(described)[1]):
            if (sorting := sorting_action(order, self.seen)) is None:
                raise Stuck("I searched, but found no way to put the results in that order.")
            yield self._do(sorting[1], "The goal asks for this order.")
            self._check_took_effect()
        self._answers.append(self._reply(plan) or self._answer(routine))

    async def _go_to_start(self, plan: Plan) -> Decisions:
        record = plan.record if plan.routine.subject else None
        start = record.address if record else plan.routine.start
        if relative_address(self.seen.url) != start:
            yield self._do(Goto(urljoin(self.seen.url, start)), "The routine starts here.")
            self._check_took_effect()
        if record:  # the address may since have come to show something else
            if not is_about(self.seen, record):
                raise Stuck(f"I stopped, as the page of “{page_name(record)}” is no longer there.")
            self._used.append(page_name(record))

    async def _settle(self, plan: Plan, field: Field) -> Decisions:
        """Ask about a field until its value is clear."""
        for _ in range(MAX_QUESTIONS_PER_FIELD):
            if (question := plan.question(field)) is None:
                return
            yield self._do(AskUser(question), f"The goal does not settle “{field.name}”.")
            await plan.take_answer(field, self.episode.steps[-1].user_reply or "")
        if plan.question(field):
            raise Declined(f"I stopped, as I still have no usable value for “{field.name}”.")

    async def _fill(self, plan: Plan, stage: Stage, learnt: Field) -> Decisions:
        shown = next((each for each in fields_of(self.seen) if each.name == learnt.name), None)
        if plan.is_trial and not shown:
            return  # this record has no such field
        if plan.record and learnt.kind == "choice":
            if shown and shown.kind == "suggest" and _needs_options(plan, learnt):
                box = controls_by_field(self.seen)[shown.name][0]
                yield self._do(Click(box.ref), "What it offers depends on the record.")
                offered = tuple(option.name for option in options_on(self.seen))
                shown = learnt.model_copy(update={"options": offered})
                yield self._do(Press("Escape"))
            if shown and plan.is_trial:
                plan.make_do(shown)
            elif shown and plan.model and set(shown.options) != set(learnt.options):
                plan.read_again(shown)
            async for decision in self._settle(plan, shown or learnt):
                yield decision
        value, reading = plan.value(learnt), plan.readings.get(learnt.name)
        if value is not None and learnt.enabled_by:
            async for decision in self._set(*learnt.enabled_by):
                yield decision
        field = refound_field(learnt, stage, self.seen) or learnt
        own = own_control(plan, field, self.seen) if value is not None else None
        current = own.value if own else self._shown(field)
        if reading and reading.change:
            value = reading.change(current or "")
            if value is None:
                raise Stuck(f"I stopped, as I cannot work out the new “{field.name}”.")
        if value is None and field.kind == "toggle" and field.required:
            value = YES
            self._assumed.append(f"{field.name}: {YES}")
        elif value is None:
            if current and field.kind != "toggle" and not (plan.record or field.enabled_by):
                self._assumed.append(f"{field.name}: {current}")
            return
        elif field.kind == "suggest":
            async for decision in self._pick(plan, learnt, field):
                yield decision
            return
        else:
            self._used.append(f"{field.name}: {value}")
        if value != current or (len(stage.fields) == 1 and field.kind != "toggle"):
            async for decision in self._set(field.name, value, own.context if own else ""):
                yield decision

    async def _pick(self, plan: Plan, field: Field, shown: Field) -> Decisions:
        """Type the value and take the site's suggestion, which is the proof that it is valid."""
        for _ in range(MAX_QUESTIONS_PER_FIELD):
            for wording in await plan.wordings(field):
                yield self._setting(shown.name, wording.text)
                offered = suggestions(self.episode.steps[-1])
                self._check_took_effect()
                if option := best_suggestion(wording.text, offered):
                    plan.request.claim([wording])
                    plan.picked += (option.name,)
                    yield self._do(Click(option.ref), f"The site offers this for “{wording.text}”.")
                    self._check_took_effect()
                    self._used.append(f"{field.name}: {self._shown(shown) or option.name}")
                    return
            problem = f"The site offers nothing for “{plan.value(field)}”."
            yield self._do(AskUser(f"{problem} What should I put for “{field.name}”?"))
            await plan.take_answer(field, self.episode.steps[-1].user_reply or "")
        raise Declined(f"I stopped, as I still have no usable value for “{field.name}”.")

    def _choose(self, plan: Plan, stage: Stage) -> Element:
        """The stage's control; among the rows of a list, the one that the goal asks for."""
        if sibling := named_sibling(plan, stage, self.seen):
            self._used.append(quote([sibling]))
            return sibling
        if not (listed := stage.controls(self.seen) or refound_controls(stage, self.seen)):
            # What one record lacks, as a sold-out product does, says nothing of the routine.
            raise (Stuck if plan.record or stage.distinctions or plan.routine.follows else Broken)(
                f"The page “{self.seen.title}” has no {stage.role} “{stage.name}”."
            )
        if stage.fields or len({each.href or each.ref for each in listed}) == 1 < len(listed):
            return listed[0]
        user = Atlas(self._memory.site_map).user if self._memory else ""
        rows = wanted_rows(plan, stage, listed, user)
        if differ(rows):
            self._assumed.append(f"the first of {len(rows)} on offer ({quote(rows[:1])})")
        elif len(listed) > 1:
            self._used.append(quote(rows[:1]))
        return rows[0]

    def _reply(self, plan: Plan) -> str:
        """What the results of a search say, if the goal is a question about them."""
        if plan.routine.writes or page_asked_for(plan.request.text):
            return ""
        settled = [span.text for reading in plan.readings.values() for span in reading.spans]
        question = Question.of(plan.request.text)
        found = answer(plan.request.text, self.seen, settled=settled)
        if found and question.is_answered_by(found.text):
            return str(found)
        if question.wanted == "verdict":
            raise Stuck(f"I searched, but the results do not answer that: {self._headline()}")
        rows = longest_list(self.seen)
        for wish in measurable_wishes(plan.request.text):
            rows = best_rows(rows, wish)
        return quote(rows) if len(rows) == 1 else ""

    def _answer(self, routine: Routine) -> str:
        details = {
            "Listed": "" if routine.writes else quote(longest_list(self.seen)),
            "As asked": "; ".join(self._used),
            "Assumed": "; ".join(self._assumed),
        }
        lines = (f"{title} — {text}" for title, text in details.items() if text)
        return "\n".join([self._headline(), *lines])

    def _headline(self) -> str:
        said = [name_of(self.seen), *messages(self.episode.steps[-1])]
        return " ".join(line if line.endswith((".", "!", "?")) else f"{line}." for line in said)

    def _shown(self, field: Field) -> str | None:
        return next((each.value for each in fields_of(self.seen) if each.name == field.name), None)

    async def _set(self, name: str, value: str, row: str = "") -> Decisions:
        yield self._setting(name, value, row)
        if "covered by" in (self.seen.error or ""):
            yield self._do(Press("Escape"), "The last field left something open.")
            yield self._setting(name, value, row)
        self._check_took_effect()

    def _setting(self, name: str, value: str, row: str = "") -> Decision:
        if (action := setting(self.seen, name, value, row)) is None:
            raise Stuck(f"The page “{self.seen.title}” has no “{value}” for “{name}”.")
        return self._do(action, f"The goal gives “{value}” for “{name}”.")

    def _check(self) -> None:
        if problem := complaint(self.episode.steps[-1]):
            raise Stuck(f"The site did not accept that: {problem}")

    def _check_took_effect(self) -> None:
        if self.seen.error:
            raise Stuck(f"I could not {self.episode.steps[-1].description}: {self.seen.error}")

    def _do(self, action: Action, thought: str = "") -> Decision:
        plans, memory = self._plans or [], self._memory
        weighed = tuple(
            Candidate(each.intent, say, memory.routine_chance(each) if memory else 1)
            for each, say in (plans[0].weighed if plans else ())
        )
        jobs = tuple(plan.routine.intent for plan in plans)
        return Decision(action, SOURCE, thought, candidates=weighed, plan=jobs)


def _needs_options(plan: Plan, field: Field) -> bool:
    return bool(plan.value(field)) if plan.is_trial else plan.changes_nothing


def _few(intents: Sequence[str]) -> str:
    more = f" and {len(intents) - INTENTS_QUOTED} more" if len(intents) > INTENTS_QUOTED else ""
    return ", ".join(intents[:INTENTS_QUOTED]) + more
