import json
import re
from pathlib import Path

import pytest

from envs import SetupError
from webagent import Agent
from webagent.api.evaluation import evaluate
from webagent.evaluation.summary import Comparison


def on(role, action):
    """A reply that acts on the last element with this role that the prompt shows."""
    return lambda prompt: "Action: " + action.format(re.findall(rf"\[(\d+)\] {role}", prompt)[-1])


SAVE_NOTE = (on("textbox", 'type({}, "milk")'), on("button", "click({})"), 'stop("Saved")')


def endings(summary):
    return [record.ending for record in summary.records]


async def test_each_kind_of_check_passes_and_fails(notes, task_file, served):
    cases = [
        ({"answer": "$1200.5"}, 'stop("It is 1,200.50 dollars")', "passed"),
        ({"answer": "$1200.5"}, 'stop("It is free")', "false claim"),
        ({"answer_includes": ["red", "blue"]}, 'stop("Red")', "false claim"),
        ({"end_url": "/notes"}, "stop()", "false claim"),
        ({"page_includes": "the total", "end_url": "/"}, "stop()", "passed"),
        ({"page_excludes": "the total"}, "stop()", "false claim"),
        (
            {"page_includes": "Notes", "check_url": "/notes", "selector": "li"},
            "stop()",
            "false claim",
        ),
        ({"impossible": True}, 'give_up("No")', "passed"),
        ({"answer": "No"}, 'give_up("No")', "failed"),
    ]
    path = task_file(*({"goal": "Go", "start_url": notes.url, **check} for check, *_ in cases))
    summary = await evaluate(path, **served(*(action for _, action, _ in cases)))
    assert endings(summary) == [ending for *_, ending in cases]


async def test_doing_nothing_passes_no_check_by_accident(notes, task_file, served):
    cases = [
        ({"page_excludes": "1200.5"}, "the page still shows 1200.5"),
        ({"page_excludes": "milk", "check_url": "/gone"}, "answers with status 404"),
        ({"page_excludes": "milk", "selector": "#nope"}, "nothing on the page matches #nope"),
        ({"end_url": "#/orders/5"}, "it did not end on"),
        ({"page_excludes": "milk"}, "it ended on a page with status 404"),
    ]
    path = task_file(*({"goal": "Go", "start_url": notes.url, **check} for check, _ in cases))
    summary = await evaluate(path, **served(*["stop()"] * 4, f'goto("{notes.url}gone")', "stop()"))
    assert endings(summary) == ["false claim", "error", *["false claim"] * 3]
    for record, (_, cause) in zip(summary.records, cases, strict=True):
        assert cause in (record.error or record.reason)


async def test_the_cap_on_tokens_stops_a_run_that_a_higher_one_resumes(notes, task_file, served):
    path = task_file(*[{"goal": "Go", "start_url": notes.url, "answer": "1"}] * 2)
    for first_action, played in (('scroll("down")', []), ('stop("1")', ["passed"])):
        stopped = await evaluate(path, max_tokens=1, **served(first_action))
        assert (endings(stopped), stopped.out_of_tokens) == (played, True)
        assert not stopped.folder.summary.exists()
    resumed = await evaluate(path, **served('stop("1")'))
    assert (endings(resumed), resumed.folder.path) == (["passed"] * 2, stopped.folder.path)
    assert resumed.folder.summary.exists()


async def test_a_task_that_was_edited_is_not_compared(notes, task_file, served):
    async def run(*answers):
        path = task_file(*({"goal": "Go", "start_url": notes.url, "answer": a} for a in answers))
        return (await evaluate(path, **served('stop("1")'))).folder.path

    first = await run("1", "2")
    comparison = Comparison.of(first, await run("1", "1"))
    assert (comparison.overall.pairs, comparison.changed) == (1, ["2"])
    with pytest.raises(SetupError, match="differ in goal or checks"):
        Comparison.of(first, await run("3"))


async def test_an_error_gives_no_score_to_a_task_that_has_no_check(notes, task_file, served):
    path = task_file({"task_id": 1, "intent": "Go", "start_urls": [f"{notes.url}gone"]})
    scores = (await evaluate(path, **served("stop()"))).scores
    assert (scores.errors, scores.unscored, scores.success) == (1, 1, None)


async def test_a_refused_set_up_leaves_no_folder(notes, task_file):
    path = task_file({"goal": "Go", "start_url": notes.url, "answer": "1"})
    with pytest.raises(SetupError, match="begin with http"):
        await evaluate(path, model="scripted", base_url="nowhere")
    assert not Path("runs").exists()


async def test_a_write_is_held_unless_allowed_and_then_checked_on_another_page(
    notes, task_file, served
):
    check = {"check_url": "/notes", "page_includes": "milk"}
    path = task_file({"goal": "Note milk", "start_url": notes.url, **check})
    (held,) = (await evaluate(path, **served(*SAVE_NOTE))).records
    assert (held.ending, notes.writes) == ("failed", 0)
    assert "needs approval" in held.answer
    assert endings(await evaluate(path, allow_writes=True, **served(*SAVE_NOTE))) == ["passed"]
    assert notes.writes == 1


async def test_the_check_reads_the_tab_that_the_agent_ended_in(notes, task_file, served):
    path = task_file({"goal": "Go", "start_url": notes.url, "page_includes": "Nothing yet"})
    summary = await evaluate(path, **served(f'new_tab("{notes.url}notes")', "stop()"))
    assert endings(summary) == ["passed"]


async def test_a_dead_start_page_is_one_error_and_the_run_goes_on(notes, task_file, served):
    urls = (f"{notes.url}gone", notes.url)
    path = task_file(*({"goal": "Go", "start_url": url, "answer": "1"} for url in urls))
    summary = await evaluate(path, **served('stop("1")'))
    assert endings(summary) == ["error", "passed"]
    assert "404" in summary.records[0].error
    assert summary.scores.success == 0.5


async def test_a_secret_reaches_no_prompt_and_no_file(
    notes, task_file, served, chat_server, monkeypatch
):
    monkeypatch.setenv("PIN", "hunter-2222")
    task = {"goal": "Note hunter-2222", "start_url": notes.url, "answer": "hunter-2222"}
    options = served(on("textbox", 'type({}, "{{{{PIN}}}}")'), 'stop("Saved")')
    await evaluate(task_file(task), secrets=["PIN"], out="run", **options)
    written = "".join(path.read_text() for path in Path("run").rglob("*.*"))
    assert "Note {{PIN}}" in written
    assert "hunter" not in written + "".join(chat_server.prompts)


def webarena(number, kind, **check):
    task = {"task_id": number, "sites": ["notes"], "intent": "Go", "start_url": "__NOTES__"}
    return task | {"eval": {"eval_types": [kind], **check}}


def page_check(locator, text):
    return [
        {
            "url": "__NOTES__/notes",
            "locator": locator,
            "required_contents": {"must_include": [text]},
        }
    ]


async def test_webarena_checks_are_made_without_running_their_expressions(notes, task_file, served):
    plain, scripted = "document.querySelector('li').outerText", "fetch('/', {method: 'POST'})"
    path = task_file(
        webarena(0, "string_match", reference_answers={"must_include": ["3 |OR| 7"]}),
        webarena(1, "string_match", reference_answers={"exact_match": "8"}),
        webarena(2, "string_match", reference_answers={"fuzzy_match": ["seven"]}),
        webarena(3, "string_match", reference_answers={"fuzzy_match": "N/A"}),
        webarena(4, "url_match", reference_url="__NOTES__/notes"),
        webarena(5, "program_html", program_html=page_check(plain, "nothing yet")),
        webarena(6, "program_html", program_html=page_check(plain, "Notes")),
        webarena(7, "program_html", program_html=page_check(scripted, "x")),
    )
    options = {"addresses": {"NOTES": notes.url}, "allow_writes": True, **served('stop("7")')}
    assert endings(await evaluate(path, **options)) == [
        *("passed", "false claim", "unscored", "false claim"),
        *("false claim", "passed", "false claim", "unscored"),
    ]
    assert notes.writes == 0


async def test_a_verified_task_leaves_its_response_and_traffic(notes, task_file, served):
    task = {"intent": "Note milk", "start_urls": ["__NOTES__"], "eval": []}
    path = task_file({"task_id": 44, **task}, {"task_id": 45, **task})
    said = {"task_type": "RETRIEVE", "status": "NOT_FOUND_ERROR"}
    options = served(*SAVE_NOTE, f"stop({json.dumps(said)!r})")
    summary = await evaluate(
        path, addresses={"NOTES": notes.url}, allow_writes=True, out="run", **options
    )

    def read(name):
        return json.loads(Path("run/webarena", name).read_text())

    nothing = {"retrieved_data": None, "error_details": None}
    assert read("44/agent_response.json") == {"task_type": "MUTATE", "status": "SUCCESS", **nothing}
    assert read("45/agent_response.json") == said | nothing
    requests = [entry["request"] for entry in read("44/network.har")["log"]["entries"]]
    assert [r["postData"]["text"] for r in requests if r["method"] == "POST"] == ["note=milk"]
    assert "note=milk" not in json.dumps(read("45/network.har"))
    assert summary.scores.success is None


async def test_an_agents_disposable_site_is_no_leave_to_write_on_another(notes, task_file, served):
    path = task_file({"goal": "Save", "start_url": notes.url, "page_includes": "total"})
    options = served(on("button", "click({})"))
    del options["screenshots"]
    await Agent(url="http://copy.test", disposable_site=True, **options).evaluate(path)
    assert notes.writes == 0


async def test_an_agents_sign_in_is_not_offered_to_a_suites_other_sites(
    notes, task_file, monkeypatch
):
    monkeypatch.setenv("LOGIN", "ada:open sesame")
    path = task_file({"goal": "Save", "start_url": notes.url, "page_includes": "total"})
    for sign_in in ({"http_auth": "LOGIN"}, {"secrets": ["LOGIN"]}):
        with pytest.raises(SetupError, match=r"are for copy\.test"):
            await Agent(url="http://copy.test", policy="random", **sign_in).evaluate(path)
