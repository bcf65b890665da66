"""Evaluate the agent on a suite, with the same parts as a single run."""

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal

from envs import BrowserEnv, SetupError, Site, Write, open_site
from envs.addresses import endpoint_of, site_of_endpoint
from envs.files import write_privately
from webagent.api.parts import browser_options
from webagent.api.rig import Rig
from webagent.api.students import student_in_use
from webagent.evaluation.folder import RunFolder, Setup
from webagent.evaluation.frozen import describe_memory, frozen_store
from webagent.evaluation.metering import SharedModel
from webagent.evaluation.plan import Plan
from webagent.evaluation.report import write_report
from webagent.evaluation.results import Record
from webagent.evaluation.runner import Runner, jobs_left
from webagent.evaluation.suites.suite import Label, Suite, digest
from webagent.evaluation.summary import Summary
from webagent.memory.retrieval import SiteMemory
from webagent.memory.store import Store
from webagent.models.model import Model
from webagent.policies.policy import Policy

UNRECORDED = {
    "site", "url", "seed", "db", "memory", "frozen_memory", "max_tokens", "headed", "browser",
    "pictures", "student", "look_ahead",
}  # fmt: skip
"""Settings that leave results as they are, or that the run's set-up records in another form."""
EMBEDDED_WORKERS = 2
"""Enough for one browser to act while the model thinks for the other."""


@dataclass(frozen=True)
class Tally:
    """How far an evaluation has got."""

    folder: RunFolder
    planned: int
    records: Sequence[Record]


async def evaluate(suite: str | os.PathLike[str], **options: Any) -> Summary:
    """Run a suite, or what is left of it. The options are those of `Plan` and of `Agent`."""
    own = {name: options.pop(name) for name in ("watch", *Plan.model_fields) if name in options}
    if misplaced := sorted({"site", "url", "seed"} & options.keys()):
        raise SetupError(f"{misplaced[0]} does not apply to an evaluation: the suite sets it")
    return await evaluate_rig(Rig.of(**options), suite, **own)


async def evaluate_rig(
    rig: Rig,
    suite: str | os.PathLike[str],
    *,
    watch: Callable[[Tally], None] | None = None,
    **options: Any,
) -> Summary:
    began = time.monotonic()
    plan = Plan.checked(suite=os.fspath(suite), **options)
    loaded = plan.load_suite()
    if loaded.live:
        rig.settings.require_no_sign_in_for(loaded.sites)
    if loaded.max_steps and "max_steps" not in rig.settings.model_fields_set:
        rig = rig.changed(max_steps=loaded.max_steps)
    with frozen_store(rig.settings.db) as store:
        evaluation = _Evaluation(plan, loaded, rig, store)
        setup = evaluation.setup()
        name = f"{loaded.name}-{setup['policy']}"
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
                write_privately(folder.summary, [json.dumps(summary.as_json(), indent=2)])
    return summary


class _Evaluation:
    def __init__(self, plan: Plan, suite: Suite, rig: Rig, store: Store | None) -> None:
        self._plan, self._suite, self._rig, self._store = plan, suite, rig, store
        self._settings = settings = rig.settings
        self._known = store if settings.memory and settings.needs_model else None
        self._memories: dict[Sequence[str], SiteMemory] = {}

    def setup(self) -> Setup:
        suite, settings, rig = self._suite, self._settings, self._rig
        sites = suite.sites
        if self._known and settings.other_sites:
            sites = self._known.sites()
        return {
            "suite": suite.name,
            "tasks": f"{len(suite.tasks)} ({digest(suite.content)})",
            "seeds": f"{suite.seeds[0]}-{suite.seeds[-1]}",
            "episodes": len(suite.tasks) * len(suite.seeds),
            **settings.model_dump(mode="json", exclude=UNRECORDED),
            "model": settings.model if self._rig.uses_model else "none",
            "base_url": settings.base_url and endpoint_of(settings.base_url),
            "policy": "own" if rig.policy else settings.policy,
            "actions": [kind.signature() for kind in rig.actions],
            "memory": describe_memory(self._known, sites),
            **self._student(),
            "version": version("webagent"),
        }

    def _student(self) -> Setup:
        student = None if self._rig.policy else student_in_use(self._settings)
        if student is None:
            return {}
        return {"student": student.schooling.summary, "look_ahead": self._settings.look_ahead}

    async def run(self, folder: RunFolder, watch: Callable[[Tally], None]) -> bool:
        """Play what is left, and say whether the cap on tokens stopped that."""
        plan, suite = self._plan, self._suite
        records = [r for r in folder.records() if not (plan.retry_errors and r.error)]
        planned = len(suite.tasks) * len(suite.seeds)

        def on_record(record: Record) -> None:
            records.append(record)
            watch(Tally(folder, planned, records))

        watch(Tally(folder, planned, records))
        if not (jobs := jobs_left(suite, folder.records(), plan.retry_errors)):
            return False
        async with self._rig.open_model() if self._rig.uses_model else nullcontext() as model:
            runner = self._runner(model, folder, on_record)
            await runner.run(jobs, plan.workers or self._default_workers())
        return runner.out_of_tokens

    def _runner(
        self, model: Model | None, folder: RunFolder, on_record: Callable[[Record], None]
    ) -> Runner:
        plan, settings = self._plan, self._settings
        cap = None if settings.embedded or self._rig.model else settings.max_tokens
        return Runner(
            open_env=self._open_env,
            equip=self._rig.equip,
            make_policy=self._policy,
            model=SharedModel(model, cap) if model else None,
            folder=folder,
            max_steps=settings.max_steps,
            screenshots=self._rig.uses_model if plan.screenshots is None else plan.screenshots,
            vision=settings.vision,
            sealed_split=None if plan.reveal_test else "test",
            redact=settings.redact,
            on_record=on_record,
        )

    def _default_workers(self) -> int:
        if self._suite.live:
            return 1  # nothing resets a live site, so episodes could spoil each other
        if self._rig.uses_model and self._settings.embedded:
            return EMBEDDED_WORKERS
        return min(8, (os.cpu_count() or 1) + 1)

    def _policy(self, label: Label, seed: int, model: Model | None) -> Policy:
        if (sites := tuple(label.sites)) not in self._memories:
            self._memories[sites] = SiteMemory(
                self._known, sites, learns=False, other_sites=self._settings.other_sites
            )
        memory = self._memories[sites]
        return self._rig.choose_policy(model, memory, f"{label.id}/{seed}", next(iter(sites), None))

    def _open_env(self, site: Site, seed: int) -> AbstractAsyncContextManager[BrowserEnv]:
        options = browser_options(self._settings) | {"record_traffic": self._suite.records_traffic}
        return open_site(site, seed=seed, approve_write=self._approve, **options)

    async def _approve(self, write: Write) -> bool | Literal["only reads"]:
        """Nobody is asked: a write is sent only if the user has allowed it beforehand."""
        if self._settings.allow_writes or self._settings.may_wreck(write.endpoint):
            return True
        site = site_of_endpoint(write.endpoint)
        return "only reads" if self._store and self._store.only_reads(site, write) else False
