"""The bundled sites that one environment has started, kept running until it closes."""

from contextlib import ExitStack

from envs.sites.catalog import start_site
from envs.sites.miniwob import MiniWoB
from envs.sites.site import Site


class RunningSites(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._sites: dict[str, Site] = {}

    def get(self, site: str | Site) -> Site:
        """The site of that name, started if need be. MiniWoB's tasks share one server."""
        if isinstance(site, Site):
            return site
        family, _, task = site.partition("/")
        running = self._sites.get(family)
        if isinstance(running, MiniWoB):
            return running.with_task(task)
        if running is None or task:
            running = self._sites[family] = self.enter_context(start_site(site))
        return running
