"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

Command = Callable[..., None]
Given = dict[str, Any]
"""The settings that the user gave, as keyword arguments for `Agent`."""


def option(
    flag: str, help: str, metavar: str | None = None, *, lifts_guard: bool = False, **more: Any
) -> Any:
    """An option that can also be set as WEBAGENT_<OPTION>, unless it lifts a guard."""
    name = flag.partition("/")[0].removeprefix("--").upper().replace("-", "_")
    variable = None if lifts_guard else f"WEBAGENT_{name}"
    return typer.Option(
        flag,
        help=help,
        metavar=metavar,
        envvar=variable,
        show_envvar=False,
        show_default=False,
        **more,
    )


def site_names() -> list[str]:
    from envs.sites.catalog import SITE_NAMES

    return [*SITE_NAMES, "miniwob/"]


def policy_names() -> list[str]:
    from webagent.settings import PolicyName

    return list(get_args(PolicyName))


@dataclass(frozen=True)
class Shared:
    flag: str
    kind: Any
    help: str
    metavar: str | None = None
    lifts_guard: bool = False
    """Such an option must be typed each time; it is never taken from the environment."""
    completions: Callable[[], list[str]] | None = None

    def annotation(self) -> Any:
        typed = option(
            self.flag,
            self.help,
            self.metavar,
            lifts_guard=self.lifts_guard,
            autocompletion=self.completions,
        )
        return Annotated[self.kind | None, typed]


SITE = {
    "site": Shared(
        "--site",
        str,
        "A bundled site, by default flights; or miniwob/TASK.",
        "NAME",
        completions=site_names,
    ),
    "url": Shared("--url", str, "The start page of a live site.", "URL"),
    "seed": Shared(
        "--seed", int, "Makes a bundled site's episode or the exploring repeatable.", "N"
    ),
    "disposable_site": Shared(
        "--disposable-site", bool, "The site is a copy whose data may be wrecked.", lifts_guard=True
    ),
}
STORE = {"db": Shared("--db", Path, "The store, by default ./demos.db.", "PATH")}
MODEL = {
    "model": Shared("--model", str, "A served model's name, or local:HUB_ID_OR_FOLDER.", "NAME"),
    "base_url": Shared("--base-url", str, "An OpenAI-compatible endpoint.", "URL"),
    "max_tokens": Shared("--max-tokens", int, "Cap on a served model's tokens; a million.", "N"),
}
STUDENT = {"student": Shared("--student", Path, "The student's weights; beside the store.", "FILE")}
POLICY = {
    "policy": Shared(
        "--policy",
        str,
        "auto (the default), llm, prompt, student or random.",
        "NAME",
        completions=policy_names,
    ),
    **STUDENT,
    "look_ahead": Shared(
        "--look-ahead/--no-look-ahead", bool, "Let the student weigh what it expects to follow."
    ),
    "no_memory": Shared("--no-memory", bool, "Use nothing that was learnt."),
    "frozen_memory": Shared("--frozen-memory", bool, "Use what was learnt, and add nothing."),
    "other_sites": Shared("--other-sites", bool, "Use other sites' demonstrations too."),
    "planning": Shared(
        "--planning/--no-planning", bool, "Split the goal into sub-goals; on by default."
    ),
    "samples": Shared("--samples", int, "Take a majority vote over this many replies.", "N"),
    "vision": Shared("--vision", bool, "Send the model the marked screenshot too."),
    "max_steps": Shared("--max-steps", int, "Stop after this many actions; 30 by default.", "N"),
}
WRITES = {
    "allow_writes": Shared(
        "--allow-writes", bool, "Approve every write for this goal.", lifts_guard=True
    )
}
BROWSER = {
    "headed": Shared("--headed", bool, "Show the browser's window."),
    "browser": Shared("--browser", str, "The Chromium to start.", "PATH"),
}
ACCESS = {
    "attach": Shared("--attach", str, "Use the running browser at this debugging address.", "URL"),
    "allow_domains": Shared(
        "--allow-domain", list[str], "Another host that may be visited.", "HOST", lifts_guard=True
    ),
    "storage_state": Shared("--storage-state", Path, "A sign-in saved by `login`.", "FILE"),
    "http_auth": Shared("--http-auth", str, "A variable that holds USER:PASSWORD.", "NAME"),
    "secrets": Shared(
        "--secret", list[str], "A variable to type as {{NAME}} on the site or HOST.", "NAME[@HOST]"
    ),
    "upload_dir": Shared("--upload-dir", Path, "Files that may be uploaded.", "FOLDER"),
    "download_dir": Shared("--download-dir", Path, "Where downloads are kept.", "FOLDER"),
}
RUNNING = SITE | STORE | MODEL | POLICY | WRITES | BROWSER | ACCESS

AsJson = Annotated[bool, option("--json", "Print one JSON object.")]


def with_options(shared: dict[str, Shared]) -> Callable[[Command], Command]:
    """Add shared options to a command, which gets those that were given as its first argument."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in shared}
            options = {name: value for name, value in values.items() if value is not None}
            if options.pop("no_memory", False):
                options["memory"] = False
            command(options, **arguments)

        _, *own = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=each.annotation(),
            )
            for name, each in shared.items()
        ]
        gather.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        gather.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return gather

    return decorate
