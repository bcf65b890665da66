"""Take out of a trajectory the steps that made no difference to how it ended."""

from collections.abc import Sequence
from dataclasses import replace

from envs import Env
from relabeler.deeds import effective_steps, look_of
from webagent.episode import Episode, Step


async def trim(stretch: Episode, seed: int, env: Env) -> Episode:
    """A step is needless if a replay without it reaches the same page before the last step.

    The last step is never replayed, so nothing is sent twice.
    """
    *way, last = effective_steps(stretch)
    way = _without_loops(way)
    needed: set[tuple[str, ...]] = set()
    for index in reversed(range(len(way))):
        shorter = way[:index] + way[index + 1 :]
        wording = tuple(step.description for step in shorter)
        if wording in needed or _still_shows(way[index], last):
            continue
        replayed = await _replay(shorter, seed, env)
        if replayed and look_of(replayed.seen) == look_of(last.before):
            way = list(replayed.steps)
        else:
            needed.add(wording)
    return replace(stretch, steps=(*way, last))


def _without_loops(steps: Sequence[Step]) -> list[Step]:
    """Without the steps between two visits to the same page."""
    way: list[Step] = []
    for step in steps:
        way.append(step)
        looks = [look_of(each.before) for each in way]
        if (look := look_of(step.after)) in looks:
            del way[looks.index(look) :]
    return way


def _still_shows(step: Step, last: Step) -> bool:
    """Whether its target keeps the value or state that it was given, which saves a replay."""
    ref = step.target and step.target.ref
    before, after, end = (
        (element.value, {"checked", "selected"} & set(element.states)) if element else None
        for element in (seen.element(ref) for seen in (step.before, step.after, last.before))
    )
    return end is not None and before != after == end


async def _replay(steps: Sequence[Step], seed: int, env: Env) -> Episode | None:
    """The same actions on the controls that go by the same words, if all of them are there."""
    episode = Episode("", await env.reset(seed))
    for step in steps:
        seen = episode.seen
        moved = (
            Step(seen, replace(step.decision, action=replace(step.action, target=e.ref)), seen)  # type: ignore[call-arg]
            for e in seen.elements
            if step.target and (e.role, e.name) == (step.target.role, step.target.name)
        )
        again = next((each for each in moved if each.description == step.description), None)
        if again is None:
            return None
        after = await env.step(again.action)
        if after.error or after.writes or after.finished:
            return None
        episode = replace(episode, steps=(*episode.steps, replace(again, after=after)))
    return episode
