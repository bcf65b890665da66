import ast
import json
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from random import Random

import pytest

from envs import SetupError
from tests.memory.samples import PAGE, ROUTINE, SITE, adding, learn
from webagent.cli import main
from webagent.memory.exchange import export_lines, import_lines
from webagent.memory.findings import Findings, Rejection
from webagent.memory.store import Store
from webagent.policies.prompt import Briefing, render_prompt
from webagent.site_map import Attempt, Move, Place

HOSTILE = "[red]Bo[/x]\x1b[2J\nnext"


@pytest.fixture
def learnt(store, picture):
    learn(store, adding("Ada", page=replace(PAGE, picture=picture("red"))), routine=ROUTINE)
    learn(store, adding(HOSTILE, sent=False))
    offers = Move(role="button", name="Save"), Move(role="button", name="Help")
    refused = Attempt(
        lead="a",
        address="/members/1",
        control="button Save",
        outcome="refused",
        destination="/errors",
        complaint=HOSTILE,
    )
    places = tuple(Place(address=f"/members/{n}", title="Member", offers=offers) for n in (2, 1))
    rejection = Rejection(adding("Di"), "other", HOSTILE)
    store.add_findings(SITE, Findings(places, (refused, refused), rejections=(rejection,)))
    store.edit_instruction(1, "Enrol Ada")
    store.approve(1)
    store.note_replay(SITE, ROUTINE, True)
    store.note_lesson(SITE, "a goal", "a lesson")
    return store


@pytest.fixture
def demos(learnt, capsys):
    def run(*arguments, status=0, db=learnt.path):
        with pytest.raises(SystemExit) as ending:
            main(["demos", *map(str, arguments), "--db", str(db)])
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.fixture
def other(tmp_path):
    with closing(Store(tmp_path / "other.db")) as opened:
        yield opened


@pytest.mark.parametrize("command", ["list", "show 2", "search Bo", "map", "rejections"])
def test_page_text_is_shown_as_text(demos, command):
    assert "[red]Bo[/x]\ufffd[2J next" in demos(*command.split())
    assert json.dumps(HOSTILE)[1:-1] in demos(*command.split(), "--json")


def test_the_map_shows_kinds_of_page_with_failures_and_untried_controls(demos):
    drawn = demos("map")
    assert "/members/*  Member (2 pages)" in drawn
    assert "button Save  refused  → /errors  ×2" in drawn
    assert "untried: button Help" in drawn


def test_a_deletion_can_be_undone(demos):
    demos("delete", 1)
    assert json.loads(demos("stats", "--json"))["demos"] == 1
    assert "Enrol Ada" in demos("list", "--deleted")
    assert "Enrol Ada" not in demos("export")
    demos("delete", 1, "--undo")
    assert "add a member  [worked 1, failed 0]" in demos("routines")


def test_mistakes_get_one_line_and_change_nothing(demos, learnt, tmp_path):
    assert "no demonstration" in demos("show", 10**30, status=2)
    assert "it has club" in demos("list", "--site", "shop", status=2)
    assert "the store itself" in demos("export", learnt.path, status=2)
    assert "cannot read" in demos("import", tmp_path / "missing", status=2)
    assert json.loads(demos("stats", "--json", db=tmp_path / "none.db"))["demos"] == 0
    (bad := tmp_path / "bad.jsonl").write_text("{}")
    assert "line 1" in demos("import", bad, db=tmp_path / "none.db", status=2)
    assert not (tmp_path / "none.db").exists()


def test_an_export_is_imported_without_loss_and_only_once(demos, learnt, other, tmp_path):
    demos("export", file := tmp_path / "out.jsonl")
    assert file.stat().st_mode & 0o077 == 0
    everything = {"demonstration": 2, "routine": 1, "place": 2, "attempt": 2, "lesson": 1}
    assert import_lines(other.path, file) == (everything, {})
    assert import_lines(other.path, file) == ({}, everything)
    assert list(export_lines(other)) == file.read_text().splitlines()
    assert list(other.site_map(SITE).places) == ["/members/2", "/members/1"]
    assert other.routine_records() == learnt.routine_records()
    for number in (1, 2):
        copy, original = other.demonstration(number), learnt.demonstration(number)
        assert copy.episode == original.episode
        assert copy.row.model_dump() == original.row.model_dump()


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ('"click(2)"', "\"__import__('os').getcwd()\"", "episode.steps.1"),
        ('"version": 1', '"version": 2', "version"),
        ('"change"', '"other"', "kind"),
        ('"type": "demonstration",', "", "no type"),
        ("}]", "", "not a line of JSON"),
        ("Enrol", "x" * 9000, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_named_and_nothing_is_imported(
    learnt, other, tmp_path, monkeypatch, good, bad, cause
):
    monkeypatch.setattr("webagent.memory.exchange.MAX_LINE_BYTES", 9000)
    monkeypatch.setattr("webagent.memory.exchange.BATCH", 1)
    line = next(export_lines(learnt))
    (file := tmp_path / "in.jsonl").write_text(f"{line}\n\n{line.replace(good, bad)}\n")
    with pytest.raises(SetupError, match=f"line 3: .*{cause}"):
        import_lines(other.path, file)
    assert other.sites() == []


def test_a_line_with_any_value_spoiled_is_imported_or_refused(learnt, other, tmp_path):
    random, lines, refusals = Random(0), list(export_lines(learnt)), 0
    for attempt in range(150):
        part = line = json.loads(
            random.choice(lines[:3] * 3 + lines).replace('"uid": "', f'"uid": "{attempt}')
        )
        while True:
            key = random.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (part[key] and isinstance(part[key], dict | list)) or random.random() < 0.2:
                break
            part = part[key]
        part[key] = random.choice([None, -1, 10**30, "", "\ud800", "http://[", [], {}, [[1]]])
        (file := tmp_path / "in.jsonl").write_text(json.dumps(line))
        try:
            import_lines(other.path, file)
        except SetupError as error:
            refusals += "line 1" in str(error)
    assert 75 < refusals < 150


def test_training_rows_hold_the_prompt_that_a_model_is_shown(demos, learnt):
    rows = [json.loads(line) for line in demos("export", "--format", "trl").splitlines()]
    assert len(rows) == 3 + 2
    kept = learnt.demonstration(1)
    briefing = Briefing(datetime.fromisoformat(kept.row.created).date())
    one_step = replace(kept.episode, steps=kept.episode.steps[:1])
    assert rows[1]["prompt"] == render_prompt(one_step, briefing)
    assert rows[0]["completion"][0]["content"] == 'The name is Ada.\nAction: type(1, "Ada")'
    chats = [json.loads(line) for line in demos("export", "--format", "chat").splitlines()]
    assert chats == [{"messages": row["prompt"] + row["completion"]} for row in rows]


def test_each_routine_is_exported_as_a_script(demos, tmp_path):
    demos("export", tmp_path / "scripts", "--format", "playwright")
    [script] = (tmp_path / "scripts").iterdir()
    assert script.name == "01_club_add_a_member.py"
    assert "'Save'" in ast.unparse(ast.parse(script.read_text()))
