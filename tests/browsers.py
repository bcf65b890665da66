"""Starting a browser takes longer than most tests, so one that is done with is used again."""

import asyncio
from collections import defaultdict
from contextlib import suppress

from playwright.async_api import Error

from envs.launch import connect


class SpareBrowsers:
    """Each environment still has a real browser to itself, with no context left from the last."""

    def __init__(self, driver):
        self.driver = driver
        self._idle = defaultdict(list)

    async def connect(self, playwright, options, *, offline):
        if playwright is not self.driver or options.attach or options.headed or options.browser:
            return await connect(playwright, options, offline=offline)
        idle = self._idle[offline]
        browser, line = idle.pop() if idle else await connect(playwright, options, offline=offline)

        async def put_back():
            with suppress(Error):  # a broken one goes with the driver
                await asyncio.gather(*(context.close() for context in browser.contexts))
                await line.browser.send("Fetch.disable")
                idle.append((browser, line))

        browser.close = put_back
        return browser, line
