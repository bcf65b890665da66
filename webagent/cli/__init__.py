"""The command line: one module for each command. Each imports what is heavy only when it runs."""

import gc
import sys

import typer

from webagent.cli import demos, evaluate, learn, login, run, serve, tui

WRONG_USAGE = 2

app = typer.Typer(
    help="A browser agent that teaches itself a site.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run.run, learn.learn, tui.tui, serve.serve, login.login):
    app.command()(command)
app.command("eval")(evaluate.evaluate)
app.command()(evaluate.compare)
app.add_typer(demos.app, name="demos")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="webagent")
    except Exception as error:
        from envs import BrowserFailure, SetupError
        from webagent.models.model import ModelFailure
        from webagent.terminal import printable

        if not isinstance(error, SetupError | BrowserFailure | ModelFailure):
            raise
        print(f"webagent: {printable(' '.join(str(error).split()))}", file=sys.stderr)
        sys.exit(WRONG_USAGE if isinstance(error, SetupError) else 1)
    finally:
        gc.freeze()  # or the interpreter spends a second on the way out collecting torch's objects
