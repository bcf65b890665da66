import json
import lzma
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from envs import Element, Foreign, Observation, SetupError, Stop, Type, Write
from webagent.episode import Candidate, Decision, Episode, Step
from webagent.memory.database import FORMAT_VERSION
from webagent.memory.findings import Demonstration, Findings, Rejection, Round
from webagent.memory.records import without_passwords
from webagent.memory.retrieval import SiteMemory
from webagent.memory.store import Store
from webagent.memory.tables import LessonRow
from webagent.site_map import Place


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
    weighed = (Candidate("type", 0.5, 0.25),)
    own = Decision(
        Foreign('notify("x")'), "model", candidates=weighed, plan=("a",), examples=("b",)
    )
    elsewhere = Step(episode.start, own, episode.start, "yes")
    episode = replace(episode, steps=(*episode.steps, elsewhere), corrections=((1, "no"),))
    with closing(Store(path)) as store:
        number = store.add_episode("site", episode, "model", None)
    with closing(Store(path)) as store:
        assert store.episode(number) == episode
    assert path.stat().st_mode & 0o077 == 0


def test_neither_a_typed_password_nor_a_picture_is_stored(path, picture):
    episode = episode_typing('quince"55', "password")
    episode = replace(episode, start=replace(episode.start, picture=picture("red")))
    rounds = (Round(episode.goal, (episode.steps[0].description,), True, episode.goal),)
    findings = Findings(
        places=(Place(address="/in", title="In", text=episode.seen.text),),
        trajectories=(episode,),
        demonstrations=(Demonstration(episode, "sign in", "visit", "model", rounds),),
        rejections=(Rejection(episode, "sign in", episode.goal, rounds),),
    )
    with closing(Store(path)) as store:
        store.add_findings("site", findings)
        number = store.add_episode("site", episode, "model", None)
        assert store.episode(number).goal == "enter {{PASSWORD}}"
    with closing(sqlite3.connect(path)) as connection:
        bodies = [
            lzma.decompress(row[0]) for row in connection.execute("SELECT body FROM recording")
        ]
    assert len(bodies) == 4
    for content in (path.read_bytes(), *bodies):
        assert b"quince" not in content
        assert b"picture" not in content


def test_the_migrations_build_the_tables_that_the_code_declares(path):
    with closing(Store(path)) as store, store.reading() as session:
        declared = {"include_name": lambda name, *_: not str(name).startswith("instruction_words")}
        context = MigrationContext.configure(session.connection(), opts=declared)
        assert compare_metadata(context, SQLModel.metadata) == []
        assert context.get_current_revision() == str(FORMAT_VERSION)


def test_a_store_of_format_1_opens_whole(tmp_path):
    old = Path(shutil.copy(Path(__file__).with_name("format_1.sqlite"), tmp_path))
    with closing(sqlite3.connect(old)) as connection:
        steps = connection.execute(
            "SELECT episode_id, number, action, thought, prompt, after FROM step"
        ).fetchall()
    with closing(Store(old)) as store:
        assert len(steps) > 5
        for episode_id, number, action, thought, prompt, after in steps:
            step = store.episode(episode_id).steps[number - 1]
            assert (str(step.action), step.decision.thought) == (action, thought)
            assert (step.decision.prompt, step.after.text) == (prompt, json.loads(after)["text"])
        assert store.counts() == {"flights": 2}
        assert store.episode_count() == 1
        assert [each.kept for each in store.demonstration(2).rounds] == [False, True]
        memory = SiteMemory(store, ["flights"], learns=False)
        assert {each.intent for each in memory.routines} == {"search for a flight", "open My trips"}
        assert memory.examples("show my bookings")[-1].instruction == "Open My trips"


def test_a_reader_and_a_writer_do_not_wait_for_each_other(path, monkeypatch):
    monkeypatch.setattr("webagent.memory.database.BUSY_SECONDS", 0)
    with closing(Store(path)) as writer, writer.writing() as session:
        session.add(LessonRow(site="site", goal="a", text="b", embedding=b""))
        session.flush()
        with closing(Store(path)) as reader:
            assert reader.lessons("site") == []
    with closing(Store(path)) as store, store.reading() as session:
        assert session.get(LessonRow, ("site", "a", "b"))
        store.note_only_reads("site", Write("POST", "/", "x"))


def test_many_may_create_and_write_one_store_at_once(path):
    def add(_):
        with closing(Store(path)) as store:
            return store.add_episode("site", episode_typing("x", "text"), "model", None)

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(add, range(4))) == [1, 2, 3, 4]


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


@pytest.mark.parametrize("before", ["pin=", "密码是", "%3D", "%253D", "\\u003d", "\\n"])
def test_a_short_password_is_hidden_only_where_it_stands_alone(before):
    hidden = without_passwords(f"12345 a1234 {before}1234", episode_typing("1234", "password"))
    assert hidden == f"12345 a1234 {before}{{{{PASSWORD}}}}"
