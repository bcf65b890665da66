"""`webagent practice`."""

from typing import TYPE_CHECKING, Annotated

import typer

from webagent.cli.options import (
    ACCESS,
    BROWSER,
    POLICY,
    SITE,
    STORE,
    STUDENT,
    AsJson,
    Given,
    option,
    with_options,
)
from webagent.cli.train import Fresh, Seed

if TYPE_CHECKING:
    from explorer.practice.schedule import Point
    from webagent.api.practice import PracticeReport

BAR = 30
OWN = {"disposable_site": SITE["disposable_site"], "max_steps": POLICY["max_steps"]}
SIGN_IN = {name: ACCESS[name] for name in ("storage_state", "http_auth", "secrets")}


@with_options(STORE | STUDENT | OWN | BROWSER | SIGN_IN)
def practice(
    options: Given,
    suite: Annotated[str, typer.Argument(help="miniwob, sites, or a task file.")],
    minutes: Annotated[
        float | None, option("--minutes", "Practise for this long; 10 by default.", "M")
    ] = None,
    episodes: Annotated[
        int | None, option("--episodes", "End sooner, after about this many.", "N")
    ] = None,
    tasks: Annotated[
        list[str] | None, option("--tasks", "Only the tasks whose ids match.", "GLOB")
    ] = None,
    workers: Annotated[int | None, option("--workers", "Browsers at work at once.", "N")] = None,
    bandit: Annotated[
        bool | None,
        option("--bandit/--no-bandit", "Also learn from shaped rewards; off by default."),
    ] = None,
    fresh: Fresh = False,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Attempt a suite's own goals, and train the student on what its checks pass."""
    import asyncio
    import json

    from webagent.api.practice import PracticeOptions, practise
    from webagent.cli.meter import Meter
    from webagent.settings import Settings

    settings = Settings.checked(seed=seed, **options)
    plan = PracticeOptions.checked(
        minutes=minutes, episodes=episodes, tasks=tasks, workers=workers, bandit=bandit, fresh=fresh
    )

    def show(report: PracticeReport) -> None:
        now = report.now
        meter.show(
            report.spent,
            f"{now.episodes:,} episodes, {now.kept:,} kept, {now.solved} of {report.tasks} tasks "
            f"solved once, {now.success:.0%} at the first try",
        )

    with Meter(stderr=as_json) as meter:
        report = asyncio.run(practise(settings, suite, plan, show))
    meter.say("minutes  episodes  success at the first try (strict)")
    for point in report.curve:
        meter.say(_charted(point))
    meter.say(f"Saved {report.weights}; use it with --policy student.")
    if as_json:
        print(json.dumps(report.as_json()))


def _charted(point: Point) -> str:
    bar = ("█" * round(point.success * BAR)).ljust(BAR, "·")
    rates = f"{point.success:4.0%} ({point.strict_success:.0%})"
    return f"{point.minutes:7.1f}  {point.episodes:8,}  {bar} {rates}"
