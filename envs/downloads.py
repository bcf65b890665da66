"""Saving what pages offer for download: under a clean name, and only up to a size."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from playwright.async_api import Download, Error

from envs.devtools.sessions import Session
from envs.frame import ActionFailed
from envs.launch import first_line

LARGEST_DOWNLOAD = 2_000_000_000
CHECK_SECONDS = 0.2


class Downloads:
    def __init__(self, folder: Path | None, redact: Callable[[str], str]) -> None:
        self._folder = folder
        self._redact = redact
        self._urls: dict[str, str] = {}
        self._oversized: set[str] = set()

    async def watch(self, session: Session) -> None:
        """Playwright tells no sizes. The browser does, once asked about any one context."""
        if self._folder is None:
            return
        session.on("Browser.downloadWillBegin", self._on_start)
        session.on("Browser.downloadProgress", self._on_progress)
        context = await session.send("Target.createBrowserContext")
        wishes = {"behavior": "deny", "eventsEnabled": True}
        await session.send("Browser.setDownloadBehavior", context | wishes)
        await session.send("Target.disposeBrowserContext", context)

    async def save(self, download: Download) -> Path:
        suggested = self._redact(download.suggested_filename)
        name = re.sub(r"[^\w. ()-]", "_", suggested).lstrip(". ") or "download"
        try:
            if self._folder is None:
                with suppress(Error):  # a browser that was attached to has accepted it
                    await download.cancel()
                raise ActionFailed("no download folder is set")
            await self._receive(download)
            await download.save_as(path := _unused_path(Path(self._folder, name)))
        except (ActionFailed, Error) as error:
            cause = first_line(error) if isinstance(error, Error) else error
            raise ActionFailed(f"{name} was not saved: {cause}") from None
        return path

    async def _receive(self, download: Download) -> None:
        ended = asyncio.ensure_future(download.failure())
        while not ended.done() and download.url not in self._oversized:
            await asyncio.wait([ended], timeout=CHECK_SECONDS)
        if download.url in self._oversized:
            await download.cancel()
            await ended
            raise ActionFailed(f"a download may have at most {LARGEST_DOWNLOAD:,} bytes")
        await ended

    def _on_start(self, event: dict[str, Any]) -> None:
        self._urls[event["guid"]] = event["url"]
        self._oversized.discard(event["url"])

    def _on_progress(self, event: dict[str, Any]) -> None:
        if (url := self._urls.get(event["guid"])) is None:
            return
        if max(event["totalBytes"], event["receivedBytes"]) > LARGEST_DOWNLOAD:
            self._oversized.add(url)
        if event["state"] != "inProgress":
            del self._urls[event["guid"]]


def _unused_path(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in count(2))
    return next(each for each in numbered if not each.exists()) if path.exists() else path
