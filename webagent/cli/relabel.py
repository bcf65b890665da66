"""`webagent relabel`."""

from typing import Annotated

import typer

from webagent.cli.learn import Rate
from webagent.cli.options import MODEL, STORE, AsJson, Given, option, with_options


@with_options(STORE | MODEL)
def relabel(
    options: Given,
    site: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this site, as `demos stats` names it.")
    ] = None,
    rationales: Annotated[
        bool,
        option("--rationales", "Instead, explain each demonstration's steps."),
    ] = False,
    rate: Rate = None,
    as_json: AsJson = False,
) -> None:
    """Have a better model label the stored exploring again."""
    import asyncio
    import json
    from contextlib import aclosing

    from webagent.api import relabelling
    from webagent.cli.display import Display
    from webagent.settings import Settings

    settings, display = Settings.checked(**options), Display(stderr=as_json)
    reports = relabelling.relabel(settings, site, explain=rationales, rate=rate)

    async def follow() -> dict[str, int]:
        async with aclosing(reports):
            async for report in reports:
                for line in report.news:
                    display.note(f"  {line}")
        names = ["explained"] if rationales else ["kept", "rejected"]
        totals = {name: report.counts[name] for name in [*names, "failed"]}
        return totals | {"left": report.left, "tokens": report.tokens}

    totals = asyncio.run(follow())
    if as_json:
        print(json.dumps(totals))
    else:
        display.note(", ".join(f"{count:,} {name}" for name, count in totals.items()) + ".")
    if totals["left"]:
        display.note("The cap on tokens is spent; run it again to go on, or raise --max-tokens.")
