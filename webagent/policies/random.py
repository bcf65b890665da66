"""The baseline: any afforded action, with equal chance."""

from random import Random

from envs import GiveUp
from webagent.episode import Decision, Episode
from webagent.policies.affordances import afforded


class RandomPolicy:
    def __init__(self, seed: int | str) -> None:
        self._random = Random(seed)

    async def decide(self, episode: Episode) -> Decision:
        actions = afforded(episode.seen, episode.goal)
        action = self._random.choice(actions) if actions else GiveUp("The page has no controls.")
        return Decision(action, "random")
