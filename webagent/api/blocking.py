"""Wait for async work from plain code, even in a notebook, whose thread already runs a loop."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import Any


class BackgroundLoop:
    """An event loop in a thread of its own, which keeps what it has opened between calls."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._runner = asyncio.Runner()
        self._loop = self._thread.submit(self._runner.get_loop).result()

    def run[T](self, work: Coroutine[Any, Any, T]) -> T:
        task = self._loop.create_task(work)
        try:
            return self._thread.submit(self._loop.run_until_complete, task).result()
        except KeyboardInterrupt:  # the work closes its browser before the interrupt goes on
            self._loop.call_soon_threadsafe(task.cancel)
            self._thread.submit(self._loop.run_until_complete, asyncio.wait([task])).result()
            raise

    def close(self) -> None:
        with self._thread:
            self._thread.submit(self._runner.close).result()


async def last_of[T](events: AsyncGenerator[T], watch: Callable[[T], object] | None = None) -> T:
    async with aclosing(events):
        async for event in events:
            if watch:
                watch(event)
    return event
