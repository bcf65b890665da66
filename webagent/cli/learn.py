"""`webagent learn`."""

from typing import Annotated

import typer

from webagent.cli.options import ACCESS, BROWSER, MODEL, SITE, STORE, AsJson, Options, with_options


@with_options(SITE | STORE | MODEL | BROWSER | ACCESS)
def learn(
    options: Options,
    demos: Annotated[
        int, typer.Option(help="Stop after keeping this many.", envvar="WEBAGENT_DEMOS")
    ] = 50,
    minutes: Annotated[
        float, typer.Option(help="Stop after this long.", envvar="WEBAGENT_MINUTES")
    ] = 5,
    as_json: AsJson = False,
) -> None:
    """Explore a site and keep demonstrations of what can be done there."""
    import asyncio
    import json
    from contextlib import closing

    from webagent.api import Agent
    from webagent.cli.display import Display
    from webagent.memory.store import Store

    agent, display = Agent(**options), Display(stderr=as_json)
    if not agent.settings.writable:
        display.note("This is a live site, so no write is sent. For a copy, add --disposable-site.")
    last = asyncio.run(display.follow(agent.learn(demos, minutes)))
    with closing(Store(agent.settings.db)) as store:
        total = sum(store.counts().values())
    if as_json:
        report = {"demos": total, "kept": last.kept, "rejected": last.rejected, "pages": last.pages}
        print(json.dumps(report | {"seconds": round(last.seconds, 2)}))
    else:
        display.note(f"{agent.settings.db} holds {total} demonstrations.")
