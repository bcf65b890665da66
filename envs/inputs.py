"""Real mouse and key events. Each gesture is sent whole, without waiting between its events."""

import asyncio
import sys
from itertools import groupby
from operator import itemgetter
from typing import Any

from playwright.async_api import CDPSession

from envs.actions import Point

Command = tuple[str, dict[str, Any]]

SHIFT = 8
SHORTCUT = 4 if sys.platform == "darwin" else 2
"""Command or Control."""
_NAMED_KEYS = {"\n": ("Enter", 13, "\r"), "\b": ("Backspace", 8, "")}
_PUNCTUATION_CODES = {
    ";:": 186, "=+": 187, ",<": 188, "-_": 189, ".>": 190, "/?": 191, "`~": 192,
    "[{": 219, "\\|": 220, "]}": 221, "'\"": 222, " ": 32,
    **{symbol: ord(digit) for symbol, digit in zip(")!@#$%^&*(", "0123456789", strict=True)},
}  # fmt: skip


async def send(session: CDPSession, commands: list[Command]) -> None:
    """The browser keeps commands of one kind in order, but a key can overtake inserted text."""
    for _, run in groupby(commands, key=itemgetter(0)):
        sending = (session.send(*command) for command in run)
        for reply in await asyncio.gather(*sending, return_exceptions=True):
            if isinstance(reply, BaseException):
                raise reply


def move(point: Point) -> list[Command]:
    return [_mouse("mouseMoved", point)]


def click(point: Point) -> list[Command]:
    return [
        *move(point),
        _mouse("mousePressed", point, button="left", buttons=1, clickCount=1),
        _mouse("mouseReleased", point, button="left", clickCount=1),
    ]


def wheel(point: Point, by: Point) -> list[Command]:
    return [_mouse("mouseWheel", point, deltaX=by[0], deltaY=by[1])]


def insert(text: str) -> list[Command]:
    return [("Input.insertText", {"text": text})] if text else []


def select_all() -> list[Command]:
    event = {"key": "a", "code": "KeyA", "windowsVirtualKeyCode": 65, "modifiers": SHORTCUT}
    phases = ({"type": "rawKeyDown", "commands": ["selectAll"]}, {"type": "keyUp"})
    return [("Input.dispatchKeyEvent", {**event, **phase}) for phase in phases]


def keystrokes(text: str) -> list[Command]:
    return [command for character in text for command in _keystroke(character)]


def _keystroke(character: str) -> list[Command]:
    if character not in _NAMED_KEYS and not (character.isascii() and character.isprintable()):
        return insert(character)
    key, number, text = _NAMED_KEYS.get(character) or (character, _key_code(character), character)
    event = {"key": key, "windowsVirtualKeyCode": number, "modifiers": SHIFT * character.isupper()}
    if character.isalnum():
        event["code"] = f"Key{key.upper()}" if key.isalpha() else f"Digit{key}"
    down = {"type": "keyDown", "text": text} if text else {"type": "rawKeyDown"}
    return [("Input.dispatchKeyEvent", event | phase) for phase in (down, {"type": "keyUp"})]


def _key_code(character: str) -> int:
    codes = (code for keys, code in _PUNCTUATION_CODES.items() if character in keys)
    return next(codes, ord(character.upper()))


def _mouse(kind: str, point: Point, **details: object) -> Command:
    return "Input.dispatchMouseEvent", {"type": kind, "x": point[0], "y": point[1], **details}
