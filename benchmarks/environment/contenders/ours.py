"""webagent, with its default options."""

import asyncio
import re
from contextlib import AsyncExitStack
from typing import Any

from benchmarks.environment.contenders.contract import Contender, Episode, serve
from envs import Action, BrowserEnv, Click, Observation, Site, Type, open_site
from envs.sites.miniwob import MiniWoB


class Ours(Contender):
    def __init__(self, **options: Any) -> None:
        self.options = options
        self.run = asyncio.new_event_loop().run_until_complete
        self.stack = AsyncExitStack()
        self.env: BrowserEnv

    def _switch(self, site: Site, seed: int = 0) -> Observation:
        if not hasattr(self, "env"):
            opening = open_site(site, seed=seed, **self.options)
            self.env = self.run(self.stack.enter_async_context(opening))
            return self.observe()
        return self.run(self.env.switch(site, seed))

    def load(self, root: str, episode: Episode) -> Observation:
        return self._switch(MiniWoB(root, episode["task"]), episode["page_seed"])

    def reset(self, episode: Episode) -> Observation:
        return self.run(self.env.reset(episode["page_seed"]))

    def action(self, seen: Observation, control: dict[str, Any], text: str) -> Action | None:
        """By reference, as an agent acts; by coordinates where the observation offers none."""
        x, y = control["x"], control["y"]
        under = [
            (width * height, element.ref)
            for element in seen.elements
            for left, top, width, height in [element.box]
            if left <= x <= left + width and top <= y <= top + height
            if "covered" not in element.states
        ]
        if text:
            return Type(min(under)[1], text) if under else None
        return Click(min(under)[1] if under else (x, y))

    def step(self, action: Action) -> tuple[Observation, bool]:
        seen = self.run(self.env.step(action))
        return seen, seen.finished

    def visit(self, url: str, viewport: list[int]) -> None:
        self._switch(Site(url))

    def observe(self) -> Observation:
        return self.run(self.env.observe())

    def text(self, seen: Observation) -> str:
        return seen.text

    def content(self, seen: Observation) -> str:
        return re.sub(r"\[\d+\] | focused|\n\(shown briefly: .*", "", seen.text)

    def evaluate(self, expression: str) -> Any:
        return self.run(self.env._window.tab.page.evaluate(expression))

    def pause(self, seconds: float) -> None:
        self.run(asyncio.sleep(seconds))

    def close(self) -> None:
        self.run(self.stack.aclose())


if __name__ == "__main__":
    serve(Ours)
