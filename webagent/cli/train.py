"""`webagent train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from webagent.cli.options import MODEL, STORE, STUDENT, AsJson, Given, option, with_options

if TYPE_CHECKING:
    from webagent.api.training import TrainingReport

Fresh = Annotated[
    bool, option("--fresh", "Start anew, and replace the weights that are there.", lifts_guard=True)
]
Seed = Annotated[int | None, option("--seed", "Seeds the weights and what is drawn.", "N")]


@with_options(STORE | STUDENT | {"model": MODEL["model"]})
def train(
    options: Given,
    minutes: Annotated[
        float | None, option("--minutes", "Train for at most this long; 5 by default.", "M")
    ] = None,
    llm: Annotated[
        bool, option("--llm", "Instead, tune the embedded language model with LoRA.")
    ] = False,
    out: Annotated[
        Path | None, option("--out", "With --llm, the new model's folder.", "FOLDER")
    ] = None,
    no_rewards: Annotated[bool, option("--no-rewards", "Leave out what `practice` kept.")] = False,
    fresh: Fresh = False,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Train the student, or the embedded language model, on the store."""
    import asyncio
    import json

    from envs import SetupError
    from webagent.api import distilling, training
    from webagent.cli.meter import Meter
    from webagent.settings import Settings

    if out and not llm:
        raise SetupError("--out goes with --llm; the student's file is named with --student")
    settings = Settings.checked(seed=seed, **options)
    given = {"minutes": minutes, "fresh": fresh, "rewards": not no_rewards}

    def show(report: TrainingReport) -> None:
        tally = f"{report.examples:,} examples, {report.updates:,} updates, loss {report.loss:.2f}"
        meter.show(report.spent, tally)

    with Meter(stderr=as_json) as meter:
        report = asyncio.run(
            distilling.distil(
                settings, distilling.DistillingOptions.checked(out=out, **given), show
            )
            if llm
            else training.train(settings, training.TrainingOptions.checked(**given), show)
        )
    use = f"--model local:{report.weights}" if llm else "--policy student"
    meter.say(f"Saved {report.weights}; use it with {use}.")
    if as_json:
        print(json.dumps(report.as_json()))
