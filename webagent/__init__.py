"""A browser agent that teaches itself a site."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webagent.api import Agent, Approval, Event, Notice, Progress, Result, Started

__all__ = ["Agent", "Approval", "Event", "Notice", "Progress", "Result", "Started"]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `--help` does not pay for it."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("webagent.api"), name)
