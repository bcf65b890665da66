"""Episodes as rows and back again. No typed password survives the way in."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from envs import Check, Observation, Type, parse_action
from webagent.episode import Decision, Episode, Step
from webagent.memory.tables import EpisodeRow, StepRow

OBSERVATION = TypeAdapter(Observation)
HIDDEN = "{{PASSWORD}}"


def episode_row(
    site: str, episode: Episode, origin: str, model: str, check: Check | None
) -> EpisodeRow:
    return EpisodeRow(
        site=site,
        goal=episode.goal,
        origin=origin,
        model=model,
        start=OBSERVATION.dump_json(episode.start, exclude_defaults=True).decode(),
        status=episode.status,
        answer=episode.answer,
        reward=check.reward if check else None,
        records=check.records if check else "",
    )


def step_row(episode_id: int, number: int, step: Step) -> StepRow:
    target, decision = step.target, step.decision
    return StepRow(
        episode_id=episode_id,
        number=number,
        action=str(step.action),
        description=step.description,
        role=target.role if target else None,
        name=target.name if target else None,
        context=target.context if target else None,
        source=decision.source,
        thought=decision.thought,
        prompt=decision.prompt,
        reply=decision.reply,
        user_reply=step.user_reply,
        after=OBSERVATION.dump_json(step.after, exclude_defaults=True).decode(),
    )


def episode_of(row: EpisodeRow, step_rows: Sequence[StepRow]) -> Episode:
    start = before = OBSERVATION.validate_json(row.start)
    steps = []
    for each in step_rows:
        action = parse_action(each.action)
        decision = Decision(action, each.source, each.thought, each.prompt, each.reply)
        after = OBSERVATION.validate_json(each.after)
        steps.append(Step(before, decision, after, each.user_reply))
        before = after
    return Episode(row.goal, start, tuple(steps), row.answer if row.status == "error" else None)


def without_passwords(episode: Episode) -> Episode:
    """A copy in which what the episode typed into password fields is hidden, wherever it stands."""
    for step in episode.steps:
        into_password = step.target is not None and step.target.input_type == "password"
        if into_password and isinstance(step.action, Type):
            typed = step.action.text
            if typed and not typed.startswith("{{"):
                episode = _replaced(episode, typed)
    return episode


def _replaced(value: Any, password: str) -> Any:
    if isinstance(value, str):
        escaped = json.dumps(password, ensure_ascii=False)[1:-1]
        return value.replace(escaped, HIDDEN).replace(password, HIDDEN)
    if isinstance(value, tuple):
        return tuple(_replaced(item, password) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        texts = (f.name for f in fields(value) if f.name not in ("role", "input_type", "direction"))
        return replace(value, **{name: _replaced(getattr(value, name), password) for name in texts})
    return value
