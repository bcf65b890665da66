"""BAGEL on pages that no routine describes: act at random, trim, then label and follow."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from envs import Observation, Stop
from explorer.kit import Kit
from explorer.rambler import Rambler, control_kind, dead_ends
from explorer.refine import MAX_ROUNDS, play, refine
from explorer.trim import trim
from relabeler.deeds import completes_a_request, concludes, deeds_of, effective_steps
from relabeler.narrated import SPARE_STEPS, NarratedRelabeler
from relabeler.relabeler import Label
from webagent.episode import Decision, Episode, Example
from webagent.memory.findings import Findings, Rejection
from webagent.memory.retrieval import SiteMemory
from webagent.models.model import Scorer
from webagent.policies.scoring import ScoringPolicy

MAX_STEPS = 20


async def roam(seed: int, kit: Kit, max_rounds: int = MAX_ROUNDS) -> Findings:
    """One trajectory from the start page, and the demonstration that it gives, if any."""
    rambler = Rambler(kit.dead_ends, Random(seed))
    trajectory = await play(kit.env, rambler, seed, max_steps=MAX_STEPS)
    kit.dead_ends.update(
        control_kind(step.target) for step in dead_ends(trajectory.steps) if step.target
    )
    findings = Findings(trajectories=(trajectory,))
    if (stretch := stretch_of(trajectory)) is None:
        return findings
    stretch, model = await trim(stretch, seed, kit.env), kit.model
    relabeler = NarratedRelabeler(model) if isinstance(model, Scorer) else kit.relabeler
    if (label := await relabeler.label(stretch)) is None:
        return findings
    outcome = await refine(
        stretch,
        seed,
        kit.env,
        relabeler,
        partial(Follower, model) if isinstance(model, Scorer) else lambda *_: kit.prompted(),
        workflow=label.intent,
        kind="change" if concludes(stretch.steps[-1]) else "visit",
        model_name=model.name,
        max_rounds=max_rounds,
        label=label,
    )
    if isinstance(outcome, Rejection):
        return replace(findings, rejections=(outcome,))
    return replace(findings, demonstrations=(outcome,))


def stretch_of(trajectory: Episode) -> Episode | None:
    """The longest beginning that ends in a whole job."""
    steps = effective_steps(trajectory)
    while steps and not completes_a_request(steps[-1]):
        steps.pop()
    return replace(trajectory, steps=tuple(steps)) if steps else None


class Showing(SiteMemory):
    """A memory of nothing but the demonstrations that a function picks for a goal and a page."""

    def __init__(self, pick: Callable[[str, Observation | None], list[Example]]) -> None:
        super().__init__(None, (), learns=False)
        self._pick = pick

    def examples(self, goal: str, seen: Observation | None = None) -> list[Example]:
        return self._pick(goal, seen)


class Follower:
    """Follows a label as the agent would once it has been shown the trajectory.

    It stops when it has done as many things, which spares the steps of a guess that has strayed.
    """

    def __init__(self, model: Scorer, label: Label, labelled: Episode) -> None:
        steps = tuple(step.description for step in effective_steps(labelled))
        self._policy = ScoringPolicy(model, Showing(lambda *_: [Example(label.instruction, steps)]))
        self._deeds, self._steps = len(deeds_of(labelled)), len(steps)

    async def decide(self, episode: Episode) -> Decision:
        taken = len(episode.steps)
        done = (
            taken
            and completes_a_request(episode.steps[-1])
            and len(deeds_of(episode)) >= self._deeds
        )
        if done or taken > self._steps + SPARE_STEPS:
            return Decision(Stop(), "explorer")
        return await self._policy.decide(episode)
