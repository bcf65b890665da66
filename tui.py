"""Watch and step the agent in the terminal. `python tui.py` is the same as `webagent tui`."""

from __future__ import annotations

import asyncio
import pkgutil
import sys
import traceback
from contextlib import aclosing
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events, on, work
from textual.app import App
from textual.binding import Binding, BindingType

from webagent.terminal import HEADLINES, printable
from webagent.widgets.background import Background, Work
from webagent.widgets.run_screen import RunScreen
from webagent.widgets.status import Phase

if TYPE_CHECKING:  # the API takes seconds to import, so that is left until the screen is painted
    from envs import Write
    from webagent.api import Agent, Approval, Event
    from webagent.episode import Step


class WebagentApp(App[None]):
    """Joins an agent, which lives in the background, to the screen. Options are the agent's."""

    TITLE = "webagent"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self, goal: str | None = None, **options: Any) -> None:
        super().__init__()
        self.theme = "tokyo-night"
        self._goal = goal
        self._options = options

    async def on_mount(self) -> None:
        self._background = Background()
        self.view = RunScreen(self._goal)
        await self.push_screen(self.view)
        self.view.call_after_refresh(self._prepare)
        self.begin_capture_print(self, stdout=False)

    def on_print(self, event: events.Print) -> None:
        """Libraries report on standard error, for instance how far a model's download has come."""
        if line := Text.from_ansi(event.text).plain.strip():
            self.view.note(line)

    async def on_unmount(self) -> None:
        await self._background.close()

    async def action_quit(self) -> None:
        self._background.stop()
        self.exit()

    @on(RunScreen.Start)
    def _start(self, message: RunScreen.Start) -> None:
        self._run_goal(message.goal.strip() or None)

    @on(RunScreen.Stop)
    def _stop(self) -> None:
        self._background.stop()

    @work
    async def _prepare(self) -> None:
        """Import the agent and check its options while the user types."""
        await self._attempt(self._introduce())

    @work
    async def _run_goal(self, goal: str | None) -> None:
        try:
            await self._attempt(self._follow(goal))
        except asyncio.CancelledError:
            if self.view.phase is not Phase.STOPPING:
                raise
            self.view.outcome.show("stopped", "Stopped", "What was already done is not undone.")
        self.view.finish()

    async def _attempt(self, job: Work[None]) -> None:
        try:
            await self._background.run(job)
        except Exception as error:
            from envs import BrowserFailure, SetupError
            from webagent.models.model import ModelFailure

            if isinstance(error, SetupError | BrowserFailure | ModelFailure):
                self.view.outcome.show("error", "Error", " ".join(str(error).split()))
            else:  # Textual's own crash report lists local variables, which may hold secrets
                self.exit(return_code=1, message=printable(traceback.format_exc()))

    async def _show_setting(self, site: str, model: str) -> None:
        self.view.status.show_setting(site, model)

    async def _show(self, event: Event) -> None:
        """Return when the agent may go on: it waits for as long as its stream is not read."""
        from webagent.api import Notice, Progress, Result, Started
        from webagent.episode import Step

        view = self.view
        match event:
            case Notice(text):
                view.note(text)
            case Progress():
                view.enter(Phase.LEARNING)
                view.learning.show(event.spent, event.tally, event.news)
            case Started(goal, seen):
                view.begin(goal, seen)
                await view.wait_for_turn()
            case Step():
                view.trajectory.add(event)
                if not _ends_run(event):
                    await view.wait_for_turn()
            case Result():
                headline, _ = HEADLINES[event.status]
                view.outcome.show(event.status, headline, event.answer, event.evidence, event.cost)

    # The rest runs in the background, and reaches the screen only through `foreground`.

    @cached_property
    def _agent(self) -> Agent:
        from webagent.api import Agent

        return Agent(ask=self._ask, approve=self._approve, **self._options)

    async def _introduce(self) -> None:
        settings = self._agent.settings
        model = "no model" if settings.policy == "random" else settings.model.rpartition("/")[2]
        await self._background.foreground(self._show_setting(settings.site_name, model))

    async def _follow(self, goal: str | None) -> None:
        from webagent.api import Result

        await self._introduce()
        async with aclosing(self._agent.stream(goal)) as stream:
            async for event in stream:
                if isinstance(event, Result):
                    self._background.wind_up()
                else:
                    await self._background.foreground(self._show(event))
        # The result waits for the browser to close, so that a new goal can follow it at once.
        await self._background.foreground(self._show(event))

    async def _ask(self, question: str) -> str | None:
        return await self._background.foreground(self.view.ask(question))

    async def _approve(self, write: Write) -> Approval:
        from webagent.api import Approval

        return Approval[await self._background.foreground(self.view.approve(write.request))]


def _ends_run(step: Step) -> bool:
    """After such a step there is nothing left to pause for."""
    from envs import AskUser, GiveUp, Stop

    if isinstance(step.action, AskUser):
        return step.user_reply is None
    return isinstance(step.action, Stop | GiveUp) or step.after.finished


if __name__ == "__main__":
    # The command line imports this module, so it is looked up by name.
    pkgutil.resolve_name("webagent.cli:main")(["tui", *sys.argv[1:]])
