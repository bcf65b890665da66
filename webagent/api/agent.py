"""The agent as its users hold it."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from dataclasses import replace
from random import Random
from typing import Any

from envs import BrowserEnv, Check, SetupError
from explorer.job import Budget, GentleEnv, Progress, learn
from webagent.api.approval import Approver, WriteGate
from webagent.api.events import Event, Notice, Result, Started
from webagent.api.parts import choose_policy, choose_refiner, load_model, open_env
from webagent.episode import Episode, Status
from webagent.loop import Asker, run_episode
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
        self._model: Model | None = None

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
        settings, began = self.settings, time.monotonic()
        goal = self._checked(goal)
        seed = learning_seed(Random()) if settings.seed is None else settings.seed
        if not settings.embedded and settings.policy != "random":
            await self.model()  # a missing key is known at once, before a browser starts
        with closing(Store(settings.db)) as store:
            writes_allowed = settings.allow_writes or settings.disposable_site
            gate = WriteGate(store, settings.site_name, self._approve, open=writes_allowed)
            async with open_env(settings, gate, seed) as env:
                if not (goal := goal or await env.goal()):
                    raise SetupError("no goal was given, and this site sets none")
                model = None if settings.policy == "random" else await self.model()
                if model and settings.model == DEFAULT_MODEL:
                    yield Notice(
                        "Using the small embedded model; name a stronger one with --model."
                    )
                if model and self._should_learn_first(store):
                    yield Notice(f"First visit to {settings.site_name}: learning the site.")
                    async for progress in self._learn(env, store, FIRST_VISIT):
                        yield progress
                    await env.reset(seed)
                async with aclosing(self._attempt(env, store, model, goal, seed)) as events:
                    async for event in events:
                        if isinstance(event, Result):
                            event = replace(event, seconds=time.monotonic() - began)
                        yield event

    async def learn(self, demos: int = 50, minutes: float = 5) -> AsyncGenerator[Progress, None]:
        """Explore until the site is covered or a budget is spent, reporting progress."""
        if demos < 1 or not minutes > 0:
            raise SetupError("--demos and --minutes must be above zero")
        settings = self.settings
        with closing(Store(settings.db)) as store:
            gate = WriteGate(store, settings.site_name, open=settings.disposable_site)
            async with open_env(settings, gate, learning_seed(Random())) as env:
                async for progress in self._learn(env, store, Budget(demos, minutes)):
                    yield progress

    async def model(self) -> Model:
        """The language model, loaded on first use and kept for later goals."""
        self._model = self._model or await asyncio.to_thread(load_model, self.settings)
        return self._model

    async def _learn(
        self, env: BrowserEnv, store: Store, budget: Budget
    ) -> AsyncIterator[Progress]:
        settings = self.settings
        paced = env if settings.writable else GentleEnv(env)
        refiner = choose_refiner(settings, await self.model(), paced)
        async for progress in learn(
            refiner, store, settings.site_name, budget, Random(settings.seed)
        ):
            yield progress

    async def _attempt(
        self, env: BrowserEnv, store: Store, model: Model | None, goal: str, seed: int
    ) -> AsyncGenerator[Event, None]:
        settings, site = self.settings, self.settings.site_name
        examples = nearest(goal, store.demonstrations(site)) if settings.memory else []
        routines = store.routines(site) if settings.memory else []
        policy = choose_policy(settings, model, examples, routines, seed)
        name, spent = (model.name, model.usage) if model else ("none", Usage())
        episode, check = Episode(goal, await env.observe()), None
        yield Started(goal, episode.start, tuple(examples))
        try:
            async for longer in run_episode(env, policy, episode, settings.max_steps, self._ask):
                episode = longer
                if not episode.failure:
                    yield episode.steps[-1]
            check = None if episode.failure else await env.check()
        finally:  # an interrupted run may have changed the site, so it is kept too
            number = store.add_episode(site, episode, name, check)
        usage = model.usage - spent if model else spent
        yield Result(goal, *_outcome(episode, check), number, episode.steps, name, usage, 0, check)

    def _should_learn_first(self, store: Store) -> bool:
        settings = self.settings
        wanted = settings.site_name == DEFAULT_SITE or settings.disposable_site
        can_use = settings.embedded and settings.memory and settings.writable
        return wanted and can_use and not store.counts().get(settings.site_name)

    def _checked(self, goal: str | None) -> str | None:
        if goal is None:
            return None
        if not goal.strip():
            raise SetupError("the goal is empty; say what to do")
        if len(goal) > MAX_GOAL_CHARACTERS:
            raise SetupError(f"a goal may have at most {MAX_GOAL_CHARACTERS:,} characters")
        return self.settings.redact(goal).strip().encode(errors="replace").decode()


def _outcome(episode: Episode, check: Check | None) -> tuple[Status, str]:
    """A site that ends the episode leaves the agent no claim to make, so its score stands."""
    if episode.seen.finished and check and check.reward is not None and check.reward <= 0:
        return "infeasible", "The site ended the episode as failed."
    return episode.status, episode.answer
