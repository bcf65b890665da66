import asyncio
import json
import subprocess
import sys
import threading
from collections import Counter
from itertools import pairwise

import pytest

from envs import BrowserFailure, SetupError
from explorer import strategies
from explorer.pacing import GENTLE_INTERVAL
from explorer.progress import Budget
from tests.job.town import FORMS, clerk
from webagent.api.learning import JobOptions, learn
from webagent.memory.findings import Findings
from webagent.models.model import ModelDown
from webagent.settings import Settings
from webagent.site_map import Place

DOWN = ({"error": {"message": "no capacity"}}, 400)


@pytest.fixture(autouse=True)
def no_roaming(monkeypatch):
    monkeypatch.setitem(strategies.PATIENCE, "novelty", 0)


def forms_learnt(store):
    return {row.instruction.partition(" with ")[0] for row in store.demonstrations()}


class Faulty:
    """The same browser, whose steps fail while `fault` gives an error."""

    def __init__(self, env, fault):
        self.reset, self.observe, self._step, self._fault = env.reset, env.observe, env.step, fault

    async def step(self, action):
        if error := self._fault(await self.observe()):
            raise error
        return await self._step(action)


def test_a_killed_job_loses_nothing_and_resumes_without_repeats(settings, store, town):
    line = [sys.executable, "-c", "from webagent.cli import main; main()"]
    line += ["learn", "--json", "--disposable-site"]
    line += ["--url", town.url, "--db", settings.db, "--model", "clerk"]
    line += ["--base-url", settings.base_url, "--workers", "2"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as first:
        reported = next(each for each in first.stderr if "kept “" in each)
        first.kill()
    before = {row.instruction for row in store.demonstrations()}
    assert reported.split("“")[1].split("”")[0] in before

    second = subprocess.run([*line[:-1], "1", "--demos", "1"], capture_output=True, text=True)
    report = json.loads(second.stdout)
    assert report["ending"] == "demos"
    assert report["demos"] == len(before) + report["kept"]
    assert before < {row.instruction for row in store.demonstrations()}
    assert "\x1b" not in second.stderr
    leads = Counter(attempt.lead for attempt in store.site_map(settings.site_name).attempts)
    assert set(leads.values()) == {1}


async def test_a_fault_costs_only_its_lead(job, env, store):
    crashes = [BrowserFailure("the tab crashed")]

    def at_the_start_and_on_two_forms(seen):
        filled = '= "' in seen.text and FORMS["book"] not in seen.title
        return crashes.pop() if crashes else KeyError("a bug") if filled else None

    reports = await job(Faulty(env, at_the_start_and_on_two_forms))
    assert forms_learnt(store) == {FORMS["book"]}
    assert (reports[-1].ending, reports[-1].failures) == ("exhausted", 3)
    assert reports[-1].kept == len(store.demonstrations())
    assert "lost an errand at /idea: KeyError: 'a bug'" in [each.news for each in reports]


async def test_an_empty_frontier_gives_way_to_roaming_while_that_yields(job, store, monkeypatch):
    seeds = []

    async def roam(seed, kit):
        seeds.append(seed)
        page = Place(address=f"/{'abc'[min(len(seeds), 2)]}", title="New")
        return Findings(places=(page,))

    monkeypatch.setattr(strategies.Frontier, "next", lambda self: None)
    monkeypatch.setattr(strategies, "roam", roam)
    monkeypatch.setitem(strategies.PATIENCE, "novelty", 3)
    assert (await job())[-1].ending == "exhausted"
    assert len(set(seeds)) == 2 + 3


async def test_a_live_site_gets_no_write_and_two_actions_a_second(settings, store, town):
    live = settings.model_copy(update={"disposable_site": False})
    async for _ in learn(live, JobOptions(demos=1)):
        pass
    assert town.received == []
    assert {row.confirmed for row in store.demonstrations()} == {False}
    times = [time for time, _ in town.visits[1:]]  # the first is the browser's own opening
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert sum(gaps) > 0.8 * GENTLE_INTERVAL * len(gaps)


async def test_the_deadline_ends_a_job_whose_model_never_answers(job, chat_server):
    released = threading.Event()
    chat_server.script(lambda prompt: "late" if released.wait(60) else "")
    last = (await job(minutes=0.02, strategy="propose"))[-1]
    released.set()
    assert (last.ending, last.spent, last.tokens) == ("minutes", 1, 0)


async def test_a_lead_cut_short_by_the_token_cap_is_left_for_the_next_job(job, settings, store):
    last = (await job(tokens=10))[-1]
    assert (last.ending, last.kept, last.failures) == ("tokens", 0, 0)
    assert not any(each.route for each in store.site_map(settings.site_name).attempts)


@pytest.mark.parametrize(
    ("reply", "error", "words", "calls"),
    [(({}, 401), SetupError, "refused the key", 1), (DOWN, ModelDown, "no capacity", 2)],
)
async def test_a_model_that_cannot_answer_stops_the_job_at_once(
    job, chat_server, reply, error, words, calls
):
    chat_server.script(reply)
    with pytest.raises(error, match=words):
        await job()
    assert len(chat_server.prompts) == calls


async def test_one_refused_prompt_does_not_stop_the_job(job, chat_server):
    chat_server.script(DOWN, clerk)
    last = (await job(demos=1, strategy="propose"))[-1]
    assert (last.ending, last.failures) == ("demos", 1)


async def test_a_cancelled_job_leaves_no_errand_running(job, chat_server):
    before = asyncio.all_tasks()
    running = asyncio.create_task(job())
    while not chat_server.prompts:
        await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    assert not any("Crew" in repr(task) for task in asyncio.all_tasks() - before)


def test_one_budget_brings_no_other_but_a_served_models_cap():
    served = Settings(model="large", base_url="http://127.0.0.1/v1")
    assert JobOptions(minutes=15).budget(Settings()) == Budget(minutes=15)
    assert JobOptions(demos=200).budget(served) == Budget(demos=200, tokens=served.max_tokens)
    assert JobOptions().budget(Settings(max_tokens=9)) == Budget(minutes=5, tokens=9)


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({"disposable_site": False}, {"workers": 2}, "one worker"),
        ({"disposable_site": False}, {"scheduler": "tcp://127.0.0.1:1"}, "one worker"),
        ({}, {"minutes": float("nan")}, "minutes"),
        ({}, {"demos": 0}, "demos"),
        ({}, {"strategy": "greedy"}, "novelty"),
    ],
)
async def test_wrong_options_are_refused_before_anything_starts(settings, changes, options, words):
    with pytest.raises(SetupError, match=words):
        await anext(learn(settings.model_copy(update=changes), JobOptions.checked(**options)))
    assert not settings.db.exists()
