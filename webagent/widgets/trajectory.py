"""The steps of an episode, beside the page and the thought of the one that is chosen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from webagent.terminal import printable
from webagent.widgets.page import PageView
from webagent.widgets.text import plain

if TYPE_CHECKING:
    from envs import Observation
    from webagent.episode import Step


class Trajectory(Horizontal):
    """The list ends with a row for the present. While that is chosen, the view follows the run."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: list[Step] = []
        self._now: Observation | None = None
        self._list = OptionList(classes="panel")
        self._list.border_title = "Steps"
        self._list.border_subtitle = "↑↓ to look back"
        self._reasoning = Static()
        self._thought = VerticalScroll(self._reasoning, id="thought", classes="panel")
        self._thought.border_title = "Thought"
        self._page = PageView()

    def compose(self) -> ComposeResult:
        yield Vertical(self._list, self._thought)
        yield self._page

    def on_resize(self) -> None:
        self.call_after_refresh(self._list.scroll_to_highlight)

    @property
    def is_empty(self) -> bool:
        return self._now is None

    def focus_steps(self) -> None:
        self._list.focus()

    def clear(self) -> None:
        self._steps, self._now = [], None
        self._list.clear_options()
        self._page.clear()
        self._thought.border_title = "Thought"
        self._reasoning.update()

    def begin(self, seen: Observation) -> None:
        self._add_present(seen, follow=True)

    def add(self, step: Step) -> None:
        present = len(self._steps)
        self._steps.append(step)
        self._list.replace_option_prompt_at_index(present, _step_row(present + 1, step))
        self._add_present(step.after, follow=self._list.highlighted == present)

    def _add_present(self, seen: Observation, follow: bool) -> None:
        self._now = seen
        self._list.add_option(_row("▸", "now", printable(seen.title, "italic dim")))
        if follow:
            self._list.highlighted = len(self._steps)

    @on(OptionList.OptionHighlighted)
    def _show_chosen(self) -> None:
        chosen = self._list.highlighted
        if chosen is None or self._now is None:
            return
        if chosen < len(self._steps):
            step = self._steps[chosen]
            self._page.show(f"at step {chosen + 1}", step.before, step.target)
        else:
            self._page.show("now", self._now)
        if self._steps:
            self._show_thought(min(chosen + 1, len(self._steps)))

    def _show_thought(self, number: int) -> None:
        decision = self._steps[number - 1].decision
        self._thought.border_title = f"Thought at step {number}"
        lines = [plain(decision.thought), plain(str(decision.action), "$text-primary")]
        self._reasoning.update(Content("\n").join(filter(None, lines)))
        self._thought.scroll_home(animate=False)


def _step_row(number: int, step: Step) -> Table:
    lines = [printable(step.summary)]
    if step.user_reply is not None:
        lines.append(printable(f"you said: {step.user_reply}", "yellow"))
    if step.after.error:
        lines.append(printable(f"failed: {step.after.error}", "light_coral"))
    return _row(str(number), step.decision.source, Text("\n").join(lines))


def _row(label: str, source: str, words: Text) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_column(min_width=2, justify="right", style="dim")
    row.add_column(min_width=7, style="cyan")
    row.add_column(overflow="fold")
    row.add_row(label, printable(source), words)
    return row
