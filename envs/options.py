"""How a browser is opened, and what it may do."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from envs.env import SetupError
from envs.observation import Write

WriteApprover = Callable[[Write], Awaitable[bool | Literal["only reads"]]]
"""With "only reads" the request is sent, but approves nothing that it leads on to."""


@dataclass(frozen=True)
class BrowserOptions:
    headed: bool = False
    browser: str | None = None
    """The Chromium to start; by default WEBAGENT_BROWSER, else one that can be found."""
    attach: str | None = None
    """The debugging address of a running browser to use instead."""
    storage_state: Path | None = None
    http_credentials: tuple[str, str] | None = field(default=None, repr=False)
    allow_domains: Sequence[str] = ()
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Values by `NAME`, or `NAME@HOST` if not for the start site. They are typed as `{{NAME}}`."""
    upload_dir: Path | None = None
    download_dir: Path | None = None
    approve_write: WriteApprover | None = None
    """Asked while a write is held. Without it every write is sent."""
    virtual_clock: bool | None = None
    """Run a page's timers and animations early instead of waiting; by default, on sandboxes."""
    token_budget: int = 4000
    """The most tokens, by a cautious estimate, that an observation's text may have."""
    viewport: tuple[int, int] = (1280, 720)
    place_text: bool = False
    """Give each observation its `passages`."""
    hide_goal: bool = False
    """For learning: a site that sets its own goal shows none, and gives no check."""
    record_traffic: bool = False
    """Keep each episode's requests for `save_har`."""
    hang_seconds: float = 15
    """How long a page may be unresponsive before the episode is given up."""

    def __post_init__(self) -> None:
        if self.attach and self.record_traffic:
            raise SetupError("an attached browser's traffic is not recorded: it has your own tabs")
