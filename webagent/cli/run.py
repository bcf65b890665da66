"""`webagent run`."""

from typing import Annotated

import typer

from webagent.cli.options import RUNNING, AsJson, Options, with_options

EXIT_STATUS = {"done": 0, "needs_user": 3}


@with_options(RUNNING)
def run(
    options: Options,
    goal: Annotated[
        str | None, typer.Option(help="What to do.", envvar="WEBAGENT_GOAL", show_envvar=False)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Carry out a goal on a site."""
    import asyncio
    import json
    import sys

    from webagent.api import Agent, Result
    from webagent.cli.display import Display

    display = Display(stderr=as_json)
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    agent = (
        Agent(ask=display.ask, approve=display.approve, **options)
        if at_terminal
        else Agent(**options)
    )
    result = asyncio.run(display.follow(agent.stream(goal)))
    assert isinstance(result, Result)
    if as_json:
        print(json.dumps(result.as_json()))
    raise typer.Exit(EXIT_STATUS.get(result.status, 1))
