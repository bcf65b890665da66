"""Panels that report on learning and on how a run ended."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import ProgressBar, Static

from webagent.widgets.text import Passage, one_line, plain


class LearningPanel(Vertical):
    BORDER_TITLE = "Learning the site"

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._bar = ProgressBar(total=1, show_eta=False)
        self._tally = Static(id="tally")
        self._news = VerticalScroll(can_focus=False)

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._tally, self._news)

    def clear(self) -> None:
        self._news.remove_children()

    def show(self, spent: float, tally: str, news: str) -> None:
        self._bar.update(progress=spent)
        self._tally.update(one_line(tally))
        if news:
            self._news.mount(Static(one_line(news)))
            self._news.scroll_end(animate=False)


class Outcome(Vertical):
    """The answer and the evidence scroll apart, so that a long answer cannot hide the records."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.display = False
        self._answer, self._evidence = Passage(), Passage(id="evidence")

    def compose(self) -> ComposeResult:
        yield from (self._answer, self._evidence)

    def show(
        self, tone: str, headline: str, answer: str, evidence: Sequence[str] = (), cost: str = ""
    ) -> None:
        """The tone is a result's status, and picks the colour."""
        self.set_classes(["panel", tone])
        self.border_title, self.border_subtitle = plain(headline), plain(cost)
        self._answer.show(answer)
        self._evidence.show("\n".join(evidence))
        self._evidence.display = bool(evidence)
        self.display = True
