"""Every check against its reference solution, against doing nothing and against a near miss.

The browser runs a change on each site and a goal of each other kind. Set ALL_GOALS=1 to run every
goal, twice in a row.
"""

import os
from collections import Counter
from dataclasses import replace

import pytest

from envs import open_site
from envs.tasks import Outcome, load_tasks
from tests.sites.solutions import dev, held_out  # noqa: F401  (they register the solutions)
from tests.sites.solutions.user import SOLUTIONS, User

ALL_GOALS = bool(os.environ.get("ALL_GOALS"))
TASKS = load_tasks()
SAMPLE = {
    task.sites if task.kind == "change" else task.kind: task
    for task in load_tasks("dev")
    if task.id.endswith("/1")
}
IN_BROWSER = TASKS if ALL_GOALS else list(SAMPLE.values())


@pytest.fixture(scope="module")
async def env(running):
    async with open_site(running["flights"]) as env:
        yield env


async def attempt(env, trial, values):
    user = User(env, await env.switch(trial.site), trial.task.user_answer)
    return await user.attempt(SOLUTIONS[trial.task.template].solve, values), user.actions


def near_miss(task):
    if miss := SOLUTIONS[task.template].miss:
        return miss(*task.values)
    return next(t.values for t in TASKS if t.template == task.template and t.id != task.id)


@pytest.mark.parametrize("task", IN_BROWSER, ids=lambda task: task.id)
async def test_a_check_passes_its_reference_and_fails_a_near_miss(
    task, env, running, record_property
):
    trial = task.set_up(running)
    for _ in range(2 if ALL_GOALS else 1):
        outcome, actions = await attempt(env, trial, task.values)
        verdict = trial.check(outcome)
        assert verdict.passed, f"{verdict.reason}; {outcome}; {await env.check()}"
    record_property("actions", actions)
    if task.kind == "impossible":
        outcome = replace(outcome, status="done")
    else:
        outcome, _ = await attempt(env, trial, near_miss(task))
        assert task.kind != "change" or trial.site.changes(), "the near miss did nothing at all"
    assert not trial.check(outcome).passed


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)
def test_doing_nothing_fails(task, running):
    trial = task.set_up(running)
    trial.site.restore()
    for answer in "", task.goal:
        assert not trial.check(Outcome("done", answer, trial.site.url)).passed
    assert trial.check(Outcome("infeasible")).passed == (task.kind == "impossible")


@pytest.mark.parametrize(
    "name",
    ["shop/fill-cart/1", "shop/my-spending/1", "shop/browse-sorted/1", "shop/buy-unavailable/1"],
)
async def test_a_change_that_nobody_asked_for_fails_any_kind_of_task(name, env, running):
    task = next(task for task in TASKS if task.id == name)
    trial = task.set_up(running)
    outcome, _ = await attempt(env, trial, task.values)
    assert trial.check(outcome).passed
    user = User(env, await env.observe())
    await user.follow("Harbor Goods", "Cookware", "Add to cart")
    assert trial.check(outcome).reason.startswith("nobody asked for: added basket_line")


def test_the_suite_is_large_varied_and_evenly_split():
    templates = {(task.template, task.split) for task in TASKS}
    assert {template for template, _ in templates} == SOLUTIONS.keys()
    assert Counter(split for _, split in templates) == {"dev": 20, "test": 20}
    assert len({task.id for task in TASKS}) == len({task.goal for task in TASKS}) == 160
    for split in "dev", "test":
        tasks = load_tasks(split)
        kinds = Counter(task.kind for task in tasks)
        assert len(kinds) == 4
        assert kinds["change"] >= len(tasks) / 2
        assert any(len(task.sites) == 2 for task in tasks)
        assert any(task.user_answer for task in tasks)
