"""The SQLite file: created or migrated when opened, and refused if it is not ours."""

import json
import lzma
import os
import sqlite3
import stat
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import Connection, Engine, NullPool, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from envs import SetupError

APPLICATION_ID = int.from_bytes(b"wbag")
FORMAT_VERSION = 2
"""The number of the latest revision under migrations/."""
MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 30
DAMAGED = "it is damaged; restore a copy, or name another with --db"


class Database:
    """Writers take turns. Readers see the last commit, and neither wait nor make others wait."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # An immutable connection would never see what the store's owner writes later.
        pool = NullPool if _is_read_only(path) else QueuePool
        self._engine = create_engine(
            "sqlite://", creator=partial(connect, path.absolute()), poolclass=pool
        )
        event.listen(self._engine, "begin", _begin)
        # Taking the write lock at once makes other processes wait instead of failing half-way.
        self._writer = self._engine.execution_options(lock="IMMEDIATE")
        self._found_sound = False
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Session]:
        return self._transaction(self._engine)

    def writing(self) -> AbstractContextManager[Session]:
        self.require_writable()
        return self._transaction(self._writer)

    def require_writable(self) -> None:
        """Nothing is written to a damaged file, as that could spoil what can still be saved."""
        if self._found_sound:
            return
        if _is_read_only(self.path):
            raise self._unusable("it or its folder is read-only; name a copy with --db")
        try:
            with closing(connect(self.path)) as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise self._unusable(DAMAGED)
        except sqlite3.Error as error:
            raise self._unusable(error) from error
        self._found_sound = True

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Session]:
        try:
            with (
                unchanged_meanwhile(self.path),
                Session(engine, expire_on_commit=False) as session,
                session.begin(),
            ):
                yield session
        except DBAPIError as error:
            raise self._unusable(error.orig) from error
        except (ValidationError, json.JSONDecodeError, lzma.LZMAError) as error:
            raise self._unusable(DAMAGED) from error

    def _unusable(self, cause: object) -> SetupError:
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # less the extended code's detail
        if code == sqlite3.SQLITE_CORRUPT:
            cause = DAMAGED
        elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = f"{cause}; make room on its disk. What was stored before is safe"
        return SetupError(f"cannot use {self.path} as the store: {cause}")

    def _bring_up_to_date(self) -> None:
        try:
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            if not self.path.is_file():
                raise self._unusable("it is not a file")
            if not (self.path.stat().st_size or _is_read_only(self.path)):
                self.path.chmod(0o600)  # the user may have made it
        except OSError as error:
            raise self._unusable(error.strerror) from error
        with self.reading() as session:
            if _version(session.connection(), self.path) == FORMAT_VERSION:
                return
        self.require_writable()
        self._use_write_ahead_log()
        with self.writing() as session:
            _migrate(session.connection())

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for the lock that this needs, as it does for others.
        deadline = time.monotonic() + BUSY_SECONDS
        with closing(self._engine.raw_connection()) as connection:
            while True:
                try:
                    connection.cursor().execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.Error as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise self._unusable(error) from error
                    time.sleep(0.02)


def connect(path: Path) -> sqlite3.Connection:
    """A connection to an existing file, on which transactions are begun by hand."""
    path = path.resolve()
    access = "mode=ro" if _is_read_only(path) else "mode=rw"
    mode = "immutable=1" if _is_read_without_locks(path) else access
    connection = sqlite3.connect(
        f"{path.as_uri()}?{mode}",
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,  # the pool lends it to one thread at a time
    )
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


@contextmanager
def unchanged_meanwhile(path: Path) -> Iterator[None]:
    """What is read without locks is torn, and may look damaged, if the store's owner writes."""
    written = _is_read_without_locks(path) and path.stat().st_mtime_ns
    try:
        yield
    finally:
        if written and written != path.stat().st_mtime_ns:
            raise SetupError(f"{path} was written to while it was being read; try again")


def _is_read_without_locks(path: Path) -> bool:
    """Locks need a log beside the file, and one that a reader made would stay read-only."""
    return _is_read_only(path) and not Path(f"{path.resolve()}-wal").exists()


def _is_read_only(path: Path) -> bool:
    """The mode is heeded even by root, whom the system would let write."""
    return path.exists() and not all(
        os.access(each, os.W_OK) and each.stat().st_mode & stat.S_IWUSR
        for each in (path, path.resolve().parent)
    )


def _begin(connection: Connection) -> None:
    lock = connection.get_execution_options().get("lock", "DEFERRED")
    connection.exec_driver_sql(f"BEGIN {lock}")


def _version(connection: Connection, path: Path) -> int:
    def ask(sql: str) -> object:
        return connection.exec_driver_sql(sql).scalar()

    owner = ask("PRAGMA application_id")
    if not (owner or ask("SELECT count(*) FROM sqlite_master")):
        return 0
    if owner != APPLICATION_ID:
        raise SetupError(f"{path} is a database of another program; name another with --db")
    known = {str(version): version for version in range(1, FORMAT_VERSION + 1)}
    if (version := known.get(str(ask("SELECT version_num FROM alembic_version")))) is None:
        raise SetupError(f"{path} was written by a newer webagent; upgrade to open it")
    return version


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
