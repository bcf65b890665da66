"""The options of an evaluation, beside those that it shares with a single run."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from envs import SetupError
from webagent.evaluation.suites.bundled import miniwob_suite, sites_suite
from webagent.evaluation.suites.suite import Suite
from webagent.evaluation.suites.task_file import file_suite
from webagent.settings import MAX_WORKERS, Options

MAX_EPISODES = 100_000


def _seeds(value: object) -> object:
    if not isinstance(value, str | int):
        return value
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(value).strip())):
        raise SetupError(f"--seeds is {str(value)[:40]!r}; write it as FIRST-LAST, such as 0-4")
    if not (seeds := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise SetupError(f"--seeds {value} holds no seed; put the lower one first")
    return seeds


def _globs(value: object) -> object:
    given = [value] if isinstance(value, str) else value
    if not isinstance(given, list | tuple):
        return value
    return [glob.strip() for each in given for glob in str(each).split(",")]


class Plan(Options):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)

    suite: str
    """miniwob, sites, or the path of a task file."""
    tasks: Annotated[tuple[str, ...], BeforeValidator(_globs)] = ()
    seeds: Annotated[range | None, BeforeValidator(_seeds)] = None
    split: Literal["dev", "test"] | None = None
    addresses: dict[str, str] = Field(default_factory=dict)
    workers: int | None = Field(None, ge=1, le=MAX_WORKERS)
    out: Path | None = None
    screenshots: bool | None = None
    retry_errors: bool = False
    reveal_test: bool = False

    def load_suite(self) -> Suite:
        if self.split and self.suite != "sites":
            raise SetupError("only the suite `sites` has splits; choose tasks with --tasks")
        if self.suite == "miniwob":
            suite = miniwob_suite(self.tasks)
        elif self.suite == "sites":
            suite = sites_suite(self.tasks, self.split)
        elif Path(self.suite).suffix:
            suite = file_suite(Path(self.suite), self.tasks, self.addresses)
        else:
            raise SetupError(f"there is no suite {self.suite!r}; use miniwob, sites or a task file")
        suite = replace(suite, seeds=self.seeds or suite.seeds)
        if len(suite.tasks) * len(suite.seeds) > MAX_EPISODES:
            raise SetupError(f"a run may have at most {MAX_EPISODES:,} episodes; give fewer seeds")
        return suite
