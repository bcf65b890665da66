"""What the student's parts add on MiniWoB++, and how long it takes to decide.

    python -m benchmarks.student ablate --minutes 10 [--split miniwob.csv]
    python -m benchmarks.student score --db demos.db [--split miniwob.csv]
    python -m benchmarks.student latency --db demos.db

The split is the file miniwob.csv in the package browsergym-experiments.
"""

import asyncio
import csv
import time
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory

import typer

from envs import open_site
from webagent import Agent
from webagent.api.parts import browser_options
from webagent.api.students import lone_student
from webagent.episode import Decision, Episode
from webagent.evaluation.suites.bundled import MINIWOB_STEPS, miniwob_suite
from webagent.loop import finish_episode
from webagent.settings import Settings
from webagent.student.weights import Student

DEVELOPMENT_SEED = 100
LARGE_PAGES = {"shop": "Add the cheapest book to my basket", "tracker": "Show the open tickets"}

app = typer.Typer(help=__doc__)


@app.command()
def ablate(minutes: float = 10, split: Path | None = None, seeds: str = "0-4") -> None:
    """Practise from nothing with and without the bandit update, and score each and no practice."""
    with TemporaryDirectory() as folder:
        Student().save(untrained := Path(folder, "untrained.safetensors"))
        _score("hunches alone", seeds, split, student=untrained, look_ahead=False)
        for bandit in (True, False):
            db = Path(folder, f"{bandit}.db")
            tasks = _training_tasks(split)
            Agent(db=db, seed=1).practice_sync(
                "miniwob", minutes=minutes, tasks=tasks, bandit=bandit
            )
            print("With the bandit update" if bandit else "By cloning alone")
            score(db, split, seeds)


@app.command()
def score(db: Path = Path("demos.db"), split: Path | None = None, seeds: str = "0-4") -> None:
    """Score a store's student with and without looking ahead."""
    _score("looking ahead", seeds, split, db=db, look_ahead=True)
    _score("policy alone", seeds, split, db=db, look_ahead=False)


@app.command()
def latency(db: Path = Path("demos.db"), tasks: str = "*") -> None:
    """The processor time of a decision, from the observation to the action."""
    asyncio.run(_latency(Settings(db=db, policy="student"), tasks))


def _training_tasks(split: Path | None) -> tuple[str, ...]:
    rows = csv.DictReader(split.read_text().splitlines()) if split else []
    names = (row["task_name"] for row in rows if row["browsergym_split"] == "train")
    return tuple(name.removeprefix("miniwob.") for name in names)


def _score(title: str, seeds: str, split: Path | None, **options: object) -> None:
    with TemporaryDirectory() as folder:
        agent = Agent(policy="student", **options)
        records = agent.evaluate_sync("miniwob", seeds=seeds, out=folder, screenshots=False).records
    parts = {"all": records}
    if practised := _training_tasks(split):
        parts["training tasks"] = [each for each in records if each.task in practised]
        parts["other tasks"] = [each for each in records if each.task not in practised]
    for name, part in parts.items():
        success = fmean(each.success for each in part)
        strict = fmean(each.ending == "passed" for each in part)
        print(f"{title}, {name}: {success:.1%}, strict {strict:.1%}, {len(part)} episodes")


class Timed:
    def __init__(self, settings: Settings) -> None:
        self._policy = lone_student(settings)
        self.times: list[float] = []

    async def decide(self, episode: Episode) -> Decision:
        began = time.process_time()
        decision = await self._policy.decide(episode)
        self.times.append(1000 * (time.process_time() - began))
        return decision

    def report(self, title: str) -> None:
        times, self.times = self.times, []
        slow = quantiles(times, n=10, method="inclusive")[-1]
        print(f"{title}: median {median(times):.1f} ms, 90% under {slow:.1f}, of {len(times)}")


async def _latency(settings: Settings, tasks: str) -> None:
    timed = Timed(settings)
    async with open_site("miniwob/click-button", **browser_options(settings)) as env:
        server = env.site
        for task in miniwob_suite(tasks.split(",")).tasks:
            start = await env.switch(server.with_task(task.label.id), DEVELOPMENT_SEED)
            await finish_episode(env, timed, Episode(await env.goal(), start), MINIWOB_STEPS)
        timed.report("MiniWoB++")
        for site, goal in LARGE_PAGES.items():
            episode = await finish_episode(env, timed, Episode(goal, await env.switch(site)), 10)
            await timed.decide(episode)
            controls = max(len(step.before.elements) for step in episode.steps)
            timed.report(f"{site}, up to {controls} controls")


if __name__ == "__main__":
    app()
