"""What the environment needs from a site: where it is, how to restore it and how to check it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from envs.addresses import require_start_url


class SitePage(Protocol):
    """The browser as site code may use it. Policies never get one."""

    @property
    def sole_url(self) -> str | None:
        """The address of the only tab, if there is just one and it is in working order."""

    async def restart(self, url: str) -> None:
        """Return to one tab with the starting cookies and storage, and load the address."""

    async def evaluate(self, script: str) -> Any:
        """Run an expression among the page's own scripts."""


@dataclass(frozen=True)
class Check:
    """The site's own account of an episode."""

    reward: float | None = None
    records: str = ""


class Site:
    """A running site. On its own this is a live one, of which nothing is known but its address."""

    sandboxed = False
    """A private copy, in which writes need no approval."""
    http_credentials: tuple[str, str] | None = None
    other_urls: Sequence[str] = ()
    """Further sites that belong to this one. After a reset each is open in a background tab."""
    finished_selector = ""
    """A CSS selector that matches once the site has ended the episode."""

    def __init__(self, url: str) -> None:
        require_start_url(url)
        self.url = url

    def restore(self) -> None:
        """Put the site's data back as it started."""

    async def reset(self, page: SitePage, seed: int) -> None:
        self.restore()
        await page.restart(self.url)

    async def goal(self, page: SitePage) -> str | None:
        """The goal, on a site that sets its own."""
        return None

    async def hide_goal(self, page: SitePage) -> None:
        """Take the goal off the page, on a site that shows its own."""

    async def check(self, page: SitePage) -> Check | None:
        return None
