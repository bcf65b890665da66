"""A crew whose workers are those of a Dask cluster.

What travels is the settings, which name secrets but do not hold them, each errand, and its
findings. A worker reads keys and secrets from its own environment, and never opens the store.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import CancelledError as Withdrawn
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker

from envs import BrowserFailure, SetupError
from explorer.crew import Errand, LocalCrew
from explorer.kit import Kit
from webagent.memory.findings import Findings
from webagent.models.model import ModelFailure, Usage

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60
IDLE_SECONDS = 120
"""After this long without an errand a worker closes its browsers: the job may have been killed."""

KitOpener = Callable[[int, float], AbstractAsyncContextManager[Sequence[Kit]]]
"""Opens so many kits, which are this share of the whole crew."""


class Outpost(WorkerPlugin):
    """One job's kits in one worker process: a browser for each thread, and one model."""

    def __init__(self, name: str, open_kits: KitOpener, crew_size: int) -> None:
        self.name = name
        self._open_kits = open_kits
        self._crew_size = crew_size

    def setup(self, worker: Worker) -> None:
        self._threads = worker.state.nthreads
        self._stack = AsyncExitStack()
        self._opening = asyncio.Lock()
        self._crew: LocalCrew | None = None
        self._billed = Usage()
        self._errands: set[asyncio.Task[Findings]] = set()
        self._closer: asyncio.Task[None] | None = None

    async def teardown(self, worker: Worker) -> None:
        for task in self._errands:
            task.cancel()
        await asyncio.gather(*self._errands, return_exceptions=True)
        await self._close()

    async def run(self, errand: Errand) -> tuple[Findings | Exception, Usage]:
        """A fault is returned, as Dask would log a raised one along with the task."""
        self._errands.add(task := asyncio.create_task(self._run(errand)))
        (outcome,) = await asyncio.gather(task, return_exceptions=True)
        self._errands.remove(task)
        if self._closer:
            self._closer.cancel()
        self._closer = asyncio.create_task(self._close_when_idle())
        usage = self._crew.usage if self._crew else self._billed
        spent, self._billed = usage - self._billed, usage
        return outcome if isinstance(outcome, Findings) else _bare(outcome), spent

    async def _run(self, errand: Errand) -> Findings:
        async with self._opening:
            if self._crew is None:
                count = min(self._threads, self._crew_size)
                kits = self._open_kits(count, count / self._crew_size)
                self._crew = LocalCrew(await self._stack.enter_async_context(kits))
        return await self._crew.run(errand)

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        if not self._errands:
            await asyncio.shield(self._close())

    async def _close(self) -> None:
        async with self._opening:
            self._crew, self._billed = None, Usage()
            await self._stack.aclose()


class ClusterCrew:
    """When a worker dies, the scheduler gives its errands to another."""

    def __init__(self, client: Any, outpost: str, size: int) -> None:
        self.size = size
        self.usage = Usage()
        self._client = client
        self._outpost = outpost

    async def run(self, errand: Errand) -> Findings:
        try:
            self._require_scheduler()
            outcome, spent = await self._client.submit(_errand, self._outpost, errand, pure=False)
        except KilledWorker:
            raise BrowserFailure("every worker that took it died") from None
        except Withdrawn:
            raise SetupError("the scheduler was lost; run the job again to resume") from None
        self.usage += spent
        if isinstance(outcome, Findings):
            return outcome
        raise outcome

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise Withdrawn


@asynccontextmanager
async def open_cluster(
    address: str, open_kits: KitOpener, size: int | None
) -> AsyncIterator[ClusterCrew]:
    """Without a size, the crew is as large as the threads that the cluster has now."""
    # The client logs a traceback for a lost scheduler, which is reported here in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    async with AsyncExitStack() as stack:
        try:
            client: Any = Client(  # type: ignore[no-untyped-call]
                address, asynchronous=True, timeout=CONNECT_SECONDS, set_as_default=False
            )
            stack.push_async_callback(client.close)
            await client
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            await client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise SetupError(f"the scheduler at {address} has no workers") from None
        size = size or sum((await client.nthreads()).values())
        name = f"webagent-{uuid4().hex}"
        stack.push_async_callback(_dismiss, client, name)
        try:
            await client.register_plugin(Outpost(name, open_kits, size))
        except ImportError as error:
            raise SetupError(f"install webagent on every worker of the cluster: {error}") from None
        yield ClusterCrew(client, name, size)


async def _dismiss(client: Any, outpost: str) -> None:
    with suppress(OSError, ValueError, KeyError):  # the scheduler, or a worker's outpost, is gone
        if client.status == "running":
            await client.unregister_worker_plugin(outpost)


async def _errand(outpost: str, errand: Errand) -> tuple[Findings | Exception, Usage]:
    post = get_worker().plugins[outpost]
    assert isinstance(post, Outpost)
    return await post.run(errand)


def _bare(error: BaseException) -> Exception:
    """Without its cause, which may hold a request and the key in its headers."""
    if isinstance(error, SetupError | BrowserFailure | ModelFailure):
        return type(error)(str(error))
    return RuntimeError(f"{type(error).__name__}: {error}")
