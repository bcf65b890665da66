"""`webagent demos`."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webagent.cli.options import STORE, AsJson, Given, with_options

if TYPE_CHECKING:
    from webagent.memory.store import Store
    from webagent.memory.tables import DemonstrationRow

app = typer.Typer(help="Look at, tidy and share what has been learnt.", no_args_is_help=True)

MOST = 1_000_000_000
LISTED = {"id", "site", "instruction", "kind", "workflow", "confirmed", "approved", "retired"}
Site = Annotated[
    str | None,
    typer.Option("--site", "--url", help="Only this site: its name or address.", metavar="SITE"),
]
Limit = Annotated[int, typer.Option(min=1, max=MOST, help="Show at most this many.", metavar="N")]
Offset = Annotated[int, typer.Option(min=0, max=MOST, help="Skip this many.", metavar="N")]


class Format(StrEnum):
    jsonl = "jsonl"
    trl = "trl"
    chat = "chat"
    playwright = "playwright"


@app.command("list")
@with_options(STORE)
def list_all(
    options: Given,
    site: Site = None,
    limit: Limit = 100,
    offset: Offset = 0,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted ones.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the demonstrations, the newest first."""
    with _opened(options, site) as (store, site):
        rows = store.demonstrations(site, deleted=deleted, limit=limit, offset=offset)
        total = store.demonstration_count(site, deleted=deleted)
    lines = (f"{row.id:>6}  {row.site}  {row.instruction}{_marks(row)}" for row in rows)
    _report({"total": total, "demos": [r.model_dump(include=LISTED) for r in rows]}, lines, as_json)
    if not as_json and (len(rows) < total or not total):
        _note(f"{len(rows):,} of {total:,}; see --limit and --offset." if total else "None yet.")


@app.command()
@with_options(STORE)
def show(
    options: Given,
    number: Annotated[int, typer.Argument(help="As `demos list` gives it.")],
    as_json: AsJson = False,
) -> None:
    """Show one demonstration's steps, and the round trips that led to it."""
    with _opened(options) as (store, _):
        kept = store.demonstration(number)
    row, steps = kept.row, kept.episode.steps
    lines = [row.instruction + _marks(row), f"A {row.kind} on {row.site}; label: {row.labelled_by}"]
    for index, step in enumerate(steps, 1):
        lines.append(f"{index:>4}  {step.description}{' (failed)' * bool(step.after.error)}")
        lines += [f"        {step.decision.thought}"] * bool(step.decision.thought)
    for index, each in enumerate(kept.rounds, 1):
        verdict = "kept" if each.kept else "not kept"
        lines += [f"Round {index}: {each.instruction}", f"      {verdict}: {each.reason}"]
    data = row.model_dump(include=LISTED | {"steps", "rounds", "labelled_by", "deleted", "created"})
    _report(data | {"rationales": [step.decision.thought for step in steps]}, lines, as_json)


@app.command()
@with_options(STORE)
def search(
    options: Given,
    words: Annotated[list[str], typer.Argument(help="A goal, or a few words.")],
    site: Site = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many.", metavar="N")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find the demonstrations nearest in meaning and words, as the agent does."""
    from webagent.memory.index import Index

    goal = " ".join(words).encode(errors="replace").decode()
    with _opened(options, site) as (store, site):
        matches = Index(store, [site] if site else None).nearest(goal, limit)
    found = [
        {"id": m.number, "site": m.site, "instruction": m.instruction, "score": round(m.score, 3)}
        for m in matches
    ]
    lines = (f"{m.number:>6}  {m.score:5.2f}  {m.site}  {m.instruction}" for m in matches)
    _report({"demos": found}, lines, as_json)


@app.command()
@with_options(STORE)
def delete(
    options: Given,
    numbers: Annotated[list[int], typer.Argument(help="As `demos list` gives them.")],
    undo: Annotated[bool, typer.Option("--undo", help="Bring them back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take demonstrations out of use. A workflow's routine goes with its last one."""
    with _opened(options) as (store, _):
        (store.restore if undo else store.delete)(*numbers)
    listed = " ".join(map(str, numbers))
    line = f"Restored {listed}." if undo else f"Deleted {listed}; --undo brings them back."
    _report({"restored" if undo else "deleted": numbers}, [line], as_json)


@app.command()
@with_options(STORE)
def stats(options: Given, site: Site = None, as_json: AsJson = False) -> None:
    """Count what has been learnt of each site."""
    with _opened(options, site) as (store, site):
        details = {each: _figures(store, each) for each in ([site] if site else store.sites())}
    sites = {name: figures["demos"] for name, figures in details.items()}
    headings = list(next(iter(details.values()), ()))
    table = [[*headings, "site"]] + [[*row.values(), name] for name, row in details.items()]
    lines = [
        "  ".join([*(f"{r[i]:>{max(len(h), 6)}}" for i, h in enumerate(headings)), str(r[-1])])
        for r in table
    ]
    data = {"demos": sum(sites.values()), "sites": sites, "details": details}
    _report(data, lines if details else ["None yet."], as_json)


@app.command("map")
@with_options(STORE)
def draw_map(options: Given, site: Site = None, as_json: AsJson = False) -> None:
    """Draw the kinds of page, their controls, and what each did when it was tried."""
    from rich.console import Console

    from webagent.memory.outline import as_tree, outline

    with _opened(options, site) as (store, site):
        maps = {name: outline(store.site_map(name)) for name in ([site] if site else store.sites())}
    if as_json:
        print(json.dumps({"sites": {name: list(map(asdict, each)) for name, each in maps.items()}}))
    elif not any(maps.values()):
        _note("No page has been mapped yet; see `webagent learn`.")
    else:
        console = Console(width=None if sys.stdout.isatty() else 10_000)
        console.print(*(as_tree(name, kinds) for name, kinds in maps.items() if kinds))


@app.command()
@with_options(STORE)
def rejections(
    options: Given,
    site: Site = None,
    limit: Limit = 20,
    offset: Offset = 0,
    as_json: AsJson = False,
) -> None:
    """Show why candidates were rejected: the commonest reasons, then the newest cases."""
    with _opened(options, site) as (store, site):
        reasons = store.rejection_reasons(site)
        rows = store.rejections(site, limit=limit, offset=offset)
    lines = [f"{count:>6}  {reason}" for reason, count in reasons.most_common(limit)]
    for row in rows:
        lines += ["", f"{row.site}  {row.instruction or row.workflow}", f"    {row.reason}"]
    cases = [row.model_dump(exclude={"id"}) for row in rows]
    data = {"total": reasons.total(), "reasons": reasons, "rejections": cases}
    _report(data, lines or ["None yet."], as_json)


@app.command()
@with_options(STORE)
def routines(options: Given, site: Site = None, as_json: AsJson = False) -> None:
    """List the routines, with their parameters and how their replays went."""
    with _opened(options, site) as (store, site):
        records = store.routine_records(site)
    lines = []
    for each in records:
        routine, replays = each.routine, f"worked {each.worked}, failed {each.failed}"
        fields = ", ".join(field.name for field in routine.fields)
        lines += [f"{each.site}  {routine.intent}  [{replays if each.in_use else 'out of use'}]"]
        lines += [f"    {part}" for part in (" → ".join(routine.route), fields) if part]
    data = [vars(each) | {"routine": each.routine.model_dump(mode="json")} for each in records]
    _report({"routines": data}, lines or ["None yet."], as_json)


@app.command()
@with_options(STORE)
def export(
    options: Given,
    output: Annotated[
        Path | None,
        typer.Argument(help="By default standard output. For playwright, a folder."),
    ] = None,
    layout: Annotated[
        Format,
        typer.Option(
            "--format",
            help="jsonl loses nothing and can be imported; trl and chat are for fine-tuning; "
            "playwright is a script for each routine.",
        ),
    ] = Format.jsonl,
    site: Site = None,
) -> None:
    """Write out what has been learnt."""
    from envs import SetupError
    from webagent.memory.exchange import export_lines

    with _opened(options, site) as (store, site):
        if output and output.exists() and output.samefile(store.path):
            raise SetupError(f"{output} is the store itself; name another file")
        if layout is Format.playwright:
            if output is None:
                raise SetupError("name a folder for the scripts")
            _write_scripts(store, site, output)
            return
        if layout is Format.jsonl:
            _write(export_lines(store, site), output)
        else:
            from webagent.api.training_rows import training_rows

            rows = training_rows(store, site, "trl" if layout is Format.trl else "chat")
            _write(map(json.dumps, rows), output)
            if layout is Format.trl:
                _note("Train with max_length=None: TRL's default of 1,024 cuts off the action.")
    if output:
        with output.open("rb") as file:
            _note(f"Wrote {sum(1 for _ in file):,} lines to {output}.")


@app.command("import")
@with_options(STORE)
def import_file(
    options: Given,
    file: Annotated[Path, typer.Argument(help="What `demos export` wrote.")],
    as_json: AsJson = False,
) -> None:
    """Add what the store lacks from an export. One bad line refuses the whole file."""
    from webagent.memory.exchange import import_lines
    from webagent.settings import Settings

    new, known = import_lines(Settings.checked(**options).db, file)
    lines = [f"{kind}s: {new[kind]:,} new, {known[kind]:,} known" for kind in new + known]
    _report({"new": new, "known": known}, lines or ["The file is empty."], as_json)


@contextmanager
def _opened(options: Given, site: str | None = None) -> Iterator[tuple[Store, str | None]]:
    """The store, and its name for the site. Looking at a missing store does not create it."""
    from tempfile import TemporaryDirectory

    from envs import SetupError, site_key
    from webagent.memory.store import Store
    from webagent.settings import Settings

    path = Settings.checked(**options).db
    with (
        TemporaryDirectory() as folder,
        closing(Store(path if path.exists() else Path(folder, "empty.db"))) as store,
    ):
        name = site_key(site) if site and "://" in site else site
        if name is not None and name not in (known := store.sites()):
            raise SetupError(
                f"{path} has nothing of {name}; it has {', '.join(known) or 'no site'}"
            )
        yield store, name


def _figures(store: Store, site: str) -> dict[str, int]:
    kinds = store.demonstrations_by("kind", site)
    return {
        "demos": kinds.total(),
        **{f"{kind}s": kinds[kind] for kind in ("change", "lookup", "visit")},
        "unconfirmed": store.demonstrations_by("confirmed", site)[False],
        "retired": store.demonstration_count(site) - kinds.total(),
        "workflows": len(store.workflows(site)),
        "routines": len(store.routines(site)),
        "rejected": store.rejection_reasons(site).total(),
    }


def _marks(row: DemonstrationRow) -> str:
    marks = {"unconfirmed": not row.confirmed} | row.model_dump(
        include={"approved", "retired", "deleted"}
    )
    return "".join(f"  [{mark}]" for mark, holds in marks.items() if holds)


def _write_scripts(store: Store, site: str | None, folder: Path) -> None:
    from webagent.routines.script import as_script

    in_use = [record for record in store.routine_records(site) if record.in_use]
    for number, each in enumerate(in_use, 1):
        name = re.sub(r"\W+", "_", f"{each.site} {each.routine.intent}".lower())[:60].strip("_")
        _write([as_script(each.routine).rstrip()], path := folder / f"{number:02}_{name}.py")
        print(path)
    if not in_use:
        _note("There is no routine to export.")


def _write(lines: Iterable[str], path: Path | None) -> None:
    from envs import SetupError
    from envs.files import write_privately

    if path is None:
        sys.stdout.writelines(f"{line}\n" for line in lines)
    elif path.exists() and not path.is_file():
        raise SetupError(f"{path} is not a file; leave it out to write to standard output")
    else:
        write_privately(path, lines)


def _report(data: dict[str, Any], lines: Iterable[str], as_json: bool) -> None:
    from webagent.terminal import printable

    if as_json:
        print(json.dumps(data))
        return
    for line in lines:
        print(printable(" ".join(line.splitlines())))


def _note(text: str) -> None:
    print(text, file=sys.stderr)
