"""BrowserGym. Each reset starts a browser, and each observation includes a screenshot."""

import logging
from functools import partialmethod
from typing import Any

import browsergym.miniwob  # noqa: F401  (registers the tasks)
import gymnasium
from playwright.sync_api import BrowserType

from benchmarks.environment.contenders.contract import Contender, Episode, browser_path, serve

STATES = ("checked", "expanded", "selected")


class BrowserGym(Contender):
    def __init__(self, delays: bool) -> None:
        # Its chat window starts a second browser, for which there is no option.
        BrowserType.launch = partialmethod(BrowserType.launch, executable_path=browser_path())
        logging.disable(logging.WARNING)  # it warns at each reset that slow_mo is overridden
        self.options: dict[str, Any] = {} if delays else {"slow_mo": 0, "pre_observation_delay": 0}
        self.env: Any = None

    def load(self, root: str, episode: Episode) -> None:
        self.close()
        name, task = f"browsergym/miniwob.{episode['task']}", {"base_url": f"{root}miniwob/"}
        self.env = gymnasium.make(name, task_kwargs=task, **self.options).unwrapped

    def reset(self, episode: Episode) -> Any:
        return self.env.reset(seed=episode["seed"])[0]

    def action(self, seen: Any, control: dict[str, Any], text: str) -> str | None:
        bid = control["bid"]
        return bid and (f"fill({bid!r}, {text!r})" if text else f"click({bid!r})")

    def step(self, action: str) -> tuple[Any, bool]:
        seen, _, ended, _, _ = self.env.step(action)
        return seen, ended

    def observe(self) -> Any:
        return self.env._get_obs()

    def content(self, seen: Any) -> object:
        return [
            (
                [node.get(part, {}).get("value") for part in ("role", "name", "value")],
                [each for each in node.get("properties", ()) if each["name"] in STATES],
            )
            for node in seen["axtree_object"]["nodes"]
            if not node["ignored"]
        ]

    def evaluate(self, expression: str) -> Any:
        return self.env.page.evaluate(expression)

    def close(self) -> None:
        if self.env:
            self.env.close()


if __name__ == "__main__":
    serve(BrowserGym)
