"""Practise a suite: its options, its browsers, and what is saved on the way."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from pydantic import Field, ValidationError

from envs import BrowserEnv, SetupError, Site, Write, open_site
from envs.files import write_privately
from explorer.practice.schedule import Point, Schedule
from webagent.api.parts import browser_options
from webagent.api.students import require_torch
from webagent.api.training import SAVE_SECONDS, TrainingOptions, open_trainer
from webagent.evaluation.plan import Plan
from webagent.evaluation.suites.suite import Suite
from webagent.memory.store import Store
from webagent.settings import MAX_WORKERS, Settings

if TYPE_CHECKING:
    from webagent.training.corpus import Practised

CURVE_POINTS = 12


class PracticeOptions(TrainingOptions):
    minutes: float = Field(10, gt=0)
    episodes: int | None = Field(None, ge=1)
    tasks: tuple[str, ...] | str = ()
    workers: int | None = Field(None, ge=1, le=MAX_WORKERS)
    bandit: bool = False


@dataclass(frozen=True)
class PracticeReport:
    spent: float
    """The share of the budget that is spent."""
    now: Point
    tasks: int
    curve: list[Point]
    """Since the student's first practice of this suite."""
    weights: Path

    def as_json(self) -> dict[str, Any]:
        curve = [point.model_dump() for point in self.curve]
        return self.now.model_dump() | {
            "tasks": self.tasks,
            "curve": curve,
            "weights": str(self.weights),
        }


async def practise(
    settings: Settings,
    suite: str | os.PathLike[str],
    options: PracticeOptions,
    watch: Callable[[PracticeReport], object] | None = None,
) -> PracticeReport:
    began = time.monotonic()
    loaded = _suite(settings, os.fspath(suite), options)
    require_torch()
    from explorer.practice.session import Session
    from webagent.training.corpus import keep_practice

    weights, tasks = settings.student_weights, {task.label.id: task for task in loaded.tasks}
    schedule_file = weights.with_name(f"{weights.stem}.{loaded.name}.json")
    resumes = weights.exists() and not options.fresh
    schedule = _read_schedule(schedule_file) if resumes else Schedule()
    unsaved: list[Practised] = []
    saved, charted = began, 0

    def save() -> None:
        keep_practice(store, unsaved)
        unsaved.clear()
        trainer.save(weights)
        write_privately(schedule_file, [schedule.model_dump_json()])

    def on_exercise(spent: float, now: Point, attempts: list[Practised]) -> None:
        nonlocal saved, charted
        unsaved.extend(attempts)
        if (part := int(spent * CURVE_POINTS)) > charted:
            charted = part
            schedule.curve.append(now)
        if time.monotonic() - saved >= SAVE_SECONDS:
            saved = time.monotonic()
            save()
        if watch:
            watch(PracticeReport(spent, now, len(tasks), schedule.curve, weights))

    def open_env(site: Site, seed: int) -> AbstractAsyncContextManager[BrowserEnv]:
        seeing = browser_options(settings.model_copy(update={"policy": "student"}))
        return open_site(site, seed=seed, approve_write=approve, **seeing)

    async def approve(write: Write) -> bool:
        return settings.may_wreck(write.endpoint)

    with (
        closing(Store(settings.db)) as store,
        TemporaryDirectory() as scratch,
        open_trainer(settings, store, options, bandit=options.bandit) as trainer,
    ):
        store.require_writable()
        prescribed = None if "max_steps" in settings.model_fields_set else loaded.max_steps
        session = Session(
            tasks,
            prescribed or settings.max_steps,
            open_env,
            Path(scratch),
            trainer,
            schedule,
            Random(None if settings.seed is None else f"{settings.seed} {schedule.seconds}"),
            options.minutes * 60,
            options.episodes,
            settings.redact,
            on_exercise,
            began,
        )
        try:
            await session.run(options.workers or _default_workers(loaded))
        finally:
            save()
    return PracticeReport(1, schedule.point(tasks), len(tasks), schedule.curve, weights)


def _suite(settings: Settings, name: str, options: PracticeOptions) -> Suite:
    """Of `sites` only the development split, so that the test split stays unseen."""
    split = "dev" if name == "sites" else None
    suite = Plan.checked(suite=name, tasks=options.tasks, split=split).load_suite()
    if not suite.live:
        return suite
    settings.require_no_sign_in_for(suite.sites)
    if not settings.disposable_site or (settings.url and {*suite.sites} != {settings.site_name}):
        raise SetupError(
            "practice tries actions at random, so a task file's sites must be copies whose data "
            "may be wrecked; if they are, add --disposable-site (to an Agent with no url)"
        )
    return suite


def _read_schedule(path: Path) -> Schedule:
    try:
        return Schedule.model_validate_json(path.read_bytes()) if path.exists() else Schedule()
    except ValidationError:
        raise SetupError(f"{path} is damaged; delete it to practise with a new schedule") from None


def _default_workers(suite: Suite) -> int:
    """One browser can work while another waits for a frame to be drawn."""
    return 1 if suite.live else 2
