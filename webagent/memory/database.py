"""Open the SQLite file, creating or migrating it, and refusing one that is not ours."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from envs import SetupError

APPLICATION_ID = int.from_bytes(b"wbag")
FORMAT_VERSION = 1
"""The number of the latest revision under migrations/."""
MIGRATIONS = Path(__file__).with_name("migrations")
BUSY_SECONDS = 30


def open_database(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
    )
    event.listen(engine, "connect", _enforce_foreign_keys)
    event.listen(engine, "begin", _begin)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with engine.begin() as connection:
            if _version(connection, path) < FORMAT_VERSION:
                _migrate(connection)
    except (OSError, DBAPIError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error.strerror
        raise SetupError(f"cannot use {path} as the store: {cause}") from error
    return engine


def _enforce_foreign_keys(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    # Taking the write lock at once makes other processes wait instead of failing half-way.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _version(connection: Connection, path: Path) -> int:
    def ask(sql: str) -> int:
        return int(connection.exec_driver_sql(sql).scalar_one())

    if not ask("SELECT count(*) FROM sqlite_master"):
        return 0
    if ask("PRAGMA application_id") != APPLICATION_ID:
        raise SetupError(f"{path} is a database of another program; name another with --db")
    if (version := ask("SELECT version_num FROM alembic_version")) > FORMAT_VERSION:
        raise SetupError(f"{path} was written by a newer webagent; upgrade to open it")
    return version


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
