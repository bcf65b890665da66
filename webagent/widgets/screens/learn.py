"""Start a learning job, and watch it or one that another process runs."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from webagent.terminal import ENDINGS
from webagent.widgets.backend import Backend
from webagent.widgets.job_form import JobForm
from webagent.widgets.knowledge import Knowledge, KnowledgeView
from webagent.widgets.pace import Phase
from webagent.widgets.reports import JobPanel, Outcome, spending
from webagent.widgets.screens.base import CHOOSE_SITE, MainScreen
from webagent.widgets.text import one_line

if TYPE_CHECKING:
    from webagent.api import Progress

POLL_SECONDS = 2


class LearnScreen(MainScreen):
    AUTO_FOCUS = "#minutes"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Start"),
        Binding("escape", "stop", "Stop"),
        CHOOSE_SITE,
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "learn")
        self._pace = backend.learning
        self._form, self._job, self._known = JobForm(), JobPanel(), KnowledgeView()
        self._outcome = Outcome()

    def compose_body(self) -> ComposeResult:
        yield from (self._form, self._job, self._outcome, self._known)

    def on_mount(self) -> None:
        self._pace.on_change = self._show_pace
        self.backend.site_changed.subscribe(self, lambda _: self.on_screen_resume())

    def on_screen_resume(self) -> None:
        self.attempt(self._watch, replacing="watch")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._pace.allows(action) and super().check_action(action, parameters)

    def action_start(self) -> None:
        self._job.clear()
        self._outcome.display = False
        self._pace.start(stepping=False)
        self.attempt(self._learn)

    def action_stop(self) -> None:
        self.backend.stop(self._pace)

    async def _learn(self) -> None:
        options = self._form.options
        with self.backend.reporting(self._outcome.fail):
            if not await self.backend.follow(
                self._pace,
                await self.backend.agent(),
                lambda agent: agent.learn(**options),
                self._show,
                is_last=lambda progress: progress.ending is not None,
            ):
                self._outcome.show("stopped", "What was learnt is kept; the next job goes on.")
        self._pace.finish()

    async def _show(self, progress: Progress) -> None:
        self._pace.enter(Phase.LEARNING)
        self._job.show(progress)
        if progress.ending:
            summary = f"{ENDINGS[progress.ending]}: {progress.tally}."
            self._outcome.show("done", summary, cost=spending(progress))

    async def _watch(self) -> None:
        settings = await self.backend.settings()
        site, care = settings.site_name, "" if settings.writable else "live: no write is sent"
        self._form.border_title, self._form.border_subtitle = one_line(f"Learn {site}"), care
        self._job.border_title = one_line(f"Learning {site}")
        shown = None
        while self.is_current:
            if (revision := await self.backend.revision()) != shown:
                self._known.show(await self.backend.store(lambda s: Knowledge.read(s, site)))
                shown = revision
            await asyncio.sleep(POLL_SECONDS)

    def _show_pace(self) -> None:
        self.set_class(not self._pace.idle, "learning")
        self.query_one("#minutes" if self._pace.idle else "#map").focus()
        self.refresh_bindings()
