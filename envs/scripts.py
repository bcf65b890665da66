"""The JavaScript that runs in pages, assembled from the files in js/."""

import json
from functools import cache
from pathlib import Path
from secrets import token_hex

_FOLDER = Path(__file__).parent / "js"
_PARTS = {
    "hooks": "channel clock observers requests sockets listeners",
    "reader": "forms bridge text colours scope sight sheets roles names walk wordless controls "
    "details refs modals render settle acting editing leaving scrolling main",
}
_LISTENS = {
    "CLICK": 1,
    "HOVER": 2,
    "KEYS": 4,
    "DROP": 8,
    "WHEEL": 16,
    "EVERYTHING": 32,
    "TWICE": 64,
    "MENU": 128,
}


class Scripts:
    """The hooks, which run among a page's own scripts, and the reader, which is isolated."""

    def __init__(self, *, virtual_clock: bool, guards_writes: bool) -> None:
        self._channel = token_hex(8)  # a page that cannot name the channel cannot speak on it
        self._settings = {"virtualClock": virtual_clock, "guardsWrites": guards_writes}
        self.hooks = self._assemble("hooks")
        self.reader = f"globalThis.webagentReader || {self._assemble('reader')}"

    def announce(self, topic: str) -> str:
        """A statement that sends the hooks a message from among the page's own scripts."""
        return f'performance.dispatchEvent(new CustomEvent("{self._channel}{topic}"));'

    def _assemble(self, program: str) -> str:
        settings = json.dumps({**self._settings, "channel": self._channel, "listens": _LISTENS})
        return f'((settings) => {{"use strict";\n{source(program)}\n}})({settings});'


@cache
def source(program: str) -> str:
    """A program's files, which share one scope, joined in order."""
    files = (_FOLDER / program / f"{name}.js" for name in _PARTS[program].split())
    return "\n".join(file.read_text(encoding="utf-8") for file in files)
