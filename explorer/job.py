"""The coordinator of a job: it hands out errands, and it alone writes to the store."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace

from envs import SetupError, SiteUnavailable
from explorer.crew import Crew, Errand
from explorer.progress import Budget, Progress, news_of
from explorer.strategies import Strategy
from webagent.memory.findings import Findings
from webagent.memory.store import Store
from webagent.models.model import ModelDown

TICK_SECONDS = 1.0
FAILURES_IN_A_ROW = 8
"""So many that the fault cannot lie with the leads."""

log = logging.getLogger(__name__)


class Job:
    def __init__(
        self, crew: Crew, strategy: Strategy, store: Store, site: str, budget: Budget, began: float
    ) -> None:
        self._crew = crew
        self._strategy = strategy
        self._store = store
        self._site = site
        self._began = began
        self._progress = Progress(budget, workflows=len(store.workflows(site)))
        self._running: dict[asyncio.Task[Findings], Errand] = {}
        self._failures_in_a_row = 0

    async def run(self) -> AsyncGenerator[Progress]:
        """Report each verdict, and every second. Findings are stored before they are reported."""
        minutes_told = 0
        try:
            while not self._report().overspent and self._hand_out():
                yield self._report()
                done, _ = await asyncio.wait(
                    self._running, timeout=self._until_tick(), return_when=asyncio.FIRST_COMPLETED
                )
                for news in [line for task in done for line in self._take_in(task)]:
                    yield self._report(news)
                if (report := self._report()).seconds >= 60 * (minutes_told + 1):
                    minutes_told = int(report.seconds // 60)
                    yield replace(report, news=f"after {minutes_told} min: {report.tally}")
            last = self._report()
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)
        yield replace(last, ending=last.overspent or "exhausted")

    def _hand_out(self) -> bool:
        """Give each idle worker an errand, and say whether any is at work."""
        while len(self._running) < self._crew.size and (errand := self._strategy.next()):
            self._running[asyncio.create_task(self._crew.run(errand))] = errand
        return bool(self._running)

    def _until_tick(self) -> float:
        if (minutes := self._progress.budget.minutes) is None:
            return TICK_SECONDS
        return min(TICK_SECONDS, self._began + minutes * 60 - time.monotonic())

    def _take_in(self, task: asyncio.Task[Findings]) -> Iterator[str]:
        errand = self._running.pop(task)
        try:
            findings = task.result()
        except Exception as error:
            if self._report().overspent != "tokens":  # else the cap cut it short, which is no fault
                yield self._write_off(errand, error)
        else:
            self._failures_in_a_row = 0
            yield from self._keep(errand, findings)

    def _keep(self, errand: Errand, findings: Findings) -> Iterator[str]:
        stored, progress = self._store.add_findings(self._site, findings), self._progress
        self._strategy.absorb(errand, stored)
        faults = Counter(each.reason.partition(": ")[0] for each in stored.rejections)
        self._progress = replace(
            progress,
            workflows=len(self._store.workflows(self._site)),
            trajectories=progress.trajectories + len(stored.trajectories),
            kept=progress.kept + len(stored.demonstrations),
            rejected=progress.rejected + len(stored.rejections),
            reasons=progress.reasons + faults,
        )
        yield from news_of(stored)

    def _write_off(self, errand: Errand, error: Exception) -> str:
        """A fault costs its errand, unless it would cost every later one too."""
        self._failures_in_a_row += 1
        lasting = isinstance(error, SetupError | ModelDown)
        if lasting and not isinstance(error, SiteUnavailable):
            raise error
        if self._failures_in_a_row >= FAILURES_IN_A_ROW:
            raise error
        log.debug("an errand failed", exc_info=error)
        self._strategy.write_off(errand)
        self._progress = replace(self._progress, failures=self._progress.failures + 1)
        where = f" at {errand.lead.address or 'the start'}" if errand.lead else ""
        return f"lost an errand{where}: {type(error).__name__}: {error}"

    def _report(self, news: str = "") -> Progress:
        coverage = self._strategy.frontier.coverage
        return replace(
            self._progress,
            seconds=time.monotonic() - self._began,
            coverage=coverage,
            tokens=self._crew.usage.tokens,
            news=news,
        )
