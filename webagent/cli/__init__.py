"""The command line: one module for each command. Each imports what is heavy only when it runs."""

import gc
import os
import signal
import sys
from contextlib import suppress
from io import TextIOWrapper
from types import FrameType
from typing import Annotated

import typer

from webagent.cli import (
    demos,
    doctor,
    evaluate,
    learn,
    login,
    mcp,
    practice,
    relabel,
    run,
    serve,
    train,
    tui,
)
from webagent.cli.options import Command

WRONG_USAGE = 2
OBJECTS_PER_COLLECTION = 100_000
"""Importing makes a great many objects and no garbage."""

COMMANDS: dict[str, tuple[Command, list[str]]] = {
    "run": (
        run.run,
        [
            '--goal "book a flight SFO to NYC"',
            '--url URL --goal "..." --model NAME --base-url URL',
            '--goal "..." --answer-schema fares.json --json',
        ],
    ),
    "learn": (learn.learn, ["--site shop --minutes 3", "--url URL --disposable-site --demos 100"]),
    "relabel": (relabel.relabel, ["--site shop --model NAME --base-url URL"]),
    "practice": (practice.practice, ["miniwob --minutes 60", "miniwob --tasks 'click-*'"]),
    "train": (train.train, ["--minutes 2", "--llm --minutes 30 --out tuned"]),
    "tui": (tui.tui, ["--site flights"]),
    "eval": (evaluate.evaluate, ["miniwob --tasks 'click-*' --seeds 0-1", "my-tasks.yaml"]),
    "compare": (evaluate.compare, ["runs/miniwob-random-1 runs/miniwob-auto-1"]),
    "mcp": (mcp.mcp, ["--url URL --storage-state sign-in.json"]),
    "serve": (serve.serve, ["flights --port 8000"]),
    "login": (login.login, ["--url URL --storage-state sign-in.json"]),
    "doctor": (doctor.doctor, ["--model NAME --base-url URL"]),
}
"""Each command, with examples of its arguments."""


def _examples(*lines: str) -> str:
    # \b keeps the lines from being joined into a paragraph.
    return "\b\nExamples:\n" + "\n".join(f"  webagent {line}" for line in lines)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"webagent {version('webagent')}")
        raise typer.Exit


app = typer.Typer(
    epilog=_examples(f"run {COMMANDS['run'][1][0]}", "tui", "doctor", "COMMAND --help"),
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name, (command, arguments) in COMMANDS.items():
    app.command(name, epilog=_examples(*(f"{name} {each}" for each in arguments)))(command)
app.add_typer(demos.app, name="demos")


@app.callback()
def _webagent(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """A browser agent that teaches itself a site."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    """End on SIGTERM as on Ctrl+C, which stores the steps so far."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # pages say things that not every encoding can
    with suppress(ValueError):  # only the main thread may do this
        signal.signal(signal.SIGTERM, _interrupt)
    try:
        try:
            app(arguments, prog_name="webagent")
        finally:
            _flush()
    except Exception as error:
        from envs import SetupError
        from webagent.faults import FAULTS
        from webagent.terminal import printable

        if not isinstance(error, FAULTS):
            raise
        print(f"webagent: {printable(' '.join(str(error).split()))}", file=sys.stderr)
        sys.exit(WRONG_USAGE if isinstance(error, SetupError | OSError) else 1)
    finally:
        # Collecting torch's objects on the way out takes a second, but Triton lists any left over.
        if "triton" not in sys.modules:
            gc.freeze()


def _flush() -> None:
    """A reader that has left, as `head` does, is no fault to report."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        if not isinstance(error, BrokenPipeError):
            raise
