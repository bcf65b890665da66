import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from envs import SetupError
from webagent.evaluation.suites.entries import READERS, read_entries
from webagent.evaluation.suites.task_file import file_suite

URL = "https://shop.example/"
GOOD = f"- goal: Go\n  start_url: {URL}\n  answer: 1\n"
GOAL = "Café, please"
YAML = ["id: 007", f"goal: {GOAL}", f"start_url: {URL}", "answer: 1.10"]
JSON = f'"id": "007", "goal": "{GOAL}", "start_url": "{URL}"'
sharing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def load(name, content, globs=(), **addresses):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return file_suite(Path(name), globs, addresses).tasks


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "- " + "\n  ".join(YAML)),
        ("a.yml", "\n".join(["---", *YAML, "end_url: ~  # none", "---"])),
        ("a.json", f'\ufeff[\r\n\t{{{JSON}, "answer": 1.10}}]'),
        ("a.jsonl", f'\n{{{JSON}, "answer": "1.10"}}\n\n'),
        ("a.CSV", f"\ufeffTitle\r\nID;Goal;Start URL;Answer;\r\n;;;\r\n007;{GOAL};{URL};1.10;\r\n"),
        ("a.csv", f'id, goal, start_url, answer, end_url\n007, "{GOAL}", {URL}, 1.10\n'),
        ("a.tsv", f"id\tgoal\tstart_url\tanswer\n007\t{GOAL}\t{URL}\t1.10"),
    ],
)
def test_a_task_reads_the_same_however_it_was_saved(name, content):
    (task,) = load(name, content)
    assert (task.id, task.goal, task.urls) == ("007", GOAL, [URL])
    assert [condition.otherwise for condition in task.conditions][1:] == ["the answer is 1.10"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", GOOD + "- goal: Go: now\n", "line 4: bad YAML"),
        ("a.yaml", GOOD + "  anser: 2\n", "line 4: there is no field 'anser'; use answer"),
        ("a.yaml", GOOD + "  answer: 2\n", "line 4: the field answer is given twice"),
        ("a.yaml", GOOD + "  impossible: perhaps\n", "line 4: impossible: .* boolean"),
        ("a.yaml", GOOD + "  selector: 'li['\n", "line 4: 'li\\[' is not a CSS selector"),
        ("a.yaml", GOOD + "  selector: li\n", "line 1: check_url and selector need"),
        ("a.yaml", GOOD + f"- start_url: {URL}\n", "line 4: the task has no goal"),
        ("a.yaml", GOOD + f"- goal: Go\n  start_url: {URL}\n", "line 4: the task has no check"),
        ("a.yaml", GOOD + "- just words\n", "line 4: a task is a set of fields"),
        ("a.yaml", GOOD + GOOD + "  id: 1\n", "line 7: the task at line 1 has the id '1' too"),
        ("a.yaml", GOOD.replace(URL, "file:///notes"), "line 2: start_url is 'file:///notes'"),
        ("a.yaml", GOOD.replace(URL, "__SHOP__/a"), "line 2: .* --address SHOP=URL"),
        ("a.yaml", GOOD + "  page_includes: [9/6/2025]\n", "line 4: .* write it as YYYY-MM-DD"),
        ("a.yaml", GOOD + "  page_includes: Ref #ZZ\n", "line 4: YAML takes '#ZZ' for a comment"),
        ("a.yaml", GOOD + "  end_url: #/orders\n", "line 4: YAML takes '#/orders' for a comment"),
        ("a.yaml", "# nothing\n", "line 1: the file has no tasks"),
        ("a.json", '[\n{"goal": "Go",}\n]', "line 2: bad JSON"),
        ("a.json", '[\n\n{"goal": "Go"}]', "line 3: the task has no start_url"),
        ("a.json", '[{"goal": "a",\n"goal": "b"}]', "line 1: the field goal is given twice"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"goal": "Go"}\n{"goal": \n', "line 2: bad JSON"),
        ("a.jsonl", '{"goal": "Go"}\n"Go"\n', "line 2: a task is an object"),
        ("a.csv", f"goal,start_url\nGo, now,{URL}\n", "line 2: .* is under no heading"),
        ("a.csv", 'goal,start_url\n\n"Go,\nnow\n', "line 3: bad quoting"),
        ("a.csv", "aim,start_url\n", "line 1: no row names the columns"),
        ("a.csv", "goal\nCafé\n".encode("cp1252"), "line 2: this is not UTF-8"),
        ("a.csv", b"\n" * 10_000_001, "at most 10,000,000 bytes"),
        ("a.xlsx", "", "ends in one of .yaml"),
        ("a.json", '[\n{"task_id": 1, "intent": "Go", "start_url": "x"}]', "line 2: .* no eval"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_malformed_file_names_its_line_and_cause(name, content, message):
    with pytest.raises(SetupError, match=f"^{name}.*{message}"):
        load(name, content)


def test_only_the_chosen_tasks_need_their_addresses():
    content = GOOD.replace(URL, "__SHOP__/cart") + GOOD.replace(URL, "__WIKI__")
    assert [task.urls for task in load("a.yaml", content, ["1"], shop=URL)] == [[f"{URL}cart"]]


@sharing_folder
@given(
    st.lists(
        st.from_regex(r"""[a-zé"',;:#{-][ a-z"',;:#\n{}]{0,12}[a-z]""", fullmatch=True),
        min_size=1,
        max_size=3,
    )
)
def test_goals_survive_each_format(goals):
    tasks, table = [{"goal": goal, "answer": "no"} for goal in goals], io.StringIO()
    csv.writer(table).writerows([("goal", "answer"), *(task.values() for task in tasks)])
    for name, text in {
        "a.yaml": yaml.dump(tasks),
        "a.json": json.dumps(tasks),
        "a.csv": table.getvalue(),
    }.items():
        Path(name).write_bytes(text.encode())
        assert [entry.values for entry in read_entries(Path(name))] == tasks


PIECES = [
    *'[]{}",:;-&*!|#\n\t \\\0',
    "goal",
    "start_url",
    "answer",
    "intent",
    "eval",
    "1",
    URL,
    GOOD,
]


@sharing_folder
@given(st.sampled_from(list(READERS)), st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_gives_tasks_or_one_clear_error(suffix, pieces):
    with suppress(SetupError):
        assert load(f"a{suffix}", "".join(pieces))
