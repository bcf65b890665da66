"""The TUI, driven by key presses, with a real browser and a scripted model."""

import asyncio
import re
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Event

import psutil
import pytest
from flask import Flask

from envs.sites.serving import serve_app
from explorer.job import Budget
from tui import WebagentApp
from webagent.api import Agent, Progress
from webagent.widgets.background import Background

ROOT = Path(__file__).parent.parent
PAGE = """<title>Pantry [/b]</title><h1>Pantry</h1>
<p>[red]Jam[/url] &#27;[2J &#x202e;</p>
<input aria-label="Item"> <button onclick="fetch('/save', {method: 'POST'})">Save</button>"""
STOP = 'That is all.\nAction: stop("Noted")'


def act_on(name, call, thought=""):
    """A reply that finds the element's number in the prompt."""

    def reply(prompt):
        ref = re.findall(rf'\[(\d+)\] \w+ "{name}"', prompt)[-1]
        return f"{thought}\nAction: {call.format(ref)}"

    return reply


TYPE = act_on("Item", 'type({}, "rice")', "The item comes first.")
SAVE = act_on("Save", "click({})", "Now save it.")


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.app, self.press = pilot.app, pilot.press

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, *texts):
        for _ in range(600):
            if all(text in self.screen for text in texts):
                return
            await asyncio.sleep(0.05)
        pytest.fail(f"{texts} never appeared:\n{self.screen}")


@pytest.fixture
def pantry():
    app = Flask(__name__)
    app.saves = []
    app.add_url_rule("/", "page", lambda: PAGE)
    app.add_url_rule("/save", "save", lambda: app.saves.append(1) or "", methods=["POST"])
    with serve_app(app) as app.url:
        yield app


@pytest.fixture
def launch(pantry, chat_server, tmp_path):
    @asynccontextmanager
    async def launch(goal=None, **options):
        usual = {"url": pantry.url, "model": "scripted", "base_url": chat_server.url}
        app = WebagentApp(goal, db=tmp_path / "demos.db", **usual | options)
        async with app.run_test(size=(80, 24)) as pilot:
            yield User(pilot)

    return launch


@pytest.fixture
def thinking():
    """A reply that does not come until it is released."""

    def reply(prompt):
        reply.released.wait()
        return TYPE(prompt)

    reply.released = Event()
    yield reply
    reply.released.set()


async def test_a_typed_goal_runs_to_its_result(launch, chat_server):
    chat_server.script(TYPE, STOP)
    async with launch() as user:
        await user.sees("What should the agent do?", "Run step by step", "Quit")
        await user.press(*"add rice", "enter")
        await user.sees("Done", "Noted", 'model   type "rice"', "That is all.", "model calls 2")
    assert "add rice" in chat_server.prompts[0]


async def test_each_step_takes_one_action_and_continue_takes_the_rest(launch, chat_server):
    chat_server.script(TYPE, "Action: read()", "Action: read()", STOP)
    async with launch() as user:
        await user.press("x", "ctrl+s")
        await user.sees("Paused", 'textbox "Item"', "Continue")
        assert not chat_server.prompts
        await user.press("s")
        await user.sees("Paused", "Thought at step 1", "The item comes first.")
        assert len(chat_server.prompts) == 1
        await user.press("s")
        await user.sees("Paused", "Thought at step 2")
        assert len(chat_server.prompts) == 2
        await user.press("space")
        await user.sees("Done", "steps 4")


async def test_keys_work_while_the_model_thinks(launch, chat_server, thinking):
    chat_server.script(thinking, STOP)
    async with launch("add rice") as user:
        await user.sees("Running")
        await user.press("space")
        await user.sees("will pause")
        thinking.released.set()
        await user.sees("Paused", "Thought at step 1")
        assert len(chat_server.prompts) == 1
        await user.press("s")
        await user.sees("Done")


async def test_a_busy_agent_neither_blocks_the_screen_nor_misses_a_stop():
    background, busy, released = Background(), Event(), Event()

    async def block():
        busy.set()
        assert released.wait(30)

    blocking = asyncio.create_task(background.run(block()))
    await asyncio.to_thread(busy.wait)
    queued = asyncio.create_task(background.run(asyncio.sleep(30)))
    await asyncio.sleep(0)
    background.stop()
    released.set()
    await blocking
    with pytest.raises(asyncio.CancelledError):
        await queued
    await background.close()


async def test_an_earlier_step_shows_its_own_page_and_thought(launch, chat_server):
    chat_server.script(TYPE, STOP)
    async with launch("add rice") as user:
        await user.sees("Done", "Page now")
        await user.press("home")
        await user.sees("Page at step 1", "The item comes first.")
        target = str(user.app.screen.query_one("#target").content)
        assert 'textbox "Item"' in target
        assert "rice" not in target


async def test_a_stopped_run_is_kept_and_another_can_follow(launch, chat_server):
    chat_server.script(TYPE, STOP)
    async with launch() as user:
        await user.press("x", "ctrl+s")
        await user.sees("Paused")
        await user.press("s")
        await user.sees("Paused", "Thought at step 1")
        await user.press("escape")
        await user.sees("Stopped", "New goal")
        await user.press("g", *"look", "enter")
        await user.sees("Done", "Episode 2")
        assert 'type "rice"' not in user.screen


async def test_the_answer_to_a_question_reaches_the_model(launch, chat_server):
    chat_server.script('Action: ask_user("Which [b]item?")', STOP)
    async with launch("add something") as user:
        await user.sees("The agent asks", "Which [b]item?", "⏎ Answer")
        await user.press(*"dry soy beans", "enter")
        await user.sees("Done", "you said: dry soy beans")
    assert "dry soy beans" in chat_server.prompts[1]


async def test_an_empty_answer_ends_the_run(launch, chat_server):
    chat_server.script('Action: ask_user("Which item?")')
    async with launch() as user:
        await user.press("x", "ctrl+s")
        await user.sees("Paused")
        await user.press("s")
        await user.sees("⏎ Answer")
        await user.press("enter")
        await user.sees("Needs you", "Which item?")


@pytest.mark.parametrize(("keys", "saves"), [("yn", 1), ("ny", 1), ("a", 2), ("r", 2)])
async def test_a_write_is_sent_only_as_approved(launch, chat_server, pantry, keys, saves):
    chat_server.script(SAVE, SAVE, STOP)
    async with launch("save twice") as user:
        for asked, key in enumerate(keys):
            await user.sees("Allow this write?", "POST", "step 1" if asked else "")
            assert len(pantry.saves) == keys[:asked].count("y")
            await user.press(key)
        await user.sees("Done")
    assert len(pantry.saves) == saves


async def test_stopping_refuses_a_held_write(launch, chat_server, pantry):
    chat_server.script(SAVE)
    async with launch("save") as user:
        await user.sees("Allow this write?")
        await user.press("escape")
        await user.sees("Stopped")
        assert "Allow this write?" not in user.screen
    assert not pantry.saves


async def test_markup_and_escapes_stay_text(launch, chat_server):
    chat_server.script('[/i] so \x1b[31m\nAction: stop("[link=x]ok[/]")')
    async with launch("[/goal]") as user:
        await user.sees("[/goal]", "Pantry [/b]", "[red]Jam[/url]", "[/i] so", "[link=x]ok[/]")
        await user.sees("Done")
        assert not {"\x1b", "\u202e"} & set(user.screen)


@pytest.mark.parametrize(
    ("goal", "options", "cause"),
    [
        (None, {"max_steps": 0}, "max_steps"),
        ("go", {"url": None, "site": "[/nowhere]"}, "[/nowhere]"),
        ("go", {"base_url": None}, "OPENAI_API_KEY"),
    ],
)
async def test_a_set_up_error_is_shown_and_the_app_stays_open(launch, goal, options, cause):
    async with launch(goal, **options) as user:
        await user.sees("Error", cause, "Ready", "⏎ Run")
        assert user.app.is_running


async def test_quitting_while_the_model_thinks_leaves_no_browser(launch, chat_server, thinking):
    chat_server.script(thinking)
    earlier = set(psutil.Process().children(recursive=True))
    async with launch("add rice") as user:
        await user.sees("Running")
        started = set(psutil.Process().children(recursive=True)) - earlier
        assert any("chrom" in process.name() for process in started)
        await user.press("ctrl+q")
    _, alive = psutil.wait_procs(started, timeout=5)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


async def test_a_first_visit_shows_the_learning(launch, monkeypatch):
    async def learning(agent, goal):
        yield Progress(Budget(demos=4, minutes=1), pages=3, kept=1, news="kept “Open [b]help”")
        await asyncio.Event().wait()

    monkeypatch.setattr(Agent, "stream", learning)  # real learning needs the embedded model
    async with launch("go") as user:
        await user.sees("Learning the site", "25%", "1 kept", "kept “Open [b]help”")
        await user.press("escape")
        await user.sees("Stopped", "Steps")


async def test_a_crash_is_reported_without_the_values_of_variables(launch, monkeypatch, capsys):
    def crash(agent, goal):
        raise RuntimeError("a bug")

    monkeypatch.setattr(Agent, "stream", crash)
    async with launch("sign in with hunter2") as user:
        while user.app.return_code is None:
            await asyncio.sleep(0.05)
    report = "".join(capsys.readouterr())
    assert user.app.return_code == 1
    assert "RuntimeError: a bug" in report
    assert "hunter2" not in report


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True)


def test_nothing_heavy_is_imported_before_painting():
    loaded = python("-c", "import sys, webagent.cli, tui; print(*sys.modules)").stdout.split()
    assert "textual" in loaded
    assert not {"envs", "webagent.api", "playwright", "sqlmodel", "numpy"} & set(loaded)


def test_the_script_takes_the_options_of_the_command():
    usage = python("tui.py", "--help").stdout
    assert all(option in usage for option in ("--goal", "--url", "--allow-writes"))


def test_without_a_terminal_it_says_so_in_one_line():
    ended = python("tui.py", "--goal", "go")
    assert ended.returncode == 2
    assert len(ended.stderr.splitlines()) == 1
    assert "needs a terminal" in ended.stderr
