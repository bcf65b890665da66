"""One tab: its frames, the reader in each, and whether it is loading."""

import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from envs.redaction import Secrets
from envs.scripts import Scripts

RESPONSE_SECONDS = 30
ASSETS_SECONDS = 3
"""How long images and frames may keep a parsed page from being observed."""
START_SECONDS = 0.5
"""How long a navigation that a page has asked for may take to begin."""


class ActionFailed(Exception):
    """The message tells the agent why its action had no effect."""


class DocumentGone(Exception):
    """The frame navigated or was removed during a call."""


class Frame:
    def __init__(
        self, tab: "BrowserTab", session: CDPSession, id: str, parent: "Frame | None", key: int = 0
    ) -> None:
        self.tab = tab
        self.session = session
        self.id = id
        self.parent = parent
        self.key = key
        """The number by which the parent's reader knows this frame."""
        self._world: int | None = None
        self._children: dict[int, Frame] = {}

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    def descendants(self) -> Iterator["Frame"]:
        """This frame and those in it that have been observed."""
        yield self
        for child in list(self._children.values()):
            yield from child.descendants()

    def forget_document(self) -> None:
        self._world = None
        self._children.clear()

    async def call(self, name: str, *args: object) -> Any:
        """Call one of the functions that js/reader/main.js lists."""
        arguments = json.dumps([name, args, self.tab.secrets.masks])
        result = await self._evaluate(f"webagentReader.call(...{arguments})")
        reply = json.loads(result["value"])
        if "refusal" in reply:
            raise ActionFailed(reply["refusal"])
        return reply["result"]

    async def child(self, key: int) -> "Frame":
        if key not in self._children:
            element = await self._evaluate(f"webagentReader.frame({key})")
            described = await self.session.send(
                "DOM.describeNode", {"objectId": element["objectId"]}
            )
            node = described["node"]
            if "frameId" not in node:
                raise DocumentGone
            local = "contentDocument" in node
            session = self.session if local else await self.tab.session_of(node["frameId"])
            self._children[key] = Frame(self.tab, session, node["frameId"], self, key)
        return self._children[key]

    def on_navigated(self, frame_id: str) -> None:
        """A child may come back in another process, so it is looked up afresh."""
        if frame_id == self.id:
            self.forget_document()
        for key, child in list(self._children.items()):
            child.on_navigated(frame_id)
            if child.id == frame_id:
                del self._children[key]

    async def _evaluate(self, expression: str) -> dict[str, Any]:
        try:
            if self._world is None:
                where = {"frameId": self.id, "worldName": "webagent"}
                world = await self.session.send("Page.createIsolatedWorld", where)
                self._world = world["executionContextId"]
                expression = f"{self.tab.scripts.reader}\n{expression}"
            reply = await self.session.send(
                "Runtime.evaluate",
                {"expression": expression, "contextId": self._world, "awaitPromise": True},
            )
        except Error:
            self.tab.main.on_navigated(self.id)
            raise DocumentGone from None
        if "exceptionDetails" in reply:
            description = reply["result"].get("description", "")
            if "webagentReader is not defined" in description:
                self.forget_document()
                raise DocumentGone
            raise ActionFailed(f"the page could not be read: {description}")
        result: dict[str, Any] = reply["result"]
        return result


class BrowserTab:
    def __init__(
        self, page: Page, session: CDPSession, id: str, scripts: Scripts, secrets: Secrets
    ) -> None:
        self.page = page
        self.session = session
        self.scripts = scripts
        self.secrets = secrets
        self.main = Frame(self, session, id, None)
        self.opener: BrowserTab | None = None
        self.title = ""
        self.documents = 0
        """How many documents it has shown."""
        self.unreachable = ""
        """The address that the browser's error page stands for, while it shows one."""
        self.popups_due = 0
        self.downloads_due = 0
        self.awaits_response = False
        self.frame_ids: set[str] = set()
        self._requested: set[str] = set()
        self._loading: set[str] = set()
        self._parsing = False
        self._progress = asyncio.Event()
        self._sessions: dict[str, CDPSession] = {}

    @classmethod
    async def attach(cls, page: Page, scripts: Scripts, secrets: Secrets) -> "BrowserTab":
        session = await page.context.new_cdp_session(page)
        target = await session.send("Target.getTargetInfo")
        tab = cls(page, session, target["targetInfo"]["targetId"], scripts, secrets)
        page.on("close", lambda _: tab._stopped_loading(None))
        await tab._follow(session)
        return tab

    @property
    def busy(self) -> bool:
        return bool(self._loading or self._requested)

    async def loaded(self, is_held: Callable[[], bool]) -> None:
        """Wait for navigations to end. Time during which a request is held does not count."""
        await self._until(lambda: not self._requested, START_SECONDS)
        self._requested.clear()
        while not await self._until(lambda: not self.awaits_response, RESPONSE_SECONDS):
            if not is_held():
                await self.session.send("Page.stopLoading")
                self._stopped_loading(None)
                raise ActionFailed(f"the site did not answer within {RESPONSE_SECONDS} seconds")
        await self._until(lambda: not self._parsing, 3 * ASSETS_SECONDS)
        await self._until(lambda: not self._loading or self.awaits_response, ASSETS_SECONDS)
        if not self.awaits_response:
            self._stopped_loading(None)

    async def navigate(self, url: str, is_held: Callable[[], bool]) -> str:
        """Load the address. Returns the network's error, if any."""
        self.expect_navigation()
        navigation = asyncio.ensure_future(self.session.send("Page.navigate", {"url": url}))
        try:
            await self.loaded(is_held)
            reply = await navigation
        finally:
            navigation.cancel()
        return "" if reply.get("isDownload") else str(reply.get("errorText", ""))

    def expect_navigation(self) -> None:
        self._requested.add(self.main.id)

    async def session_of(self, frame_id: str) -> CDPSession:
        """The session of a frame that runs in a process of its own."""
        if frame_id in self._sessions:
            with suppress(Error):
                await self._sessions.pop(frame_id).detach()
        for frame in self.page.frames[1:]:
            with suppress(Error):  # frames in their parent's process have no session
                session = await self.page.context.new_cdp_session(frame)
                target = await session.send("Target.getTargetInfo")
                if target["targetInfo"]["targetId"] == frame_id:
                    self._sessions[frame_id] = session
                    await self._follow(session)
                    return session
                await session.detach()
        raise DocumentGone

    async def _follow(self, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", self._on_requested)
        session.on("Page.frameStartedLoading", self._on_started)
        session.on("Page.frameStartedNavigating", self._on_started)
        session.on("Page.frameNavigated", self._on_navigated)
        session.on("Page.domContentEventFired", self._on_parsed)
        for ending in ("frameStoppedLoading", "frameDetached"):
            session.on(f"Page.{ending}", lambda event: self._stopped_loading(event["frameId"]))
        session.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        session.on("Page.windowOpen", self._on_popup)
        session.on("Page.downloadWillBegin", self._on_download)
        await session.send("Page.enable")

    def _on_requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] == "currentTab":
            self._requested.add(event["frameId"])

    def _on_started(self, event: dict[str, Any]) -> None:
        self._requested.discard(event["frameId"])
        self._loading.add(event["frameId"])
        if event["frameId"] == self.main.id and "url" in event:
            self.awaits_response = "ameDocument" not in event["navigationType"]
        self._progress.set()

    def _on_navigated(self, event: dict[str, Any]) -> None:
        frame = event["frame"]
        self.main.on_navigated(frame["id"])
        if frame["id"] == self.main.id:
            self.documents += 1
            self.frame_ids.clear()
            self.unreachable = frame.get("unreachableUrl", "")
            self._loading, self._requested = {self.main.id}, set()
            self.awaits_response, self._parsing = False, True
            self._progress.set()

    def _on_parsed(self, _: object) -> None:
        self._parsing = False
        self._progress.set()

    def _on_popup(self, _: object) -> None:
        self.popups_due += 1

    def _on_download(self, _: object) -> None:
        self.downloads_due += 1

    def _stopped_loading(self, frame_id: str | None) -> None:
        for frames in (self._loading, self._requested):
            frames -= frames.copy() if frame_id is None else {frame_id}
        if frame_id in (None, self.main.id):
            self.awaits_response = self._parsing = False
        self._progress.set()

    async def _until(self, condition: Callable[[], bool], seconds: float) -> bool:
        return await until(condition, self._progress, seconds)


async def until(condition: Callable[[], bool], progress: asyncio.Event, seconds: float) -> bool:
    """Wait for a condition that can only change when the event is set."""
    if not condition():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    progress.clear()
                    await progress.wait()
    return condition()
