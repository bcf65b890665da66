import random

import pytest

from envs import Click, SetupError, Type
from envs.sites.miniwob import miniwob_tasks

VARIED = (
    "click-collapsible-2", "choose-date", "click-checkboxes", "click-dialog-2", "click-menu",
    "click-tab-2", "email-inbox-nl-turk", "login-user-popup", "social-media", "terminal",
    "text-editor", "tic-tac-toe", "use-autocomplete", "use-colorwheel",
)  # fmt: skip


def steady(seen):
    """The page's words, less a caret that blinks by the real clock."""
    return seen.text.replace("█", "").split()


async def play(env, seen, seed):
    """Everything that a few random actions show."""
    chance = random.Random(seed)
    shown = [await env.goal(), steady(seen)]
    for _ in range(3):
        if seen.finished:
            break
        element = chance.choice(seen.elements)
        typing = element.role == "textbox" and "readonly" not in element.states
        seen = await env.step(Type(element.ref, "new") if typing else Click(element.ref))
        shown += [steady(seen), seen.error]
    return [*shown, await env.check()]


@pytest.mark.parametrize("task", VARIED)
async def test_a_reset_gives_the_same_episode_as_a_fresh_load(sandbox_env, task):
    fresh = await play(sandbox_env, await sandbox_env.switch(f"miniwob/{task}", 11), 1)
    await play(sandbox_env, await sandbox_env.reset(12), 2)
    assert await play(sandbox_env, await sandbox_env.reset(11), 1) == fresh


async def test_the_page_sets_the_goal_and_the_reward(sandbox_env):
    seen = await sandbox_env.switch("miniwob/click-test-2", 11)
    assert await sandbox_env.goal() == "Click button ONE."
    for name, reward in (("ONE", 1), ("TWO", -1)):
        assert not seen.finished
        assert (await sandbox_env.check()).reward == 0
        seen = await sandbox_env.step(Click(next(e.ref for e in seen.elements if e.name == name)))
        assert seen.finished
        assert "reward" not in seen.text
        assert (await sandbox_env.check()).reward == reward
        seen = await sandbox_env.reset(11)


async def test_an_airline_page_is_seen_through_its_frame(sandbox_env):
    seen = await sandbox_env.switch("miniwob/flight.Alaska")
    assert "Departure City" in await sandbox_env.goal()
    assert any(element.role == "textbox" for element in seen.elements)


async def test_an_unknown_task_suggests_a_known_one(sandbox_env):
    assert len([task for task in miniwob_tasks() if not task.startswith("flight.")]) == 130
    with pytest.raises(SetupError, match="click-button"):
        await sandbox_env.switch("miniwob/click-buton")
