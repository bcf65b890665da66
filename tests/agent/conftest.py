"""The real embedded model, loaded once, and sites that it has learnt by itself."""

import re
import subprocess
import sys

import pytest

from envs.sites.serving import serve_app
from tests.agent.club import create_app
from webagent import Agent
from webagent.api import parts
from webagent.api.parts import load_model
from webagent.settings import Settings


@pytest.fixture(scope="session")
def model():
    """Every agent that asks for the embedded model gets this one copy."""
    loaded = load_model(Settings())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "load_model", lambda s: loaded if s.embedded else load_model(s))
        yield loaded


@pytest.fixture(scope="session")
async def first_visit(model, tmp_path_factory):
    """The store and the events of a newcomer's first run."""
    db = tmp_path_factory.mktemp("flights") / "demos.db"
    return db, [event async for event in Agent(db=db, seed=11).stream("book a flight SFO to NYC")]


@pytest.fixture
def club():
    records = []
    with serve_app(create_app(records)) as url:
        yield url, records


@pytest.fixture
def click():
    """A scripted reply that clicks the control of this name."""

    def reply(name):
        control = re.compile(rf'\[(\d+)\] \w+ "{name}"')
        return lambda prompt: f"Action: click({control.findall(prompt)[-1]})"

    return reply


@pytest.fixture
def command(tmp_path):
    def run(*arguments, env=None):
        line = [sys.executable, "-c", "from webagent.cli import main; main()", *map(str, arguments)]
        return subprocess.run(
            line, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    return run
