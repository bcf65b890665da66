"""The actions that the student can take on a target, each with its features."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

import envs
from envs import Action, Element
from webagent.forms import TYPED_ROLES
from webagent.student.bags import Bags
from webagent.student.peers import centre
from webagent.student.sight import FIRST_CONTROL, PAGE, Sight
from webagent.student.texts import telling_cells, texts_for
from webagent.student.words import gist, tokens_of

Move = tuple[Action, list[str], int]
"""An action, its features, and a second node that it concerns, or else the page."""

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
STRIDES = (15, 40)
SURFACES = {"drawing", "canvas"}
LOOSE = {"draggable", "clickable", "shape"}
DRAGGING = ("drag", "drop", "move", "sort", "reorder", "arrange", "resize", "slide", "draw")
MARKING = ("highlight", "mark", "copy")
ADDRESS = re.compile(r"https?://[^\s\"]*[^\s\".,]")
MOST_OPTIONS = 40
MOST_DESTINATIONS = 16
MOST_LANDMARKS = 4
MOST_PASSAGES = 8
LONG_VALUE = 100
BROAD_PX = 80
"""On a control that is so large each way, it may matter where a click lands."""


@dataclass(frozen=True, slots=True)
class Menu:
    """A target's moves in the form that the network reads."""

    target: int
    moves: Bags
    others: NDArray[np.int64]


def menu_of(sight: Sight, target: int) -> tuple[list[Action], Menu]:
    control = sight.control(target)
    found = _on_control(control, sight) if control else _on_page(sight)
    moves = {action: (features, other) for action, features, other in found}
    steps, pursued = sight.episode.steps, bool(control and sight.is_pursued(control))
    bags = [
        [f"do {action.verb}", *features]
        + ["tried here"] * (action in sight.past.tried_here)
        + ["again"] * (bool(steps) and steps[-1].action == action)
        + ["pursues"] * (pursued and _manner(steps[-1].action) == _manner(action))
        for action, (features, _) in moves.items()
    ]
    others = np.array([other for _, other in moves.values()])
    return list(moves), Menu(target, Bags.of(bags), others)


def _manner(action: Action) -> tuple[str, str]:
    return action.verb, getattr(action, "key", "")


def _on_control(control: Element, sight: Sight) -> Iterator[Move]:
    ref, role, goal = control.ref, control.role, sight.goal
    takes_text = role in TYPED_ROLES and "readonly" not in control.states
    if role == "select" and control.options:
        yield from _choices(control, sight)
        return
    plain = not takes_text and role not in {*SURFACES, "scrollable"}
    yield envs.Click(ref), ["plain click"] * plain, PAGE
    if control.input_type == "file":
        yield from ((envs.Upload(ref, t), f, PAGE) for t, f in texts_for(control, sight).items())
    if takes_text:
        yield from ((envs.Type(ref, t), f, PAGE) for t, f in texts_for(control, sight).items())
        if control.value:
            yield from (_key(key, ref) for key in ("Enter", "Control+a"))
    if role == "scrollable" or len(control.value) > LONG_VALUE:
        said = ["said"] * goal.says(["scroll"])
        yield envs.Scroll("down", ref), ["scroll down", *said], PAGE
        yield envs.Scroll("up", ref), ["scroll up", *said], PAGE
        for key in ("Control+Home", "Control+End"):
            yield envs.Press(key, ref), [f"key {key}", *said, *said], PAGE
    if role in SURFACES or (role == "clickable" and min(control.box[2:]) > BROAD_PX):
        yield from _points(control, sight)
    if role in {"menuitem", "hoverable", "clickable", "link"}:
        yield envs.Hover(ref), ["hover opens"] * (role in {"menuitem", "hoverable"}), PAGE
    if role in {"clickable", "slider"}:
        yield from (_key(key, ref) for key in ("ArrowLeft", "ArrowRight", "PageUp", "PageDown"))
        yield envs.RightClick(ref), [], PAGE
    if role == "draggable" or (role in LOOSE and goal.says(DRAGGING)):
        yield from _drags(control, sight)


def _key(key: str, ref: int | None = None) -> Move:
    return envs.Press(key, ref), [f"key {key}"], PAGE


def _choices(control: Element, sight: Sight) -> Iterator[Move]:
    matches = {option: sight.goal.match(option, "option") for option in control.options}
    for option in sorted(matches, key=lambda each: -matches[each].strength)[:MOST_OPTIONS]:
        match = matches[option]
        features = [*match.features, *(f"~option {gist(t)}" for t in tokens_of(option)[:3])]
        features += ["option spent"] * (bool(match.places) and match.places <= sight.past.spent)
        features += ["option held"] * (option in control.value.split(", "))
        yield envs.Select(control.ref, option), features, PAGE


def _drags(control: Element, sight: Sight) -> Iterator[Move]:
    goal, (x, y) = sight.goal, centre(control)
    said = ["said"] * goal.says(DRAGGING)
    for (way, (dx, dy)), stride in product(DIRECTIONS.items(), STRIDES):
        end = max(0, x + dx * stride), max(0, y + dy * stride)
        features = [f"way {way}", f"stride {stride}", *said, *["way named"] * (way in goal.keys)]
        yield envs.Drag(control.ref, end), features, PAGE
    peers = [c for c in sight.controls if c.role in {*LOOSE, "dropzone"}]
    for place, other in enumerate(peers[:MOST_DESTINATIONS]):
        if other is not control:
            across, down = (int(np.sign(b - a)) for a, b in zip((x, y), centre(other), strict=True))
            features = [f"onto {across} across", f"onto {down} down", *said]
            features += [f"onto {place - peers.index(control)} on"]
            features += ["onto larger"] * (_area(other) > 2 * _area(control))
            features += ["onto smaller"] * (2 * _area(other) < _area(control))
            features += goal.nth(place + 1, "onto named")
            yield envs.Drag(control.ref, other.ref), features, sight.node_of(other)


def _points(surface: Element, sight: Sight) -> Iterator[Move]:
    """Clicks on a coarse grid and beside the surface's small shapes."""
    left, top, width, height = surface.box
    point: tuple[float, float]
    for column, row in product((1, 3, 5), repeat=2):
        point = round(left + width * column / 6), round(top + height * row / 6)
        yield envs.Click(point), ["on grid", f"on grid {column} {row}"], PAGE
    shapes = sorted((c for c in sight.controls if c.role == "shape"), key=_area)[:MOST_LANDMARKS]
    for landmark, (way, (dx, dy)) in product(shapes, DIRECTIONS.items()):
        x, y = centre(landmark)
        point = max(0, x + dx * STRIDES[0]), max(0, y + dy * STRIDES[0])
        yield envs.Click(point), ["beside", f"beside {way}"], sight.node_of(landmark)


def _on_page(sight: Sight) -> Iterator[Move]:
    seen, goal = sight.seen, sight.goal
    if seen.dialog is not None:
        yield envs.Dialog(True), ["accept", "said"], PAGE
        yield envs.Dialog(False), [], PAGE
        yield from ((envs.Dialog(True, q.text), ["from quote"], PAGE) for q in goal.quotes)
        return
    for action in (envs.Stop(), envs.Wait(), envs.Back(), envs.Read()):
        yield action, [], PAGE
    yield envs.GiveUp("I found no way to do this."), [], PAGE
    yield envs.Scroll("down"), ["scroll down"], PAGE
    yield envs.Scroll("up"), ["scroll up"], PAGE
    yield from map(_key, ("Enter", "Escape"))
    yield from ((envs.Stop(cell), ["answers", *f], PAGE) for cell, f in telling_cells(sight))
    yield from ((envs.Find(quote.text), [], PAGE) for quote in goal.quotes)
    for address in ADDRESS.findall(goal.text):
        yield from ((kind(address), ["said"], PAGE) for kind in (envs.Goto, envs.NewTab))
    for index, tab in enumerate(seen.tabs):
        if not tab.active:
            yield envs.SwitchTab(index), list(goal.match(tab.title, "tab").features), PAGE
            yield envs.CloseTab(), [], PAGE
    for node, control in enumerate(sight.controls, FIRST_CONTROL):
        if "required" in control.states and control.role in TYPED_ROLES and not control.value:
            yield envs.AskUser(f"What should I put for “{control.name}”?"), [], node
    if goal.says(MARKING):
        yield from _sweeps(sight)


def _sweeps(sight: Sight) -> Iterator[Move]:
    """Drags across a passage of text, from its first corner to its last."""
    cells = set(sight.page.cells)
    passages = [each for each in sight.seen.passages if each.text in cells][:MOST_PASSAGES]
    for place, passage in enumerate(passages, 1):
        left, top, width, height = passage.box
        sweep = envs.Drag((left + 1, top + 2), (left + width - 1, top + height - 2))
        yield sweep, ["sweep", "said", *sight.goal.nth(place, "source named")], PAGE


def _area(element: Element) -> int:
    return element.box[2] * element.box[3]
