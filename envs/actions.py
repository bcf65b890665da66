"""The actions. Each class is the one definition behind parsing, printing and the prompt's help."""

import ast
import json
import warnings
from collections.abc import Iterable
from dataclasses import MISSING, fields
from typing import ClassVar, Literal, dataclass_transform

from pydantic import ConfigDict, ValidationError
from pydantic.alias_generators import to_snake
from pydantic.dataclasses import dataclass

MAX_ACTION_LENGTH = 100_000

Point = tuple[float, float]
Target = int | Point
"""An element's reference, or x and y in the viewport."""


class ActionSyntaxError(ValueError):
    """Text that is not an action. The message tells a model how to correct it."""


class UnknownAction(ActionSyntaxError):
    """A well-formed call whose name is that of no action."""


@dataclass(frozen=True)
class Action:
    """Something an agent can do. A subclass's docstring is what a model reads about it."""

    verb: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.verb = to_snake(cls.__name__)

    def __str__(self) -> str:
        values = [getattr(self, field.name) for field in fields(self)]
        for field in reversed(fields(self)):
            if values[-1] != field.default:
                break
            values.pop()
        return f"{self.verb}({', '.join(map(_literal, values))})"

    @classmethod
    def signature(cls) -> str:
        names = (f.name if f.default is MISSING else f"{f.name}?" for f in fields(cls))
        return f"{cls.verb}({', '.join(names)})"


ACTIONS: dict[str, type[Action]] = {}


@dataclass_transform(frozen_default=True)
def define_action[A: Action](cls: type[A]) -> type[A]:
    """Make a class a validated, immutable action."""
    config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, extra="forbid")
    dataclass(cls, frozen=True, config=config)
    return cls


@dataclass_transform(frozen_default=True)
def action[A: Action](cls: type[A]) -> type[A]:
    """Define one of the browser's own actions, which the parser always knows."""
    ACTIONS[cls.verb] = define_action(cls)
    return cls


@action
class Click(Action):
    """Click an element, or a point written (x, y)."""

    target: Target


@action
class RightClick(Action):
    """Open the page's own context menu on an element or a point."""

    target: Target


@action
class Type(Action):
    """Replace a field's content with the text. Dates are YYYY-MM-DD and times HH:MM."""

    target: int
    text: str


@action
class Select(Action):
    """Choose an option of a dropdown by its label."""

    target: int
    option: str


@action
class Press(Action):
    """Press a key such as "Enter" or "Control+a", in the element if one is given."""

    key: str
    target: int | None = None


@action
class Hover(Action):
    """Move the pointer over an element or a point."""

    target: Target


@action
class Drag(Action):
    """Drag from one element or point to another."""

    target: Target
    to: Target


@action
class Scroll(Action):
    """Scroll the page, or the element, "up", "down", "left" or "right"."""

    direction: Literal["up", "down", "left", "right"]
    target: int | None = None


@action
class Find(Action):
    """Bring the text into view, wherever it is on the page."""

    text: str


@action
class Read(Action):
    """Read the page's main content, tables included."""


@action
class Upload(Action):
    """Give a file from the upload folder to the control that asks for one."""

    target: int
    file: str


@action
class Dialog(Action):
    """Accept (True) or dismiss (False) the browser's open dialog, with text if it asks for any."""

    accept: bool
    text: str = ""


@action
class Goto(Action):
    """Open an address in this tab."""

    url: str


@action
class Back(Action):
    """Go back one page."""


@action
class NewTab(Action):
    """Open an address in a new tab."""

    url: str


@action
class SwitchTab(Action):
    """Move to the tab with this number."""

    index: int


@action
class CloseTab(Action):
    """Close this tab."""


@action
class Wait(Action):
    """Wait for the page to change."""


@action
class AskUser(Action):
    """Ask the user for something that the goal leaves open and the page cannot supply."""

    question: str


@action
class Stop(Action):
    """Finish, once the page shows that the goal is met, with the answer or what was done."""

    answer: str = ""


@action
class GiveUp(Action):
    """Finish without meeting the goal, saying why."""

    reason: str


@define_action
class Foreign(Action):
    """A stored call of an action that another program supplied."""

    call: str

    def __str__(self) -> str:
        return self.call


def parse_action(text: str, extra: Iterable[type[Action]] = ()) -> Action:
    """Read one call such as `type(7, "SFO")`. Only literals are accepted; nothing is run."""
    _require_short(text)
    try:
        with warnings.catch_warnings(action="ignore"):  # stray backslashes in a model's strings
            call = ast.parse(text.strip(), mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError(text)
        positional = [ast.literal_eval(argument) for argument in call.args]
        named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        raise ActionSyntaxError(
            f'{text[:80]!r} is not one call with plain values, such as click(12) or type(7, "Ada")'
        ) from None
    kinds = ACTIONS | {kind.verb: kind for kind in extra}
    if (kind := kinds.get(call.func.id)) is None:
        raise UnknownAction(f"there is no action {call.func.id:.80}; use {', '.join(kinds)}")
    try:
        parsed = kind(*positional, **named)
        _require_short(written := str(parsed))  # it is stored as written, and must read back
        written.encode()
    except UnicodeError:
        raise ActionSyntaxError("write characters as they are, not as surrogate escapes") from None
    except (ValueError, TypeError) as error:
        problem = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise ActionSyntaxError(f"write it as {kind.signature()}: {problem}") from None
    return parsed


def describe_actions(kinds: Iterable[type[Action]] = ACTIONS.values()) -> str:
    """One line of help for each action; a question mark marks an optional argument."""
    return "\n".join(f"{kind.signature()}: {kind.__doc__}" for kind in kinds)


def _require_short(text: str) -> None:
    if len(text) > MAX_ACTION_LENGTH:
        raise ActionSyntaxError(f"an action may have at most {MAX_ACTION_LENGTH:,} characters")


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(repr(number).removesuffix('.0') for number in value)})"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
