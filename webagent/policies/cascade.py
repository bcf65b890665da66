"""Try the cheaper policy first."""

from envs import GiveUp
from webagent.episode import Decision, Episode
from webagent.policies.policy import Policy


class Cascade:
    """Hands the goal to the second policy if the first declines it before acting."""

    def __init__(self, first: Policy, second: Policy) -> None:
        self._current = first
        self._second = second

    async def decide(self, episode: Episode) -> Decision:
        decision = await self._current.decide(episode)
        declined = isinstance(decision.action, GiveUp) and not episode.steps
        if declined and self._current is not self._second:
            self._current = self._second
            return await self._current.decide(episode)
        return decision
