"""`webagent serve`."""

from typing import Annotated

import typer


def serve(
    site: Annotated[str, typer.Argument(help="A bundled site, such as flights.")],
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 takes a free one.", envvar="WEBAGENT_PORT")
    ] = 0,
) -> None:
    """Serve a bundled site on loopback until interrupted."""
    import time
    from contextlib import suppress

    from envs.sites.catalog import start_site

    with start_site(site, port) as running, suppress(KeyboardInterrupt):
        print(f"Serving {site} at {running.url} (Ctrl+C stops it)", flush=True)
        while True:
            time.sleep(3600)
