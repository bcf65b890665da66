"""Windows that open over a screen and close with Esc."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, Static

from webagent.terminal import counted
from webagent.widgets.listing import Listing
from webagent.widgets.text import MUTED, Passage, one_line, plain, row

if TYPE_CHECKING:
    from webagent.episode import Decision


class Dialog[T](ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]


class Line(Input):
    """A line of text whose Enter key is named in the footer."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "OK")]


class TextDialog(Dialog[str]):
    """Asks for one line. An empty one is the same as closing it."""

    def __init__(self, title: str, hint: str, value: str = "") -> None:
        super().__init__()
        self._line = Line(one_line(value).plain, compact=True, select_on_focus=False)
        self._box = Vertical(Static(plain(hint, MUTED)), self._line, classes="panel box")
        self._box.border_title = title

    def compose(self) -> ComposeResult:
        yield from (self._box, Footer(compact=True))

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(event.value.strip() or None)


class SiteDialog(Dialog[str]):
    """Offers the known sites, each with its number of demonstrations, or takes any other."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", "Choose", key_display="↑↓", priority=True),
    ]

    def __init__(self, sites: Mapping[str, int], current: str) -> None:
        super().__init__()
        self._line = Line(placeholder="or type a URL, or miniwob/TASK", compact=True)
        self._sites = Listing("", _site_row)
        self._sites.styles.height = len(sites)
        self._offered, self._current = sites, current

    def compose(self) -> ComposeResult:
        box = Vertical(self._sites, self._line, classes="panel box")
        box.border_title = "Site"
        yield from (box, Footer(compact=True))

    def on_mount(self) -> None:
        self._sites.show(self._offered.items(), list(self._offered).index(self._current))

    def action_move(self, rows: int) -> None:
        self._line.clear()
        self._sites.action_move(rows)

    @on(Input.Submitted)
    def _accept(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(event.value.strip() or list(self._offered)[self._sites.cursor])


class Transcript(Dialog[None]):
    """What the model was sent and what it sent back, to the letter."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Prompt or reply"),
        Binding("c", "copy", "Copy the prompt"),
    ]

    def __init__(self, number: int, decision: Decision) -> None:
        super().__init__()
        self._decision = decision
        self._prompt = Passage(f"Prompt at step {number}", id="prompt")
        self._reply = Passage("Reply", id="reply")

    def compose(self) -> ComposeResult:
        yield from (self._prompt, self._reply, Footer(compact=True))

    def on_mount(self) -> None:
        prompt, reply = self._decision.prompt, self._decision.reply
        absent = plain(f"This step has none. Its source is {self._decision.source}.", MUTED)
        self._prompt.show(plain(prompt) if prompt else absent)
        self._prompt.border_subtitle = counted(len(prompt), "character")
        self._reply.show(plain(reply))
        self._reply.display = bool(reply)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._decision.prompt)
        self.notify("Sent to the terminal's clipboard.")


def _site_row(site: tuple[str, int], width: int) -> Content:
    name, demonstrations = site
    learnt = counted(demonstrations, "demonstration") if demonstrations else "nothing learnt"
    return row(width, one_line(name), plain(learnt, MUTED))
