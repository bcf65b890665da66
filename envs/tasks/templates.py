"""A template is a function from values to a task's terms, with goals that word those values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from envs.tasks.task import Split, Task, Terms


@dataclass(frozen=True)
class Template:
    sites: tuple[str, ...]
    cases: tuple[tuple[Any, ...], ...]
    """Each is a goal followed by its values."""
    terms: Callable[..., Terms]

    def tasks(self, split: Split) -> Iterator[Task]:
        name = f"{'+'.join(self.sites)}/{self.terms.__name__.replace('_', '-')}"
        for number, (goal, *values) in enumerate(self.cases, 1):
            terms = self.terms(*values)
            yield Task(f"{name}/{number}", name, split, goal, self.sites, terms, tuple(values))


def template(sites: str, *cases: tuple[Any, ...]) -> Callable[[Callable[..., Terms]], Template]:
    """Declare a template on one site, or on two joined by "+"."""
    return lambda terms: Template(tuple(sites.split("+")), cases, terms)
