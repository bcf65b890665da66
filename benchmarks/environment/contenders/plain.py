"""The floor: raw input and the page's text, with no references, checks or waiting."""

from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.environment.contenders.contract import (
    PAGE_STATE,
    START,
    Contender,
    Episode,
    browser_path,
    serve,
)


class Plain(Contender):
    def __init__(self) -> None:
        self.playwright = sync_playwright().start()
        self.page = self.playwright.chromium.launch(executable_path=browser_path()).new_page()
        self.session = self.page.context.new_cdp_session(self.page)

    def load(self, root: str, episode: Episode) -> Any:
        self.page.goto(f"{root}miniwob/{episode['task']}.html")
        return self.reset(episode)

    def reset(self, episode: Episode) -> Any:
        return self.evaluate(f"({START})({episode['page_seed']}), ({PAGE_STATE})()")

    def action(self, seen: str, control: dict[str, Any], text: str) -> tuple[int, int, str]:
        return control["x"], control["y"], text

    def step(self, action: tuple[int, int, str]) -> tuple[str, bool]:
        x, y, text = action
        self.page.mouse.click(x, y)
        if text:
            self.page.keyboard.insert_text(text)
        seen, ended = self.evaluate(f"[({PAGE_STATE})(), WOB_DONE_GLOBAL]")
        return seen, ended

    def visit(self, url: str, viewport: list[int]) -> None:
        self.page.set_viewport_size({"width": viewport[0], "height": viewport[1]})
        self.page.goto(url)

    def observe(self) -> Any:
        return self.evaluate(f"({PAGE_STATE})()")

    def evaluate(self, expression: str) -> Any:
        terms = {"expression": expression, "returnByValue": True}
        return self.session.send("Runtime.evaluate", terms)["result"].get("value")

    def close(self) -> None:
        self.playwright.stop()


if __name__ == "__main__":
    serve(Plain)
