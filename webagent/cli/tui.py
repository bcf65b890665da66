"""`webagent tui`."""

import os
import sys
from typing import Annotated

import typer

from webagent.cli.options import RUNNING, Given, with_options


@with_options(RUNNING)
def tui(
    options: Given,
    goal: Annotated[
        str | None,
        typer.Option(help="Start on this at once.", envvar="WEBAGENT_GOAL", show_envvar=False),
    ] = None,
) -> None:
    """Watch, steer and teach the agent in the terminal."""
    if not (sys.stdin and sys.stdin.isatty()):
        from envs import SetupError

        raise SetupError("the TUI needs a terminal; in a pipe or a script, use `webagent run`")
    from tui import WebagentApp

    app = WebagentApp(goal, **options)
    app.run()
    # The browser and the store are closed. A normal exit would wait for a model still loading.
    sys.stdout.flush()
    os._exit(app.return_code or 0)
