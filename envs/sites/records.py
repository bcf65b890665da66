"""A site's own data as plain rows, and what changed in it between two moments."""

import sqlite3
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, Self

from envs.sites.site import Site

Row = Mapping[str, Any]
Snapshot = Mapping[str, Mapping[Any, Row]]
"""Rows by table and key."""
Verb = Literal["added", "changed", "removed"]


class RecordedSite(Site, ABC):
    """A bundled site, whose data a check can read."""

    sandboxed = True

    @abstractmethod
    def snapshot(self) -> Snapshot: ...


@dataclass(frozen=True)
class Change:
    verb: Verb
    table: str
    key: object
    row: Row
    """As it is now; a removed row as it was."""
    columns: tuple[str, ...] = ()
    """Those that differ, in a changed row."""

    def __str__(self) -> str:
        detail = f" ({', '.join(self.columns)})" if self.columns else ""
        return f"{self.verb} {self.table} {self.key}{detail}"


def changes_between(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    for table, rows in after.items():
        earlier = before[table]
        for key, row in rows.items():
            if key not in earlier:
                yield Change("added", table, key, row)
            elif row != earlier[key]:
                columns = tuple(name for name in row if row[name] != earlier[key][name])
                yield Change("changed", table, key, row, columns)
        for key, row in earlier.items():
            if key not in rows:
                yield Change("removed", table, key, row)


@dataclass(frozen=True)
class Tables:
    """How to read an application's database. Every table and column counts unless it is ignored."""

    ignored: list[str]
    """Patterns of `table` or `table.column` for what mere browsing or the clock alters."""
    queries: dict[str, str]
    """Queries that stand in for tables, to add readable columns. The first column is the key."""

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**tomllib.loads(path.read_text(encoding="utf-8")))

    def read(self, database: Path) -> Snapshot:
        with closing(sqlite3.connect(database)) as db:
            db.execute("BEGIN")
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {name: self._rows(db, name) for (name,) in tables if self._counts(name)}

    def _rows(self, db: sqlite3.Connection, table: str) -> dict[Any, Row]:
        cursor = db.execute(self.queries.get(table, f'SELECT rowid, * FROM "{table}"'))
        names = [description[0] for description in cursor.description]
        kept = [(at, name) for at, name in enumerate(names) if self._counts(f"{table}.{name}")]
        return {row[0]: {name: _plain(row[at]) for at, name in kept} for row in cursor}

    def _counts(self, name: str) -> bool:
        return not any(fnmatchcase(name, pattern) for pattern in self.ignored)


def _plain(value: object) -> object:
    """Saving a form unedited turns nulls into empty text and alters line ends: neither counts."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").strip()
    return "" if value is None else value
