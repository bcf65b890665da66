"""An endpoint that misbehaves. tests/agent/test_prompted.py has refusals, overflow and nonsense."""

import gzip
import json
import threading
from contextlib import aclosing
from itertools import repeat
from pathlib import Path

import pytest

from envs import Observation, SetupError
from tests.dependability.canaries import KEY
from webagent import Agent
from webagent.episode import Episode
from webagent.memory.retrieval import SiteMemory
from webagent.models import served
from webagent.models.model import ModelFailure, ReplyCutOff
from webagent.models.served import ServedModel
from webagent.policies.prompted import prompted_policy
from webagent.settings import Settings

ASKED = [{"role": "user", "content": "Hello"}]


def error(status, message="no", **fields):
    return {"error": {"message": message, **fields}}, status, {"retry-after-ms": "1"}


def ending(reason, text):
    return {"choices": [{"message": {"content": text}, "finish_reason": reason}]}, 200


@pytest.fixture
async def model(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r")  # as a file saved on Windows leaves it
    address = chat_server.url.replace("//", "//ada:canary@")
    async with aclosing(ServedModel("scripted", address, 10**6)) as opened:
        yield opened


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_an_endpoint_that_has_answered_is_waited_for(model, chat_server, status):
    chat_server.script("first", *[error(status)] * served.RETRIES, "second", error(status, "busy"))
    assert [await model.complete(ASKED) for _ in range(2)] == ["first", "second"]
    with pytest.raises(ModelFailure, match="busy"):
        await model.complete(ASKED)


@pytest.mark.parametrize(
    ("reply", "fault", "words"),
    [
        (error(401), SetupError, "refused the key"),
        (error(400, "API key not valid"), SetupError, "refused the key"),
        (error(429, code="insufficient_quota"), SetupError, "credit is spent"),
        (error(404), SetupError, "does not serve"),
        (error(500, f"could not bill {KEY}"), ModelFailure, "could not bill"),
        (error(200, f"could not bill {KEY}"), ModelFailure, "sent no reply"),
        ((b"<html>\xff", 200), ModelFailure, "sent no reply"),
        ((repeat(b" " * 100_000, 100), 200), ModelFailure, "more than 1,000,000 bytes"),
        ((repeat(b"endless " * 10_000), 400), ModelFailure, "400"),
        (ending("content_filter", "Verdict: yes"), ModelFailure, "refused"),
        (ending("length", "Instruction: Delete all"), ReplyCutOff, "cut off"),
    ],
)
async def test_a_fault_is_named_without_the_key(model, chat_server, reply, fault, words):
    chat_server.script(reply)
    with pytest.raises(fault, match=words) as raised:
        await model.complete(ASKED)
    assert "canary" not in str(raised.value)


async def test_one_flagged_prompt_is_no_wrong_key(model, chat_server):
    chat_server.script("fine", error(403, "flagged"))
    await model.complete(ASKED)
    with pytest.raises(ModelFailure, match="flagged"):
        await model.complete(ASKED)


async def test_a_reply_that_never_ends_is_given_up(model, chat_server, monkeypatch):
    def drip():
        while not over.wait(0.02):
            yield b" "

    over = threading.Event()
    monkeypatch.setattr(served, "CALL_SECONDS", 0.2)
    chat_server.script((drip(), 200))
    try:
        with pytest.raises(ModelFailure, match="gave no reply in"):
            await model.complete(ASKED)
    finally:
        over.set()


async def test_a_reply_that_was_cut_off_is_not_acted_on_but_asked_for_again(model, chat_server):
    chat_server.script(ending("length", "Action: back()"), "Action: wait()")
    policy = prompted_policy(model, SiteMemory(None, [], learns=False), Settings(model="scripted"))
    decision = await policy.decide(Episode("look", Observation("http://site.test/", "", "")))
    assert str(decision.action) == "wait()"
    assert "cut off" in chat_server.prompts[1]


@pytest.mark.parametrize("address", ["http://[", "http://127.0.0.1:port/v1", "127.0.0.1/v1"])
def test_a_base_url_that_is_none_is_refused(address):
    with pytest.raises(SetupError, match="must be a web address"):
        ServedModel("scripted", address, 1)


async def test_a_wrong_key_costs_an_evaluation_one_call(chat_server, site):
    chat_server.script(error(401))
    task = {"goal": "Look", "start_url": site.url, "answer": "x"}
    Path("tasks.json").write_text(json.dumps([task] * 20))
    with pytest.raises(SetupError, match="refused the key"):
        await Agent(model="scripted", base_url=chat_server.url).evaluate("tasks.json")
    assert len(chat_server.requests) == 1


async def test_a_connection_lost_in_mid_reply_is_retried(model, chat_server):
    chat_server.script((iter([b"{"]), 200, {"Content-Length": "99"}), "whole")
    assert await model.complete(ASKED) == "whole"


async def test_a_redirect_is_followed_without_reading_its_body(model, chat_server, monkeypatch):
    monkeypatch.setattr(served, "CALL_SECONDS", 10)
    chat_server.script((repeat(b"endless "), 307, {"Location": "/v1/chat/completions"}), "moved")
    assert await model.complete(ASKED) == "moved"


async def test_a_compressed_reply_is_read(model, chat_server):
    body = gzip.compress(json.dumps(ending("stop", "packed")[0]).encode())
    chat_server.script((body, 200, {"Content-Encoding": "gzip"}))
    assert await model.complete(ASKED) == "packed"


async def test_credit_that_runs_out_does_not_hide_what_was_sent(agent, chat_server, site):
    start = site.put('<form method=post action="/paid"><button>Pay</button></form>')
    chat_server.script("Action: click(1)", error(402))
    with pytest.raises(SetupError, match=r"top it up\nAlready sent: Pay \(POST"):
        await agent(start, allow_writes=True).run("pay")
