"""The screen on which a goal is typed and its run is watched and steered."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from webagent.widgets.prompts import CHOICES, AnswerBox, ApprovalBox, Choice, Prompt
from webagent.widgets.reports import LearningPanel, Outcome
from webagent.widgets.status import Phase, StatusBar
from webagent.widgets.text import one_line
from webagent.widgets.trajectory import Trajectory

if TYPE_CHECKING:
    from envs import Observation

T = TypeVar("T")

WELCOME = "Say it in your own words, then watch it run or take one action at a time."
STEERABLE = (Phase.STARTING, Phase.LEARNING, Phase.RUNNING, Phase.PAUSED)


class GoalInput(Input):
    BORDER_TITLE = "Goal"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.start(False)", "Run"),
        Binding("ctrl+s", "screen.start(True)", "Run step by step"),
    ]


class RunScreen(Screen[None], inherit_bindings=False):  # inherited keys would lead the footer
    CSS_PATH = "run_screen.tcss"
    AUTO_FOCUS = "GoalInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"approve('{choice}')", label) for key, (choice, label) in CHOICES.items()),
        Binding("space", "pause", "Pause"),
        Binding("space", "resume", "Continue"),
        Binding("s", "step", "Step"),
        Binding("escape", "stop", "Stop"),
        Binding("g", "new_goal", "New goal"),
        Binding("tab", "app.focus_next", "Next panel"),
        Binding("shift+tab", "app.focus_previous", show=False),
        Binding("ctrl+c,super+c", "screen.copy_text", show=False),
    ]

    @dataclass
    class Start(Message):
        goal: str

    class Stop(Message):
        pass

    phase = var(Phase.READY, init=False)
    stepping = var(False, init=False)
    """Whether the agent waits for a key before each action."""

    def __init__(self, goal: str | None) -> None:
        super().__init__()
        self._start_at_once = goal is not None
        self._turn = asyncio.Event()
        self._goal = GoalInput(one_line(goal or "").plain, "What should the agent do?")
        self._notice = Static(WELCOME, id="notice")
        self._answer, self._approval = AnswerBox(), ApprovalBox()
        self.status, self.trajectory = StatusBar(), Trajectory()
        self.learning, self.outcome = LearningPanel(), Outcome()

    def compose(self) -> ComposeResult:
        yield from (self.status, self._goal, self._notice, self.learning, self.trajectory)
        yield from (self._answer, self._approval, self.outcome, Footer())

    def on_mount(self) -> None:
        if self._start_at_once:
            self.call_after_refresh(self.action_start, stepping=False)

    def note(self, text: str) -> None:
        self._notice.update(one_line(text))
        self._notice.display = bool(text)

    def begin(self, goal: str, seen: Observation) -> None:
        self._goal.value = one_line(goal).plain  # the site may have set it
        self.enter(Phase.RUNNING)
        self.trajectory.begin(seen)
        self.trajectory.focus_steps()

    def enter(self, phase: Phase) -> None:
        """Move on, unless the run is stopping or over: its last events may still be arriving."""
        if self.phase not in (Phase.STOPPING, Phase.READY):
            self.phase = phase

    async def wait_for_turn(self) -> None:
        """Return when the agent may take its next action."""
        if self.stepping and not self._turn.is_set():
            self.enter(Phase.PAUSED)
            await self._turn.wait()
        self._turn.clear()
        self.enter(Phase.RUNNING)

    async def ask(self, question: str) -> str | None:
        return await self._prompt(self._answer, Phase.ASKING, question, None)

    async def approve(self, request: str) -> Choice:
        return await self._prompt(self._approval, Phase.APPROVING, request, "NO")

    def finish(self) -> None:
        self.phase = Phase.READY
        self.note("")
        self._approval.reply("NO")
        if self.trajectory.is_empty:
            self._goal.focus()

    async def _prompt(self, box: Prompt[T], phase: Phase, question: str, refusal: T) -> T:
        if (before := self.phase) not in STEERABLE:
            return refusal
        self.phase = phase
        try:
            return await box.ask(question)
        finally:
            self.trajectory.focus_steps()
            if self.phase is phase:
                self.phase = before

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Only the keys that do something now are live, and only those are in the footer."""
        return {
            "start": self.phase is Phase.READY,
            "new_goal": self.phase is Phase.READY,
            "approve": self.phase is Phase.APPROVING,
            "pause": self.phase in STEERABLE and not self.stepping,
            "resume": self.phase in STEERABLE and self.stepping,
            "step": self.phase in STEERABLE,
            "stop": self.phase not in (Phase.READY, Phase.STOPPING),
        }.get(action, True)

    def action_start(self, stepping: bool) -> None:
        self.trajectory.clear()
        self.learning.clear()
        self.note("")
        self.outcome.display = False
        self._turn.clear()
        self.trajectory.focus_steps()
        self.stepping, self.phase = stepping, Phase.STARTING
        self.post_message(self.Start(self._goal.value))

    def action_pause(self) -> None:
        self.stepping = True
        self._turn.clear()

    def action_resume(self) -> None:
        self.stepping = False
        self._turn.set()

    def action_step(self) -> None:
        """Take one action if paused; otherwise pause after the one that is under way."""
        self.stepping = True
        if self.phase is Phase.PAUSED:
            self._turn.set()
        else:
            self._turn.clear()

    def action_stop(self) -> None:
        self.phase = Phase.STOPPING
        self.post_message(self.Stop())
        self._approval.reply("NO")

    def action_approve(self, choice: Choice) -> None:
        self._approval.reply(choice)

    def action_new_goal(self) -> None:
        self._goal.focus()

    def watch_phase(self) -> None:
        self._goal.disabled = self.phase is not Phase.READY
        self.set_class(self.phase is Phase.LEARNING, "learning")
        self.watch_stepping()

    def watch_stepping(self) -> None:
        self.status.show_phase(self.phase, self.stepping and self.phase in STEERABLE)
        self.refresh_bindings()
