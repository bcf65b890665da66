"""The workers of a job. They hold no state: each takes an errand and brings back findings."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from envs import DEFAULT_SEED, NOT_LOADED, Action, BrowserFailure, Env, Observation
from explorer.frontier import Lead
from explorer.kit import Kit
from webagent.memory.findings import Findings
from webagent.models.model import ModelFailure, Scorer, Usage, require_answer


@dataclass(frozen=True)
class Errand:
    """A piece of exploring. It can be pickled, so it can be run in any process."""

    work: Callable[[Kit], Awaitable[Findings]]
    lead: Lead | None = None

    async def run(self, kit: Kit) -> Findings:
        try:
            findings = await self.work(replace(kit, env=(env := _WatchedEnv(kit.env))))
            if env.in_doubt:  # what a site that is down or signed out showed must not be learnt
                await kit.env.reset(DEFAULT_SEED)
            return findings
        except ModelFailure, BrowserFailure:  # an episode does not say which cut it short
            if not isinstance(kit.model, Scorer):
                await require_answer(kit.model)
            raise


class _WatchedEnv:
    """Notes whether, since the last reset, a page has failed to load or asked for a password."""

    def __init__(self, env: Env) -> None:
        self._env = env
        self.in_doubt = False

    async def reset(self, seed: int = 0) -> Observation:
        self.in_doubt = False
        return await self._env.reset(seed)

    async def observe(self) -> Observation:
        return await self._env.observe()

    async def step(self, action: Action) -> Observation:
        seen = await self._env.step(action)
        self.in_doubt |= NOT_LOADED in (seen.error or "")
        self.in_doubt |= any(element.input_type == "password" for element in seen.elements)
        return seen


class Crew(Protocol):
    @property
    def size(self) -> int:
        """How many errands it can run at once."""

    @property
    def usage(self) -> Usage:
        """What its errands have spent of the model."""

    async def run(self, errand: Errand) -> Findings: ...


class LocalCrew:
    """Workers in this process, one for each kit. The kits share one model."""

    def __init__(self, kits: Sequence[Kit]) -> None:
        self.size = len(kits)
        self._idle = list(kits)
        self._model = kits[0].model
        self._spent_before = self._model.usage

    @property
    def usage(self) -> Usage:
        return self._model.usage - self._spent_before

    async def run(self, errand: Errand) -> Findings:
        kit = self._idle.pop()
        try:
            return await errand.run(kit)
        finally:
            self._idle.append(kit)
