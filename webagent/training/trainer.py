"""Gradient steps on the student."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import torch
from safetensors import SafetensorError
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as surprise

from webagent.student.weights import Student, read_tensors, write_tensors
from webagent.training.corpus import Corpus
from webagent.training.lessons import Lesson
from webagent.training.optimiser import Optimiser
from webagent.training.replay import Replay

EXAMPLES, EXPERIENCE, BATCHES = 88, 40, 4
"""So many lessons are drawn at once, and split by the size of their pages to save padding."""
FINAL_RATE = 0.1
VALUE_WEIGHT, WORLD_WEIGHT, BANDIT_WEIGHT = 0.3, 0.1, 0.3


class Trainer:
    def __init__(
        self, student: Student, replay: Replay, corpus: Corpus | None = None, bandit: bool = False
    ) -> None:
        self.student, self.replay, self._corpus = student, replay, corpus
        self._recent_losses: deque[float] = deque(maxlen=50)
        self._bandit = bandit
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        network = student.network.to(self._device)
        self._optimiser = Optimiser(network)

    @property
    def loss(self) -> float:
        """The mean over the examples drawn lately."""
        return fmean(self._recent_losses or [0])

    def study(self, progress: float) -> None:
        """Take a few steps. The rate falls as `progress` goes from a half to 1."""
        pace = max(FINAL_RATE, min(1, 2 * (1 - progress)))
        replay = self.replay
        if self._corpus:  # each draw finds as many new examples as it takes
            self._corpus.read(EXAMPLES)
        drawn: list[tuple[Lesson, int | None]] = [
            *((replay.examples[index], index) for index in replay.draw_examples(EXAMPLES)),
            *((lesson, None) for lesson in replay.draw_experience(EXPERIENCE)),
        ]
        drawn.sort(key=lambda pair: len(pair[0].scene.nodes))
        size = len(drawn) // BATCHES
        self.student.network.train()
        for batch in torch.randperm(BATCHES if size else 0).tolist():
            lessons, indices = zip(*drawn[batch * size : (batch + 1) * size], strict=True)
            imitated = [index is not None for index in indices]
            loss, cloning = self._loss(lessons, self._tensor(imitated))
            self._optimiser.descend(loss, pace)
            self.student.schooling.updates += 1
            if any(imitated):
                losses = cloning.detach().cpu().numpy()[imitated]
                replay.note_losses([index for index in indices if index is not None], losses)
                self._recent_losses.append(float(losses.mean()))
        self.student.network.eval()

    def save(self, weights: Path) -> None:
        self.student.save(weights)
        write_tensors(_beside(weights), self._optimiser.state)

    def resume(self, weights: Path) -> None:
        with suppress(OSError, SafetensorError):  # it only tempers the first updates
            self._optimiser.restore(read_tensors(_beside(weights))[0])

    def _loss(self, lessons: Sequence[Lesson], imitated: Tensor) -> tuple[Tensor, Tensor]:
        """The whole loss, and what imitating each lesson would cost."""
        network, each = self.student.network, torch.arange(len(lessons))
        reading = network.read([lesson.scene for lesson in lessons])
        forecast = network.foresee(reading, [lesson.menu for lesson in lessons])
        targets = torch.tensor([lesson.menu.target for lesson in lessons])
        moves = torch.tensor([lesson.move for lesson in lessons])
        cloning = -reading.targets[each, targets] - forecast.moves[each, moves]
        effects = self._tensor([lesson.effects for lesson in lessons])
        world = surprise(forecast.effects[each, moves], effects, reduction="sum")
        outcomes = self._tensor([(lesson.value, lesson.value_after) for lesson in lessons])
        values = torch.stack([reading.value, forecast.value[each, moves]], 1)
        value = surprise(values, outcomes.nan_to_num(), ~outcomes.isnan(), reduction="sum")
        loss = cloning @ imitated + WORLD_WEIGHT * world + VALUE_WEIGHT * value
        if self._bandit:
            # The gradient of the expected shaped reward. It fades for what the policy has dropped.
            advantages = self._tensor([lesson.advantage for lesson in lessons])
            loss = loss - BANDIT_WEIGHT * (-cloning).exp() @ advantages
        return loss / len(lessons), cloning

    def _tensor(self, values: Sequence[object]) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self._device)


def _beside(weights: Path) -> Path:
    return weights.with_name(f"{weights.stem}.optimiser.safetensors")
