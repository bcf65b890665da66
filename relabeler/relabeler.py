"""What the refinement loop asks of a labeller and judge."""

from dataclasses import dataclass
from typing import Protocol

from webagent.episode import Episode
from webagent.routines.routine import Trace


@dataclass(frozen=True)
class Label:
    instruction: str
    intent: str
    """The instruction without its values: a verb and its object."""


@dataclass(frozen=True)
class Verdict:
    kept: bool
    reason: str


class Relabeler(Protocol):
    async def label(self, trace: Trace) -> Label | None:
        """What a person might have asked for, if the trajectory achieved anything."""

    async def judge(self, attempt: Episode, labelled: Trace) -> Verdict:
        """Whether a fresh attempt at a trajectory's label carried it out."""
