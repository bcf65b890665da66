"""Label and judge a stored trajectory again, without a browser."""

from collections.abc import Iterator
from dataclasses import replace

from envs import Stop
from explorer.refine import UNNAMED, round_of
from relabeler.deeds import look_of
from relabeler.relabeler import Relabeler
from webagent.episode import Decision, Episode, Step
from webagent.memory.findings import Demonstration, Kind, Rejection
from webagent.memory.traits import workflow_of
from webagent.pages import path_kind
from webagent.routines.trace import KindOf, ends_job


def stretches_of(trajectory: Episode) -> Iterator[Episode]:
    """Each beginning of it that ends with a change, and the whole, without detours."""
    steps = _without_detours(trajectory)
    for end, step in enumerate(steps, 1):
        if ends_job(step) or end == len(steps):
            yield Episode("", trajectory.start, steps[:end])


async def reconsider(
    stretch: Episode, relabeler: Relabeler, model_name: str, kind_of: KindOf = path_kind
) -> Demonstration | Rejection:
    """One round with no following: the stretch itself is judged against its new label."""
    workflow = workflow_of(stretch, kind_of)
    if (label := await relabeler.label(stretch)) is None:
        return Rejection(stretch, workflow, UNNAMED)
    held, seen = stretch.ends_held, stretch.seen
    unchanged = replace(seen, error=None, changes="", writes=())
    closing = () if held else (Step(seen, Decision(Stop(label.answer), "explorer"), unchanged),)
    pair = Episode(label.instruction, stretch.start, stretch.steps + closing)
    verdict = await relabeler.judge(pair, stretch)
    rounds = (round_of(pair, verdict),)
    if not verdict.kept:
        return Rejection(stretch, workflow, verdict.reason, rounds)
    kind: Kind = "lookup" if label.answer else "change" if held or stretch.sent else "visit"
    if label.answer:
        workflow = f"{label.intent} at {kind_of(seen.url)}"
    return Demonstration(pair, workflow, kind, model_name, rounds, confirmed=not held)


def _without_detours(trajectory: Episode) -> tuple[Step, ...]:
    """Drop failed steps, and round trips that sent nothing and found the page as they left it."""
    steps: list[Step] = []
    for step in trajectory.page_steps:
        if step.after.writes or not step.after.error:
            steps.append(step)
        for index, first in reversed(list(enumerate(steps))):
            if first.after.writes:
                break
            if first.before.url != first.after.url and look_of(first.before) == look_of(step.after):
                del steps[index:]
                break
    return tuple(steps)
