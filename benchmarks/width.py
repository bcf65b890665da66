"""Time each command and Python call on a usual input, and on one ten times as large.

    python -m benchmarks.width demos.db [NAME ...]

The store must have learnt `tracker`. The larger store has ten variants of each of its
demonstrations and numbered pages. Times are seconds on the clock.
"""

import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from faker import Faker

SITE, FACTOR = "tracker", 10
ASIDE = "We talked it over with the whole team today. "
AGENT = f"python from webagent import Agent; agent = Agent(site='{SITE}'); "
JOBS = {
    "demos import": "demos import {export}",
    "demos list": "demos list",
    "demos show": "demos show 1",
    "demos search": "demos search 'close a ticket'",
    "demos stats": "demos stats",
    "demos map": f"demos map --site {SITE}",
    "demos routines": "demos routines",
    "demos rejections": "demos rejections",
    "demos export": "demos export out.jsonl",
    "demos export, trl": "demos export rows.jsonl --format trl",
    "demos export, playwright": "demos export scripts --format playwright",
    "doctor": "doctor",
    "run, a change": f"run --site {SITE} --goal 'Make the landscape layout bug a blocker'",
    "run, a question": f"run --site {SITE} --goal 'Who owns the ticket about plurals?'",
    "run, a long goal": f"run --site {SITE} --goal '{{aside}}Make ticket 64 a blocker'",
    "eval": "eval miniwob --policy random --tasks click-button --seeds 1-{count} --out run",
    "compare": "compare run run",
    "practice": "practice miniwob --tasks click-button --episodes {count} --db practice.db",
    "train, start-up": "train --minutes 0.01",
    "learn, start-up": f"learn --site {SITE} --minutes 0.01 --workers 1",
    "Agent.routines": f"{AGENT}agent.routines()",
    "demos delete": "demos delete 1",
}


def widened(lines: list[str], factor: int) -> Iterator[str]:
    yield from lines
    fake = Faker()
    fake.seed_instance(0)
    for copy in range(1, factor):
        for line in map(json.loads, lines):
            if line["type"] == "demonstration":
                line["uid"] += f"-{copy}"
                line["instruction"] += f" {fake.sentence()}"
                yield json.dumps(line)
            elif line["type"] == "place" and re.search(r"/\d+$", line["place"]["address"]):
                place = line["place"]
                place["address"] += f"{copy:03}"
                place["title"] = f"#{place['address'].rpartition('/')[2]} ({fake.catch_phrase()})"
                place["text"] = f"{place['text'][:600]}\n{fake.paragraph(8)}"
                yield json.dumps(line)


def seconds_of(job: str, folder: Path) -> float:
    program, _, code = job.partition(" ")
    command = ["from webagent.cli import main; main()", *shlex.split(job)]
    began = time.perf_counter()
    arguments = [code] if program == "python" else command
    done = subprocess.run([sys.executable, "-c", *arguments], cwd=folder, capture_output=True)
    if done.returncode:
        print(f"{job[:60]}: {(done.stderr + done.stdout).decode()[-300:]}", file=sys.stderr)
    return time.perf_counter() - began


def main(db: str, *names: str) -> None:
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        seconds_of(f"demos export all.jsonl --site {SITE} --db {Path(db).resolve()}", root)
        lines = (root / "all.jsonl").read_text().splitlines()
        inputs = {}
        for factor in (1, FACTOR):
            (folder := root / str(factor)).mkdir()
            (export := folder / "in.jsonl").write_text("\n".join(widened(lines, factor)))
            inputs[folder] = {"export": export, "count": 20 * factor, "aside": ASIDE * factor}
        print("| Job | Usual | Ten times |\n| --- | --- | --- |")
        for name in ["demos import", *names] if names else JOBS:
            times = (seconds_of(JOBS[name].format_map(v), folder) for folder, v in inputs.items())
            print(f"| {name} | {' | '.join(f'{each:.1f}' for each in times)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
