"""The store under strain. tests/memory/test_database.py has foreign and newer files."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from envs import SetupError
from tests.memory.samples import SITE, adding, learn
from webagent.api.relabelling import relabel
from webagent.cli import main
from webagent.evaluation.frozen import frozen_store
from webagent.memory import database
from webagent.memory.exchange import export_lines, import_lines
from webagent.memory.retrieval import SiteMemory
from webagent.memory.store import Store

ROOT = Path(__file__).parents[2]
FORMAT_2 = ROOT / "tests/memory/format_2.sqlite"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "kept").mkdir()
    return Path(shutil.copy(FORMAT_2, tmp_path / "kept/demos.db"))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def execute(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def test_the_current_format_has_a_fixture():
    assert FORMAT_2.with_stem(f"format_{database.FORMAT_VERSION}").exists()


def test_a_store_of_format_2_opens_whole(path):
    with closing(Store(path)) as store, closing(Store(Path("other.db"))) as other:
        [site] = store.sites()
        memory = SiteMemory(store, [site], learns=False)
        assert "Report a fault" in memory.examples("report a fault")[-1].instruction
        assert (len(memory.routines), len(memory.site_map.places)) == (3, 4)
        assert memory.lessons("Pay a fine") == ["An attempt was given up: Nothing takes payments"]
        assert store.episode(store.episodes()[0].id).status == "infeasible"
        assert store.demonstration(1).episode.sent
        Path("all.jsonl").write_text("\n".join(export_lines(store)))
        import_lines(other.path, Path("all.jsonl"))
        assert other.counts() == store.counts()


def test_processes_share_one_store_and_one_killed_in_mid_write_costs_the_rest_nothing(tmp_path):
    code = """import os, sys
from pathlib import Path
from tests.memory.samples import adding
from webagent.memory.episodes import Packed
from webagent.memory.store import Store

for number in range(4):
    if not os.fork():
        store = Store(Path(sys.argv[1]))
        for _ in range(10):
            store.add_episode("club", adding("Ada"), "committed", None)
        with store.writing() as session:
            Packed.of(adding("Bo")).add(session, "club", "run", "not committed")
            session.flush()
            os.kill(os.getpid(), 9)
for number in range(4):
    os.wait()"""
    subprocess.run([sys.executable, "-c", code, path := tmp_path / "new.db"], cwd=ROOT, check=True)
    assert {file.stat().st_mode & 0o077 for file in tmp_path.glob("new.db*")} == {0}
    with closing(Store(path)) as store:
        assert [row.model for row in store.episodes()] == ["committed"] * 40
    assert execute(path, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def full_disk(monkeypatch):
    """At this limit SQLite gives the same error as on a full disk."""

    def connect(path, plain=database.connect):
        connection = plain(path)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(database, "connect", connect)


def test_a_full_disk_loses_only_what_was_being_written(path, full_disk):
    with closing(Store(path)) as store:
        before = list(export_lines(store))
        with pytest.raises(SetupError, match="disk is full; make room"):
            learn(store, *(adding(f"Member {number}") for number in range(20)))
        assert list(export_lines(store)) == before
    assert execute(path, "PRAGMA integrity_check") == [("ok",)]


async def test_a_run_that_cannot_be_recorded_still_tells_its_outcome(
    agent, chat_server, site, path, full_disk
):
    chat_server.script(f'{os.urandom(20_000).hex()}\nAction: stop("It opens at nine")')
    with pytest.raises(SetupError, match=r"disk is full.*ended as done: It opens at nine"):
        await agent(site.url, db=path).run("when does it open?")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_one_line(path, capsys, monkeypatch):
    with Path("/dev/full").open("w") as full, pytest.raises(SystemExit, match="2"):
        monkeypatch.setattr(sys, "stdout", full)
        main(["demos", "list", "--db", str(path)])
    assert capsys.readouterr().err == "webagent: [Errno 28] No space left on device\n"


@pytest.mark.parametrize("locked", ["kept/demos.db", "kept"])
async def test_a_read_only_store_is_read_but_no_run_begins(agent, site, path, locked):
    Path(locked).chmod(0o500)
    before = contents(path.parent)
    with closing(Store(path)) as store, frozen_store(path) as copy:
        assert store.counts() == copy.counts() != {}
        with pytest.raises(SetupError, match="read-only"):
            store.delete(1)
        assert contents(path.parent) == before
    with pytest.raises(SetupError, match="read-only"):
        await agent(site.url, db=path).run("look")
    with pytest.raises(SetupError, match="read-only"):
        await agent(site.url, db=path, student=Path("student")).practice("miniwob")
    with pytest.raises(SetupError, match="read-only"):
        await anext(relabel(agent(site.url, db=path).settings))
    assert (site.requests, contents(path.parent)) == ([], before)


def test_a_read_only_store_shows_what_its_owner_writes_and_never_a_part_of_it(path):
    def write(sql):
        path.chmod(0o600)
        execute(path, sql)
        path.chmod(0o400)

    path.chmod(0o400)
    with closing(Store(path)) as store:
        assert store.counts()
        write("UPDATE demonstration SET deleted = 1")
        assert not store.counts()
        with pytest.raises(SetupError, match="while it was being read"), store.reading():
            write("UPDATE demonstration SET deleted = 0")


@pytest.mark.parametrize("harm", ["a table", "the end"])
def test_a_damaged_store_is_refused_and_not_written_to(path, harm):
    [(page,)] = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'rejection'")
    with path.open("r+b") as file:
        if harm == "a table":
            file.seek((page - 1) * 4096)
            file.write(b"\xff" * 4096)
        else:
            file.truncate(path.stat().st_size // 2)
    before = contents(path.parent)
    with pytest.raises(SetupError, match="damaged"), closing(Store(path)) as store:
        store.add_episode(SITE, adding("Ada"), "model", None)
    assert contents(path.parent) == before


@pytest.mark.parametrize(
    ("sql", "command", "words"),
    [
        ("UPDATE place SET body = '{'", "map", "damaged"),
        ("UPDATE routine SET body = '[]'", "routines", "damaged"),
        ("UPDATE demonstration SET steps = '['", "list", "damaged"),
        ("UPDATE recording SET body = x'00'", "export", "damaged"),
        ("UPDATE alembic_version SET version_num = 'f00d'", "list", "newer webagent"),
    ],
)
def test_a_row_that_cannot_be_read_is_one_line(path, capsys, sql, command, words):
    execute(path, sql)
    with pytest.raises(SystemExit, match="2"):
        main(["demos", command, "--db", str(path)])
    assert words in capsys.readouterr().err


def test_an_empty_file_becomes_a_private_store_unless_it_is_anothers(tmp_path):
    Path("empty.db").touch(mode=0o644)
    Store(Path("empty.db")).close()
    assert Path("empty.db").stat().st_mode & 0o077 == 0
    execute("theirs.db", "PRAGMA application_id = 7")
    with pytest.raises(SetupError, match="another program"):
        Store(Path("theirs.db"))
    with pytest.raises(SetupError, match="not a file"):
        Store(tmp_path)
