"""`webagent eval` and `webagent compare`."""

from pathlib import Path
from typing import Annotated

import typer

from webagent.cli.options import RUNNING, AsJson, Given, option, with_options

NOT_FOR_SUITES = ("site", "url", "seed", "frozen_memory")
INTERRUPTED = 130


@with_options({name: each for name, each in RUNNING.items() if name not in NOT_FOR_SUITES})
def evaluate(
    options: Given,
    suite: Annotated[str, typer.Argument(help="miniwob, sites, or a task file.")],
    tasks: Annotated[
        list[str] | None, option("--tasks", "Only the tasks whose ids match.", "GLOB")
    ] = None,
    seeds: Annotated[
        str | None, option("--seeds", "0-4 on miniwob, else 0, by default.", "FIRST-LAST")
    ] = None,
    split: Annotated[
        str | None, option("--split", "dev or test, on sites; by default both.", "NAME")
    ] = None,
    addresses: Annotated[
        list[str] | None, option("--address", "Where a task file's __NAME__ is.", "NAME=URL")
    ] = None,
    workers: Annotated[int | None, option("--workers", "Browsers at work at once.", "N")] = None,
    out: Annotated[
        Path | None, option("--out", "The run's folder, new or to be resumed.", "FOLDER")
    ] = None,
    screenshots: Annotated[
        bool | None,
        option("--screenshots/--no-screenshots", "On by default; off for random and student."),
    ] = None,
    retry_errors: Annotated[
        bool, option("--retry-errors", "When resuming, play again what a fault cut short.")
    ] = False,
    reveal_test: Annotated[
        bool, typer.Option("--reveal-test", help="Keep the test split's transcripts too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Measure the agent on a suite of tasks, and write a report."""
    import asyncio
    import json

    from envs import SetupError
    from webagent.api import evaluation
    from webagent.cli.scoreboard import Scoreboard

    if malformed := [address for address in addresses or () if "=" not in address]:
        raise SetupError(f"--address {malformed[0]} has no name; write it as NAME=URL")
    board = Scoreboard(stderr=as_json)
    run = evaluation.evaluate(
        suite,
        watch=board.show_progress,
        tasks=tasks or (),
        seeds=seeds,
        split=split,
        addresses=dict(address.split("=", 1) for address in addresses or ()),
        workers=workers,
        out=out,
        screenshots=screenshots,
        retry_errors=retry_errors,
        reveal_test=reveal_test,
        **options,
    )
    try:
        summary = asyncio.run(run)
    except KeyboardInterrupt:
        board.show_interruption()
        raise typer.Exit(INTERRUPTED) from None
    finally:
        board.end_progress()
    board.show_summary(summary)
    if as_json:
        print(json.dumps(summary.as_json()))
    raise typer.Exit(0 if summary.complete and not summary.errors else 1)


def compare(
    first: Annotated[Path, typer.Argument(help="The folder of a run.")],
    second: Annotated[Path, typer.Argument(help="That of another, on the same suite.")],
    as_json: AsJson = False,
) -> None:
    """Compare two evaluations, episode by episode."""
    import json

    from webagent.cli.scoreboard import Scoreboard
    from webagent.evaluation.summary import Comparison

    comparison = Comparison.of(first, second)
    if as_json:
        print(json.dumps(comparison.as_json()))
    else:
        Scoreboard(stderr=False).show_comparison(comparison)
