"""`webagent learn`."""

from typing import TYPE_CHECKING, Annotated

from webagent.cli.options import (
    ACCESS,
    BROWSER,
    MODEL,
    SITE,
    STORE,
    AsJson,
    Given,
    option,
    with_options,
)

if TYPE_CHECKING:
    from explorer.progress import Progress

REASONS_SHOWN = 5


Rate = Annotated[float | None, option("--rate", "The most calls a minute to a served model.", "N")]


@with_options(SITE | STORE | MODEL | BROWSER | ACCESS)
def learn(
    options: Given,
    demos: Annotated[int | None, option("--demos", "Stop once this many are kept.", "N")] = None,
    minutes: Annotated[
        float | None,
        option("--minutes", "Stop after this long; 5 if there is no other budget.", "M"),
    ] = None,
    tokens: Annotated[
        int | None, option("--tokens", "Stop after this many; by default, at --max-tokens.", "N")
    ] = None,
    strategy: Annotated[
        str, option("--strategy", "novelty (the default), random, persona or propose.", "NAME")
    ] = "novelty",
    workers: Annotated[
        int | None, option("--workers", "Browsers at once; two on a bundled site, else one.", "N")
    ] = None,
    scheduler: Annotated[
        str | None, option("--scheduler", "Use the workers of this Dask scheduler.", "ADDRESS")
    ] = None,
    rate: Rate = None,
    as_json: AsJson = False,
) -> None:
    """Explore a site and keep demonstrations of what can be done there."""
    import asyncio
    import json
    from contextlib import closing

    from webagent.api import learning
    from webagent.cli.display import Display
    from webagent.memory.store import Store
    from webagent.settings import Settings
    from webagent.terminal import ENDINGS

    settings, display = Settings.checked(**options), Display(stderr=as_json)
    job = learning.JobOptions.checked(
        demos=demos,
        minutes=minutes,
        tokens=tokens,
        strategy=strategy,
        workers=workers,
        scheduler=scheduler,
        rate=rate,
    )
    if not settings.writable:
        display.note("This is a live site, so no write is sent. For a copy, add --disposable-site.")
    last = asyncio.run(display.follow(learning.learn(settings, job)))
    with closing(Store(settings.db)) as store:
        total = sum(store.counts().values())
    if as_json:
        print(json.dumps({"demos": total} | last.as_json()))
        return
    for line in _rejections(last):
        display.note(line)
    display.note(
        f"{ENDINGS[last.ending or 'exhausted']}. {settings.db} holds {total} demonstrations."
    )


def _rejections(progress: Progress) -> list[str]:
    lines = [f"{count:>5}  {why}" for why, count in progress.reasons.most_common(REASONS_SHOWN)]
    return ["The commonest reasons for rejection:", *lines] if lines else []
