"""Text from pages and models, made safe to put on a terminal."""

import re

from rich.text import Text

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
HEADLINES = {
    "done": ("Done", "bold green"),
    "infeasible": ("Not done", "bold yellow"),
    "needs_user": ("Needs you", "bold yellow"),
    "limit": ("Not done", "bold yellow"),
    "error": ("Error", "bold red"),
}
ENDINGS = {
    "demos": "The budget of demonstrations is met",
    "minutes": "The time is up",
    "tokens": "The budget of tokens is spent",
    "exhausted": "The site yields nothing more",
}


def printable(text: str, style: str = "") -> Text:
    """The text with no markup read in it, and with escapes and direction overrides disarmed."""
    return Text(CONTROL.sub("\ufffd", text), style)


def evidence(records: str, reward: float | None) -> list[str]:
    """What a bundled site says of an episode, in lines."""
    lines = [f"The site's records: {records}"] if records else []
    return lines if reward is None else [*lines, f"The site's reward: {reward:g}"]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
