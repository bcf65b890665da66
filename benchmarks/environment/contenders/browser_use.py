"""browser-use, without its screenshot: the list of elements that its agent puts in a prompt."""

import asyncio
import logging
import os
from typing import Any

from browser_use import BrowserSession

from benchmarks.environment.contenders.contract import Contender, browser_path, serve

LONGEST_PROMPTED = 40_000
"""Its agent cuts the list at this many characters."""


class BrowserUse(Contender):
    def __init__(self) -> None:
        self.run = asyncio.new_event_loop().run_until_complete
        self.session: Any = None

    def visit(self, url: str, viewport: list[int]) -> None:
        if not self.session:
            self.session = BrowserSession(
                executable_path=browser_path(),
                headless=True,
                viewport={"width": viewport[0], "height": viewport[1]},
                enable_default_extensions=False,
                chromium_sandbox=os.geteuid() != 0,
            )
            self.run(self.session.start())
        self.run(self.session.navigate_to(url))

    def observe(self) -> Any:
        state = self.run(self.session.get_browser_state_summary(include_screenshot=False))
        return state.dom_state.llm_representation()[:LONGEST_PROMPTED]

    def evaluate(self, expression: str) -> Any:
        tab = self.run(self.session.get_or_create_cdp_session())
        terms = {"expression": expression, "returnByValue": True}
        reply = self.run(tab.cdp_client.send.Runtime.evaluate(terms, session_id=tab.session_id))
        return reply["result"].get("value")

    def pause(self, seconds: float) -> None:
        self.run(asyncio.sleep(seconds))

    def close(self) -> None:
        logging.disable()  # it reports the loss of its tabs
        # It would stop only the process that it started, which may be a launcher script.
        self.run(self.session.cdp_client.send.Browser.close())
        self.run(self.session.kill())


if __name__ == "__main__":
    serve(BrowserUse)
