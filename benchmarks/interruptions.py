"""Interrupt and kill long commands at random moments, and check what each time leaves behind.

    python -m benchmarks.interruptions [--rounds 50] [--seed 0]

A series is one command in one folder, which is stopped several times and then left to finish.
Learning uses the tests' scripted clerk on their small site; evaluating, the random policy.
"""

import argparse
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from flask import Flask, request
from safetensors.numpy import load_file

from envs.sites.serving import serve_app
from tests.job.town import clerk, create_app

STOPS_IN_A_SERIES = 13
PATIENCE_SECONDS = 20
"""For a stopped command, and then its children, to be gone."""
MARK = "INTERRUPTED_IN"
"""A variable that all descendants of a command inherit, so that orphans can be found."""
PROGRAM = """import sys
from webagent.cli import main
if "practice" in sys.argv:  # it saves at every turn, so that stops fall during and after saves
    import webagent.api.practice
    webagent.api.practice.SAVE_SECONDS = 0
main()"""


def stored(folder: Path) -> set[object]:
    """What has been learnt, from a store that passes SQLite's checks."""
    if not (folder / "demos.db").exists():
        return set()
    with closing(sqlite3.connect(folder / "demos.db")) as store:
        require(store.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "a damaged store")
        require(not store.execute("PRAGMA foreign_key_check").fetchall(), "a dangling row")
        if not store.execute("SELECT * FROM sqlite_master").fetchall():
            return set()
        columns = "uid FROM demonstration", "address FROM place", "id || body FROM attempt"
        columns += ("id FROM episode",)
        return {row for each in columns for row in store.execute(f"SELECT {each}")}


def recorded(folder: Path) -> set[object]:
    """The whole lines of an evaluation's results."""
    files = folder.glob("runs/*/results.jsonl")
    return {line for file in files for line in file.read_text().split("\n")[:-1]}


def practised(folder: Path) -> set[object]:
    """What the store holds of practice, and the episodes counted. Any weights must be whole."""
    for weights in folder.glob("demos.db.student/*.safetensors"):
        load_file(weights)
    schedules = (json.loads(each.read_text()) for each in folder.glob("demos.db.student/*.json"))
    played = sum(task["episodes"] for each in schedules for task in each["tasks"].values())
    return stored(folder) | set(range(played))


@dataclass(frozen=True)
class Command:
    arguments: str
    committed: Callable[[Path], set[object]]
    finished_well: Callable[[dict[str, Any]], bool]
    seconds: float
    """It is stopped once it has used up to this much CPU time, so that load changes nothing."""
    to_finish: str = ""
    """Further arguments for the run that is left to end."""


COMMANDS = {
    "learn": Command(
        "learn --url {site} --disposable-site --workers 2 --model clerk --base-url {endpoint}",
        stored,
        lambda report: report["workflows"] > 1 and not report["failures"],
        seconds=4,
        to_finish="--demos 1",
    ),
    "eval": Command(
        "eval miniwob --policy random --tasks click-button,click-link,enter-text --seeds 0-49",
        recorded,
        lambda report: (report["episodes"], report["errors"]) == (150, 0),
        seconds=4,
    ),
    "practice": Command(
        "practice miniwob --tasks click-button,enter-text --episodes 60",
        practised,
        lambda report: report["solved"] == 2,
        seconds=12,
    ),
}


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {otherwise}")


def left_running(folder: Path) -> list[str]:
    def descends(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.environ().get(MARK) == str(folder)
        return False

    deadline = time.monotonic() + PATIENCE_SECONDS
    while (left := [*filter(descends, psutil.process_iter())]) and time.monotonic() < deadline:
        time.sleep(0.1)
    return list(map(str, left))


def start(arguments: str, folder: Path) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, *arguments.split(), "--json"],
        cwd=folder,
        env=os.environ | {MARK: str(folder), "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    )


def stop_once(process: subprocess.Popen[str], seconds: float, stop: signal.Signals) -> str | None:
    """What it printed, or None if it had ended. Ctrl+C reaches the whole group; a kill does not."""
    while sum(psutil.Process(process.pid).cpu_times()[:2]) < seconds:
        with suppress(subprocess.TimeoutExpired):
            errors = process.communicate(timeout=0.05)[1]
            require(process.returncode == 0, f"it did not resume: {errors}")
            return None
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    try:
        return process.communicate(timeout=PATIENCE_SECONDS)[1]
    except subprocess.TimeoutExpired:
        process.kill()
        raise SystemExit(f"FAILED: it hung after {stop.name} at {seconds:.2f} s") from None


def series(command: Command, arguments: str, folder: Path, random: Random) -> Counter[str]:
    counts: Counter[str] = Counter()
    before: set[object] = set()
    for _ in range(STOPS_IN_A_SERIES):
        stop = random.choice([signal.SIGINT, signal.SIGKILL])
        seconds = random.triangular(0, command.seconds, command.seconds)  # the start is all imports
        errors = stop_once(start(arguments, folder), seconds, stop)
        require(not (left := left_running(folder)), f"{stop.name} left {left}")
        after = command.committed(folder)
        require(before <= after, "committed work was lost")
        if errors is None:  # it ended by itself
            return counts + Counter(ended=1)
        counts.update({stop.name: 1, "after new work": before < after})
        if stop == signal.SIGINT and "Traceback" in errors:
            counts["tracebacks"] += 1
            print(f"At {seconds:.2f} s:\n{errors}", file=sys.stderr)
        before = after
    output, errors = (last := start(f"{arguments} {command.to_finish}", folder)).communicate()
    require(last.returncode == 0 and command.finished_well(json.loads(output)), errors + output)
    require(before <= command.committed(folder), "committed work was lost")
    return counts + Counter(finished=1)


def endpoint() -> Flask:
    def complete() -> dict[str, Any]:
        prompt = "\n".join(message["content"] for message in request.get_json()["messages"])
        return {"choices": [{"message": {"content": clerk(prompt)}}]}

    app = Flask(__name__)
    app.post("/chat/completions")(complete)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    random, totals = Random(options.seed), {name: Counter[str]() for name in options.only}
    with ExitStack() as stack:
        site, model = (stack.enter_context(serve_app(a)) for a in (create_app([], []), endpoint()))
        names = cycle(totals)
        while sum(each["SIGINT"] + each["SIGKILL"] for each in totals.values()) < options.rounds:
            command = COMMANDS[name := next(names)]
            with TemporaryDirectory() as folder:
                arguments = command.arguments.format(site=site, endpoint=model)
                totals[name] += series(command, arguments, Path(folder), random)
            print(name, dict(totals[name]), flush=True)


if __name__ == "__main__":
    main()
