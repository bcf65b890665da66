import json
from contextlib import closing
from pathlib import Path

import pytest

from envs import Click, SetupError, Type, open_site
from explorer.practice.schedule import Schedule, Standing
from explorer.practice.shortening import shorten
from webagent import Agent
from webagent.cli import main
from webagent.episode import Decision, Episode
from webagent.loop import finish_episode
from webagent.memory.store import Store


def test_practice_teaches_what_hunches_cannot_and_resumes(capsys):
    """A section must be opened before submitting, which the hunches alone never do."""
    task = ["miniwob", "--tasks", "click-collapsible", "--seed", "1", "--workers", "1"]
    with pytest.raises(SystemExit):
        main(["practice", *task, "--episodes", "50", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["curve"][-1]["success"] > 0.5
    with closing(Store(Path("demos.db"))) as store:
        rewards = [row.reward for row in store.episodes(origin="practice")]
    assert min(rewards) <= 0
    assert sum(reward > 0 for reward in rewards) == report["kept"]

    agent = Agent(policy="student")
    summary = agent.evaluate_sync("miniwob", tasks="click-collapsible", seeds="100-103", workers=1)
    assert summary.scores.success >= 0.75
    assert "Candidates" in summary.folder.report.read_text()
    resumed = agent.practice_sync("miniwob", tasks="click-collapsible", episodes=2)
    assert resumed.now.episodes > report["episodes"]
    assert resumed.now.success > 0.5


def test_the_schedule_is_replaced_whole_so_that_a_kill_cannot_damage_it():
    agent, earlier = Agent(), Schedule().model_dump_json()
    path = agent.settings.student_weights.with_name("weights.miniwob.json")
    path.parent.mkdir()
    path.write_text(earlier)
    with path.open() as old_file:
        agent.practice_sync("miniwob", tasks="click-test", episodes=1, workers=1)
        assert old_file.read() == earlier
    assert Schedule.model_validate_json(path.read_text()).tasks


async def test_shortening_leaves_the_steps_that_the_check_needs():
    class Roundabout:
        async def decide(self, episode):
            name = episode.goal.split('"')[1]
            actions = [Type(1, "junk"), Click(1), Type(1, name), Click(2)]
            return Decision(actions[len(episode.steps)], "test")

    async with open_site("miniwob/enter-text") as env:

        async def play(policy, max_steps):
            start = await env.reset(1000)
            episode = await finish_episode(env, policy, Episode(await env.goal(), start), max_steps)
            return episode, (await env.check()).reward

        episode, reward = await shorten(*await play(Roundabout(), 4), play)
    assert ([step.action.verb for step in episode.steps], reward) == (["type", "click"], 1)


def test_time_goes_first_to_a_task_that_is_being_learnt():
    tasks = {
        "mastered": Standing(seconds=10, kept=30, rewards=[1] * 16),
        "hopeless": Standing(seconds=10, rewards=[0] * 16),
        "stalled": Standing(seconds=10, kept=30, rewards=[0, 1] * 8),
        "rising": Standing(seconds=10, kept=30, rewards=[0] * 8 + [0, 1] * 4),
    }
    schedule, order = Schedule(tasks=tasks), []
    while left := [name for name in tasks if name not in order]:
        order.append(schedule.neediest(left))
    assert order == ["rising", "stalled", "hopeless", "mastered"]


def test_a_live_site_is_not_practised_on():
    task = {"goal": "Save a note", "start_url": "http://127.0.0.1/", "page_includes": "Saved"}
    Path("tasks.json").write_text(json.dumps([task]))
    with pytest.raises(SetupError, match="--disposable-site"):
        Agent().practice_sync("tasks.json")
    with pytest.raises(SetupError, match="--disposable-site"):
        Agent(url="http://copy.test", disposable_site=True).practice_sync("tasks.json")
    assert not Path("demos.db").exists()
