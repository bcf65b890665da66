"""The steps of an episode, with the thought and the page of the one that is chosen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget

from webagent.widgets.dialogs import Transcript
from webagent.widgets.listing import Listing
from webagent.widgets.page import PageView
from webagent.widgets.picture import Picture
from webagent.widgets.reasoning import Reasoning
from webagent.widgets.text import MUTED, one_line, row

if TYPE_CHECKING:
    from envs import Element, Observation
    from webagent.episode import Episode, Step

ROOMY = 50
"""Columns from which a step's row names its source."""


@dataclass(frozen=True)
class Moment:
    """A page, and the step that was taken on it. The last page has none."""

    number: int
    seen: Observation
    step: Step | None = None
    told: tuple[str, ...] = ()
    """What the user said before the step."""


class Trajectory(Container):
    """The list ends with the latest page. While that is chosen, the view follows the run."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "scrub(-1)", show=False),
        Binding("right", "scrub(1)", show=False),
        Binding("p", "transcript", show=False),
        Binding("v", "flip(True)", "Picture"),
        Binding("v", "flip(False)", "Text"),
    ]

    def __init__(self, latest: str, *beside: Widget) -> None:
        """`latest` says when the last page was seen. Other widgets may stand beside the steps."""
        super().__init__()
        self._latest, self._beside = latest, beside
        self._moments: list[Moment] = []
        self.steps = Listing("Steps", _moment_row, "Getting the browser ready…", id="steps")
        self._reasoning, self._picture, self._page = Reasoning(), Picture(), PageView()

    def compose(self) -> ComposeResult:
        yield Container(self.steps, self._reasoning, *self._beside, id="agent")
        yield Container(self._picture, self._page, id="world")

    @property
    def present(self) -> Observation | None:
        return self._moments[-1].seen if self._moments else None

    def clear(self) -> None:
        self._moments = []
        self.steps.show([])
        self._page.clear()
        self._picture.show(None)
        self._reasoning.clear()

    def begin(self, seen: Observation) -> None:
        self.set_class(bool(seen.picture), "pictured")
        self._moments = [Moment(1, seen)]
        self.steps.show(self._moments, cursor=0)

    def add(self, step: Step, told: tuple[str, ...] = ()) -> None:
        number = len(self._moments)
        following = self.steps.cursor == number - 1
        self._moments[-1:] = Moment(number, step.before, step, told), Moment(number + 1, step.after)
        self.steps.show(self._moments, cursor=number if following else None)

    def show(self, episode: Episode) -> None:
        self.set_class(bool(episode.start.picture), "pictured")
        self._moments = [
            Moment(n + 1, step.before, step, tuple(s for at, s in episode.corrections if at == n))
            for n, step in enumerate(episode.steps)
        ]
        self._moments.append(Moment(len(episode.steps) + 1, episode.seen))
        self.steps.show(self._moments, cursor=0)

    def point_at(self, target: Element | None) -> None:
        """Show the latest page, with an element marked that may be acted on next."""
        if self.present:
            self._show_page(self._latest, self.present, target)

    def on_resize(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "flip":
            return True
        (to_picture,) = parameters
        only_one_fits = self.has_class("pictured") and self.screen.has_class("-narrow")
        return only_one_fits and to_picture != self.has_class("flipped")

    def action_scrub(self, steps: int) -> None:
        self.steps.action_move(steps)

    def action_flip(self, to_picture: bool) -> None:
        self.steps.focus()
        self.set_class(to_picture, "flipped")
        self.refresh_bindings()

    def action_transcript(self) -> None:
        if (moment := self._explained()) and moment.step:
            self.app.push_screen(Transcript(moment.number, moment.step.decision))

    @on(Listing.Highlighted, "#steps")
    def _show_chosen(self, event: Listing.Highlighted) -> None:
        event.stop()
        if (chosen := self.steps.chosen) is None:
            self.steps.border_subtitle = ""
            return
        taken = len(self._moments) - 1
        self.steps.border_subtitle = f"↑↓ {min(chosen.number, taken)} of {taken}" if taken else ""
        if chosen.step:
            self._show_page(f"at step {chosen.number}", chosen.seen, chosen.step.target)
        else:
            self.point_at(None)
        if (moment := self._explained()) and moment.step:
            self._reasoning.explain(moment.number, moment.step, moment.told)

    def _explained(self) -> Moment | None:
        """The chosen step, or on the latest page the step that led there."""
        if len(self._moments) < 2:
            return None
        return self._moments[min(self.steps.cursor, len(self._moments) - 2)]

    def _show_page(self, when: str, seen: Observation, target: Element | None) -> None:
        self._page.show(when, seen, target)
        self._picture.show(seen, target)


def _moment_row(moment: Moment, width: int) -> Content:
    if (step := moment.step) is None:
        return Content.assemble(("  ▸ ", MUTED), one_line(moment.seen.title, f"italic {MUTED}"))
    source = step.decision.source
    origin = "/".join(moment.seen.url.split("/")[:3])
    summary = step.summary.replace(f'("{origin}/', '("/')  # an address on the same site
    words = one_line(summary, "$text-warning" if source == "user" else "")
    if step.user_reply is not None:
        words += one_line(f": {step.user_reply}", "$text-warning")
    if step.after.error:
        words = Content.assemble(("✗ ", "$text-error"), words)
    left = Content.assemble((f"{moment.number:3} ", MUTED), words)
    return row(width, left, one_line(source, "$text-secondary") if width >= ROOMY else None)
