"""Show a run's events on the terminal as they happen, and put its questions to the user."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from rich.console import Console
from rich.text import Text

from envs import Write
from webagent.api import Approval, Event, Notice, Progress, Result, Started
from webagent.api.callbacks import call
from webagent.cli.bar import Bar
from webagent.episode import Step
from webagent.terminal import HEADLINES, printable

APPROVALS = {"y": Approval.ONCE, "yes": Approval.ONCE, "a": Approval.RUN, "r": Approval.ONLY_READS}


class Display:
    def __init__(self, stderr: bool) -> None:
        self._console = Console(stderr=stderr, highlight=False, soft_wrap=True)
        self._bar = Bar(self._console)
        self._learning: Progress | None = None
        self._steps = 0

    async def follow[E: Event](self, events: AsyncGenerator[E]) -> E:
        """Show every event and return the last."""
        try:
            async with aclosing(events):
                async for event in events:
                    self._show(event)
            return event
        finally:
            self._end_learning()

    def note(self, text: str) -> None:
        self._console.print(printable(text, "dim"))

    async def ask(self, question: str) -> str | None:
        return await self.read_line(f"{question} ") or None

    async def approve(self, write: Write) -> Approval:
        answer = await self.read_line(
            f"{write.request}\n"
            "Allow it? [y] once, [a] all in this run, [r] that endpoint only reads, [N] no: "
        )
        return APPROVALS.get((answer or "").lower(), Approval.NO)

    def _show(self, event: Event) -> None:
        match event:
            case Notice(text):
                self.note(text)
            case Progress():
                self._show_progress(event)
            case Started(goal):
                self._end_learning()
                self._console.print(Text.assemble(("Goal: ", "bold"), printable(goal)))
            case Step():
                self._show_step(event)
            case Result():
                self._show_result(event)

    def _show_progress(self, progress: Progress) -> None:
        self._learning = progress
        self._bar.show(progress.spent, progress.tally)
        if progress.news:
            self.note(f"  {progress.news}")

    def _end_learning(self) -> None:
        if self._learning:
            self._bar.hide()
            self.note(f"Learnt in {self._learning.seconds:.0f} s: {self._learning.tally}.")
            self._learning = None

    def _show_step(self, step: Step) -> None:
        self._steps += 1
        decision = step.decision
        words = step.summary
        origin = (f"{decision.source:<7} ", "cyan")
        self._console.print(Text.assemble((f"{self._steps:>3} ", "dim"), origin, printable(words)))
        if decision.reply and decision.thought:
            self.note(f"{'':12}{' '.join(decision.thought.split())}")
        if step.after.error:
            self._console.print(printable(f"{'':12}failed: {step.after.error}", "red"))

    def _show_result(self, result: Result) -> None:
        headline, style = HEADLINES[result.status]
        self._console.print(Text.assemble((f"{headline}: ", style), printable(result.answer)))
        for line in result.evidence:
            self._console.print(printable(line))
        if verdict := result.verdict:
            self.note(
                "Kept in memory." if verdict.kept else f"Not kept in memory: {verdict.reason}"
            )
        self.note(result.cost)

    async def read_line(self, prompt: str) -> str | None:
        try:
            return (await call(self._console.input, printable(prompt, "bold"))).strip()
        except EOFError:
            return None
