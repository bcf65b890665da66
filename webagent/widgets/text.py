"""Text from a page, a model or a user, made fit for a widget."""

from collections.abc import Callable, Iterable

from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual
from textual.widget import Widget

from webagent.terminal import printable

MUTED = "$foreground 60%"
HEADING = "bold $text-primary"


def plain(text: str, style: str = "") -> Content:
    """The text as it is, where a bare string would be read as markup."""
    return Content.styled(printable(text).plain.expandtabs(4), style)


def one_line(text: str, style: str = "") -> Content:
    return plain(" ".join(text.split()), style)


def lines(parts: Iterable[Content]) -> Content:
    return Content("\n").join(parts)


def row(width: int, left: Content, right: Content | None = None) -> Content:
    """One line of exactly this width. What is on the left is cut short to make room."""
    right = Content.assemble(" ", right) if right else Content()
    return left.truncate(max(1, width - right.cell_length), ellipsis=True, pad=True) + right


def hanging(width: int, label: str, words: Content) -> Content:
    """The words after a label, wrapped so that they stay clear of it."""
    indent = Content("\n" + " " * len(label))
    return Content.styled(label, MUTED) + indent.join(words.wrap(max(1, width - len(label))))


def bar(share: float, width: int) -> Content:
    halves = round(min(1, max(0, share)) * width * 2)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return Content.assemble((filled, "$primary"), ("━" * (width - len(filled)), "$foreground 15%"))


def strip_of(widget: Widget, line: Content, style: Style) -> Strip:
    """One line across a widget that draws its own."""
    width = widget.scrollable_content_region.width
    line = line.truncate(width, ellipsis=True, pad=True)
    strips = Visual.to_strips(widget, line, width, 1, style, apply_selection=False)
    return strips[0] if strips else Strip.blank(width, style.rich_style)


class Passage(VerticalScroll):
    """Text of any length, which scrolls. It may be laid out by a function of the width."""

    ALLOW_MAXIMIZE = True

    def __init__(self, title: str = "", id: str | None = None) -> None:
        self._words = _Words()
        super().__init__(self._words, id=id, classes="panel" if title else None)
        self.border_title = title

    def show(self, text: Content | Callable[[int], Content]) -> None:
        self._words.text = text
        self._words.refresh(layout=True)
        self.scroll_home(animate=False)


class _Words(Widget):
    DEFAULT_CSS = "_Words { height: auto; }"

    text: Content | Callable[[int], Content] = Content()

    def render(self) -> Content:
        return self._at(self.size.width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._at(width).get_height(self.styles.get_rules(), width) if width else 0

    def _at(self, width: int) -> Content:
        return self.text if isinstance(self.text, Content) else self.text(width)
