import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from envs import SetupError
from envs.gym import TaskEnv


def test_a_miniwob_task_keeps_gymnasiums_contract():
    with TaskEnv("miniwob/click-test", max_steps=2, render_mode="rgb_array") as env:
        check_env(env, skip_render_check=True)
        seen, info = env.reset(seed=0)
        assert seen["goal"] == "Click the button."
        assert env.render().shape == (720, 1280, 3)
        assert env.step(f"click({info['elements'][0].ref})")[1:4] == (1, True, False)
        with pytest.raises(ResetNeeded):
            env.step("wait()")
        env.reset()
        assert "not one call" in env.step("do it")[0]["error"]
        assert env.step("wait()")[1:4] == (0, False, True)


def test_a_sites_task_is_rewarded_by_its_check():
    with TaskEnv("flights/lowest-fare/1") as env:
        for action, reward in (('stop("$146")', 1), ('stop("$1")', 0), ('ask_user("When?")', 0)):
            env.reset()
            assert env.step(action)[1:4] == (reward, True, False)


def test_an_unknown_task_is_refused():
    with pytest.raises(SetupError, match="there is no task 'flights'"):
        TaskEnv("flights")
