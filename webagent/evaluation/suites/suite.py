"""What the runner needs from a task, whichever suite it is of."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from envs import Observation, SetupError
from webagent.episode import Episode
from webagent.evaluation.stage import Stage


@dataclass(frozen=True)
class Score:
    reward: float | None
    """None where the task has no check that can be made here."""
    reason: str = ""


@dataclass(frozen=True)
class Attempt:
    """A task that is ready in the browser. Only the goal and the page may reach a policy."""

    goal: str
    start: Observation
    score: Callable[[Episode], Awaitable[Score]]
    user_answer: str | None = None
    """What the simulated user says to any question."""


@dataclass(frozen=True)
class Label:
    id: str
    group: str
    """Tasks of one group share a bar in the report."""
    sites: tuple[str, ...]
    """The names under which its sites' memory is kept."""
    split: str | None = None
    definition: str | None = None
    """A digest of its goal and checks."""
    checkable: bool = True


class Task(Protocol):
    @property
    def label(self) -> Label: ...

    async def begin(self, stage: Stage, seed: int, run_folder: Path) -> Attempt: ...


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: Sequence[Task]
    content: str
    """Whatever defines the tasks, so that a change to them can be noticed."""
    seeds: range = range(1)
    max_steps: int | None = None
    """Set where a protocol prescribes it."""
    live: bool = False
    records_traffic: bool = False

    @property
    def sites(self) -> list[str]:
        return [site for task in self.tasks for site in task.label.sites]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:8]


def select(ids: Sequence[str], globs: Sequence[str]) -> set[str]:
    """The ids that any glob matches, whole or up to a slash; all of them if there is no glob."""
    chosen: set[str] = set()
    for glob in globs:
        found = {id for id in ids if fnmatchcase(id, glob) or fnmatchcase(id, f"{glob}/*")}
        if not found:
            likely = get_close_matches(glob[:100], ids, n=1) or ids
            raise SetupError(f"no task matches {glob[:100]!r}; one is named {likely[0]}")
        chosen |= found
    return chosen if globs else set(ids)
