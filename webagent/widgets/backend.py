"""The screens' one way to the agent and the store. No call of it holds up the screen's loop."""

from __future__ import annotations

import asyncio
import gc
import traceback
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.signal import Signal

from webagent.terminal import printable
from webagent.widgets.background import Background, Work
from webagent.widgets.pace import Pace, Phase

if TYPE_CHECKING:
    from webagent.api import Agent
    from webagent.memory.store import Store
    from webagent.settings import Settings


FOR_ONE_SITE = (
    *("site", "url", "disposable_site", "allow_writes", "allow_domains"),
    *("storage_state", "http_auth", "secrets", "upload_dir"),
)
"""Options that trust the site that they were given with, and so follow the user to no other."""


class Backend:
    """Made on the screen's loop. The options are the agent's."""

    def __init__(self, app: App[None], options: Mapping[str, Any]) -> None:
        self.background = Background()
        self.running, self.learning = Pace("run"), Pace("learn")
        self.site_changed: Signal[None] = Signal(app, "site_changed")
        self._app = app
        self._given = self._options = dict(options)
        self._visited: dict[str, dict[str, Any]] = {}
        self._store: Store | None = None
        self._opening = asyncio.Lock()

    @property
    def idle(self) -> bool:
        return self.running.idle and self.learning.idle

    @cached_property
    def _imported(self) -> asyncio.Task[None]:
        return asyncio.create_task(asyncio.to_thread(_import_agent))

    async def agent(self, **options: Any) -> Agent:
        """One for the chosen site. Its methods are to be called in the background."""
        await asyncio.shield(self._imported)
        from webagent.api import Agent

        chosen = self._options
        agent = await asyncio.to_thread(Agent, **chosen | options)
        self._visited[agent.settings.site_name] = chosen
        return agent

    async def settings(self) -> Settings:
        return (await self.agent()).settings

    async def store[T](self, use: Callable[[Store], T]) -> T:
        async with self._opening:
            if self._store is None:
                path = (await self.settings()).db
                from webagent.memory.store import Store

                self._store = await asyncio.to_thread(Store, path)
        return await asyncio.to_thread(use, self._store)

    async def revision(self) -> list[int]:
        """Something that differs once any process has written to the store."""

        def times(store: Store) -> list[int]:
            files = (store.path, store.path.with_name(f"{store.path.name}-wal"))
            return [file.stat().st_mtime_ns for file in files if file.exists()]

        return await self.store(times)

    async def sites(self) -> dict[str, int]:
        """Those that can be chosen by name, each with its number of demonstrations."""
        counts = await self.store(lambda store: store.counts())
        from envs.sites.catalog import SITE_NAMES

        names = [*SITE_NAMES, *self._visited, *filter(_is_bundled, counts)]
        return {name: counts.get(name, 0) for name in names}

    async def choose_site(self, site: str, url: str | None = None) -> None:
        """Go to a URL or to a site by its name. `url` serves for a name that is not known."""
        await self.settings()
        from envs import SetupError
        from webagent.settings import Settings

        options = {name: value for name, value in self._given.items() if name not in FOR_ONE_SITE}
        if site in self._visited:
            options = self._visited[site]
        elif "://" not in site and _is_bundled(site):
            options["site"] = site
        elif "://" in (address := url or site):
            options["url"] = address
        else:
            raise SetupError(f"there is no site {site!r}; a URL starts with https:// or http://")
        await asyncio.to_thread(lambda: Settings.checked(**options).site_name)
        self._options = options
        self.site_changed.publish(None)

    async def follow[T](
        self,
        pace: Pace,
        agent: Agent,
        begin: Callable[[Agent], AsyncGenerator[T]],
        show: Callable[[T], Work[None]],
        is_last: Callable[[T], bool],
    ) -> bool:
        """Read a stream in the background, no faster than it is shown. False if it was stopped.

        The last event waits for the browser to close, so that another job can follow at once.
        """

        async def read() -> None:
            last = []
            async with aclosing(begin(agent)) as stream:
                async for event in stream:
                    if is_last(event):
                        self.background.wind_up()
                        last.append(event)
                    else:
                        await self.background.foreground(show(event))
            for event in last:
                await self.background.foreground(show(event))

        if pace.phase is Phase.STOPPING:  # before there was a job to stop
            return False
        try:
            await self.background.run(read(), pace.name)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return False
        return True

    def stop(self, pace: Pace) -> None:
        pace.enter(Phase.STOPPING)
        self.background.stop(pace.name)

    @contextmanager
    def reporting(self, show: Callable[[str], None] | None = None) -> Iterator[None]:
        """Show a fault of the set-up, the browser or the model. Any other ends the app."""
        try:
            yield
        except Exception as error:
            from webagent.faults import FAULTS

            if isinstance(error, FAULTS):
                (show or self._warn)(" ".join(str(error).split()))
            else:  # Textual's own crash report lists local variables, which may hold secrets
                self._app.exit(return_code=1, message=printable(traceback.format_exc()))

    async def close(self) -> None:
        await self.background.close()
        if self._store:
            self._store.close()

    def _warn(self, problem: str) -> None:
        self._app.notify(printable(problem).plain, severity="error", markup=False)


def _import_agent() -> None:
    import_module("webagent.api")
    gc.freeze()  # or each full collection walks all these modules, and the screen stutters


def _is_bundled(site: str) -> bool:
    from envs.sites.catalog import SITE_NAMES

    return site in SITE_NAMES or site.startswith("miniwob/")
