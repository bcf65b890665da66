"""Finding a Chromium. `python -m envs.chromium` installs one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from envs.env import SetupError

HEADLESS_NAMES = ("chromium-headless-shell", "chrome-headless-shell")
FULL_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
INSTALL_COMMAND = f"{sys.executable} -m envs.chromium"
PACKAGE_COMMANDS = {
    "apt-get": (
        "apt-get update",
        "apt-get install -y chromium",
        "apt-get install -y chromium-headless-shell",  # faster, but not in every distribution
    ),
    "dnf": ("dnf install -y chromium",),
    "pacman": ("pacman -S --noconfirm chromium",),
}


def find_chromium(setting: str | None = None, *, headed: bool = False) -> str | None:
    """The browser named in a setting, else one on PATH. None leaves it to Playwright's own."""
    if named := setting or os.environ.get("WEBAGENT_BROWSER"):
        if found := shutil.which(Path(named).expanduser()):
            return found
        raise SetupError(f"the browser {named!r} is not a program; correct or drop that setting")
    names = FULL_NAMES if headed else HEADLESS_NAMES + FULL_NAMES
    return next(filter(None, map(shutil.which, names)), None)


def shell_beside(download: str) -> str | None:
    """The headless shell that Playwright downloads along with that Chromium."""
    shells = (
        shell
        for folder in Path(download).parents
        if folder.name.startswith("chromium-")
        for name in ("chrome-headless-shell", "headless_shell")
        for shell in folder.with_name(folder.name.replace("-", "_headless_shell-")).glob(
            f"*/{name}"
        )
    )
    return next(map(str, shells), None)


def ensure_chromium() -> str:
    """The path of a browser, installed first if need be."""
    if found := find_chromium() or _playwrights_own():
        return found
    download = f"{sys.executable} -m playwright install chromium"
    # A failed download prints a hundred lines of stack, and is not yet the end.
    install = [sys.executable, "-m", "playwright", "install", "chromium"]
    subprocess.run(install, check=False, stderr=subprocess.DEVNULL)
    if found := _playwrights_own():
        return found
    commands = next((each for tool, each in PACKAGE_COMMANDS.items() if shutil.which(tool)), ())
    if commands and os.geteuid() == 0:
        for command in commands:
            subprocess.run(command.split(), check=False)
        if found := find_chromium():
            return found
    remedy = " && ".join(f"sudo {command}" for command in commands) or download
    raise SetupError(f"no Chromium could be found or installed; run: {remedy}")


def _playwrights_own() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return (shell_beside(path) or path) if Path(path).exists() else None


def main() -> int:
    try:
        print(f"Browser: {ensure_chromium()}")
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
