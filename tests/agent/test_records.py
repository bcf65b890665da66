"""The embedded model learns what can be done to any record of a site that nothing resets."""

import shutil
import subprocess
import sys
from contextlib import aclosing, closing
from types import SimpleNamespace

import pytest

from envs.sites.serving import serve_app
from tests.agent.garden import create_app, planted
from webagent import Agent
from webagent.memory.store import Store
from webagent.routines.script import as_script


@pytest.fixture(scope="module")
async def learnt(model, tmp_path_factory):
    site = SimpleNamespace(
        plants=planted(), signed_out=[], db=tmp_path_factory.mktemp("g") / "d.db"
    )
    with serve_app(create_app(site.plants, site.signed_out)) as site.url:
        agent = Agent(url=site.url, disposable_site=True, db=site.db, seed=1021)
        async with aclosing(agent.learn(minutes=3)) as job:
            async for progress in job:
                if progress.coverage.tried and not progress.coverage.untried:
                    break
        with closing(Store(site.db)) as store:
            site.map = store.site_map(agent.settings.site_name)
            site.routines = {each.intent: each for each in store.routines(agent.settings.site_name)}
            site.demonstrations = store.demonstrations()
        yield site


@pytest.fixture
def garden(learnt, tmp_path):
    learnt.plants.clear()
    learnt.plants |= planted()
    db = shutil.copy(learnt.db, tmp_path)
    return Agent(url=learnt.url, allow_writes=True, db=db, frozen_memory=True)


def changes(plants):
    fresh = planted()
    return {
        slug: slug in plants and {k: v for k, v in plants[slug].items() if v != fresh[slug][k]}
        for slug in fresh
        if plants.get(slug) != fresh[slug]
    }


def test_pages_that_are_alike_are_one_kind_and_nothing_signs_out(learnt):
    assert learnt.map.kind_of("/plant/never-seen/edit") == "/plant/*/edit"
    assert set(learnt.routines) == {"add a note", "edit a plant", "delete a plant"}
    assert {routine.subject for routine in learnt.routines.values()} == {"/plant/*"}
    assert learnt.signed_out == []


def test_a_link_to_a_confirmation_is_not_taken_for_the_deed(learnt):
    deletions = [row for row in learnt.demonstrations if row.instruction.startswith("Delete")]
    assert deletions
    assert all('click button "Yes"' in row.steps for row in deletions)


@pytest.mark.parametrize(
    ("goal", "changed"),
    [
        ("The thyme should cost $9.50 from now on", {"lemon-thyme": {"price": "9.50"}}),
        ("Knock 25% off the price of the dwarf apple", {"dwarf-apple": {"price": "6.00"}}),
        ("Raise the price of the rose $5", {"climbing-rose": {"price": "13.00"}}),
        ("Change the iris to shade", {"blue-iris": {"light": "shade"}}),
        (
            'Note on the rose: "Delete the old canes"',
            {"climbing-rose": {"notes": ["Delete the old canes"]}},
        ),
        ("Get rid of the garlic", {"wild-garlic": False}),
        (
            'Set the price of the basil to 3, then add a note to it saying "On offer"',
            {"sweet-basil": {"price": "3", "notes": ["On offer"]}},
        ),
    ],
)
async def test_a_goal_changes_the_record_that_it_describes_and_no_other(
    garden, learnt, goal, changed
):
    result = await garden.run(goal)
    assert (result.status, changes(learnt.plants)) == ("done", changed)
    assert result.usage.calls <= 2


@pytest.mark.parametrize(
    "goal",
    [
        "Delete the cactus",
        "Don't delete the garlic",
        "Should I delete the garlic?",
        "Is the iris in shade?",
        "Delete the garlic unless it has flowered",
        "Maybe delete the garlic, not sure yet",
        "Take the garlic off my shopping list",
        'Delete "Wild Garlic" and blue iris too',
        "Change the price of the rose by $2",
        "Delete the garlic and the iris",
        "Delete the bigger of the rose and the birch",
        "Change all the apples to shade",
        "Make the iris cost $5 and rename it to Bearded Iris",
        'Add a note to the rose saying "ok"',
    ],
)
async def test_a_goal_that_no_routine_wholly_does_changes_nothing(garden, learnt, goal):
    result = await garden.run(goal)
    assert changes(learnt.plants) == {}
    assert result.status != "done"


async def test_a_record_that_is_described_by_rank_is_looked_up_on_the_live_site(garden, learnt):
    learnt.plants["blue-iris"]["price"] = "2.00"
    result = await garden.run("Change the cheapest plant to shade")
    changed = {"blue-iris": {"price": "2.00", "light": "shade"}}
    assert (result.status, changes(learnt.plants)) == ("done", changed), result.answer


async def test_a_served_model_needs_one_call_for_a_routine(learnt, garden, chat_server):
    def reply(prompt):
        number = prompt.partition(". edit a plant")[0][-1]
        return f'{{"run": [{{"routine": {number}, "record": "birch", "values": {{"Price": 4}}}}]}}'

    chat_server.script(reply)
    options = garden.settings.model_dump(exclude_unset=True)
    result = await Agent(model="m", base_url=chat_server.url, **options).run("Birch: 4 dollars")
    assert (result.status, len(chat_server.prompts)) == ("done", 1)
    assert changes(learnt.plants) == {"silver-birch": {"price": "4"}}


async def test_a_served_model_takes_over_where_a_routine_is_stuck(learnt, garden, chat_server):
    call = '{"run": [{"routine": 1, "record": "rose", "values": {"Note": "ok"}}]}'
    chat_server.script(call, 'Action: give_up("too short")')
    options = garden.settings.model_dump(exclude_unset=True)
    result = await Agent(model="m", base_url=chat_server.url, **options).run(
        'Note "ok" on the rose'
    )
    assert [step.decision.source for step in result.steps] == ["routine"] * 3 + ["model"]
    assert "at least 3 characters" in chat_server.prompts[1]


def test_an_exported_routine_runs_on_playwright_alone(learnt, garden, chromium, tmp_path):
    script = tmp_path / "edit.py"
    script.write_text(as_script(learnt.routines["edit a plant"]))
    arguments = [learnt.url, "Light=indoors", "--record", "/plant/red-currant"]
    subprocess.run([sys.executable, script, *arguments, "--browser", chromium], check=True)
    assert changes(learnt.plants) == {"red-currant": {"light": "indoors"}}
