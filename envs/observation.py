"""What an agent sees after each action."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Element:
    """A thing on the page that can be acted on."""

    ref: int
    role: str
    """An ARIA role. A native dropdown is `select`; a field with suggestions is `combobox`."""
    name: str
    value: str = ""
    states: tuple[str, ...] = ()
    """Those that hold of: checked, selected, expanded, disabled, readonly, required, invalid,
    focused, covered."""
    context: str = ""
    """What tells it from its twins: the text of its row or card, else its group's or dialog's."""
    input_type: str = ""
    """For a native input or button, its type: text, email, date, number, password, submit..."""
    options: tuple[str, ...] = ()
    """The labels of a native dropdown's enabled options."""
    placeholder: str = ""
    minimum: str = ""
    maximum: str = ""
    href: str = ""
    form: int | None = None
    """The same number for all controls of one form."""
    box: tuple[int, int, int, int] = (0, 0, 0, 0)
    """Left, top, width and height in the viewport."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of plain text, with the box of the block that it fills."""

    text: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True, slots=True)
class Tab:
    title: str
    url: str
    active: bool


@dataclass(frozen=True, slots=True)
class Write:
    """A request that may change the site, with the control that caused it."""

    method: str
    endpoint: str
    """The address without its query."""
    control: str
    sent: bool = False

    @property
    def request(self) -> str:
        return f"{self.control} wants to send {self.method} {self.endpoint}."


def after_sending(cause: str, sent: Sequence[Write]) -> str:
    """A fault with the writes that got out before it, each named once, lest they be repeated."""
    requests = ", ".join(f"{write.method} {write.endpoint}" for write in sent)
    return cause if cause.endswith(requests) else f"{cause}, after sending {requests}"


@dataclass(frozen=True, slots=True)
class Observation:
    url: str
    title: str
    text: str
    """The page in reading order, each control as `[12] button "Search"` with value and state."""
    elements: tuple[Element, ...] = ()
    """The controls that the text shows, in the same order."""
    headings: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    """Messages in alert and status regions, and the browser's own validation message."""
    tabs: tuple[Tab, ...] = ()
    dialog: str | None = None
    """The message of the browser dialog that is waiting for an answer."""
    error: str | None = None
    """Why the last action had no effect."""
    changes: str = ""
    """What the last action changed, in a few lines; empty if nothing."""
    writes: tuple[Write, ...] = ()
    """The writes that the last action caused, sent or held back."""
    finished: bool = False
    """The site has ended the episode. It says nothing of success."""
    passages: tuple[Passage, ...] = ()
    """The text that is near the viewport, if `place_text` is on."""
    picture: bytes = field(default=b"", repr=False, compare=False)
    """The viewport as a PNG with the references drawn on it, if pictures are on."""

    def element(self, ref: object) -> Element | None:
        return next((element for element in self.elements if element.ref == ref), None)
