"""Text from a page, a model or a user, made fit for a widget."""

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from webagent.terminal import printable


def plain(text: str, style: str = "") -> Content:
    """The text as it is, where a bare string would be read as markup."""
    return Content.styled(printable(text).plain, style)


def one_line(text: str, style: str = "") -> Content:
    return plain(" ".join(text.split()), style)


class Passage(VerticalScroll):
    """Text of any length: as tall as it needs, up to a limit, and then it scrolls."""

    def __init__(self, id: str | None = None) -> None:
        self._words = Static()
        super().__init__(self._words, id=id)

    def show(self, text: str) -> None:
        self._words.update(plain(text))
        self.scroll_home(animate=False)
