"""Train the student on what the store holds."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from filelock import FileLock, Timeout
from pydantic import ConfigDict, Field

from envs import SetupError
from webagent.api.students import require_torch
from webagent.memory.store import Store
from webagent.settings import Options, Settings

if TYPE_CHECKING:
    from webagent.training.trainer import Trainer

SAVE_SECONDS = 60
PASSES = 60
"""Training ends once it has drawn each example so often on average."""


class TrainingOptions(Options):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    minutes: float = Field(5, gt=0)
    fresh: bool = False
    """Whether to start from new weights, and not from those that are there."""
    rewards: bool = True
    """Whether what was practised, and so chosen by a site's checks, is learnt from."""

    @classmethod
    def checked(cls, **options: Any) -> Self:
        return super().checked(**{key: each for key, each in options.items() if each is not None})


@dataclass(frozen=True)
class TrainingReport:
    spent: float
    """The share of the work that is done."""
    examples: int
    updates: int
    loss: float
    seconds: float
    weights: Path

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"weights": str(self.weights)}


Watcher = Callable[[TrainingReport], object]


async def train(
    settings: Settings, options: TrainingOptions, watch: Watcher | None = None
) -> TrainingReport:
    require_torch()
    from webagent.training.trainer import EXAMPLES

    began = saved = time.monotonic()
    weights = settings.student_weights
    with (
        closing(existing_store(settings)) as store,
        open_trainer(settings, store, options) as trainer,
    ):
        if not trainer.replay.examples:
            raise SetupError(f"{settings.db} holds nothing to train on; run `webagent learn` first")
        loaded, drawn, spent = time.monotonic(), 0, 0.0
        try:
            while spent < 1:
                trainer.study(spent)
                drawn, now = drawn + EXAMPLES, time.monotonic()
                examples = len(trainer.replay.examples)
                by_time = (now - loaded) / (options.minutes * 60)
                spent = min(1, max(by_time, drawn / (PASSES * max(examples, EXAMPLES))))
                updates = trainer.student.schooling.updates
                report = TrainingReport(
                    spent, examples, updates, trainer.loss, now - began, weights
                )
                if now - saved >= SAVE_SECONDS:
                    saved = now
                    trainer.save(weights)
                if watch:
                    watch(report)
                await asyncio.sleep(0)
        finally:
            trainer.save(weights)
    return report


def existing_store(settings: Settings) -> Store:
    if not settings.db.exists():
        raise SetupError(f"there is no store at {settings.db}; run `webagent learn` first")
    return Store(settings.db)


@contextmanager
def open_trainer(
    settings: Settings, store: Store, options: TrainingOptions, bandit: bool = False
) -> Iterator[Trainer]:
    """The student with all that the store has to teach it. One job at a time may train it."""
    import torch

    from webagent.student.weights import Student
    from webagent.training.corpus import Corpus
    from webagent.training.replay import Replay
    from webagent.training.trainer import Trainer

    weights = settings.student_weights
    try:
        lock = FileLock(weights.with_name(f"{weights.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise SetupError(f"another job is training {weights}") from None
    except OSError as error:
        raise SetupError(f"cannot write {weights}: {error.strerror}") from None
    with lock:
        if settings.seed is not None:
            torch.manual_seed(settings.seed)
        resumes = weights.exists() and not options.fresh
        student = Student.load(weights) if resumes else Student()
        replay = Replay(settings.seed)
        corpus = Corpus(store, replay, student.schooling, rewards=options.rewards)
        corpus.read(1)  # which shows whether there is anything to learn
        trainer = Trainer(student, replay, corpus, bandit)
        if resumes:
            trainer.resume(weights)
        yield trainer
