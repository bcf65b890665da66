"""A job's options, and the workers, store and frontier that they call for."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    aclosing,
    asynccontextmanager,
    closing,
)
from functools import partial
from random import Random

from pydantic import ConfigDict, Field

from envs import Env, SetupError, Write, WriteApprover
from envs.extras import require_extra
from explorer.crew import Crew, LocalCrew
from explorer.frontier import Frontier
from explorer.job import Job
from explorer.kit import Kit
from explorer.pacing import GentleEnv
from explorer.progress import Budget, Progress
from explorer.strategies import Strategy, StrategyName
from webagent.api.approval import WriteGate
from webagent.api.parts import choose_kit, open_env, open_model
from webagent.memory.store import Store
from webagent.models.model import Model
from webagent.models.rate import RateLimited
from webagent.settings import MAX_WORKERS, Options, Settings, learning_seed

DEFAULT_MINUTES = 5
DEFAULT_WORKERS = 2


class JobOptions(Options):
    """A job ends when any budget runs out. Given none, it has five minutes."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    demos: int | None = Field(default=None, ge=1)
    minutes: float | None = Field(default=None, gt=0)
    tokens: int | None = Field(default=None, ge=1)
    """By default, the cap that the settings put on a served model."""
    workers: int | None = Field(default=None, ge=1, le=MAX_WORKERS)
    """By default two on a bundled site, one on any other, and all of a cluster's."""
    scheduler: str | None = Field(default=None, min_length=1)
    """The address of a Dask scheduler."""
    strategy: StrategyName = "novelty"
    rate: float | None = Field(default=None, gt=0)
    """The most calls a minute to a served model, over all workers."""

    def budget(self, settings: Settings) -> Budget:
        unbounded = not (self.demos or self.minutes or self.tokens)
        capped = not settings.embedded or "max_tokens" in settings.model_fields_set
        return Budget(
            self.demos,
            DEFAULT_MINUTES if unbounded else self.minutes,
            self.tokens or (settings.max_tokens if capped else None),
        )


async def learn(
    settings: Settings, options: JobOptions, model: Model | None = None, env: Env | None = None
) -> AsyncGenerator[Progress]:
    """Run a job. Given an open `env`, it has that one worker; given a `model`, it loads none."""
    began, site, budget = time.monotonic(), settings.site_name, options.budget(settings)
    _check(settings, options)
    settings = settings.model_copy(update={"max_tokens": budget.tokens or settings.max_tokens})
    async with AsyncExitStack() as stack:
        store = stack.enter_context(closing(Store(settings.db)))
        store.require_writable()
        if options.scheduler:
            from explorer.cluster import open_cluster

            remote_kits = partial(_open_remote_kits, settings, options.rate)
            crew: Crew = await stack.enter_async_context(
                open_cluster(options.scheduler, remote_kits, options.workers)
            )
        else:
            gate = WriteGate(store, site, open=settings.disposable_site)
            count = options.workers or (1 if settings.url or settings.attach else DEFAULT_WORKERS)
            kits = _open_kits(settings, count, options.rate, gate, model, env)
            crew = LocalCrew(await stack.enter_async_context(kits))
        job = Job(crew, _strategy(settings, options, store), store, site, budget, began)
        async for progress in await stack.enter_async_context(aclosing(job.run())):
            yield progress


def _check(settings: Settings, options: JobOptions) -> None:
    if options.scheduler:
        require_extra("cluster", "--scheduler")
    several = options.scheduler or (options.workers or 1) > 1
    if several and not settings.writable:
        raise SetupError(
            "a live site is learnt by one worker; --workers and --scheduler need --disposable-site"
        )
    if several and settings.attach:
        raise SetupError("--attach gives one browser, so it allows only one worker")
    if options.rate and settings.embedded:
        raise SetupError("--rate limits the calls to a served model; name one with --model")


def _strategy(settings: Settings, options: JobOptions, store: Store) -> Strategy:
    site = settings.site_name
    site_map, kept = store.site_map(site), store.workflows(site)
    explored = store.episodes(site, origin="explore")
    # With the same seed, a resumed job must not draw what the job before it drew.
    history = f"{settings.seed} {len(site_map.places)} {len(explored)}"
    random = Random(None if settings.seed is None else history)
    known = {row.workflow: row.instruction for row in store.demonstrations(site)}
    proposed = [row.goal for row in reversed(explored) if row.goal]
    return Strategy(options.strategy, Frontier(site_map, kept, random), known, proposed, random)


def _open_remote_kits(
    settings: Settings, rate: float | None, count: int, share: float
) -> AbstractAsyncContextManager[list[Kit]]:
    """Called on a cluster's worker, whose own environment must hold the secrets."""

    async def allow(write: Write) -> bool:
        return settings.disposable_site

    return _open_kits(Settings.checked(**dict(settings)), count, rate and rate * share, allow)


@asynccontextmanager
async def _open_kits(
    settings: Settings,
    count: int,
    rate: float | None,
    gate: WriteApprover,
    model: Model | None = None,
    env: Env | None = None,
) -> AsyncIterator[list[Kit]]:
    async with AsyncExitStack() as stack:

        async def browser() -> Env:
            return await stack.enter_async_context(
                open_env(settings, gate, learning_seed(Random()), hide_goal=True)
            )

        # A served model is checked before a browser starts; an embedded one loads after the first.
        if model is None and not settings.embedded:
            model = await stack.enter_async_context(open_model(settings))
        envs = [env] if env else [await browser() for _ in range(count)]
        model = model or await stack.enter_async_context(open_model(settings))
        paced = RateLimited(model, rate) if rate else model
        yield [
            choose_kit(settings, paced, each if settings.writable else GentleEnv(each))
            for each in envs
        ]
