"""A running browser: its tabs, dialogs and downloads, and noticing when it has stopped working."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import (
    Browser,
    BrowserContext,
    Dialog,
    Download,
    Error,
    Page,
)

from envs.devtools.sessions import Session, Sessions
from envs.downloads import Downloads
from envs.env import BrowserFailure, SetupError
from envs.frame import ActionFailed
from envs.guard import Guard, Rules
from envs.launch import first_line, read_storage_state
from envs.options import BrowserOptions
from envs.redaction import Secrets
from envs.scripts import Scripts
from envs.tab import BrowserTab, until

ARRIVAL_SECONDS = 10
DOWNLOAD_SECONDS = 60
LONGEST_STEP_SECONDS = 120
MOST_TABS = 20
STORES = "local_storage,indexeddb,service_workers,cache_storage"


class DialogOpened(Exception):
    """A dialog has stopped the page until it is answered."""


class Window:
    context: BrowserContext
    scripts: Scripts

    def __init__(
        self,
        browser: Browser,
        sessions: Sessions,
        session: Session,
        options: BrowserOptions,
        rules: Rules,
        secrets: Secrets,
    ) -> None:
        self.browser = browser
        self.guard = Guard(session, self, rules)
        self.downloads = Downloads(options.download_dir, secrets.redact)
        self.tabs: list[BrowserTab] = []
        """From the first opened to the last."""
        self.dialog: Dialog | None = None
        self.notes: list[str] = []
        """What has happened outside the page since the last observation."""
        self.failure = ""
        self.progress = asyncio.Event()
        self._sessions = sessions
        self._session = session
        self._options = options
        self._secrets = secrets
        self._active: BrowserTab | None = None
        self._arrivals: set[asyncio.Task[None]] = set()
        self._interrupt: asyncio.Timeout | None = None
        browser.on("disconnected", lambda _: self._fail("the browser has closed or crashed"))

    @property
    def tab(self) -> BrowserTab:
        if self._active is None:
            raise BrowserFailure("the last tab has closed")
        return self._active

    @property
    def url(self) -> str:
        return self._active.url if self._active else ""

    async def start_afresh(self, scripts: Scripts) -> None:
        """Replace all tabs by a blank one, with nothing remembered but the starting sign-in."""
        await self.close_tabs()
        self.scripts = scripts
        if self._options.attach:
            self.context = self.browser.contexts[0]
        else:
            self.context = await self._new_context()
            await self.context.add_init_script(scripts.hooks)
        await self.open_tab()

    async def clear_in_place(self, urls: list[str]) -> None:
        """The same for a sandbox whose origins are known, at a fraction of the cost."""
        for tab in self.tabs[1:]:
            await tab.page.close()
        send = self.tab.session.send
        origins = {"{0.scheme}://{0.netloc}".format(urlsplit(url)) for url in urls}
        await asyncio.gather(
            send("Runtime.evaluate", {"expression": "sessionStorage.clear(); window.name = ''"}),
            send("Network.clearBrowserCookies"),
            *(
                send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": STORES})
                for origin in origins
            ),
        )

    async def close_tabs(self) -> None:
        tabs, self.tabs, self._active, self.dialog = self.tabs, [], None, None
        with suppress(Error):
            if self._options.attach:
                await asyncio.gather(*(tab.page.close() for tab in tabs))
            else:
                await asyncio.gather(*(context.close() for context in self.browser.contexts))

    async def open_tab(self) -> BrowserTab:
        page = await self.context.new_page()
        self._listen_to(page)
        return await self._adopt(page, self._active)

    async def activate(self, tab: BrowserTab) -> None:
        self._active = tab
        await tab.page.bring_to_front()

    async def dismiss_dialog(self) -> None:
        dialog, self.dialog = self.dialog, None
        if dialog:
            await dialog.dismiss()

    async def refresh_titles(self) -> None:
        """Ask the browser, not the pages, which may be busy."""
        targets = (await self._session.send("Target.getTargets"))["targetInfos"]
        titles = {target["targetId"]: target["title"] for target in targets}
        for tab in self.tabs:
            tab.title = self._secrets.redact(titles.get(tab.main.id, tab.title))[:200]

    async def arrivals(self) -> bool:
        """Wait for the popups and downloads that are on their way; say whether any were."""

        def due() -> bool:
            announced = any(tab.popups_due > 0 or tab.downloads_due > 0 for tab in self.tabs)
            return announced and not self.guard.turn.refusals

        if not (due() or self._arrivals):
            return False
        while not await until(lambda: not due(), self.progress, ARRIVAL_SECONDS):
            if not await self.guard.answered():
                break
        if self._arrivals:
            await asyncio.wait(self._arrivals, timeout=DOWNLOAD_SECONDS)
        for tab in self.tabs:
            tab.popups_due = tab.downloads_due = 0
        return True

    async def watch[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Do the work, unless a dialog opens or the browser crashes or hangs first."""
        if self.failure:
            work.close()
            raise BrowserFailure(self.failure)
        pulse = asyncio.ensure_future(self._watch_pulse())
        try:
            async with asyncio.timeout(None) as self._interrupt:
                return await work
        except Exception:
            if self.failure:
                raise BrowserFailure(self.failure) from None
            if self._interrupt and self._interrupt.expired():
                raise DialogOpened from None
            raise
        finally:
            self._interrupt = None
            pulse.cancel()

    async def kind_of(self, frame_id: str) -> str:
        if any(tab.main.id == frame_id for tab in self.tabs):
            return "tab"
        try:
            reply = await self._session.send("Target.getTargetInfo", {"targetId": frame_id})
        except Error:  # only tabs, workers and frames in a process of their own are targets
            ours = any(frame_id in tab.frame_ids for tab in self.tabs)
            return "frame" if ours or not self._options.attach else "foreign"
        target = reply["targetInfo"]
        if self._options.attach and not await self._descends_from_us(target):
            return "foreign"
        return "popup" if target["type"] == "page" else "frame"

    async def discard_popup(self, frame_id: str) -> None:
        await self._session.send("Target.closeTarget", {"targetId": frame_id})
        self.progress.set()

    async def _descends_from_us(self, target: dict[str, Any]) -> bool:
        if source := target.get("openerId") or target.get("parentFrameId"):
            return await self.kind_of(source) != "foreign"
        return target["type"] != "page" and self.guard.rules.boundary.is_start_site(target["url"])

    async def _new_context(self) -> BrowserContext:
        path, (width, height) = self._options.storage_state, self._options.viewport
        try:
            return await self.browser.new_context(
                viewport={"width": width, "height": height},
                storage_state=read_storage_state(path) if path else None,
                permissions=["clipboard-write"],  # as a person's browser lets "Copy" buttons do
                accept_downloads=self._options.download_dir is not None,
            )
        except Error as error:
            if path is None:
                raise
            raise SetupError(f"{path} is not a storage state: {first_line(error)}") from None

    def _listen_to(self, page: Page) -> None:
        page.on("popup", self._on_popup)
        page.on("dialog", self._on_dialog)
        page.on("download", lambda download: self._expect(self._save(download)))
        page.on("crash", lambda _: self._fail("the tab has crashed"))
        page.on("close", self._on_close)

    async def _adopt(self, page: Page, opener: BrowserTab | None) -> BrowserTab:
        if self._options.attach:  # the context is shared with the user's own tabs
            await page.add_init_script(self.scripts.hooks)
            await page.evaluate(self.scripts.hooks)
        tab = await BrowserTab.attach(page, self._sessions, self.scripts, self._secrets)
        tab.opener = opener
        self.tabs.append(tab)
        self._active = tab
        if page.is_closed():
            self._on_close(page)
        return tab

    def _expect(self, arrival: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(arrival)
        self._arrivals.add(task)
        task.add_done_callback(self._arrivals.discard)
        self.progress.set()

    def _on_popup(self, page: Page) -> None:
        self._listen_to(page)
        self._expect(self._adopt_popup(page))
        for tab in self.tabs:
            tab.popups_due = max(0, tab.popups_due - 1)

    async def _adopt_popup(self, page: Page) -> None:
        with suppress(Error):  # it may close itself, or be closed by the guard, at any moment
            if not urlsplit(page.url).scheme:  # it was opened for a download, and will stay empty
                await page.close()
                return
            if len(self.tabs) >= MOST_TABS:
                self.notes.append(f"A popup was closed: at most {MOST_TABS} tabs can be open")
                await page.close()
                return
            await self._adopt(page, self._active)
            await page.wait_for_load_state("load", timeout=ARRIVAL_SECONDS * 1000)

    def _on_close(self, page: Page) -> None:
        self.tabs = [tab for tab in self.tabs if tab.page is not page]
        if self.dialog and self.dialog.page is page:
            self.dialog = None
        if self._active and self._active.page is page:
            opener = self._active.opener
            self._active = opener if opener in self.tabs else next(reversed(self.tabs), None)
        self.progress.set()

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "beforeunload" and self.guard.turn.starting:
            self._expect(dialog.accept())
        else:
            self.dialog = dialog
            self._wake()

    async def _save(self, download: Download) -> None:
        for tab in self.tabs:
            tab.popups_due = tab.downloads_due = 0
        try:
            self.notes.append(f"Downloaded {(await self.downloads.save(download)).name}")
        except ActionFailed as failure:
            self.guard.turn.refusals.append(str(failure))

    def _fail(self, reason: str) -> None:
        self.failure = self.failure or reason
        self._wake()

    def _wake(self) -> None:
        if self._interrupt and not self._interrupt.expired():
            self._interrupt.reschedule(0)

    async def _watch_pulse(self) -> None:
        """Give up on a page that no longer runs scripts, or on a step that goes on and on."""
        patience = self._options.hang_seconds
        seconds = 0
        while seconds < LONGEST_STEP_SECONDS:
            await asyncio.sleep(1)
            if (tab := self._active) is None or await self.guard.answered():
                continue
            seconds += 1
            try:
                async with asyncio.timeout(patience):
                    await tab.session.send("Runtime.evaluate", {"expression": "0"})
            except TimeoutError:
                if not (tab.awaits_response or self.guard.holding):
                    return self._fail(f"the page did not respond for {patience:g} seconds")
            except Error:
                continue
        return self._fail(f"the step did not end within {LONGEST_STEP_SECONDS} seconds")
