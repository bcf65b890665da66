"""A limit on how often a model is called."""

import time
from asyncio import sleep
from collections.abc import Sequence

from webagent.models.model import Message, Model, Usage


class RateLimited:
    """The same model, whose calls are spaced evenly. They still overlap once begun."""

    def __init__(self, model: Model, calls_per_minute: float) -> None:
        self.name = model.name
        self.usage: Usage = model.usage
        self._model = model
        self._interval = 60 / calls_per_minute
        self._free_at = 0.0

    async def complete(self, messages: Sequence[Message]) -> str:
        now = time.monotonic()
        turn = max(now, self._free_at)
        self._free_at = turn + self._interval
        await sleep(turn - now)
        try:
            return await self._model.complete(messages)
        finally:
            self.usage = self._model.usage
