"""The task suite on the bundled sites.

for task in load_tasks("dev"):
    trial = task.set_up(running)  # sites from start_site, by name
    async with open_site(trial.site) as env:
        await env.reset()
        ...  # an agent works on task.goal; task.user_answer answers its questions
        verdict = trial.check(Outcome(status, answer, url))
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import get_args

from envs.tasks.task import Outcome, Split, Task, Trial, Verdict
from envs.tasks.templates import Template

__all__ = ["Outcome", "Split", "Task", "Trial", "Verdict", "load_tasks"]


def load_tasks(split: Split | None = None) -> list[Task]:
    """The tasks of one split, or of both. An id reads `SITE/TEMPLATE/NUMBER`."""
    if split is None:
        return [task for each in get_args(Split) for task in load_tasks(each)]
    package = import_module(f"envs.tasks.{split}")
    modules = [
        import_module(f"{package.__name__}.{m.name}") for m in iter_modules(package.__path__)
    ]
    templates = [t for module in modules for t in vars(module).values() if isinstance(t, Template)]
    return [task for template in templates for task in template.tasks(split)]
