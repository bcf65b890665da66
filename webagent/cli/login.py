"""`webagent login`."""

from pathlib import Path
from typing import Annotated

from webagent.cli.options import BROWSER, Given, option, with_options


@with_options({"browser": BROWSER["browser"]})
def login(
    options: Given,
    url: Annotated[str, option("--url", "The page to sign in on.", "URL")],
    storage_state: Annotated[
        Path, option("--storage-state", "Where to save it; sign-in.json by default.", "FILE")
    ] = Path("sign-in.json"),
) -> None:
    """Sign in by hand, and save the sign-in for --storage-state."""
    import asyncio

    from envs import SetupError, save_login
    from webagent.cli.display import Display

    display = Display(stderr=False)

    async def wait_for_user() -> None:
        if await display.read_line("Sign in in the browser, then press Enter here. ") is None:
            raise SetupError("nothing was saved: login needs a terminal to hear that you are done")

    asyncio.run(save_login(url, storage_state, wait_for_user, **options))
    display.note(f"Saved. Use it with --storage-state {storage_state}, and keep it private.")
