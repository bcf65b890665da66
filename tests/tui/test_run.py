"""The Run screen: watching, stepping, steering, answering and approving."""

import asyncio
import re
from threading import Event

import psutil
import pytest

from explorer.progress import Budget, Progress
from webagent.api import Agent

STOP = 'That is all.\nEvidence: Pantry\nAction: stop("Noted")'


def act_on(name, call, thought=""):
    """A reply that finds the element's number in the prompt."""

    def reply(prompt):
        ref = re.findall(rf'\[(\d+)\] \w+ "{name}"', prompt)[-1]
        return f"{thought}\nAction: {call.format(ref)}"

    return reply


TYPE = act_on("Item", 'type({}, "rice")', "The item comes first.")
SAVE = act_on("Save", "click({})", "Now save it.")


@pytest.fixture
def thinking():
    """A reply that does not come until it is released."""

    def reply(prompt):
        reply.released.wait()
        return TYPE(prompt)

    reply.released = Event()
    yield reply
    reply.released.set()


async def test_a_typed_goal_runs_and_each_step_can_be_looked_at(launch, chat_server):
    chat_server.script(TYPE, STOP)
    async with launch(size=(140, 42)) as user:
        await user.sees("What should the agent do?", "Run step by step", "Help", "Quit")
        await user.types("add rice")
        await user.sees("Done", "Noted", 'type "rice"', "That is all.", "2 calls", "Page now", "▀")
        await user.press("home")
        await user.sees("Page at step 1", "The item comes first.")
        target = " ".join(user.app.screen.query_one("PageView").marked)
        assert 'textbox "Item"' in target
        assert "rice" not in target
        await user.press("p")
        await user.sees("Prompt at step 1", "[system]", "Reply", "Action: type(")
    assert "add rice" in chat_server.prompts[0]


async def test_each_step_takes_one_action_and_continue_takes_the_rest(launch, chat_server):
    chat_server.script(TYPE, "Action: read()", 'Action: find("Jam")', STOP)
    async with launch() as user:
        await user.press("x", "ctrl+s")
        await user.sees("Paused", 'textbox "Item"', "Resume")
        assert not chat_server.prompts
        await user.press("s")
        await user.sees("Paused", "Thought at step 1", "The item comes first.")
        assert len(chat_server.prompts) == 1
        await user.press("s", "v")
        await user.sees("Paused", "Thought at step 2", "▀")
        assert len(chat_server.prompts) == 2
        await user.press("space")
        await user.sees("Done", "4 of 4")


async def test_the_footer_names_the_view_that_v_brings_up(launch, chat_server):
    chat_server.script(STOP)
    async with launch() as user:
        await user.press("x", "ctrl+s")
        await user.sees("Paused", 'textbox "Item"', "v Picture", without=["v Text"])
        await user.press("v")
        await user.sees("▀", "v Text", without=["v Picture"])
        await user.press("v")
        await user.sees('textbox "Item"', "v Picture", without=["v Text"])


async def test_keys_work_while_the_model_thinks_and_words_redirect_it(
    launch, chat_server, thinking
):
    chat_server.script(thinking, STOP)
    async with launch("add rice") as user:
        await user.sees("Running")
        await user.press("space")
        await user.sees("Pausing")
        await user.press("f4")
        await user.sees("None yet")
        thinking.released.set()
        await user.press("f2")
        await user.sees("Paused", "Thought at step 1")
        await user.press("m")
        await user.types("that will do")
        await user.press("s")
        await user.sees("Done", "You said: that will do")
    assert ["that will do" in prompt for prompt in chat_server.prompts] == [False, True]


async def test_a_person_takes_over_and_keeps_the_run(launch, chat_server, pantry, store):
    async with launch() as user:
        await user.press("x", "ctrl+s", "t")
        await user.sees("● Your move", 'click button "Save"')
        await user.press(*"item", "enter")
        await user.sees('type(1, "")')
        await user.types("oats")
        await user.sees('1 type "oats"', "● Your move")
        await user.types("click(")
        await user.sees("is not one call")
        await user.types("2)")
        await user.sees("Allow this write?")
        await user.press("y")
        await user.sees("2 click button", "● Your move")
        await user.press("escape")
        await user.sees("Paused", "Resume")
        await user.press("t")
        await user.types('stop("Saved")')
        await user.sees("Done", "Saved")
        await user.press("k", "ctrl+u")
        await user.types("save oats")
        await user.sees("Kept as demonstration 1")
    (kept,) = store.demonstrations()
    assert (kept.instruction, kept.approved) == ("save oats", True)
    assert kept.steps[:2] == ['type "oats" into textbox "Item"', 'click button "Save"']
    assert pantry.saves
    assert not chat_server.prompts


async def test_an_answer_reaches_the_model_and_an_empty_one_ends_the_run(launch, chat_server):
    chat_server.script('Action: ask_user("Which [b]item?")', 'Action: ask_user("How much?")')
    async with launch("add something") as user:
        await user.sees("The agent asks", "Which [b]item?", "⏎ Answer")
        await user.types("dry soy beans")
        await user.sees("How much?", "You answered: dry soy beans", "⏎ Answer")
        await user.press("enter")
        await user.sees("Needs you", "How much?")
    assert "dry soy beans" in chat_server.prompts[1]


@pytest.mark.parametrize(("keys", "saves"), [("ny", 1), ("a", 2), ("r", 2)])
async def test_a_write_is_sent_only_as_approved(launch, chat_server, pantry, keys, saves):
    chat_server.script(SAVE, TYPE, SAVE, STOP)
    async with launch("save twice") as user:
        for asked, key in enumerate(keys):
            await user.sees("Allow this write?", "POST", "step 2" if asked else "")
            assert not pantry.saves
            await user.press(key)
        await user.sees("Done")
    assert len(pantry.saves) == saves


async def test_stopping_refuses_a_held_write_and_another_run_can_follow(
    launch, chat_server, pantry
):
    chat_server.script(TYPE, SAVE, STOP)
    async with launch("save") as user:
        await user.sees("Allow this write?")
        await user.press("escape")
        await user.sees("Stopped", "New goal", without=["Allow this write?"])
        await user.press("g")
        await user.types("look")
        await user.sees("Done", "Episode 2", without=['type "rice"'])
    assert not pantry.saves


async def test_markup_and_escapes_stay_text(launch, chat_server):
    chat_server.script('[/i] so \x1b[31m\nEvidence: Pantry\nAction: stop("[link=x]ok[/]")')
    async with launch("[/goal]", size=(140, 42)) as user:
        await user.sees("[/goal]", "Pantry [/b]", "[red]Jam[/url]", "[/i] so", "[link=x]ok[/]")
        await user.sees("Done", "▀")
        assert not {"\x1b", "\u202e"} & set(user.screen)
        await user.press("f3")
        await user.sees("Runs on all sites", "[/goal]", "[link=x]ok[/]")
        await user.press("enter")
        await user.sees("Episode 1 on", "[red]Jam[/url]", "[/i] so")
        await user.press("p")
        await user.sees("Reply", "[/i] so")
        assert not {"\x1b", "\u202e"} & set(user.screen)


@pytest.mark.parametrize(
    ("goal", "options", "cause"),
    [(None, {"max_steps": 0}, "max_steps"), ("go", {"url": None, "site": "[/no]"}, "[/no]")],
)
async def test_a_set_up_error_is_shown_and_the_app_stays_open(launch, goal, options, cause):
    async with launch(goal, **options) as user:
        await user.sees("Error", cause, "Ready", "⏎ Run")
        assert user.app.is_running


async def test_what_was_allowed_on_one_site_does_not_follow_to_another(launch):
    async with launch(allow_writes=True, disposable_site=True) as user:
        first = (await user.app.backend.settings()).site_name
        for site, name, trusted in [
            ("http://localhost:1/", "localhost:1", False),
            (first, first, True),
        ]:
            await user.press("ctrl+o")
            await user.sees("flights", "nothing learnt")
            await user.types(site)
            await user.sees(f"Goal on {name}")
            settings = await user.app.backend.settings()
            assert (settings.allow_writes, settings.disposable_site) == (trusted, trusted)
        await user.press("ctrl+o")
        await user.sees("flights")
        await user.types("[/nowhere]")
        await user.sees("there is no site '[/nowhere]'")


async def test_quitting_while_the_model_thinks_leaves_no_browser(
    launch, chat_server, thinking, new_browsers
):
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
        yield Progress(Budget(demos=4, minutes=1), kept=1, news="kept “Open [b]help”")
        await asyncio.Event().wait()

    monkeypatch.setattr(Agent, "stream", learning)  # real learning needs the embedded model
    async with launch("go") as user:
        await user.sees("Learning the site", "25%", "1 kept", "kept “Open [b]help”")
        await user.press("escape")
        await user.sees("Stopped", "⏎ Run")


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
