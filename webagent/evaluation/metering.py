"""What each episode spends of a model that several share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext

from webagent.models.model import Message, Model, Scorer, Usage


class SharedModel:
    """A served model answers many episodes at once; one in this process takes them in turn."""

    def __init__(self, model: Model, max_tokens: int | None = None) -> None:
        self._model = model
        self._max_tokens = max_tokens
        self._turn = asyncio.Lock() if isinstance(model, Scorer) else nullcontext()
        self._billed = model.usage

    @property
    def spent(self) -> bool:
        """Whether it has reached the cap, past which it refuses to answer."""
        return self._max_tokens is not None and self._model.usage.tokens >= self._max_tokens

    def share(self) -> Model:
        """The same model, whose `usage` counts only what is asked through it."""
        model = self._model
        return _ScorerShare(self, model) if isinstance(model, Scorer) else _Share(self, model)

    @asynccontextmanager
    async def billing(self, share: Model) -> AsyncIterator[None]:
        async with self._turn:
            try:
                yield
            finally:  # a model adds to its usage as it ends, so what is new belongs to this call
                share.usage += self._model.usage - self._billed
                self._billed = self._model.usage


class _Share:
    def __init__(self, shared: SharedModel, model: Model) -> None:
        self.name = model.name
        self.usage = Usage()
        self._shared = shared
        self._model = model

    async def complete(self, messages: Sequence[Message]) -> str:
        async with self._shared.billing(self):
            return await self._model.complete(messages)


class _ScorerShare(_Share):
    _model: Scorer

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        async with self._shared.billing(self):
            return await self._model.score(pairs)
