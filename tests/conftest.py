"""Fixtures that tests of several parts share."""

import asyncio
import gc
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from flask import Flask, request
from hypothesis import settings
from playwright.async_api import async_playwright

from envs.chromium import ensure_chromium
from envs.launch import connect
from envs.sites.serving import serve_app
from tests.browsers import SpareBrowsers
from webagent.cli import OBJECTS_PER_COLLECTION

gc.set_threshold(OBJECTS_PER_COLLECTION)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class ChatServer:
    """A scripted OpenAI-compatible endpoint.

    A reply is a string, a function from the prompt to a string, or a (body, status) pair that is
    sent as it is. The last reply is repeated.
    """

    def __init__(self):
        self.url = ""
        self.prompts = []
        self.requests = []
        self._replies = []

    def script(self, *replies):
        self._replies = list(replies)

    def complete(self):
        self.requests.append(request.json)
        contents = (message["content"] for message in request.json["messages"])
        prompt = "\n".join(each if isinstance(each, str) else each[0]["text"] for each in contents)
        self.prompts.append(prompt)
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        if isinstance(reply, tuple):
            return reply
        message = {"role": "assistant", "content": reply(prompt) if callable(reply) else reply}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}


@pytest.fixture
def chat_server():
    server, app = ChatServer(), Flask(__name__)
    app.post("/v1/chat/completions")(server.complete)
    with serve_app(app) as url:
        server.url = f"{url}v1"
        yield server


@pytest.fixture(scope="session", autouse=True)
def no_personal_settings():
    """The developer's own key and defaults must not reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("WEBAGENT_", "OPENAI_")) and name != "WEBAGENT_BROWSER":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session", autouse=True)
async def one_driver():
    """Playwright's driver is slow to start, so this loop's tests share one, and its browsers."""
    loop = asyncio.get_running_loop()

    def shared():
        return nullcontext(driver) if asyncio.get_running_loop() is loop else async_playwright()

    async with async_playwright() as driver:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("playwright.async_api.async_playwright", shared)
            patch.setattr("envs.browser_env.connect", SpareBrowsers(driver).connect)
            yield


@pytest.fixture
def new_browsers(monkeypatch):
    """For a test of how a browser starts or ends."""
    monkeypatch.setattr("envs.browser_env.connect", connect)


@pytest.fixture(scope="session")
def chromium():
    """The browser's path, whether it is the system's or Playwright's own."""
    with ThreadPoolExecutor() as pool:  # Playwright's blocking calls refuse a thread with a loop
        return pool.submit(ensure_chromium).result()
