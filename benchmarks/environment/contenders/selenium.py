"""The `miniwob` package, with screenshots off. It does not wait after an action."""

import os
from contextlib import suppress
from typing import Any

import numpy as np
from miniwob.environment import MiniWoBEnvironment
from miniwob.fields import get_field_extractor
from selenium.common import WebDriverException

from benchmarks.environment.contenders.contract import Contender, Episode, browser_path, serve


class Selenium(Contender):
    def __init__(self, driver: str, real_clicks: bool) -> None:
        os.environ.update(MINIWOB_CHROME_BINARY=browser_path(), MINIWOB_CHROMEDRIVER=driver)
        self.real_clicks = real_clicks
        self.env = MiniWoBEnvironment("click-test")
        self.env.set_record_screenshots(False)

    def load(self, root: str, episode: Episode) -> Any:
        # The package starts a browser for each task. Like the others, it gets to keep a warm one.
        self.env.instance.field_extractor = get_field_extractor(episode["task"])
        self.env.instance.driver.get(f"{root}miniwob/{episode['task']}.html")
        return self.reset(episode)

    def reset(self, episode: Episode) -> Any:
        return self.env.reset(seed=episode["page_seed"])[0]

    def action(self, seen: Any, control: dict[str, Any], text: str) -> Any:
        if self.real_clicks and not text:
            place = np.array([control["x"], control["y"]], dtype=np.float32)
            return self.env.create_action("CLICK_COORDS", coords=place)
        kind = "FOCUS_ELEMENT_AND_TYPE_TEXT" if text else "CLICK_ELEMENT"
        return control["wob_ref"] and self.env.create_action(
            kind, ref=control["wob_ref"], text=text
        )

    def step(self, action: Any) -> tuple[Any, bool]:
        seen, _, ended, _, _ = self.env.step(action)
        return seen, ended

    def observe(self) -> Any:
        return self.env.instance.get_observation(use_cached_fields=True)[0]

    def content(self, seen: Any) -> object:
        return [(each["tag"], each["text"], each["value"]) for each in seen["dom_elements"]]

    def evaluate(self, expression: str) -> Any:
        return self.env.instance.driver.execute_script(f"return ({expression})")

    def close(self) -> None:
        # The driver would stop only the process that it started, which may be a launcher script.
        with suppress(WebDriverException):  # the browser leaves without answering
            self.env.instance.driver.execute_cdp_cmd("Browser.close", {})
        self.env.close()


if __name__ == "__main__":
    serve(Selenium)
