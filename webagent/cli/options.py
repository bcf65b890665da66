"""Options that mean the same in every command."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Command = Callable[..., None]
Options = dict[str, Any]
"""The settings that the user gave, as keyword arguments for `Agent`."""


@dataclass(frozen=True)
class Shared:
    flag: str
    kind: Any
    help: str
    metavar: str | None = None
    lifts_guard: bool = False
    """Such an option must be typed each time; it is never taken from the environment."""

    def annotation(self) -> Any:
        variable = "WEBAGENT_" + self.flag.removeprefix("--").upper().replace("-", "_")
        option = typer.Option(
            self.flag,
            help=self.help,
            metavar=self.metavar,
            envvar=None if self.lifts_guard else variable,
            show_envvar=False,
            show_default=False,
        )
        return Annotated[self.kind if self.kind is bool else self.kind | None, option]


SITE = {
    "site": Shared("--site", str, "A bundled site, by default flights; or miniwob/TASK.", "NAME"),
    "url": Shared("--url", str, "The start page of a live site.", "URL"),
    "seed": Shared("--seed", int, "Makes a bundled site's episode or the exploring repeatable."),
    "disposable_site": Shared(
        "--disposable-site", bool, "The site is a copy whose data may be wrecked.", lifts_guard=True
    ),
}
STORE = {"db": Shared("--db", Path, "The store, by default ./demos.db.", "PATH")}
MODEL = {
    "model": Shared("--model", str, "A served model's name, or local:HUB_ID_OR_FOLDER.", "NAME"),
    "base_url": Shared("--base-url", str, "An OpenAI-compatible endpoint.", "URL"),
    "max_tokens": Shared("--max-tokens", int, "Cap on a served model's tokens; a million."),
}
POLICY = {
    "policy": Shared("--policy", str, "auto (the default), llm, prompt or random.", "NAME"),
    "no_memory": Shared("--no-memory", bool, "Use no demonstrations."),
    "max_steps": Shared("--max-steps", int, "Stop after this many actions; 30 by default."),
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
    "secrets": Shared("--secret", list[str], "A variable to be typed as {{NAME}}.", "NAME"),
    "upload_dir": Shared("--upload-dir", Path, "Files that may be uploaded.", "FOLDER"),
    "download_dir": Shared("--download-dir", Path, "Where downloads are kept.", "FOLDER"),
}
RUNNING = SITE | STORE | MODEL | POLICY | WRITES | BROWSER | ACCESS

AsJson = Annotated[
    bool,
    typer.Option(
        "--json", help="Print one JSON object.", envvar="WEBAGENT_JSON", show_envvar=False
    ),
]


def with_options(shared: dict[str, Shared]) -> Callable[[Command], Command]:
    """Add shared options to a command, which gets those that were given as its first argument."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in shared}
            options = {
                n: value for n, value in values.items() if value is not None and value is not False
            }
            if options.pop("no_memory", False):
                options["memory"] = False
            command(options, **arguments)

        _, *own = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if option.kind is bool else None,
                annotation=option.annotation(),
            )
            for name, option in shared.items()
        ]
        gather.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        gather.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return gather

    return decorate
