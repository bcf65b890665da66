"""One goal, from its first step to its result."""

import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from envs import Check, SetupError
from envs.observation import after_sending
from relabeler.relabeler import Verdict
from webagent.api.answers import read_answer
from webagent.api.events import Event, Result, Started
from webagent.api.judging import judge_run
from webagent.api.rig import Rig
from webagent.api.session import Session
from webagent.api.steering import Steered, Steering
from webagent.episode import Episode, Status
from webagent.loop import Asker, run_episode
from webagent.memory.records import without_passwords
from webagent.memory.retrieval import SiteMemory
from webagent.models.model import Model, Usage
from webagent.settings import LEARNING_SEEDS


@dataclass
class Attempt:
    rig: Rig
    session: Session
    model: Model | None
    ask: Asker | None
    steering: Steering
    began: float

    def __post_init__(self) -> None:
        self._spent_before = self.model.usage if self.model else Usage()
        self._follows_up = not self.session.fresh

    @property
    def usage(self) -> Usage:
        return self.model.usage - self._spent_before if self.model else Usage()

    async def events(self, goal: str) -> AsyncGenerator[Event]:
        settings, session = self.rig.settings, self.session
        site, name = settings.site_name, self.model.name if self.model else "none"
        store = session.store if settings.memory else None
        memory = SiteMemory(store, [site], self._learns, settings.other_sites)
        policy = Steered(self.rig.choose_policy(self.model, memory, session.seed), self.steering)
        env, check = self.rig.equip(session.browser), None
        episode = Episode(goal, await env.observe(), earlier=tuple(session.earlier))
        session.fresh, sent_before = False, len(session.browser.sent)
        yield Started(goal, episode.start, tuple(memory.examples(goal, episode.start)))
        try:
            async for longer in run_episode(
                env, policy, episode, settings.max_steps, self.ask, self.steering.corrections
            ):
                episode = without_passwords(longer)
                if episode.failure:
                    break
                yield (step := episode.steps[-1])
                if step.held_write and session.gate.approver is None:
                    break
            check = None if episode.failure else await session.browser.check()
        except SetupError as error:  # such as credit that runs out just after a payment
            episode = replace(episode, failure=str(error))
            raise type(error)(episode.answer) from error
        finally:  # an interrupted run may have changed the site, so it is stored too
            session.lost = episode.failure is not None
            if unseen := session.browser.sent[sent_before + len(episode.sent) :]:
                failure = after_sending(episode.failure or "Interrupted", unseen)
                episode = replace(episode, failure=failure)
            session.earlier.append((episode.goal, episode.answer))
            with _telling_outcome(episode):
                number = session.store.add_episode(site, episode, name, check, self._learns)
        status, answer, data = self._outcome(episode, check)
        with _telling_outcome(episode):
            verdict = await self._consider(episode) if status == "done" else None
        seconds = time.monotonic() - self.began
        yield Result(
            episode.goal, status, answer, number, episode.steps, name, self.usage, seconds, check,
            data, verdict,
        )  # fmt: skip

    @property
    def _learns(self) -> bool:
        """Nothing is learnt from a bundled site's episode that an evaluation may play."""
        settings = self.rig.settings
        measured = settings.url is None and self.session.seed not in LEARNING_SEEDS
        return settings.memory and not (settings.frozen_memory or measured)

    def _outcome(self, episode: Episode, check: Check | None) -> tuple[Status, str, Any]:
        # A site that ends the episode leaves the agent no claim to make, so its score stands.
        if episode.seen.finished and check and check.reward is not None and check.reward <= 0:
            return "infeasible", "The site ended the episode as failed.", None
        if self.rig.answer_schema is None or episode.status != "done":
            return episode.status, episode.answer, None
        try:
            return "done", episode.answer, read_answer(episode.answer, self.rig.answer_schema)
        except ValueError as problem:
            return "infeasible", episode.owning_up(f"{episode.answer}\nBut {problem}"), None

    async def _consider(self, episode: Episode) -> Verdict | None:
        """Add the run to memory if it passes the filter. A follow-up cannot stand on its own."""
        if self._follows_up or self.rig.policy or not self._learns:
            return None
        settings = self.rig.settings
        verdict = await judge_run(episode, settings, self.model, self.session.browser)
        if verdict and verdict.kept:
            self.session.store.add_run(settings.site_name, episode)
        return verdict


@contextmanager
def _telling_outcome(episode: Episode) -> Iterator[None]:
    """A fault after the last step must not hide what was done, or the user would do it again."""
    try:
        yield
    except SetupError as error:
        raise SetupError(f"{error}. The run ended as {episode.status}: {episode.answer}") from error
