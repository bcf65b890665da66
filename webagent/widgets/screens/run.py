"""The screen on which a goal is typed and its run is watched and steered."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, Static

from webagent.terminal import counted
from webagent.widgets.backend import Backend
from webagent.widgets.dialogs import TextDialog
from webagent.widgets.pace import Phase
from webagent.widgets.prompts import RULINGS, AnswerBox, ApprovalBox, Ruling
from webagent.widgets.records import short_name
from webagent.widgets.reports import JobPanel, Outcome
from webagent.widgets.runner import Runner, Stream
from webagent.widgets.screens.base import CHOOSE_SITE, MainScreen
from webagent.widgets.screens.help import Welcome
from webagent.widgets.take_over import TakeOver
from webagent.widgets.text import one_line
from webagent.widgets.trajectory import Trajectory

if TYPE_CHECKING:
    from envs import Observation
    from webagent.api import Result
    from webagent.models.model import Usage


class GoalInput(Input):
    BORDER_TITLE = "Goal"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.start(False)", "Run"),
        Binding("ctrl+s", "screen.start(True)", "Run step by step"),
    ]


class RunScreen(MainScreen):
    AUTO_FOCUS = "GoalInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"approve('{ruling}')", label) for key, (ruling, label) in RULINGS.items()),
        Binding("space", "pause", "Pause"),
        Binding("space", "resume", "Resume"),
        Binding("s", "step", "Step"),
        Binding("t", "take_over", "Take over"),
        Binding("m", "tell", "Redirect"),
        Binding("escape", "hand_back", "Hand back"),
        Binding("escape", "stop", "Stop"),
        Binding("g", "new_goal", "New goal"),
        Binding("k", "keep", "Keep"),
        CHOOSE_SITE,
    ]

    def __init__(self, backend: Backend, goal: str | None) -> None:
        super().__init__(backend, "run")
        self._pace, self._runner = backend.running, Runner(backend, self)
        self._start_at_once, self._model = goal is not None, ""
        self._goal = GoalInput(one_line(goal or "").plain, "What should the agent do?")
        self._notice, self._take_over = Static(id="notice"), TakeOver()
        self.trajectory = Trajectory("now", self._take_over)
        self.answer, self.approval = AnswerBox(), ApprovalBox()
        self.job, self.outcome = JobPanel(), Outcome()

    def compose_body(self) -> ComposeResult:
        yield from (self._goal, self._notice, Welcome(), self.job, self.trajectory)
        yield from (self.answer, self.approval, self.outcome)

    def on_screen_resume(self) -> None:
        self.refresh_bindings()

    def on_mount(self) -> None:
        self.note("")
        self._pace.on_change = self._show_pace
        self.backend.site_changed.subscribe(self, lambda _: self.attempt(self._introduce))
        self.call_after_refresh(self.attempt, self._introduce)
        if self._start_at_once:
            self.call_after_refresh(self.action_start, stepping=False)

    def start(self, stream: Stream, stepping: bool = False) -> None:
        self.trajectory.clear()
        self.job.clear()
        self.note("")
        self.outcome.display = False
        self.show_usage(None)
        self.add_class("begun")
        self._pace.start(stepping)
        self.attempt(lambda: self._run(stream))

    def note(self, text: str) -> None:
        self._notice.update(one_line(text))
        self._notice.display = bool(text)

    def begin(self, goal: str, seen: Observation) -> None:
        self._goal.value = one_line(goal).plain  # the site or a demonstration may have set it
        self.trajectory.begin(seen)

    def show_usage(self, usage: Usage | None) -> None:
        spent = [counted(usage.calls, "call"), counted(usage.tokens, "token")] if usage else []
        self._goal.border_subtitle = one_line(" · ".join([self._model, *spent]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Only the keys that do something now are live, and only those are in the footer."""
        if action == "keep":
            return self._pace.idle and self._runner.keepable is not None
        return self._pace.allows(action) and super().check_action(action, parameters)

    def action_start(self, stepping: bool) -> None:
        goal = self._goal.value.strip() or None
        self.start(lambda agent: agent.stream(goal), stepping)

    def action_pause(self) -> None:
        self._pace.set_stepping(True)

    def action_resume(self) -> None:
        self._pace.set_stepping(False)

    def action_step(self) -> None:
        self._pace.step()

    def action_take_over(self) -> None:
        self.minimize()
        self._pace.set_manual(True)

    def action_hand_back(self) -> None:
        self._pace.set_manual(False)
        self.trajectory.point_at(None)

    def action_stop(self) -> None:
        self._runner.stop()

    def action_approve(self, ruling: Ruling) -> None:
        self.approval.reply(ruling)

    def action_new_goal(self) -> None:
        self.minimize()
        self._goal.focus()

    def action_tell(self) -> None:
        async def tell() -> None:
            dialog = TextDialog("Redirect", "The agent waits. What should it do differently?")
            with self._pace.held():
                if words := await self.app.push_screen_wait(dialog):
                    await self._runner.tell(words)

        self.attempt(tell)

    def action_keep(self) -> None:
        async def keep(result: Result) -> None:
            hint = "The instruction that these steps carry out:"
            dialog = TextDialog("Keep as a demonstration", hint, result.goal)
            if instruction := await self.app.push_screen_wait(dialog):
                number = await self._runner.keep(result, instruction)
                self.notify(f"Kept as demonstration {number}.")
                self.refresh_bindings()

        if result := self._runner.keepable:
            self.attempt(partial(keep, result))

    @on(TakeOver.Chosen)
    def _act(self, chosen: TakeOver.Chosen) -> None:
        self.attempt(lambda: self._runner.act(chosen.action))

    @on(TakeOver.Pointed)
    def _point(self, pointed: TakeOver.Pointed) -> None:
        self.trajectory.point_at(pointed.target)

    async def _introduce(self) -> None:
        with self.backend.reporting(self.outcome.fail):
            settings = await self.backend.settings()
            named = short_name(settings.model)
            self._model = named if settings.needs_model else "no model"
            self._goal.border_title = one_line(f"Goal on {settings.site_name}")
            self.show_usage(None)

    async def _run(self, stream: Stream) -> None:
        await self._runner.run(stream)
        self.note("")
        if self.trajectory.present is None:
            self.remove_class("begun")
            self._goal.focus()

    def _show_pace(self) -> None:
        pace, seen = self._pace, self.trajectory.present
        self._goal.disabled = not pace.idle
        self.set_class(pace.phase is Phase.LEARNING, "learning")
        self.set_class(pace.manual, "manual")
        if pace.awaits_move and seen:
            self.trajectory.steps.action_last()
            self._take_over.offer(seen)
        else:
            self._take_over.withdraw()
            if self.focused is None or not self.focused.has_class("panel"):
                self.set_focus(self.trajectory.steps)
        self.refresh_bindings()
