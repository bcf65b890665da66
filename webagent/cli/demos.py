"""`webagent demos`."""

import json
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from webagent.cli.options import STORE, AsJson, Options, with_options

if TYPE_CHECKING:
    from webagent.memory.tables import DemonstrationRow

app = typer.Typer(help="Look at what has been learnt.", no_args_is_help=True)


@app.command("list")
@with_options(STORE)
def list_all(options: Options, as_json: AsJson = False) -> None:
    """List the demonstrations."""
    rows = _stored(options)
    _report(
        {"demos": [row.model_dump(include={"id", "site", "instruction"}) for row in rows]},
        [f"{row.id:>4}  {row.site}  {row.instruction}" for row in rows] or ["None yet."],
        as_json,
    )


@app.command()
@with_options(STORE)
def show(
    options: Options,
    number: Annotated[int, typer.Argument(help="As `demos list` gives it.")],
    as_json: AsJson = False,
) -> None:
    """Show one demonstration's steps."""
    from envs import SetupError

    if (row := next((row for row in _stored(options) if row.id == number), None)) is None:
        raise SetupError(f"there is no demonstration {number}")
    steps = [f"{index:>4}  {step}" for index, step in enumerate(row.steps, 1)]
    origin = f"Labelled by {row.labelled_by}; kept in round {row.rounds}: {row.verdict}"
    _report(row.model_dump(exclude={"embedding"}), [row.instruction, *steps, origin], as_json)


@app.command()
@with_options(STORE)
def stats(options: Options, as_json: AsJson = False) -> None:
    """Count the demonstrations of each site."""
    from collections import Counter

    sites = Counter(row.site for row in _stored(options))
    lines = [f"{count:>6}  {site}" for site, count in (*sites.items(), ("in all", sites.total()))]
    _report({"demos": sites.total(), "sites": sites}, lines, as_json)


def _stored(options: Options) -> list["DemonstrationRow"]:
    from webagent.memory.store import Store
    from webagent.settings import Settings

    if not (path := Settings.checked(**options).db).exists():
        return []
    with closing(Store(path)) as store:
        return store.demonstrations()


def _report(data: object, lines: list[str], as_json: bool) -> None:
    from webagent.terminal import printable

    print(json.dumps(data) if as_json else printable("\n".join(lines)))
