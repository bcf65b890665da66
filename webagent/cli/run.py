"""`webagent run`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from webagent.cli.options import RUNNING, AsJson, Given, option, with_options

EXIT_STATUS = {"done": 0, "needs_user": 3}


@with_options(RUNNING)
def run(
    options: Given,
    goal: Annotated[str | None, option("--goal", "What to do.", "TEXT")] = None,
    answer_schema: Annotated[
        Path | None, option("--answer-schema", "A JSON schema that the answer must fit.", "FILE")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Carry out a goal on a site."""
    import asyncio
    import sys

    from webagent.api import Agent, Result
    from webagent.cli.display import Display

    display = Display(stderr=as_json)
    agent = Agent(answer_schema=answer_schema and _read_schema(answer_schema), **options)
    if sys.stdin is not None and sys.stdin.isatty():
        agent.ask, agent.approve = display.ask, display.approve
    result = asyncio.run(display.follow(agent.stream(goal)))
    assert isinstance(result, Result)
    if as_json:
        print(json.dumps(result.as_json()))
    raise typer.Exit(EXIT_STATUS.get(result.status, 1))


def _read_schema(path: Path) -> dict[str, Any]:
    from envs import SetupError
    from envs.files import read_at_most
    from webagent.policies.reasoning.schema import LONGEST_SCHEMA

    try:
        schema = json.loads(read_at_most(path, LONGEST_SCHEMA, "schema"))
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not JSON: {error}") from None
    if not isinstance(schema, dict):
        raise SetupError(f'{path} is not a JSON schema, such as {{"type": "number"}}')
    return schema
