"""BAGEL's round trip: label a trajectory, follow the label afresh, judge, and go round again."""

from collections.abc import Callable
from dataclasses import replace

from envs import BrowserFailure, Env
from relabeler.relabeler import Label, Relabeler, Verdict
from webagent.episode import Episode
from webagent.loop import finish_episode
from webagent.memory.findings import Demonstration, Kind, Rejection, Round
from webagent.policies.policy import Policy

MAX_ROUNDS = 5
MAX_STEPS = 40
UNNAMED = "no instruction fits it"
NOT_FOLLOWED = "its label could not be followed"
JUDGED_FALSE = "the judge found it false"

FollowerMaker = Callable[[Label, Episode], Policy]
"""Makes the policy that attempts a label, given the trajectory that it labels."""


async def refine(
    stretch: Episode,
    seed: int,
    env: Env,
    relabeler: Relabeler,
    follower: FollowerMaker,
    *,
    workflow: str,
    kind: Kind,
    model_name: str,
    max_rounds: int = MAX_ROUNDS,
    label: Label | None = None,
) -> Demonstration | Rejection:
    """An attempt that strays is itself relabelled. `label`, if given, starts the first round."""
    rounds: list[Round] = []
    trajectory, reason = stretch, UNNAMED
    while len(rounds) < max_rounds and (label := label or await relabeler.label(trajectory)):
        if any(earlier.instruction == label.instruction for earlier in rounds):
            break
        attempt = await play(env, follower(label, trajectory), seed, label.instruction)
        finished = is_finished(attempt)
        verdict = Verdict(False, attempt.answer)
        if finished:
            verdict = await relabeler.judge(attempt, trajectory)
        rounds.append(round_of(attempt, verdict))
        if verdict.kept:
            kind = "lookup" if label.answer else kind
            confirmed = not attempt.ends_held
            return Demonstration(attempt, workflow, kind, model_name, (*rounds,), None, confirmed)
        reason = JUDGED_FALSE if finished else NOT_FOLLOWED
        if not any(step.after.changes for step in attempt.steps):
            break
        trajectory, label = replace(attempt, goal=""), None
    return Rejection(stretch, workflow, reason, tuple(rounds))


async def play(
    env: Env, policy: Policy, seed: int, goal: str = "", max_steps: int = MAX_STEPS
) -> Episode:
    """One episode from a fresh start. A fault is raised, as it says nothing of the site."""
    episode = await finish_episode(env, policy, Episode(goal, await env.reset(seed)), max_steps)
    if episode.failure:
        raise BrowserFailure(episode.failure)
    return episode


def round_of(attempt: Episode, verdict: Verdict) -> Round:
    steps = tuple(step.description for step in attempt.steps)
    return Round(attempt.goal, steps, verdict.kept, verdict.reason)


def is_finished(episode: Episode) -> bool:
    """A write that was held back counts, as the episode can get no further."""
    return episode.status == "done" or episode.ends_held
