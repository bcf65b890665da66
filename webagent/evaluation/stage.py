"""What one worker owns: a browser, and private copies of the sites that it has needed."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack

from envs import BrowserEnv, Observation, Site
from envs.sites.catalog import start_site

EnvFactory = Callable[[Site, int], AbstractAsyncContextManager[BrowserEnv]]
"""Opens a browser on a running site, at the start of the episode with this seed."""


class Stage:
    env: BrowserEnv

    def __init__(self, open_env: EnvFactory) -> None:
        self._open_env = open_env
        self._browser: AsyncExitStack | None = None
        self._servers = ExitStack()
        self._sites: dict[str, Site] = {}

    async def site(self, name: str) -> Site:
        if name not in self._sites:
            start = self._servers.enter_context
            self._sites[name] = await asyncio.to_thread(start, start_site(name))
        return self._sites[name]

    async def enter(self, site: Site, seed: int) -> Observation:
        if self._browser:
            return await self.env.switch(site, seed)
        browser = AsyncExitStack()
        self.env = await browser.enter_async_context(self._open_env(site, seed))
        self._browser = browser
        return await self.env.observe()

    async def aclose(self) -> None:
        """Stop everything. What is needed afterwards is started anew."""
        browser, self._browser, self._sites = self._browser, None, {}
        with self._servers:
            if browser:
                await browser.aclose()
