"""Fine-tune the embedded language model on the store's demonstrations."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from envs import SetupError, Stop
from webagent.api.parts import MODEL_FILES
from webagent.api.students import require_torch
from webagent.api.training import TrainingOptions, TrainingReport, Watcher, existing_store
from webagent.api.training_rows import training_rows
from webagent.memory.store import Store
from webagent.models.hub import model_folder
from webagent.policies.scoring import FINISH, render_scoring_prompt
from webagent.settings import LOCAL_PREFIX, Settings

if TYPE_CHECKING:
    from webagent.training.lora import Row

PASSES = 3


class DistillingOptions(TrainingOptions):
    out: Path | None = None
    """The new model's folder; by default beside the store."""


async def distil(
    settings: Settings, options: DistillingOptions, watch: Watcher | None = None
) -> TrainingReport:
    began, out = time.monotonic(), options.out or Path(f"{settings.db}.llm")
    _check(settings, out, options.fresh)
    from webagent.training.lora import Tuner

    with closing(existing_store(settings)) as store:
        rows = list(_rows(store))
    if not rows:
        raise SetupError(f"{settings.db} holds no demonstrations; run `webagent learn` first")
    base = model_folder(settings.model.removeprefix(LOCAL_PREFIX), MODEL_FILES)
    if base.resolve() == out.resolve():
        raise SetupError(f"{out} is the model being tuned; name another folder with --out")
    tuner = Tuner(base, rows, settings.seed)
    loaded, spent = time.monotonic(), 0.0
    try:
        while spent < 1:
            tuner.study(spent)
            now = time.monotonic()
            by_time = (now - loaded) / (options.minutes * 60)
            spent = min(1, max(by_time, tuner.studied / (PASSES * tuner.rows)))
            report = TrainingReport(spent, tuner.rows, tuner.updates, tuner.loss, now - began, out)
            if watch:
                watch(report)
            await asyncio.sleep(0)
    finally:
        tuner.save(out)
    return report


def _check(settings: Settings, out: Path, overwrites: bool) -> None:
    if not settings.embedded:
        raise SetupError("only a local: model can be tuned here; for others, see `demos export`")
    require_torch("tuning")
    if out.is_file() or not out.parent.is_dir():
        raise SetupError(f"cannot write {out}; name a folder in one that exists")
    if out.exists() and any(out.iterdir()) and not overwrites:
        raise SetupError(f"{out} is not empty; name another with --out, or add --fresh")


def _rows(store: Store) -> Iterator[Row]:
    """Each step twice: as the model scores it, and as it writes it after its rationale."""
    from webagent.training.lora import Row

    for number in store.numbers_in_use():
        episode = store.demonstration(number).episode
        for taken, step in enumerate(episode.steps):
            if not step.after.error:
                prompt = render_scoring_prompt(replace(episode, steps=episode.steps[:taken]), ())
                words = FINISH if isinstance(step.action, Stop) else step.description
                yield Row(prompt, f" {words}\n")
    for row in training_rows(store, None, "trl"):
        yield Row(row["prompt"], row["completion"][0]["content"])
