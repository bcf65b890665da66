"""The lessons that are kept for training, and which of them to study next."""

from array import array
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from webagent.training.lessons import Lesson

EXPERIENCE_KEPT = 8000
NOVELTY = 6.0
"""The loss that a lesson is taken to have until it has been studied."""
BALANCE = 0.8
"""At 1 every group of examples would get the same attention, whatever its size."""


class Replay:
    """Examples are imitated. Experience, good or bad, teaches the value and the world model."""

    def __init__(self, seed: int | None = None) -> None:
        self.examples: list[Lesson] = []
        self.experience: deque[Lesson] = deque(maxlen=EXPERIENCE_KEPT)
        self._random = np.random.default_rng(seed)
        self._numbers: dict[str, int] = {}
        self._groups, self._rewards, self._losses = array("q"), array("d"), array("d")

    def add_examples(self, group: str, lessons: Sequence[Lesson], reward: float = 1) -> None:
        number = self._numbers.setdefault(group, len(self._numbers))
        self.examples += lessons
        self._groups.extend([number] * len(lessons))
        self._rewards.extend([reward] * len(lessons))
        self._losses.extend([NOVELTY] * len(lessons))

    def draw_examples(self, count: int) -> list[int]:
        """New and poorly known ones come up more often, and those with partial credit less."""
        if not self.examples:
            return []
        groups, rewards, losses = map(np.array, (self._groups, self._rewards, self._losses))
        best = np.zeros(len(self._numbers))
        np.maximum.at(best, groups, rewards)
        merits = (rewards / best[groups]) ** 4 + 0.01
        weights = merits / (np.bincount(groups, merits)[groups] + 3) ** BALANCE * (0.2 + losses)
        drawn: list[int] = self._random.choice(
            len(weights), count, p=weights / weights.sum()
        ).tolist()
        return drawn

    def draw_experience(self, count: int) -> list[Lesson]:
        held = len(self.experience)
        return [self.experience[i] for i in self._random.integers(held, size=count)] if held else []

    def note_losses(self, examples: Sequence[int], losses: NDArray[np.float32]) -> None:
        np.frombuffer(self._losses)[examples] = np.minimum(losses, 1)
