"""Starting a browser, or attaching to one, with each way of failing put in one line."""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any, cast

from playwright.async_api import Browser, Error, Playwright, StorageState

from envs.chromium import INSTALL_COMMAND, find_chromium, shell_beside
from envs.devtools.line import Line
from envs.devtools.sessions import DriverSessions, Sessions
from envs.env import SetupError
from envs.files import read_at_most
from envs.options import BrowserOptions

LARGEST_STORAGE_STATE = 50_000_000
DISABLED_FEATURES = (
    "DeferRendererTasksAfterInput",  # would hold each action's consequences until the next frame
    # Chromium reads one such list, so the ones that Playwright relies on are repeated.
    "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades",
    "PaintHolding,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn",
    "Prerender2",  # with NO_PREFETCHING below
    # Services that contact the browser's maker.
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints",
    "PreconnectToSearch,Translate",
)
NO_PREFETCHING = (
    "PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0"
    "/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0"
)
"""What a page's speculation rules load passes no interception, and has no plainer switch."""
ENABLED_FEATURES = (
    NO_PREFETCHING,
    "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies",  # Playwright's, repeated
)
FLAGS = (
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    f"--enable-features={','.join(ENABLED_FEATURES)}",
    "--disable-background-networking",
    "--disable-smooth-scrolling",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
LOOPBACK_ONLY_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
)


async def connect(
    playwright: Playwright, options: BrowserOptions, *, offline: bool
) -> tuple[Browser, Sessions]:
    """A browser with its sessions: on a direct line, if it is ours to start on a POSIX system."""
    if not options.attach and os.name == "posix" and (path := _path_of(playwright, options)):
        line = Line()
        with line.intercepting(path) as program:
            return await launch(playwright, options, offline=offline, **program), line
    browser = await launch(playwright, options, offline=offline)
    return browser, DriverSessions(browser)


def _path_of(playwright: Playwright, options: BrowserOptions) -> str | None:
    found = find_chromium(options.browser, headed=options.headed)
    return found or (None if options.headed else shell_beside(playwright.chromium.executable_path))


async def launch(
    playwright: Playwright, options: BrowserOptions, *, offline: bool, **program: Any
) -> Browser:
    if options.attach:
        address = options.attach if "://" in options.attach else f"http://{options.attach}"
        try:
            return await playwright.chromium.connect_over_cdp(address, timeout=10_000)
        except Error as error:
            raise SetupError(f"cannot attach to {options.attach}: {first_line(error)}") from None
    path = find_chromium(options.browser, headed=options.headed)
    displays = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if options.headed and sys.platform == "linux" and not displays:
        raise SetupError("a browser window needs a display, and DISPLAY is not set")
    try:
        return await playwright.chromium.launch(
            **program or {"executable_path": path},
            headless=not options.headed,
            args=FLAGS + LOOPBACK_ONLY_FLAGS if offline else FLAGS,
            chromium_sandbox=_can_sandbox(),
            handle_sigint=False,  # Ctrl-C is Python's to handle; the browser follows it out
        )
    except Error as error:
        if path is None and "doesn't exist" in error.message:
            raise SetupError(f"no Chromium was found; run: {INSTALL_COMMAND}") from None
        if re.search(r"\[err\].*sandbox", error.message, re.IGNORECASE):
            raise SetupError(
                "Chromium cannot set up its sandbox here; install the system's chromium-sandbox "
                "package, or set WEBAGENT_BROWSER_SANDBOX=0 to do without"
            ) from None
        raise SetupError(f"{path or 'Chromium'} did not start: {first_line(error)}") from None


def _can_sandbox() -> bool:
    is_root = sys.platform == "linux" and os.geteuid() == 0
    return not is_root and os.environ.get("WEBAGENT_BROWSER_SANDBOX") != "0"


def read_storage_state(path: Path) -> StorageState:
    try:
        state = json.loads(read_at_most(path, LARGEST_STORAGE_STATE, "storage state"))
    except ValueError, RecursionError:
        state = None
    if not (isinstance(state, dict) and state.keys() & {"cookies", "origins"}):
        raise SetupError(f"{path} is not a storage state; `webagent login` saves one")
    return cast(StorageState, state)


def first_line(error: Error) -> str:
    """Playwright's message without the name of the call and the log."""
    return re.sub(r"^\w+\.\w+: (Error: )?", "", error.message.partition("\n")[0])
