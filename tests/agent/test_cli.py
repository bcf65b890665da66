import json
import os
import subprocess
import sys
from urllib.request import urlopen

import pytest

from envs.sites.serving import serve_app


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--goal", " "], "goal is empty"),
        (["--goal", "x", "--model", "gpt-5"], "OPENAI_API_KEY"),
        (["--goal", "x", "--model", "local:./no/such/folder"], "neither a folder nor"),
        (["--goal", "x", "--site", "nowhere"], "no site 'nowhere'"),
        (["--goal", "x", "--url", "file:///tmp"], "file:///tmp"),
        (["--goal", "x", "--browser", "/no/chromium"], "/no/chromium"),
        (["--goal", "x", "--secret", "NOT_SET"], "NOT_SET is not set"),
        (["--goal", "x", "--policy", "clever"], "policy"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(command, arguments, cause):
    ran = command("run", *arguments)
    [line] = ran.stderr.splitlines()
    assert (ran.returncode, ran.stdout) == (2, "")
    assert cause in line


def test_a_site_that_is_down_is_named(command):
    with serve_app(lambda *_: None) as url:
        pass
    ran = command("run", "--goal", "x", "--url", url)
    assert ran.returncode == 2
    assert url in ran.stderr


@pytest.mark.parametrize(
    ("reply", "status", "code"),
    [
        ('stop("42")', "done", 0),
        ('give_up("42")', "infeasible", 1),
        ('ask_user("42")', "needs_user", 3),
    ],
)
def test_json_is_one_object_and_the_exit_status_follows_it(
    command, chat_server, reply, status, code
):
    chat_server.script(f"Action: {reply}")
    served = {**os.environ, "WEBAGENT_MODEL": "scripted", "WEBAGENT_BASE_URL": chat_server.url}
    ran = command("run", "--goal", "x", "--json", env=served)
    result = json.loads(ran.stdout)
    assert (ran.returncode, result["status"], result["answer"]) == (code, status, "42")
    assert [(step["action"], step["source"]) for step in result["steps"]] == [(reply, "model")]
    assert (result["episode"], result["model_calls"]) == (1, 1)


def test_a_guard_cannot_be_lifted_from_the_environment(command, chat_server, club, click):
    chat_server.script(click("Report problem"))
    lifted = {**os.environ, "WEBAGENT_ALLOW_WRITES": "1", "WEBAGENT_DISPOSABLE_SITE": "1"}
    served = "--model", "scripted", "--base-url", chat_server.url
    ran = command("run", "--goal", "x", "--url", f"{club[0]}support", *served, env=lifted)
    assert ran.returncode == 3


def test_escapes_and_markup_from_a_model_are_printed_as_text(command, chat_server):
    chat_server.script('Action: stop("[/red] \\x1b[2J")')
    ran = command("run", "--goal", "x", "--model", "scripted", "--base-url", chat_server.url)
    assert "Done: [/red] \ufffd[2J" in ran.stdout


def test_demos_of_a_missing_store_are_none_and_create_nothing(command, tmp_path):
    assert json.loads(command("demos", "stats", "--json").stdout)["demos"] == 0
    assert list(tmp_path.iterdir()) == []


def test_serve_gives_an_address_at_which_the_site_answers():
    line = [sys.executable, "-c", "from webagent.cli import main; main()", "serve", "flights"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[3]
            assert json.load(urlopen(f"{url}bookings.json")) == []
        finally:
            server.terminate()
