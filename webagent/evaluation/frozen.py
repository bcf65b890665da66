"""Memory as it stood when an evaluation began, whatever is learnt meanwhile."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from envs import SetupError
from webagent.evaluation.suites.suite import digest
from webagent.memory.database import connect, unchanged_meanwhile
from webagent.memory.store import Store


@contextmanager
def frozen_store(path: Path) -> Iterator[Store | None]:
    """A private copy of the store, if there is one. The original is not even migrated."""
    if not path.exists():
        yield None
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        try:
            with (
                unchanged_meanwhile(path),
                closing(connect(path)) as source,
                closing(sqlite3.connect(copy)) as target,
            ):
                source.backup(target)
            store = Store(copy)
        except sqlite3.Error as error:
            raise SetupError(f"cannot use {path} as the store: {error}") from None
        except SetupError as error:
            raise SetupError(str(error).replace(str(copy), str(path))) from None
        with closing(store):
            yield store


def describe_memory(store: Store | None, sites: Sequence[str]) -> str:
    """Its size, with a digest that changes when anything that a policy reads does."""
    if store is None:
        return "none"
    count, parts = 0, []
    for site in sorted({*sites} & {*store.sites()}):
        rows = [(r.instruction, r.steps) for r in store.demonstrations(site) if not r.retired]
        routines = [
            (each.routine.workflow, each.worked, each.failed, each.in_use)
            for each in store.routine_records(site)
        ]
        lessons = sorted(lesson.text for lesson in store.lessons(site))
        parts.append(digest(site, rows, routines, lessons, len(store.site_map(site).attempts)))
        count += len(rows)
    return f"{count} demonstrations ({digest(parts)})" if parts else "none"
