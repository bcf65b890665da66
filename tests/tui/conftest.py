"""The TUI is driven by key presses, with a real browser, a real store and a scripted model."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest
from flask import Flask

from envs.sites.serving import serve_app
from tui import WebagentApp
from webagent.memory.store import Store

PAGE = """<title>Pantry [/b]</title><h1>Pantry</h1>
<p>[red]Jam[/url] &#27;[2J &#x202e;</p>
<input aria-label="Item"> <button onclick="fetch('/save', {method: 'POST'})">Save</button>
<a href="/shelf">[/a] Shelf</a>"""


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.app, self.press, self.click = pilot.app, pilot.press, pilot.click

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def types(self, text):
        """Enter the text into the box in focus. Pressing each key would take much longer."""
        self.app.focused.insert_text_at_cursor(text)
        await self.press("enter")

    async def sees(self, *texts, without=()):
        for _ in range(300):
            screen = self.screen
            if all(text in screen for text in texts) and not any(t in screen for t in without):
                return
            await asyncio.sleep(0.1)
        pytest.fail(f"{texts} without {without} never appeared:\n{self.screen}")


@pytest.fixture
def pantry():
    app = Flask(__name__)
    app.saves = []
    app.add_url_rule("/", "page", lambda: PAGE)
    app.add_url_rule("/shelf", "shelf", lambda: "<title>Shelf</title><h1>Top shelf</h1>")
    app.add_url_rule("/save", "save", lambda: app.saves.append(1) or "", methods=["POST"])
    with serve_app(app) as app.url:
        yield app


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "demos.db")) as store:
        yield store


@pytest.fixture
def launch(pantry, chat_server, store):
    @asynccontextmanager
    async def launch(goal=None, size=(80, 24), **options):
        usual = {"url": pantry.url, "model": "scripted", "base_url": chat_server.url}
        quiet = {"frozen_memory": True, "planning": False}  # so the model is only asked to act
        app = WebagentApp(goal, db=store.path, **usual | quiet | options)
        async with app.run_test(size=size, notifications=True) as pilot:
            yield User(pilot)

    return launch
