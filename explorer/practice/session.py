"""A spell of practice: browsers take turns at the neediest tasks while the student studies."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

from envs import BrowserFailure, SiteUnavailable
from explorer.practice.exercise import Exercise
from explorer.practice.schedule import Point, Schedule
from webagent.episode import Episode
from webagent.evaluation.stage import EnvFactory, Stage
from webagent.evaluation.suites.suite import Task
from webagent.loop import finish_episode
from webagent.policies.policy import Policy
from webagent.settings import learning_seed
from webagent.training.corpus import Practised
from webagent.training.trainer import Trainer

VISIT_STEPS, VISIT_SECONDS = 60, 8
"""Moving to another task's page costs as much as several episodes, so a visit lasts a while."""
STREAK = 4
"""So many flawless first tries in a row end a visit."""
STUDY_SHARE = 0.3
FINAL_STUDY = 0.02
"""The share of the time, at its end, that goes to study alone."""
FAULTS_IN_A_ROW = 10


@dataclass
class Session:
    tasks: dict[str, Task]
    max_steps: int
    open_env: EnvFactory
    scratch: Path
    trainer: Trainer
    schedule: Schedule
    random: Random
    seconds: float
    episodes: int | None
    """A second budget, which does not depend on the machine."""
    redact: Callable[[str], str]
    on_exercise: Callable[[float, Point, list[Practised]], None]
    """Told the share of the budget spent, where practice stands, and the attempts to store."""
    began: float
    _studied: float = 0
    _played: int = 0
    _faults: int = 0
    _busy: set[str] = field(default_factory=set)

    async def run(self, workers: int) -> None:
        self._earlier = self.schedule.seconds
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(workers, len(self.tasks))):
                    group.create_task(self._work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        end = self._elapsed / (1 - FINAL_STUDY)
        while self._elapsed < min(end, self.seconds):
            self.trainer.study(1)
            await asyncio.sleep(0)
        self._report([], 1)

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def _progress(self) -> float:
        return max(self._elapsed / self.seconds, self._played / (self.episodes or math.inf))

    def _has_time(self) -> bool:
        return self._progress < 1 - FINAL_STUDY

    async def _work(self) -> None:
        async with aclosing(Stage(self.open_env)) as stage:
            while self._has_time():
                name = self.schedule.neediest(t for t in self.tasks if t not in self._busy)
                self._busy.add(name)
                began = self._elapsed - self._studied
                try:
                    await self._visit(name, stage, began)
                    self._faults = 0
                except BrowserFailure, SiteUnavailable:
                    self._faults += 1
                    if self._faults >= FAULTS_IN_A_ROW:
                        raise
                finally:
                    self.schedule.of(name).seconds += self._elapsed - self._studied - began
                    self._busy.remove(name)

    async def _visit(self, name: str, stage: Stage, began: float) -> None:
        standing = self.schedule.of(name)
        steps = standing.steps
        longest = min(VISIT_SECONDS, self.seconds / len(self.tasks))  # so that each gets its turn

        def has_time(visits: float) -> bool:
            seconds = self._elapsed - self._studied - began
            spent = max(seconds / longest, (standing.steps - steps) / VISIT_STEPS)
            return self._has_time() and spent < visits

        streak = 0
        while streak < STREAK and has_time(1):
            exercise = Exercise(
                partial(self._play, name, stage, learning_seed(self.random)),
                self.max_steps,
                self.trainer.student.network,
                standing,
                self.random,
                partial(has_time, 1.5),
            )
            await self._learn_from(exercise, self.tasks[name].label.sites[0])
            streak = streak + 1 if exercise.tries[0].reward >= 1 else 0

    async def _learn_from(self, exercise: Exercise, site: str) -> None:
        success, trainer = await exercise.run(), self.trainer
        first, schooling = exercise.tries[0], trainer.student.schooling
        attempts = [Practised(site, first.episode, first.reward)] * (first.reward <= 0)
        trainer.replay.experience += exercise.experience
        schooling.checked.add(site)
        if success:
            episode, reward, lessons = success
            trainer.replay.add_examples(site, lessons, reward)
            attempts.append(Practised(site, episode, reward))
            exercise.standing.kept += 1
            schooling.sites.add(site)
        while self._studied < STUDY_SHARE * self._elapsed:
            began = self._elapsed
            trainer.study(self._progress)
            self._studied += self._elapsed - began
        self._report(attempts, min(self._progress, 1 - FINAL_STUDY))

    async def _play(
        self, name: str, stage: Stage, seed: int, policy: Policy, max_steps: int
    ) -> tuple[Episode, float]:
        attempt = await self.tasks[name].begin(stage, seed, self.scratch)
        start = Episode(self.redact(attempt.goal), attempt.start)
        episode = await finish_episode(stage.env, policy, start, max_steps)
        if episode.failure:
            raise BrowserFailure(episode.failure)
        self._played += 1
        self.schedule.of(name).episodes += 1
        self.schedule.of(name).steps += len(episode.steps) + 1
        return episode, float((await attempt.score(episode)).reward or 0)

    def _report(self, attempts: list[Practised], progress: float) -> None:
        self.schedule.seconds = self._earlier + self._elapsed
        self.on_exercise(progress, self.schedule.point(self.tasks), attempts)
