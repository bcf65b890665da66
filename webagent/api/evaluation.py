"""Evaluate the agent on a suite, with the same parts as a single run."""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from envs import BrowserEnv, SetupError, Site, Write, open_site, site_key
from envs.addresses import endpoint_of
from webagent.api.parts import browser_options, choose_policy, open_model
from webagent.evaluation.folder import RunFolder, Setup
from webagent.evaluation.metering import SharedModel
from webagent.evaluation.plan import Plan
from webagent.evaluation.report import write_report
from webagent.evaluation.results import Record
from webagent.evaluation.runner import Runner, jobs_left
from webagent.evaluation.suites.suite import Label, Suite, digest
from webagent.evaluation.summary import Summary
from webagent.memory.retrieval import nearest
from webagent.memory.store import Store
from webagent.memory.tables import DemonstrationRow
from webagent.models.model import Model
from webagent.policies.policy import Policy
from webagent.routines.routine import Routine
from webagent.settings import Settings

UNRECORDED = {"site", "url", "seed", "db", "memory", "max_tokens", "headed", "browser"}
"""Settings that leave results as they are, or that the run's set-up records in another form."""
EMBEDDED_WORKERS = 2
"""Enough for one browser to act while the model thinks for the other."""


@dataclass(frozen=True)
class Tally:
    """How far an evaluation has got."""

    folder: RunFolder
    planned: int
    records: Sequence[Record]


async def evaluate(
    suite: str | os.PathLike[str], *, watch: Callable[[Tally], None] | None = None, **options: Any
) -> Summary:
    """Run a suite, or what is left of it. The options are the fields of `Plan` and `Settings`."""
    began = time.monotonic()
    own = {name: options.pop(name) for name in list(options) if name in Plan.model_fields}
    plan = Plan.checked(suite=os.fspath(suite), **own)
    loaded = plan.load_suite()
    settings = _settings_for(loaded, options)
    with _existing_store(settings) as store:
        evaluation = _Evaluation(plan, loaded, settings, store)
        setup = evaluation.setup()
        name = f"{loaded.name}-{settings.policy}"
        folder = (
            RunFolder(plan.out) if plan.out else RunFolder.next_for(name, setup, plan.retry_errors)
        )
        with folder.opened(setup):
            out_of_tokens = await evaluation.run(folder, watch or (lambda tally: None))
            seconds = time.monotonic() - began
            summary = Summary(folder, setup, folder.records(), seconds, out_of_tokens)
            write_report(summary)
            folder.summary.unlink(missing_ok=True)
            if summary.complete:
                folder.summary.write_text(json.dumps(summary.as_json(), indent=2) + "\n")
    return summary


class _Evaluation:
    def __init__(self, plan: Plan, suite: Suite, settings: Settings, store: Store | None) -> None:
        self._plan, self._suite, self._settings, self._store = plan, suite, settings, store
        self._uses_model = settings.policy != "random"
        # Read once, so that learning which goes on meanwhile cannot change the run half-way.
        self._demonstrations: dict[str, list[DemonstrationRow]] = {}
        self._routines: dict[str, list[Routine]] = {}
        if store and settings.memory and self._uses_model:
            for site in sorted({site for task in suite.tasks for site in task.label.sites}):
                self._demonstrations[site] = store.demonstrations(site)
                self._routines[site] = store.routines(site)

    def setup(self) -> Setup:
        suite, settings = self._suite, self._settings
        rows = [
            (r.site, r.instruction, r.steps) for rs in self._demonstrations.values() for r in rs
        ]
        routines = [each.model_dump_json() for rs in self._routines.values() for each in rs]
        memory = f"{len(rows)} demonstrations ({digest(rows, routines)})"
        return {
            "suite": suite.name,
            "tasks": f"{len(suite.tasks)} ({digest(suite.content)})",
            "seeds": f"{suite.seeds[0]}-{suite.seeds[-1]}",
            "episodes": len(suite.tasks) * len(suite.seeds),
            **settings.model_dump(mode="json", exclude=UNRECORDED),
            "model": settings.model if self._uses_model else "none",
            "base_url": settings.base_url and endpoint_of(settings.base_url),
            "memory": memory if rows or routines else "none",
            "version": version("webagent"),
        }

    async def run(self, folder: RunFolder, watch: Callable[[Tally], None]) -> bool:
        """Play what is left, and say whether the cap on tokens stopped that."""
        plan, suite, settings = self._plan, self._suite, self._settings
        records = [r for r in folder.records() if not (plan.retry_errors and r.error)]
        planned = len(suite.tasks) * len(suite.seeds)

        def on_record(record: Record) -> None:
            records.append(record)
            watch(Tally(folder, planned, records))

        watch(Tally(folder, planned, records))
        if not (jobs := jobs_left(suite, folder.records(), plan.retry_errors)):
            return False
        async with open_model(settings) if self._uses_model else nullcontext() as model:
            runner = self._runner(model, folder, on_record)
            await runner.run(jobs, plan.workers or self._default_workers())
        return runner.out_of_tokens

    def _runner(
        self, model: Model | None, folder: RunFolder, on_record: Callable[[Record], None]
    ) -> Runner:
        plan, settings = self._plan, self._settings
        cap = None if settings.embedded else settings.max_tokens
        return Runner(
            open_env=self._open_env,
            make_policy=self._policy,
            model=SharedModel(model, cap) if model else None,
            folder=folder,
            max_steps=settings.max_steps,
            screenshots=self._uses_model if plan.screenshots is None else plan.screenshots,
            sealed_split=None if plan.reveal_test else "test",
            redact=settings.redact,
            on_record=on_record,
        )

    def _default_workers(self) -> int:
        if self._suite.live:
            return 1  # nothing resets a live site, so episodes could spoil each other
        if self._uses_model and self._settings.embedded:
            return EMBEDDED_WORKERS
        return min(8, (os.cpu_count() or 1) + 1)

    def _policy(self, label: Label, seed: int, goal: str, model: Model | None) -> Policy:
        rows = [row for site in label.sites for row in self._demonstrations.get(site, ())]
        routines = self._routines.get(label.sites[0], ())
        return choose_policy(
            self._settings, model, nearest(goal, rows), routines, f"{label.id}/{seed}"
        )

    def _open_env(self, site: Site, seed: int) -> AbstractAsyncContextManager[BrowserEnv]:
        options = browser_options(self._settings) | {"record_traffic": self._suite.records_traffic}
        return open_site(site, seed=seed, approve_write=self._approve, **options)

    async def _approve(self, write: Write) -> bool:
        """Nobody is asked: a write is sent only if the user has allowed it beforehand."""
        if self._settings.allow_writes or self._settings.disposable_site:
            return True
        return self._store is not None and self._store.only_reads(site_key(write.endpoint), write)


def _settings_for(suite: Suite, options: dict[str, Any]) -> Settings:
    if misplaced := sorted({"site", "url", "seed"} & options.keys()):
        raise SetupError(f"{misplaced[0]} does not apply to an evaluation: the suite sets it")
    protocol = {"max_steps": suite.max_steps} if suite.max_steps else {}
    return Settings.checked(**protocol | options)


@contextmanager
def _existing_store(settings: Settings) -> Iterator[Store | None]:
    if not settings.db.exists():
        yield None
        return
    with closing(Store(settings.db)) as store:
        yield store
