"""The screens on what the store holds: Episodes, Demonstrations and Learn."""

import asyncio

import pytest

from envs import Click, Element, Observation, Stop, site_key
from explorer.progress import Budget, Progress
from webagent.api import Agent
from webagent.episode import Candidate, Decision, Episode, Step
from webagent.memory.findings import Demonstration, Findings, Rejection, Round
from webagent.site_map import Attempt, Place
from webagent.widgets import listing

INSTRUCTIONS = ("Look at the [/b] shelf", "Count the jars of jam", "Order more flour")


@pytest.fixture
def site(pantry):
    return site_key(pantry.url)


@pytest.fixture
def visit(pantry):
    """Makes an episode that follows the pantry's link."""
    link = Element(3, "link", "[/a] Shelf")
    home = Observation(pantry.url, "Pantry", '[3] link "[/a] Shelf"', (link,))
    shelf = Observation(f"{pantry.url}shelf", "Shelf", "# Top shelf")
    why = Decision(
        Click(3),
        "model",
        "The shelf is one click away.",
        "the [/exact] prompt",
        "the exact reply",
        (Candidate("click the link", 0.75, 0.5, 0.25), Candidate("go back", 0.12, 1)),
        plan=("open the shelf", "report"),
        examples=("Open a [/b] cupboard",),
    )
    steps = Step(home, why, shelf), Step(shelf, Decision(Stop("There."), "model"), shelf)
    return lambda goal: Episode(goal, home, steps, corrections=((0, "be quick"),))


@pytest.fixture
def learnt(store, site, visit):
    def shown(instruction):
        rounds = (
            Round("Do [/i] something", ("scroll down",), False, "it went elsewhere"),
            Round(instruction, ("click the link",), True, "the same page was reached"),
        )
        return Demonstration(visit(instruction), instruction, "visit", "scripted", rounds)

    store.add_findings(site, Findings(demonstrations=tuple(map(shown, INSTRUCTIONS))))


async def test_a_past_run_is_scrubbed_with_its_reasons_and_its_prompt(launch, store, site, visit):
    store.add_episode(site, visit("see the shelf"), "scripted", None)
    async with launch(size=(140, 42)) as user:
        await user.press("f3")
        await user.sees("see the shelf", "There.", "1 of 1")
        await user.press("enter")
        await user.sees("Page at step 1", "one click away", "You said: be quick", "open the shelf")
        await user.sees("say", "0.75", "can", "0.50", "value", "0.25", "Open a [/b] cupboard")
        await user.press("p")
        await user.sees("the [/exact] prompt", "the exact reply")
        await user.press("escape", "right")
        await user.sees("Page at step 2", "Top shelf")
        await user.press("escape", "o")
        await user.sees("Exploring on all sites", without=["see the shelf"])


async def test_a_long_list_fetches_the_rows_that_come_into_view(
    launch, store, site, visit, monkeypatch
):
    monkeypatch.setattr(listing, "PAGE_ROWS", 10)
    for number in range(1, 41):
        store.add_episode(site, visit(f"goal {number}."), "scripted", None)
    async with launch() as user:
        await user.press("f3")
        await user.sees("goal 40.", "1 of 40")
        await user.press("end")
        await user.sees("goal 2.", "Episode 1 ·", "40 of 40")
        await user.press("home")
        await user.sees("goal 39.", "Episode 40 ·")


async def test_demonstrations_are_searched_edited_and_approved(launch, store, learnt, monkeypatch):
    monkeypatch.setenv("PIN", "sesame42")
    async with launch(size=(140, 42), secrets=("PIN",)) as user:
        await user.press("f4")
        await user.sees(*INSTRUCTIONS, "Round trip 1 of 2: not kept", "Do [/i] something")
        await user.press("slash")
        await user.types("jars")
        await user.sees("1 of 1", "Count the jars", without=["Order more flour"])
        await user.press("e")
        await user.sees("The instruction that")
        await user.types(" and honey sesame42")
        await user.sees("jars of jam and honey", "by user")
        await user.press("a")
        await user.sees("Approved")
    (changed,) = store.demonstrations(search="honey")
    assert changed.instruction == "Count the jars of jam and honey {{PIN}}"
    assert changed.approved


async def test_deletions_are_undone_one_by_one(launch, store, learnt):
    async with launch() as user:
        await user.press("f4")
        await user.sees("1 of 3", without=["Undo"])
        for left in (2, 1):
            await user.press("d")
            await user.sees(f"1 of {left}", "Undo")
        assert [row.instruction for row in store.demonstrations()] == [INSTRUCTIONS[0]]
        await user.press("u")
        await user.sees("of 2", INSTRUCTIONS[1], without=[INSTRUCTIONS[2]])
        await user.press("u")
        await user.sees("of 3", INSTRUCTIONS[2], without=["Undo"])
    assert store.demonstration_count() == 3


async def test_a_demonstration_is_replayed_on_its_own_site(launch, learnt, site, chat_server):
    async with launch(url=None, site="flights") as user:
        await user.press("f4")
        await user.sees("1 of 3")
        await user.press("r")
        await user.sees(f"Goal on {site}", "Order more flour", "Done", "Top shelf")
    assert not chat_server.prompts


async def test_the_learn_screen_watches_what_another_job_stores(launch, store, site, visit):
    attempt = Attempt(lead="1", address="/", control="[/b] Save", outcome="held", destination="/")
    findings = Findings(
        places=(Place(address="/", title="Pantry [/b]"), Place(address="/shelf", title="Shelf")),
        attempts=(attempt,),
        demonstrations=(Demonstration(visit("Open it"), "open", "visit", "scripted", ()),),
        rejections=(Rejection(visit("Shut it"), "shut", "it [/i] strayed"),),
    )
    async with launch() as user:
        await user.press("f5")
        await user.sees("No page has been seen yet", "live: no write is sent")
        store.add_findings(site, findings)
        await user.sees("2 pages of 2 kinds", "1 of 2 kept", "Open it", "it [/i] strayed")
        await user.sees("/shelf", "Pantry [/b]", "[/b] Save", "held")


async def test_a_job_is_checked_started_and_stopped(launch, monkeypatch):
    asked = []

    async def learning(agent, options):
        asked.append(options)
        yield Progress(Budget(demos=4), kept=1, tokens=1200, news="kept “Open help”")
        await asyncio.Event().wait()

    monkeypatch.setattr(Agent, "_learn", learning)  # the job itself has its own tests
    async with launch() as user:
        await user.press("f5", "x", "enter")
        await user.sees("Error", "minutes")
        await user.press("ctrl+u", "2", "tab", "4", "enter")
        await user.sees("25%", "1,200 tokens", "kept “Open help”")
        await user.press("escape")
        await user.sees("Stopped", "Ready")
    assert [(options.minutes, options.demos) for options in asked] == [(2, 4)]
