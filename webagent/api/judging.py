"""The filter that a user's finished run must pass to be added to memory."""

from envs import AskUser, Env, Stop
from relabeler.relabeler import Verdict
from webagent.api.parts import choose_kit
from webagent.episode import Episode
from webagent.models.model import Model, ModelFailure, Scorer
from webagent.policies.routine import SOURCE as ROUTINE
from webagent.settings import Settings


async def judge_run(
    episode: Episode, settings: Settings, model: Model | None, env: Env
) -> Verdict | None:
    """None if the run shows nothing to follow, or if there is no judge for it."""
    acted = any(not isinstance(step.action, Stop | AskUser) for step in episode.steps)
    # After a correction or an answer, the goal no longer says all that was done.
    if not acted or episode.corrections or any(step.user_reply for step in episode.steps):
        return None
    if all(step.decision.source == ROUTINE for step in episode.steps):
        return Verdict(True, "a routine ran through, and the page showed success")
    # A small model's judge compares two trajectories, and here there is only one.
    if model is None or isinstance(model, Scorer):
        return None
    try:
        return await choose_kit(settings, model, env).relabeler.judge(episode, episode)
    except ModelFailure as failure:
        return Verdict(False, f"the judge could not be asked: {failure}")
