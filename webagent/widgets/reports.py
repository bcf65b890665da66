"""Panels that report on a learning job and on how a run ended."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import ProgressBar, Static

from webagent.terminal import HEADLINES, counted
from webagent.widgets.listing import Listing
from webagent.widgets.text import MUTED, Passage, one_line, plain

if TYPE_CHECKING:
    from webagent.api import Progress

NEWS_KEPT = 500


class JobPanel(Vertical):
    BORDER_TITLE = "Learning the site"

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._bar = ProgressBar(total=1, show_eta=False)
        self._tally = Static(id="tally")
        self._news: deque[str] = deque(maxlen=NEWS_KEPT)
        self._list = Listing("", _news_row)

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._tally, self._list)

    def clear(self) -> None:
        self._bar.update(progress=0)
        self._tally.update("Starting the browser and the model")
        self.border_subtitle = ""
        self._news.clear()
        self._list.show([])

    def show(self, progress: Progress) -> None:
        self._bar.update(progress=1 if progress.ending else progress.spent)
        self._tally.update(one_line(progress.tally))
        self.border_subtitle = spending(progress)
        if progress.news:
            self._news.appendleft(progress.news)
            self._list.show(self._news)


class Outcome(Vertical):
    """The answer and the evidence scroll apart, so that a long answer cannot hide the records."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.display = False
        self._answer, self._evidence = Passage(), Passage(id="evidence")

    def compose(self) -> ComposeResult:
        yield from (self._answer, self._evidence)

    def show(self, status: str, answer: str, evidence: Sequence[str] = (), cost: str = "") -> None:
        """The status is a result's, or `stopped`."""
        self.set_classes(["panel", status])
        self.border_title, self.border_subtitle = headline(status), plain(cost)
        self._answer.show(plain(answer))
        self._evidence.show(plain("\n".join(evidence)))
        self._evidence.display = bool(evidence)
        self.display = True

    def fail(self, problem: str) -> None:
        self.show("error", problem)


def spending(progress: Progress) -> str:
    return f"{counted(progress.tokens, 'token')} · {progress.seconds:.0f} s"


def headline(status: str) -> str:
    return HEADLINES[status][0] if status in HEADLINES else "Stopped"


def _news_row(news: str, width: int) -> Content:
    return one_line(news, "" if news.startswith("kept") else MUTED)
