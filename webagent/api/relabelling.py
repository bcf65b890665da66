"""A better model goes over what is stored: it relabels trajectories, or explains steps."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from envs import SetupError
from explorer.hindsight import reconsider, stretches_of
from explorer.progress import news_of
from relabeler.prompted import PromptedRelabeler
from relabeler.rationales import rationales
from webagent.api.parts import open_model
from webagent.api.training import existing_store
from webagent.memory.findings import Demonstration, Findings
from webagent.memory.store import DUPLICATE, Store
from webagent.models.model import Model, ModelFailure, require_answer
from webagent.models.rate import RateLimited
from webagent.routines.trace import KindOf
from webagent.settings import DEFAULT_MODEL, Settings

CALLS_AT_ONCE = 8
REJECTED_AGAIN = "rejected on relabelling"


@dataclass(frozen=True)
class Report:
    """The totals so far, and what came of the latest trajectory or demonstration."""

    counts: Counter[str]
    """Of kept, rejected, explained and failed."""
    news: tuple[str, ...] = ()
    left: int = 0
    tokens: int = 0


Piece = Callable[[], Awaitable[Report]]


async def relabel(
    settings: Settings, site: str | None = None, *, explain: bool = False, rate: float | None = None
) -> AsyncGenerator[Report]:
    """Each piece is stored as it is done and passed over next time. It ends at the token cap."""
    if settings.model == DEFAULT_MODEL:
        raise SetupError("the embedded model cannot write these; name a better one with --model")
    if rate is not None and not rate > 0:
        raise SetupError("--rate must be above zero")
    with closing(existing_store(settings)) as store:
        store.require_writable()
        sites = [site] if site else store.sites()
        if site and site not in store.sites():
            raise SetupError(f"{settings.db} holds nothing of the site {site!r}")
        async with open_model(settings) as unpaced:
            model = RateLimited(unpaced, rate) if rate else unpaced
            find = _unexplained if explain else _unrelabelled
            pieces = [piece for each in sites for piece in find(store, each, model)]
            yield (total := Report(Counter(), left=len(pieces)))
            async with aclosing(_overlapped(pieces, model, settings.max_tokens)) as reports:
                async for report in reports:
                    counts = total.counts + report.counts
                    total = Report(counts, report.news, total.left - 1, model.usage.tokens)
                    yield total
            yield replace(total, news=(), tokens=model.usage.tokens)


async def _overlapped(pieces: Iterable[Piece], model: Model, cap: int) -> AsyncGenerator[Report]:
    async def attempt(piece: Piece) -> Report | None:
        try:
            return await piece()
        except ModelFailure as failure:
            if model.usage.tokens >= cap:
                return None
            await require_answer(model)
            return Report(Counter(failed=1), (f"failed: {failure}",))

    waiting, running = iter(pieces), set[asyncio.Task[Report | None]]()
    try:
        while True:
            room = CALLS_AT_ONCE - len(running) if model.usage.tokens < cap else 0
            running |= {asyncio.create_task(attempt(piece)) for piece in islice(waiting, room)}
            if not running:
                return
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                running.remove(task)
                if report := task.result():
                    yield report
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def _unrelabelled(store: Store, site: str, model: Model) -> list[Piece]:
    """The rejections first: each was once thought worth a label."""
    settled = (DUPLICATE, REJECTED_AGAIN)
    passed = {row.episode_id for row in store.rejections(site) if row.reason in settled}
    rows = [*store.episodes(site, origin="reject"), *store.episodes(site, origin="explore")]
    kind_of = store.site_map(site).kind_of
    return [
        partial(_relabel, store, site, model, kind_of, row.id)
        for row in rows
        if row.model != model.name and row.id not in passed
    ]


async def _relabel(store: Store, site: str, model: Model, kind_of: KindOf, number: int) -> Report:
    findings = Findings()
    for stretch in stretches_of(store.episode(number)):
        outcome = await reconsider(stretch, PromptedRelabeler(model), model.name, kind_of)
        if isinstance(outcome, Demonstration):
            findings += Findings(demonstrations=(outcome,))
        elif outcome.rounds:
            findings += Findings(rejections=(replace(outcome, reason=REJECTED_AGAIN),))
    stored = store.add_findings(site, findings)
    store.mark_relabelled(number, model.name)
    counts = Counter(kept=len(stored.demonstrations), rejected=len(stored.rejections))
    return Report(counts, tuple(news_of(stored)))


def _unexplained(store: Store, site: str, model: Model) -> list[Piece]:
    return [partial(_explain, store, model, number) for number in store.unexplained(site)]


async def _explain(store: Store, model: Model, number: int) -> Report:
    episode = store.demonstration(number).episode
    if (thoughts := await rationales(model, episode)) is None:
        raise ModelFailure(f"{model.name} did not explain every step of “{episode.goal}”")
    store.set_rationales(number, thoughts, model.name)
    return Report(Counter(explained=1), (f"explained “{episode.goal}”",))
