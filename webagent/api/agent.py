"""The agent as its users hold it."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, closing
from dataclasses import dataclass
from random import Random
from typing import Any

from envs import BrowserEnv, Check, SetupError
from explorer.job import Budget, GentleEnv, Progress, learn
from webagent.api.approval import Approver, WriteGate
from webagent.api.events import Event, Notice, Result, Started
from webagent.api.parts import choose_policy, choose_refiner, open_env, open_model
from webagent.episode import Episode, Status
from webagent.loop import Asker, run_episode
from webagent.memory.records import without_passwords
from webagent.memory.retrieval import nearest
from webagent.memory.store import Store
from webagent.models.model import Model, Usage
from webagent.settings import (
    DEFAULT_MODEL,
    DEFAULT_SITE,
    MAX_GOAL_CHARACTERS,
    Settings,
    learning_seed,
)

FIRST_VISIT = Budget(demos=7, minutes=5)


@dataclass(frozen=True)
class _Job:
    """What is open for one goal or one spell of learning."""

    began: float
    seed: int
    store: Store
    env: BrowserEnv


class Agent:
    """Runs goals on one site. The options are the fields of `Settings`.

    `ask` answers the agent's questions and `approve` decides on writes to a live site. Where one
    is needed and missing, the run ends as `needs_user`.
    """

    def __init__(
        self, *, ask: Asker | None = None, approve: Approver | None = None, **options: Any
    ) -> None:
        self.settings = Settings.checked(**options)
        self._ask = ask
        self._approve = approve
        self._embedded: Model | None = None

    async def run(self, goal: str | None = None) -> Result:
        *_, result = [event async for event in self.stream(goal)]
        assert isinstance(result, Result)
        return result

    def run_sync(self, goal: str | None = None) -> Result:
        with ThreadPoolExecutor(1) as thread:  # a notebook's thread already runs an event loop
            return thread.submit(asyncio.run, self.run(goal)).result()

    async def stream(self, goal: str | None = None) -> AsyncGenerator[Event, None]:
        """Each event as it happens, the result last. The agent waits while nobody reads.

        The goal may be left out on a site that sets its own.
        """
        settings = self.settings
        goal = None if goal is None else self._checked(goal)
        async with AsyncExitStack() as stack:
            thinks = settings.policy != "random"
            # A served model is checked before the browser starts; an embedded one loads after.
            model = await self._model(stack) if thinks and not settings.embedded else None
            job = await self._open(stack, self._approve, settings.allow_writes)
            if not (goal := goal or await job.env.goal()):
                raise SetupError("no goal was given, and this site sets none")
            if thinks and settings.embedded:
                model = await self._model(stack)
                if settings.model == DEFAULT_MODEL:
                    yield Notice(
                        "Using the small embedded model; name a stronger one with --model."
                    )
                if self._is_first_visit(job.store):
                    yield Notice(f"First visit to {settings.site_name}: learning the site.")
                    async for progress in self._learn(job, model, FIRST_VISIT):
                        yield progress
                    await job.env.reset(job.seed)
                elif settings.url and not job.store.counts().get(settings.site_name):
                    yield Notice("Nothing is learnt here yet, so it can only guess; see `learn`.")
            async for event in await stack.enter_async_context(
                aclosing(self._attempt(job, model, goal))
            ):
                yield event

    async def learn(self, demos: int = 50, minutes: float = 5) -> AsyncGenerator[Progress, None]:
        """Explore until the site is covered or a budget is spent, reporting progress."""
        if demos < 1 or not minutes > 0:
            raise SetupError("--demos and --minutes must be above zero")
        async with AsyncExitStack() as stack:
            job = await self._open(stack, approve=None, allow_writes=False)
            async for progress in self._learn(
                job, await self._model(stack), Budget(demos, minutes)
            ):
                yield progress

    async def _open(
        self, stack: AsyncExitStack, approve: Approver | None, allow_writes: bool
    ) -> _Job:
        settings, began = self.settings, time.monotonic()
        seed = learning_seed(Random()) if settings.seed is None else settings.seed
        store = stack.enter_context(closing(Store(settings.db)))
        gate = WriteGate(
            store, settings.site_name, approve, allow_writes or settings.disposable_site
        )
        return _Job(
            began, seed, store, await stack.enter_async_context(open_env(settings, gate, seed))
        )

    async def _model(self, stack: AsyncExitStack) -> Model:
        """An embedded model is kept for later goals; a served one has a fresh cap for each."""
        model = self._embedded or await stack.enter_async_context(open_model(self.settings))
        self._embedded = model if self.settings.embedded else None
        return model

    def _learn(self, job: _Job, model: Model, budget: Budget) -> AsyncIterator[Progress]:
        settings = self.settings
        refiner = choose_refiner(
            settings, model, job.env if settings.writable else GentleEnv(job.env)
        )
        return learn(refiner, job.store, settings.site_name, budget, Random(settings.seed))

    async def _attempt(
        self, job: _Job, model: Model | None, goal: str
    ) -> AsyncGenerator[Event, None]:
        settings, site, env = self.settings, self.settings.site_name, job.env
        examples = nearest(goal, job.store.demonstrations(site)) if settings.memory else []
        routines = job.store.routines(site) if settings.memory else []
        policy = choose_policy(settings, model, examples, routines, job.seed)
        name, spent = (model.name, model.usage) if model else ("none", Usage())
        ask = self._ask_without_secrets if self._ask else None
        episode, check = Episode(goal, await env.observe()), None
        yield Started(goal, episode.start, tuple(examples))
        try:
            async for longer in run_episode(env, policy, episode, settings.max_steps, ask):
                episode = without_passwords(longer)
                if not episode.failure:
                    yield episode.steps[-1]
            check = None if episode.failure else await env.check()
        finally:  # an interrupted run may have changed the site, so it is kept too
            number = job.store.add_episode(site, episode, name, check)
        status, answer = _outcome(episode, check)
        usage, seconds = model.usage - spent if model else spent, time.monotonic() - job.began
        yield Result(
            episode.goal, status, answer, number, episode.steps, name, usage, seconds, check
        )

    async def _ask_without_secrets(self, question: str) -> str | None:
        answer = await self._ask(question) if self._ask else None
        return answer and self._cleaned(answer)

    def _is_first_visit(self, store: Store) -> bool:
        settings = self.settings
        wanted = settings.site_name == DEFAULT_SITE or settings.disposable_site
        can_learn = settings.memory and settings.writable
        return wanted and can_learn and not store.counts().get(settings.site_name)

    def _checked(self, goal: str) -> str:
        if not goal.strip():
            raise SetupError("the goal is empty; say what to do")
        if len(goal) > MAX_GOAL_CHARACTERS:
            raise SetupError(f"a goal may have at most {MAX_GOAL_CHARACTERS:,} characters")
        return self._cleaned(goal)

    def _cleaned(self, typed: str) -> str:
        return self.settings.redact(typed).strip().encode(errors="replace").decode()


def _outcome(episode: Episode, check: Check | None) -> tuple[Status, str]:
    """A site that ends the episode leaves the agent no claim to make, so its score stands."""
    if episode.seen.finished and check and check.reward is not None and check.reward <= 0:
        return "infeasible", "The site ended the episode as failed."
    return episode.status, episode.answer
