"""The ways in: open a live page, open a bundled site, or save a sign-in."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from envs.addresses import require_start_url
from envs.env import SetupError
from envs.files import write_privately
from envs.options import BrowserOptions
from envs.sites.site import Site

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from envs.browser_env import BrowserEnv

DEFAULT_SEED = 1000
"""Clear of the seeds that evaluations use."""


@asynccontextmanager
async def open_site(
    site: str | Site, *, seed: int = DEFAULT_SEED, **options: Any
) -> AsyncIterator[BrowserEnv]:
    """Open a bundled site by name, or a running one. The options are those of BrowserOptions."""
    from envs.browser_env import BrowserEnv
    from envs.sites.running import RunningSites

    settings = BrowserOptions(**options)
    with RunningSites() as sites:
        running = sites.get(site)
        async with (
            _open_driver() as playwright,
            aclosing(BrowserEnv(playwright, sites, running, settings)) as env,
        ):
            await env.reset(seed)
            yield env


@asynccontextmanager
async def open_page(url: str, **options: Any) -> AsyncIterator[BrowserEnv]:
    """Open a live site. The options are those of BrowserOptions."""
    async with open_site(Site(url), **options) as env:
        yield env


async def save_login(
    url: str, path: Path, wait_for_user: Callable[[], Awaitable[object]], **options: Any
) -> None:
    """Show the site in a window, and save its cookies and storage once the user has signed in.

    The person drives, so nothing is guarded: a sign-in may pass through other sites.
    """
    from playwright.async_api import Error

    from envs.launch import first_line, launch

    require_start_url(url)
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise SetupError(f"cannot write {path}; name a file in a folder that exists")
    settings = BrowserOptions(**{"headed": True, **options})
    async with (
        _open_driver() as playwright,
        await launch(playwright, settings, offline=False) as browser,
    ):
        context = await browser.new_context(no_viewport=True)
        try:
            await (await context.new_page()).goto(url, wait_until="domcontentloaded")
            await wait_for_user()
            state = await context.storage_state(indexed_db=True)
        except Error as error:
            raise SetupError(f"the sign-in was not saved: {first_line(error)}") from None
    write_privately(path, [json.dumps(state)])


@asynccontextmanager
async def _open_driver() -> AsyncIterator[Playwright]:
    """An interrupt lets it finish starting: Playwright cannot stop a driver that is half-way."""
    from playwright.async_api import async_playwright

    async with AsyncExitStack() as stack:
        starting = asyncio.ensure_future(stack.enter_async_context(async_playwright()))
        try:
            await asyncio.wait([starting])
        finally:
            await asyncio.gather(starting, return_exceptions=True)
        yield starting.result()
