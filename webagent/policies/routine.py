"""Replay a learnt routine with the goal's values, asking or declining rather than guessing."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import urljoin

from envs import Action, AskUser, Click, Element, GiveUp, Goto, Stop
from webagent.episode import Decision
from webagent.forms import YES, Field, complaint, fields_of, setting, suggestions
from webagent.models.model import Scorer
from webagent.pages import relative_address
from webagent.policies.policy import Decisions, Procedure
from webagent.routines.choosing import best_rows, best_suggestion, worded_wishes
from webagent.routines.doubts import doubt
from webagent.routines.plan import Plan, make_plan
from webagent.routines.routine import Routine, Stage

SOURCE = "routine"
MAX_QUESTIONS_PER_FIELD = 2
MAX_GOAL_WORDS = 150
ROWS_QUOTED = 5
AGREEMENT = re.compile(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go ahead)(?:\W+please)?\W*", re.I)


class Stuck(Exception):
    """The routine cannot go on. The message tells the user why."""


class RoutinePolicy(Procedure):
    def __init__(self, model: Scorer, routines: Sequence[Routine]) -> None:
        self._model = model
        self._routines = routines
        self._used: list[str] = []
        self._assumed: list[str] = []

    async def proceed(self) -> Decisions:
        try:
            if len(self.episode.goal.split()) > MAX_GOAL_WORDS:
                raise Stuck(
                    f"I did nothing: this model reads goals of up to {MAX_GOAL_WORDS} words."
                )
            plan = await make_plan(self._model, self.episode.goal, self._routines, date.today())
            if plan is None:
                known = ", ".join(sorted({routine.intent for routine in self._routines}))
                raise Stuck(f"I did nothing: that is not something I have learnt here ({known}).")
            async for decision in self._follow(plan):
                yield decision
        except Stuck as reason:
            yield Decision(GiveUp(str(reason)), SOURCE)

    async def _follow(self, plan: Plan) -> Decisions:
        routine = plan.routine
        for field in routine.fields:
            async for decision in self._settle(plan, field):
                yield decision
        if relative_address(self.seen.url) != routine.start:
            yield self._do(Goto(urljoin(self.seen.url, routine.start)), "The routine starts here.")
        commit = next((stage for stage in reversed(routine.stages) if stage.writes), None)
        for stage in routine.stages:
            for field in stage.fields:
                async for decision in self._fill(plan, field):
                    yield decision
            control = self._choose(plan, stage)
            if stage is commit and (question := await doubt(plan, self.seen)):
                yield self._do(AskUser(question), "This step cannot be taken back.")
                if not AGREEMENT.fullmatch(self.episode.steps[-1].user_reply or ""):
                    raise Stuck(f"I stopped before “{stage.name}”, as you did not say yes.")
            yield self._do(Click(control.ref), f"Next in “{routine.intent}”.")
            self._check()
        values = filter(None, map(plan.value, routine.fields))
        shown = routine.shows_success(self.episode.steps[-1], values)
        if not shown or (routine.writes and not self.episode.sent):
            raise Stuck(f"I took every step, but the page shows no success: {self._headline()}")
        yield self._do(Stop(self._answer(routine)), "The page shows what it did on earlier runs.")

    async def _settle(self, plan: Plan, field: Field) -> Decisions:
        """Ask about a field until its value is clear."""
        for _ in range(MAX_QUESTIONS_PER_FIELD):
            if (question := plan.question(field)) is None:
                return
            yield self._do(AskUser(question), f"The goal does not settle “{field.name}”.")
            await plan.take_answer(field, self.episode.steps[-1].user_reply or "")
        if plan.question(field):
            raise Stuck(f"I stopped, as I still have no usable value for “{field.name}”.")

    async def _fill(self, plan: Plan, field: Field) -> Decisions:
        current, value = self._shown(field), plan.value(field)
        if value is None and field.kind == "toggle" and field.required:
            value = YES
            self._assumed.append(f"{field.name}: {YES}")
        elif value is None:
            if current and field.kind != "toggle":
                self._assumed.append(f"{field.name}: {current}")
            return
        elif field.kind == "suggest":
            async for decision in self._pick(plan, field):
                yield decision
            return
        else:
            self._used.append(f"{field.name}: {value}")
        if value != current:
            yield self._set(field, value)
            self._check_took_effect()

    async def _pick(self, plan: Plan, field: Field) -> Decisions:
        """Type the value and take the site's suggestion, which is the proof that it is valid."""
        for _ in range(MAX_QUESTIONS_PER_FIELD):
            for wording in await plan.wordings(field):
                yield self._set(field, wording.text)
                self._check_took_effect()
                if option := best_suggestion(wording.text, suggestions(self.episode.steps[-1])):
                    plan.request.claim([wording])
                    plan.picked += (option.name,)
                    yield self._do(Click(option.ref), f"The site offers this for “{wording.text}”.")
                    self._check_took_effect()
                    self._used.append(f"{field.name}: {self._shown(field) or option.name}")
                    return
            problem = f"The site offers nothing for “{plan.value(field)}”."
            yield self._do(AskUser(f"{problem} What should I put for “{field.name}”?"))
            await plan.take_answer(field, self.episode.steps[-1].user_reply or "")
        raise Stuck(f"I stopped, as I still have no usable value for “{field.name}”.")

    def _choose(self, plan: Plan, stage: Stage) -> Element:
        """The stage's control; among the rows of a list, the one that the goal asks for."""
        if not (listed := stage.controls(self.seen)):
            raise Stuck(f"The page “{self.seen.title}” has no {stage.role} “{stage.name}”.")
        if stage.fields:
            return listed[0]
        rows = listed
        contexts = [row.context for row in rows]
        for wish in worded_wishes(plan.request, contexts, stage.distinctions) + plan.wishes_at(
            stage
        ):
            if not (rows := best_rows(rows, wish)):
                raise Stuck(f"I stopped, as nothing on offer matches “{wish.span.text}”.")
            plan.request.claim([wish.span])
        if len({row.context for row in rows}) == 1:
            if len(listed) > 1:
                self._used.append(_quote(rows[:1]))
        elif self._used or not plan.routine.writes:
            self._assumed.append(f"the first of {len(rows)} on offer ({_quote(rows[:1])})")
        else:
            # Any result of the user's search will do; one of their own records is not so.
            raise Stuck(f"I stopped, as the goal could mean any of these: {_quote(rows)}")
        return rows[0]

    def _answer(self, routine: Routine) -> str:
        details = {
            "Listed": "" if routine.writes else _quote(_longest_list(self.seen.elements)),
            "As asked": "; ".join(self._used),
            "Assumed": "; ".join(self._assumed),
        }
        lines = (f"{title} — {text}" for title, text in details.items() if text)
        return "\n".join([self._headline(), *lines])

    def _headline(self) -> str:
        said = [*self.seen.headings[:1], *self.seen.alerts] or [self.seen.title]
        return " ".join(line if line.endswith((".", "!", "?")) else f"{line}." for line in said)

    def _shown(self, field: Field) -> str | None:
        return next((each.value for each in fields_of(self.seen) if each.name == field.name), None)

    def _set(self, field: Field, value: str) -> Decision:
        if (action := setting(self.seen, field.name, value)) is None:
            raise Stuck(f"The page “{self.seen.title}” has no field “{field.name}”.")
        return self._do(action, f"The goal gives “{value}” for “{field.name}”.")

    def _check(self) -> None:
        if problem := complaint(self.episode.steps[-1]):
            raise Stuck(f"The site did not accept that: {problem}")

    def _check_took_effect(self) -> None:
        if self.seen.error:
            raise Stuck(f"I could not {self.episode.steps[-1].description}: {self.seen.error}")

    def _do(self, action: Action, thought: str = "") -> Decision:
        return Decision(action, SOURCE, thought)


def _longest_list(elements: Sequence[Element]) -> list[Element]:
    by_name: dict[str, list[Element]] = {}
    for element in elements:
        by_name.setdefault(element.name, []).append(element)
    return max((rows for rows in by_name.values() if len(rows) > 1), key=len, default=[])


def _quote(rows: Sequence[Element]) -> str:
    more = f" and {len(rows) - ROWS_QUOTED} more" if len(rows) > ROWS_QUOTED else ""
    return (
        "; ".join(row.context.removesuffix(row.name).strip() for row in rows[:ROWS_QUOTED]) + more
    )
