"""What a session is, and the ones that pass through Playwright's driver."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Browser, Error, Page

CLOSED = "the target has closed"


class Session(Protocol):
    """A failed command raises Playwright's `Error`. The last event is "close"."""

    async def send(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]: ...

    def on(self, event: Any, f: Callable[..., Any]) -> None: ...

    async def detach(self) -> None: ...


class Sessions(Protocol):
    async def of_browser(self) -> Session: ...

    async def of_target(self, page: Page, target_id: str) -> Session:
        """The session of the page, or of a frame in it that runs in a process of its own."""


class DriverSessions:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def of_browser(self) -> Session:
        return await self._browser.new_browser_cdp_session()

    async def of_target(self, page: Page, target_id: str) -> Session:
        for frame in page.frames:
            with suppress(Error):  # frames in their parent's process have no session
                session = await page.context.new_cdp_session(frame)
                if await _target_of(session) == target_id:
                    return session
                await session.detach()
        raise Error(CLOSED)


async def target_id_of(page: Page) -> str:
    session = await page.context.new_cdp_session(page)
    target_id = await _target_of(session)
    await session.detach()
    return target_id


async def _target_of(session: Session) -> str:
    return str((await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"])
