import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from envs import Element, Observation, SetupError, Stop, Type, Write
from webagent.episode import Decision, Episode, Step
from webagent.memory.database import FORMAT_VERSION, open_database
from webagent.memory.store import Store


def episode_typing(text, input_type):
    field = Element(1, "textbox", "Code", input_type=input_type, states=("required",))
    before = Observation("http://example.test/", "Home", '[1] textbox "Code"', (field,))
    after = Observation(
        "http://example.test/in", "In", f"Got {text}", writes=(Write("POST", "/", "x"),)
    )
    steps = (
        Step(
            before,
            Decision(Type(1, text), "model", f"I type {text}", "prompt", str(Type(1, text))),
            after,
        ),
        Step(after, Decision(Stop(text), "model"), after),
    )
    return Episode(f"enter {text}", before, steps)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a folder" / "demos%?.db"


def test_an_episode_comes_back_whole_from_a_private_file(path):
    episode = episode_typing("'); DROP TABLE step; -- é\n", "text")
    with closing(Store(path)) as store:
        number = store.add_episode("site", episode, "model", None)
    with closing(Store(path)) as store:
        assert store.episode(number) == episode
    assert path.stat().st_mode & 0o077 == 0


def test_a_typed_password_is_not_stored(path):
    with closing(Store(path)) as store:
        number = store.add_episode("site", episode_typing('quince"55', "password"), "model", None)
        assert store.episode(number).goal == "enter {{PASSWORD}}"
    assert b"quince" not in path.read_bytes()


def test_the_migrations_build_the_tables_that_the_code_declares(path):
    with open_database(path).connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, SQLModel.metadata) == []
        assert context.get_current_revision() == str(FORMAT_VERSION)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("PRAGMA application_id = 0", "another program"),
        ("UPDATE alembic_version SET version_num = '99'", "newer webagent"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_our_store_is_refused_and_left_alone(path, sql, cause):
    Store(path).close()
    if sql:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(sql)
    else:
        path.write_text("my notes\n" * 100)
    before = path.read_bytes()
    with pytest.raises(SetupError, match=cause):
        Store(path)
    assert path.read_bytes() == before
