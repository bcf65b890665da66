"""Joins a run of the agent to the Run screen: events go one way, the user's wishes the other."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import TYPE_CHECKING

from webagent.terminal import counted
from webagent.widgets.backend import Backend
from webagent.widgets.pace import STEERABLE, Phase
from webagent.widgets.prompts import Prompt

if TYPE_CHECKING:
    from envs import Action, Write
    from webagent.api import Agent, Approval, Event, Result
    from webagent.episode import Step
    from webagent.widgets.screens.run import RunScreen

Stream = Callable[["Agent"], AsyncGenerator["Event"]]


class Runner:
    _agent: Agent

    def __init__(self, backend: Backend, view: RunScreen) -> None:
        self._backend, self._view, self._pace = backend, view, backend.running
        self._told: list[str] = []
        self.keepable: Result | None = None
        """The last result, while it could be kept as a demonstration."""

    async def run(self, stream: Stream) -> None:
        self.keepable, self._told = None, []
        backend, view = self._backend, self._view
        with backend.reporting(view.outcome.fail):
            self._agent = await backend.agent(ask=self._ask, approve=self._approve, pictures=True)
            if not await backend.follow(self._pace, self._agent, stream, self._show, _is_result):
                view.outcome.show("stopped", "What was already done is not undone.")
        view.approval.reply("NO")
        self._pace.finish()

    def stop(self) -> None:
        self._backend.stop(self._pace)
        self._view.approval.reply("NO")

    async def tell(self, words: str) -> None:
        if not self._pace.idle:
            await self._call(lambda agent: agent.tell(words))
            self._told.append(self._agent.settings.cleaned(words))

    async def act(self, action: Action) -> None:
        await self._call(lambda agent: agent.take_over(action))
        self._pace.step()

    async def keep(self, result: Result, instruction: str) -> int:
        number = await asyncio.to_thread(self._agent.keep, result, instruction)
        self.keepable = None
        return number

    async def _show(self, event: Event) -> None:
        """Return when the agent may go on."""
        from webagent.api import Notice, Progress, Result, Started
        from webagent.episode import Step

        view = self._view
        match event:
            case Notice(text):
                view.note(text)
            case Progress():
                self._pace.enter(Phase.LEARNING)
                view.job.show(event)
            case Started():
                if self._pace.phase is Phase.LEARNING:
                    view.note("")  # it announced the learning
                self._pace.enter(Phase.RUNNING)
                view.begin(event.goal, event.seen)
                await self._pace.wait_for_turn()
            case Step():
                view.trajectory.add(event, tuple(self._told))
                view.show_usage(self._agent.usage)
                self._told.clear()
                if not _ends_run(event):
                    await self._pace.wait_for_turn()
            case Result():
                view.show_usage(event.usage)
                view.outcome.show(event.status, event.answer, event.evidence, _account(event))
                self.keepable = event if event.status == "done" else None

    async def _call(self, use: Callable[[Agent], None]) -> None:
        async def call() -> None:
            use(self._agent)

        await self._backend.background.run(call())

    async def _prompt[T](self, box: Prompt[T], phase: Phase, question: str, refusal: T) -> T:
        if self._pace.phase not in STEERABLE:
            return refusal
        with self._pace.waiting(phase):
            return await box.ask(question)

    # The agent calls these two, in the background.

    async def _ask(self, question: str) -> str | None:
        asking = self._prompt(self._view.answer, Phase.ASKING, question, None)
        return await self._backend.background.foreground(asking)

    async def _approve(self, write: Write) -> Approval:
        from webagent.api import Approval

        asking = self._prompt(self._view.approval, Phase.APPROVING, write.request, "NO")
        return Approval[await self._backend.background.foreground(asking)]


def _account(result: Result) -> str:
    facts = [f"Episode {result.episode}", counted(len(result.steps), "step")]
    facts.append(f"{result.seconds:.1f} s")
    if result.verdict and result.verdict.kept:
        facts.append("added to memory")
    return " · ".join(facts)


def _is_result(event: Event) -> bool:
    from webagent.api import Result

    return isinstance(event, Result)


def _ends_run(step: Step) -> bool:
    """After such a step there is nothing left to pause for."""
    from envs import AskUser, GiveUp, Stop

    if isinstance(step.action, AskUser):
        return step.user_reply is None
    return isinstance(step.action, Stop | GiveUp) or step.after.finished
