"""What the agent needs from a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NotRequired, Protocol, TypedDict, runtime_checkable


class ModelFailure(Exception):
    """The model could not answer. It ends the episode, where a poor answer is only fed back."""


class ReplyCutOff(ModelFailure):
    """The endpoint ended the reply early. A part of a reply may say the opposite of the whole."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str
    picture: NotRequired[bytes]
    """A PNG, for a model that can see."""


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
        )

    def __sub__(self, other: Usage) -> Usage:
        return self + Usage(-other.calls, -other.prompt_tokens, -other.completion_tokens)


class Model(Protocol):
    name: str
    usage: Usage
    """All that it has spent so far."""

    async def complete(self, messages: Sequence[Message]) -> str: ...


@runtime_checkable
class Scorer(Model, Protocol):
    """A model whose probabilities can be read, so that it can choose rather than write."""

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log probability of each pair's second text following its first, in one call."""


class ModelDown(ModelFailure):
    """The model answers nothing at all, so every further errand would fail too."""


async def require_answer(model: Model) -> None:
    """Tell a model that is down from one that choked on a single prompt."""
    try:
        await model.complete([{"role": "user", "content": "Reply with OK."}])
    except ModelFailure as failure:
        raise ModelDown(str(failure)) from failure
