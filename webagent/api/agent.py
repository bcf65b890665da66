"""The agent as its users hold it."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterable
from contextlib import AsyncExitStack, aclosing, closing
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from envs import Action, Observation, SetupError, Site, parse_action
from explorer.progress import Progress
from webagent.api import distilling, learning, training
from webagent.api.answers import AnswerSchema
from webagent.api.approval import Approver
from webagent.api.attempt import Attempt
from webagent.api.blocking import BackgroundLoop, last_of
from webagent.api.callbacks import call
from webagent.api.events import Event, Result
from webagent.api.extra_actions import Function
from webagent.api.first_visit import prepare
from webagent.api.retrace import Retrace
from webagent.api.rig import PolicyFactory, Rig
from webagent.api.session import Dialogue
from webagent.api.steering import Steering
from webagent.memory.store import Store
from webagent.models.model import Model, Usage
from webagent.routines.routine import Routine
from webagent.settings import MAX_GOAL_CHARACTERS, PolicyName

if TYPE_CHECKING:
    from webagent.api.practice import PracticeReport
    from webagent.evaluation.summary import Summary

Answerer = Callable[[str], Awaitable[str | None] | str | None]
"""Answers the agent's question. None means that no answer will come."""


class Agent:
    """Runs goals on one site. The other options are the fields of `Settings`.

    `ask` answers the agent's questions and `approve` decides on writes to a live site. Where one
    is needed and missing, the run ends as `needs_user`. Each goal has a browser of its own, except
    inside `with agent` or `async with agent`, where goals follow each other as a dialogue.
    """

    def __init__(
        self,
        *,
        site: str | Site | None = None,
        model: str | Model | None = None,
        policy: PolicyName | PolicyFactory | None = None,
        actions: Iterable[Function] = (),
        ask: Answerer | None = None,
        approve: Approver | None = None,
        **options: Any,
    ) -> None:
        self._rig = Rig.of(site=site, model=model, policy=policy, actions=actions, **options)
        self.settings = self._rig.settings
        self.ask = ask
        self.approve = approve
        self._steering = Steering()
        self._attempt: Attempt | None = None
        self._dialogue: Dialogue | None = None
        self._loop: BackgroundLoop | None = None

    # Goals

    async def run(
        self,
        goal: str | None = None,
        *,
        answer_schema: AnswerSchema | None = None,
        watch: Callable[[Event], object] | None = None,
    ) -> Result:
        """Carry out the goal. `watch` is shown each event."""
        result = await last_of(self.stream(goal, answer_schema=answer_schema), watch)
        assert isinstance(result, Result)
        return result

    def run_sync(
        self,
        goal: str | None = None,
        *,
        answer_schema: AnswerSchema | None = None,
        watch: Callable[[Event], object] | None = None,
    ) -> Result:
        return self._wait(self.run(goal, answer_schema=answer_schema, watch=watch))

    def stream(
        self,
        goal: str | None = None,
        *,
        answer_schema: AnswerSchema | None = None,
        policy: PolicyFactory | None = None,
    ) -> AsyncGenerator[Event]:
        """Each event as it happens, the result last. The agent waits while nobody reads.

        The goal may be left out on a site that sets its own. A `policy` serves this goal only.
        """
        rig = self._rig.answering(answer_schema)
        return self._perform(replace(rig, policy=policy) if policy else rig, goal)

    @property
    def usage(self) -> Usage:
        """What the run under way, or else the last one, has spent."""
        return self._attempt.usage if self._attempt else Usage()

    # A person at the keyboard

    def tell(self, text: str) -> None:
        """Correct the run under way. The policy hears it before its next decision."""
        self._steering.said.append(self._checked(text, "correction"))

    def take_over(self, action: Action | str) -> None:
        """Make this the run's next step. The policy goes on afterwards."""
        self._steering.actions.append(self._parsed(action))

    async def observe(self) -> Observation:
        """The page as it is now, in a dialogue."""
        async with self._joined().turn(self.approve) as session:
            return await self._rig.equip(session.browser).observe()

    async def act(self, action: Action | str) -> Observation:
        """Take one action between a dialogue's goals, under the same guards."""
        action = self._parsed(action)
        async with self._joined().turn(self.approve) as session:
            session.fresh = False
            return await self._rig.equip(session.browser).step(action)

    async def screenshot(self) -> bytes:
        """The dialogue's page as a PNG, with each reference drawn on its element."""
        async with self._joined().turn(self.approve) as session:
            return await session.browser.screenshot()

    # Memory

    def keep(self, result: Result, instruction: str | None = None) -> int:
        """Save a run as a demonstration, on the user's word, and return its number."""
        site = self.settings.site_name
        instruction = None if instruction is None else self._checked(instruction, "instruction")
        with closing(Store(self.settings.db)) as store:
            return store.add_run(site, store.episode(result.episode), instruction, approved=True)

    def replay(self, demonstration_id: int) -> AsyncGenerator[Event]:
        """Take a demonstration's steps again, with no model."""
        with closing(Store(self.settings.db)) as store:
            shown = store.demonstration(demonstration_id)
        if shown.row.site != self.settings.site_name:
            raise SetupError(f"demonstration {demonstration_id} is of the site {shown.row.site}")
        return self.stream(shown.episode.goal, policy=lambda _: Retrace(shown.episode))

    def routines(self) -> list[Routine]:
        """Those that have been learnt on the site and are in use."""
        if not (self.settings.memory and self.settings.db.exists()):
            return []
        with closing(Store(self.settings.db)) as store:
            return store.routines(self.settings.site_name)

    def learn(self, **options: Any) -> AsyncGenerator[Progress]:
        """Explore the site, reporting progress. The options are the fields of `JobOptions`."""
        return self._learn(learning.JobOptions.checked(**options))

    def learn_sync(
        self, *, watch: Callable[[Progress], object] | None = None, **options: Any
    ) -> Progress:
        return self._wait(last_of(self.learn(**options), watch))

    async def evaluate(self, suite: str | PathLike[str], **options: Any) -> Summary:
        """Measure this agent on a suite's own sites. The options are the fields of `Plan`."""
        from webagent.api.evaluation import evaluate_rig

        return await evaluate_rig(self._rig, suite, **options)

    def evaluate_sync(self, suite: str | PathLike[str], **options: Any) -> Summary:
        return self._wait(self.evaluate(suite, **options))

    async def practice(
        self,
        suite: str | PathLike[str],
        *,
        watch: Callable[[PracticeReport], object] | None = None,
        **options: Any,
    ) -> PracticeReport:
        """Train the student on a suite's goals. The options are those of `PracticeOptions`."""
        from webagent.api.practice import PracticeOptions, practise

        return await practise(self.settings, suite, PracticeOptions.checked(**options), watch)

    def practice_sync(self, suite: str | PathLike[str], **options: Any) -> PracticeReport:
        return self._wait(self.practice(suite, **options))

    async def train(
        self, *, llm: bool = False, watch: training.Watcher | None = None, **options: Any
    ) -> training.TrainingReport:
        """Train the student, or the language model. The options are those of `TrainingOptions`."""
        if llm:
            tuning = distilling.DistillingOptions.checked(**options)
            return await distilling.distil(self.settings, tuning, watch)
        return await training.train(
            self.settings, training.TrainingOptions.checked(**options), watch
        )

    def train_sync(self, **options: Any) -> training.TrainingReport:
        return self._wait(self.train(**options))

    # Dialogues

    async def __aenter__(self) -> Self:
        if self._dialogue:
            raise SetupError("this agent is already in a dialogue; make another for a second one")
        self._dialogue = Dialogue(self._rig)
        return self

    async def __aexit__(self, *_: object) -> None:
        dialogue, self._dialogue = self._joined(), None
        await dialogue.aclose()

    def __enter__(self) -> Self:
        self._wait(self.__aenter__())
        self._loop = BackgroundLoop()
        return self

    def __exit__(self, *_: object) -> None:
        assert self._loop
        loop, self._loop = self._loop, None
        with closing(loop):
            loop.run(self.__aexit__())

    async def _perform(self, rig: Rig, goal: str | None) -> AsyncGenerator[Event]:
        began, embedded = time.monotonic(), rig.settings.embedded
        goal = None if goal is None else self._checked(goal, "goal")
        async with AsyncExitStack() as stack:
            enter, model = stack.enter_async_context, None
            dialogue = self._dialogue or await enter(aclosing(Dialogue(rig)))
            # A served model is checked before the browser starts; an embedded one loads after.
            if rig.uses_model and not embedded:
                model = await enter(rig.open_model())
            session = await enter(dialogue.turn(self.approve))
            stack.callback(self._steering.clear)
            if not (goal := goal or await session.browser.goal()):
                raise SetupError("no goal was given, and this site sets none")
            if model is None and rig.uses_model:
                model = await enter(rig.open_model())
                async for event in await enter(aclosing(prepare(rig.settings, session, model))):
                    yield event
            ask = self._ask_without_secrets if self.ask else None
            self._attempt = attempt = Attempt(rig, session, model, ask, self._steering, began)
            async for event in await enter(aclosing(attempt.events(goal))):
                yield event

    async def _learn(self, options: learning.JobOptions) -> AsyncGenerator[Progress]:
        # The workers' settings cross processes, and an approval for a goal is none for learning.
        rig = self._rig.changed(actions=(), allow_writes=False)
        if options.scheduler and (rig.model or rig.site):
            raise SetupError("a model or site of your own cannot be sent to a cluster's workers")
        async with AsyncExitStack() as stack:
            enter, model, env = stack.enter_async_context, rig.model, None
            if rig.settings.embedded and not options.scheduler:
                model = await enter(rig.open_model())
            if rig.site:  # only this process can restore it, so it has one worker
                dialogue = await enter(aclosing(Dialogue(rig)))
                env = (await enter(dialogue.turn(None))).browser
            job = learning.learn(rig.settings, options, model, env)
            async for progress in await enter(aclosing(job)):
                yield progress

    async def _ask_without_secrets(self, question: str) -> str | None:
        answer = await call(self.ask, question) if self.ask else None
        return None if answer is None else self.settings.cleaned(str(answer))

    def _joined(self) -> Dialogue:
        if self._dialogue is None:
            raise SetupError("no browser is open; call this inside `async with agent:`")
        return self._dialogue

    def _wait[T](self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop:
            return self._loop.run(work)
        if self._dialogue:
            work.close()
            raise SetupError("this agent's dialogue is async; await its methods instead")
        with closing(BackgroundLoop()) as loop:
            return loop.run(work)

    def _parsed(self, action: Action | str) -> Action:
        if isinstance(action, Action):
            action = str(action)
        return parse_action(self.settings.cleaned(action), self.settings.actions)

    def _checked(self, text: str, what: str) -> str:
        if not text.strip():
            raise SetupError(f"the {what} is empty; say what to do")
        if len(text) > MAX_GOAL_CHARACTERS:
            raise SetupError(f"a {what} may have at most {MAX_GOAL_CHARACTERS:,} characters")
        return self.settings.cleaned(text)
