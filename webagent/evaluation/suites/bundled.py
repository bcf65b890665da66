"""The suites on sites that come with the project."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import cast

from envs import tasks
from envs.sites.miniwob import MiniWoB, miniwob_tasks
from webagent.episode import Episode
from webagent.evaluation.stage import Stage
from webagent.evaluation.suites.suite import Attempt, Label, Score, Suite, digest, select
from webagent.settings import EVALUATION_SEEDS

REAL_TIME_TASKS = {"button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"}
"""BrowserGym's protocol leaves these out, and allows ten steps."""
MINIWOB_STEPS = 10


def miniwob_suite(globs: Sequence[str]) -> Suite:
    names = [n for n in miniwob_tasks() if n not in REAL_TIME_TASKS and not n.startswith("flight.")]
    chosen = [_MiniWoBTask(name) for name in sorted(select(names, globs))]
    content = f"{version('miniwob')} {chosen}"
    return Suite("miniwob", chosen, content, EVALUATION_SEEDS, MINIWOB_STEPS)


def sites_suite(globs: Sequence[str], split: tasks.Split | None) -> Suite:
    known = tasks.load_tasks(split)
    ids = select([task.id for task in known], globs)
    chosen = [task for task in known if task.id in ids]
    content = repr([(task.id, task.goal, task.terms.answer, task.terms.path) for task in chosen])
    return Suite("sites", [_SitesTask(task) for task in chosen], content)


@dataclass(frozen=True)
class _MiniWoBTask:
    name: str

    @property
    def label(self) -> Label:
        return Label(self.name, self.name, (f"miniwob/{self.name}",))

    async def begin(self, stage: Stage, seed: int, run_folder: Path) -> Attempt:
        server = cast(MiniWoB, await stage.site("miniwob/click-button"))  # it serves every task
        start = await stage.enter(server.with_task(self.name), seed)

        async def score(episode: Episode) -> Score:
            check = await stage.env.check()
            reward = (check and check.reward) or 0
            ended = episode.seen.finished
            return Score(
                reward, f"the page gave {reward:g}" if ended else "the page gave no reward"
            )

        return Attempt(await stage.env.goal() or "", start, score)


@dataclass(frozen=True)
class _SitesTask:
    task: tasks.Task

    @property
    def label(self) -> Label:
        task = self.task
        definition = digest(task.goal, task.terms.answer, task.terms.path)
        return Label(task.id, task.template, task.sites, task.split, definition)

    async def begin(self, stage: Stage, seed: int, run_folder: Path) -> Attempt:
        trial = self.task.set_up({name: await stage.site(name) for name in self.task.sites})

        async def score(episode: Episode) -> Score:
            outcome = tasks.Outcome(episode.status, episode.answer, episode.seen.url)
            verdict = await asyncio.to_thread(trial.check, outcome)
            return Score(verdict.passed, verdict.reason)

        start = await stage.enter(trial.site, seed)
        return Attempt(self.task.goal, start, score, self.task.user_answer)
