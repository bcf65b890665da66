"""Episodes as plain data and back again. No picture or typed password survives the way in."""

import json
import lzma
import re
from dataclasses import fields, is_dataclass, replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter

from envs import Action, Foreign, Observation, Type, parse_action
from envs.actions import UnknownAction
from envs.redaction import SHORTEST_PASSWORD, any_spelling
from webagent.episode import Decision, Episode, Step

HIDDEN = "{{PASSWORD}}"
NOT_TEXT = ("role", "input_type", "direction", "kind", "outcome")
"""Fields that hold one of a few fixed words, which a short password must not spoil."""

_EPISODE, _STEP = TypeAdapter(Episode), TypeAdapter(Step)
_NO_PICTURE = {"picture"}
_AFTER_AN_ESCAPE = r"(?<=%..)|(?<=%25..)|(?<=%2525..)|(?<=\\[nrt])|(?<=\\u....)"


def as_data(episode: Episode) -> dict[str, Any]:
    """Ready for JSON. A step's `before` is left out where it is the page that was last seen."""
    brief: dict[str, Any] = {"mode": "json", "exclude_defaults": True}
    steps, seen = [], episode.start
    for step in episode.steps:
        before = True if step.before == seen else _NO_PICTURE
        left_out = {"before": before, "decision": {"action"}, "after": _NO_PICTURE}
        data = _STEP.dump_python(step, exclude=left_out, **brief)
        steps.append({"action": str(step.action), **data})
        seen = step.after
    rest = _EPISODE.dump_python(episode, exclude={"steps": True, "start": _NO_PICTURE}, **brief)
    return {**rest, "steps": steps}


def _with_action(step: Any) -> Any:
    if isinstance(step, dict) and isinstance(decision := step.get("decision"), dict):
        return step | {"decision": decision | {"action": _action(str(step.get("action")))}}
    return step


def _action(text: str) -> Action:
    """A call of an action that a user's program added is kept as text, and can never be run."""
    try:
        return parse_action(text)
    except UnknownAction:
        return Foreign(text)


class _StepData(BaseModel):
    before: Observation | None = None
    decision: Decision
    after: Observation
    user_reply: str | None = None


class _EpisodeData(BaseModel):
    model_config = ConfigDict(extra="allow")

    start: Observation
    steps: list[Annotated[_StepData, BeforeValidator(_with_action)]] = []


def from_data(data: Any) -> Episode:
    """The reverse of `as_data`. It raises pydantic's `ValidationError` on anything else."""
    read = _EpisodeData.model_validate(data)
    steps, seen = [], read.start
    for step in read.steps:
        steps.append(Step(step.before or seen, step.decision, step.after, step.user_reply))
        seen = step.after
    return _EPISODE.validate_python(dict(read) | {"steps": steps})


def packed(data: dict[str, Any]) -> bytes:
    # xz looks back far enough to see that each page mostly repeats the last. Deflate does not.
    return lzma.compress(json.dumps(data, separators=(",", ":")).encode(), preset=1)


def unpacked(body: bytes) -> Any:
    return json.loads(lzma.decompress(body))


def without_passwords[T](value: T, *episodes: Episode) -> T:
    """A copy that hides what was typed into password fields, in the episodes or in the value."""
    if isinstance(value, Episode):
        episodes += (value,)
    for episode in episodes:
        for step in episode.steps:
            into_password = step.target is not None and step.target.input_type == "password"
            if into_password and isinstance(step.action, Type):
                typed = step.action.text
                if typed.strip() and not typed.startswith("{{"):
                    value = _replaced(value, _pattern(typed))
    return value


def _pattern(password: str) -> re.Pattern[str]:
    """A short one counts only as a word of its own, or 1234 would spoil an order's 12345."""
    pattern = any_spelling(password)
    if len(password) < SHORTEST_PASSWORD:
        pattern = rf"(?:(?<![a-zA-Z0-9])|{_AFTER_AN_ESCAPE}){pattern}(?![a-zA-Z0-9])"
    return re.compile(pattern)


def _replaced(value: Any, password: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return password.sub(HIDDEN, value)
    if isinstance(value, tuple | list | frozenset):
        return type(value)(_replaced(item, password) for item in value)
    if isinstance(value, dict):
        return {key: _replaced(item, password) for key, item in value.items()}
    if isinstance(value, BaseModel):
        texts = {name: item for name, item in value if name not in NOT_TEXT}
        return value.model_copy(update=_replaced(texts, password))
    if is_dataclass(value) and not isinstance(value, type):
        texts = {f.name: getattr(value, f.name) for f in fields(value) if f.name not in NOT_TEXT}
        return replace(value, **_replaced(texts, password))
    return value
