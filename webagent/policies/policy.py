"""What chooses the next action."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from typing import Protocol

from envs import Observation
from webagent.episode import Decision, Episode

Decisions = AsyncIterator[Decision]


class Policy(Protocol):
    """A policy serves one episode, so it may keep notes between decisions."""

    async def decide(self, episode: Episode) -> Decision: ...


class Procedure(ABC):
    """A policy written as straight-line code: after each `yield`, `seen` shows the result."""

    episode: Episode
    _decisions: Decisions | None = None

    @abstractmethod
    def proceed(self) -> Decisions:
        """Yield decisions, the last of which ends the episode."""

    @property
    def seen(self) -> Observation:
        return self.episode.seen

    async def decide(self, episode: Episode) -> Decision:
        self.episode = episode
        self._decisions = self._decisions or self.proceed()
        return await anext(self._decisions)
