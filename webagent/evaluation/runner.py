"""Play a suite's episodes on several workers, and keep each as it ends."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from envs import BrowserEnv, BrowserFailure, Env, GiveUp, SetupError, SiteUnavailable, Stop
from webagent.episode import Episode
from webagent.evaluation.folder import RunFolder
from webagent.evaluation.metering import SharedModel
from webagent.evaluation.results import Claim, Record, Transcript
from webagent.evaluation.screenshots import Album
from webagent.evaluation.stage import EnvFactory, Stage
from webagent.evaluation.suites.suite import Attempt, Label, Score, Suite, Task
from webagent.loop import Asker, run_episode
from webagent.memory.records import without_passwords
from webagent.models.model import Model, Usage
from webagent.policies.policy import Policy

ERRORS_IN_A_ROW = 10
"""After so many, something is down, and the rest of the run waits to be resumed."""
LONGEST_BATCH = 5
CLAIMS: dict[type, Claim] = {Stop: "done", GiveUp: "infeasible"}

PolicyForTask = Callable[[Label, int, Model | None], Policy]
"""Makes the policy for one episode from its task's label, its seed and the model."""


@dataclass(frozen=True)
class Job:
    number: int
    task: Task
    seed: int
    earlier_errors: tuple[str, ...] = ()


def jobs_left(suite: Suite, finished: Sequence[Record], retry_errors: bool) -> list[Job]:
    records = {record.number: record for record in finished}
    jobs = []
    for number, (task, seed) in enumerate(product(suite.tasks, suite.seeds), 1):
        if (record := records.get(number)) is None:
            jobs.append(Job(number, task, seed))
        elif retry_errors and record.error:
            jobs.append(Job(number, task, seed, (*record.earlier_errors, record.error)))
    return jobs


@dataclass
class _Play:
    """An episode as far as it has got."""

    model: Model | None
    began: float = field(default_factory=time.monotonic)
    album: Album = field(default_factory=Album)
    episode: Episode | None = None
    score: Score = field(default=Score(None))
    error: str | None = None


@dataclass
class Runner:
    open_env: EnvFactory
    equip: Callable[[BrowserEnv], Env]
    make_policy: PolicyForTask
    model: SharedModel | None
    folder: RunFolder
    max_steps: int
    screenshots: bool
    vision: bool
    sealed_split: str | None
    """Of this split only the scores are kept, so that nobody tunes on its failures."""
    redact: Callable[[str], str]
    on_record: Callable[[Record], None]
    out_of_tokens: bool = field(default=False, init=False)
    """Whether the cap on tokens has left episodes to be played."""
    _errors_in_a_row: int = field(default=0, init=False)

    async def run(self, jobs: Sequence[Job], workers: int) -> None:
        # Neighbours share a page or a site, so a worker takes a few at a time.
        size = max(1, min(LONGEST_BATCH, len(jobs) // workers))
        batches = (jobs[at : at + size] for at in range(0, len(jobs), size))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(self._work(batches))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _work(self, batches: Iterator[Sequence[Job]]) -> None:
        async with aclosing(Stage(self.open_env)) as stage:
            for job in (job for batch in batches for job in batch):
                if self._errors_in_a_row >= ERRORS_IN_A_ROW:
                    return
                if self._stops_at_cap():
                    return
                play = _Play(self.model.share() if self.model else None)
                try:
                    await self._play(job, stage, play)
                except (BrowserFailure, SiteUnavailable) as fault:
                    play.error = str(fault)
                except SetupError:
                    raise
                except Exception as fault:  # whatever broke, it is counted and the run goes on
                    play.error = repr(fault)
                    await stage.aclose()
                if play.episode and play.episode.failure and self._stops_at_cap():
                    return  # no fault of the agent's, so it is played anew on resuming
                self._errors_in_a_row = self._errors_in_a_row + 1 if play.error else 0
                self._keep(job, play)

    def _stops_at_cap(self) -> bool:
        self.out_of_tokens = self.model is not None and self.model.spent
        return self.out_of_tokens

    async def _play(self, job: Job, stage: Stage, play: _Play) -> None:
        attempt = await job.task.begin(stage, job.seed, self.folder.path)
        play.began = time.monotonic()
        env = self.equip(stage.env)
        start = await env.observe() if self.vision else attempt.start
        play.episode = episode = Episode(self.redact(attempt.goal), start)
        policy = self.make_policy(job.task.label, job.seed, play.model)
        photograph = self.screenshots and not self._is_sealed(job)
        if photograph:
            await play.album.add(stage.env)
        steps = run_episode(env, policy, episode, self.max_steps, self._user(attempt))
        async for episode in steps:
            play.episode, play.error = episode, episode.failure
            if photograph and not episode.failure:
                await play.album.add(stage.env)
        if not episode.failure:
            play.score = await attempt.score(episode)

    def _user(self, attempt: Attempt) -> Asker | None:
        async def answer(question: str) -> str:
            return self.redact(attempt.user_answer or "")

        return answer if attempt.user_answer else None

    def _keep(self, job: Job, play: _Play) -> None:
        label, usage = job.task.label, play.model.usage if play.model else Usage()
        episode = play.episode and without_passwords(play.episode)
        steps = episode.steps if episode else ()
        claim = CLAIMS.get(type(steps[-1].action)) if steps else None
        words: dict[str, Any] = {}
        transcript = None
        if episode and not self._is_sealed(job):
            answer = (
                episode.answer if episode.status != "error" and not episode.seen.finished else ""
            )
            words = {
                "goal": episode.goal,
                "answer": answer,
                "reason": self.redact(play.score.reason),
            }
            transcript = Transcript.of(episode, play.album.pictures)
        record = Record(
            number=job.number,
            task=label.id,
            seed=job.seed,
            group=label.group,
            split=label.split,
            definition=label.definition,
            checkable=label.checkable,
            claim=claim,
            reward=play.score.reward,
            error=play.error and self.redact(play.error),
            earlier_errors=job.earlier_errors,
            steps=len(steps),
            sources=Counter(step.decision.source for step in steps),
            failed_actions=sum(step.after.error is not None for step in steps),
            model_calls=usage.calls,
            prompt_tokens=usage.prompt_tokens,
            completion_tokens=usage.completion_tokens,
            seconds=round(time.monotonic() - play.began, 3),
            **words,
        )
        self.folder.add(record, transcript)
        self.on_record(record)

    def _is_sealed(self, job: Job) -> bool:
        return self.sealed_split is not None and job.task.label.split == self.sealed_split
