"""Input of any shape is read or refused, and what is beyond a limit takes little memory."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from envs import ACTIONS, ActionSyntaxError, SetupError, parse_action
from webagent.api.answers import as_json_schema
from webagent.evaluation.suites.task_file import file_suite
from webagent.policies.reasoning.reply import read_reply

ANY_TEXT = st.text(st.characters(), max_size=20)
ODD = [
    "1e999",
    "-0.0",
    "1j",
    "b'\\xff'",
    "...",
    "*[1]",
    "**{}",
    "f'{x}'",
    "{[]: 1}",
    "0x" + "f" * 5000,
]
ARGUMENTS = st.tuples(
    st.sampled_from(["", "", "", "target=", "text=", "self=", "__dataclass_self__="]),
    st.sampled_from(ODD)
    | (ANY_TEXT | st.integers() | st.tuples(st.floats(), st.floats())).map(repr),
).map("".join)
CALLS = st.builds(
    lambda verb, arguments: f"{verb}({', '.join(arguments)})",
    st.sampled_from(list(ACTIONS)),
    st.lists(ARGUMENTS, max_size=3),
)


@given(CALLS | ANY_TEXT)
@example('stop("\\ud83d")')
@example("click(0x" + "f" * 5000 + ")")
@example("click(__dataclass_self__=1)")
@example("stop('" + "\x01" * 90_000 + "')")
@example("click(" + "-" * 90_000 + "1)")
@example("click(" + "1+" * 45_000 + "1)")
def test_any_text_is_refused_or_is_an_action_that_can_be_stored_and_read_back(text):
    try:
        action = parse_action(text)
    except ActionSyntaxError as error:
        assert len(str(error).encode()) < 1000
    else:
        assert parse_action(str(action).encode().decode()) == action


LABELS = st.sampled_from(
    ["Action: ", "Plan:", "Note: ", "\n", "```", "</think>", "stop({", '"a"})']
)


@given(st.lists(LABELS | CALLS | ANY_TEXT, max_size=8).map("".join))
@example("Note: " + "." * 500_000 + "x\nAction: wait()")
def test_any_reply_is_read_or_refused(text):
    with suppress(ActionSyntaxError):
        assert read_reply(text).action.verb in ACTIONS


TASK = {"goal": "Go", "start_url": "https://shop.example/", "page_includes": "x"}
FIELDS = [*TASK, "id", "answer", "end_url", "check_url", "selector", "impossible", "intent", "eval"]
VALUES = st.recursive(
    ANY_TEXT | st.sampled_from([None, True, 1.5, "//[", "http://[", "a:nth-child(", "__X__"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ANY_TEXT, inner, max_size=2),
    max_leaves=3,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2))
@example({"end_url": "//["})
def test_a_task_with_any_values_is_read_or_refused_with_its_line(changes):
    Path("tasks.json").write_text(json.dumps(TASK | changes))
    try:
        [task] = file_suite(Path("tasks.json"), (), {}).tasks
    except SetupError as error:
        assert "tasks.json, line 1" in str(error)
    else:
        assert task.label.sites


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"$ref": "#"}, "refers to itself"),
        ({"$ref": "#/$defs/gone"}, "which it lacks"),
        ({"$schema": []}, r"invalid at \$schema"),
        (json.loads('{"not":' * 400 + "{}" + "}" * 400), "nested too deeply"),
        ({"description": "x" * 200_000}, "at most 100,000"),
    ],
)
def test_a_schema_that_cannot_be_used_is_refused_before_the_run(schema, words):
    with pytest.raises(SetupError, match=words):
        as_json_schema(schema)


DOUBLING = (
    "- ? - &a0 x\n" + "".join(f"    - &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)) + "  : x"
)
ALIASED = "- {notes: &long " + "x" * 100_000 + "}\n" + "- {notes: *long}\n" * 200
EPISODE = '{"type": "demonstration", "episode": {"start": {"elements": [%s{}]}}}'
BEYOND = [
    (["run", "--goal", "x" * 10_001], None, "at most 10,000 characters"),
    (["run", "--answer-schema", "endless.json"], None, "at most 100,000 bytes"),
    (["run", "--goal", "go", "--storage-state", "endless.json"], None, "at most 50,000,000 bytes"),
    (["eval", "endless.json"], None, "at most 10,000,000 bytes"),
    (["eval", "long.yaml"], "#" * 1_000_001, "at most 1,000,000 bytes"),
    (["eval", "aliased.yaml"], ALIASED, "its aliases"),
    (["eval", "keyed.yaml"], DOUBLING, "their fields hold text"),
    (["eval", "many.json"], "{}" * 4_000_000, "at most 20,000 tasks"),
    (["eval", "blank.csv"], "\n" * 9_000_000, "no row names the columns"),
    (["demos", "import", "endless.json"], None, "longer than 20,000,000 bytes"),
    (["demos", "import", "wide.jsonl"], EPISODE % ("{}," * 5_000_000), "than 500,000 values"),
    (["demos", "import", "wrong.jsonl"], EPISODE % ("{}," * 20_000), "of its values are wrong"),
]
CAPPED = """import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from webagent.cli import main
for arguments in json.load(sys.stdin):
    try:
        main(arguments)
    except SystemExit as ending:
        print(ending.code)"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory and an endless file")
def test_what_is_beyond_a_limit_is_refused_in_one_line_within_a_gigabyte(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # each thread's stack counts
    Path("endless.json").symlink_to("/dev/zero")
    for arguments, content, _ in BEYOND:
        if content:
            Path(arguments[-1]).write_text(content)
    commands = json.dumps([arguments for arguments, *_ in BEYOND])
    ran = subprocess.run(
        [sys.executable, "-c", CAPPED], input=commands, capture_output=True, text=True
    )
    assert ran.stdout.split() == ["2"] * len(BEYOND), ran.stderr
    for line, (*_, words) in zip(ran.stderr.splitlines(), BEYOND, strict=True):
        assert words in line
