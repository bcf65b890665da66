"""The kinds of page met so far, their controls, and where each control led."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from random import Random

from envs import Element, Observation
from webagent.episode import Step
from webagent.forms import controls_by_field, is_field, submits
from webagent.pages import address_kind, control_kind, page_kind

Page = tuple[str, ...]
Move = tuple[Page, str]
"""A kind of control on a kind of page. A link is the same move from any page."""

UNTRIED_FORM, UNTRIED_LIST, UNTRIED = 4.0, 3.0, 1.0
"""Forms and the rows of a list lead deeper into a site than the links around them."""
REPEATED_WRITE, REPEATED_FORM = 0.8, 0.3
DISCOUNT = 0.9
HORIZON = 6


@dataclass
class SiteMap:
    moves: dict[Page, set[Move]] = field(default_factory=lambda: defaultdict(set))
    tries: Counter[Move] = field(default_factory=Counter)
    _leads_to: dict[Move, Page] = field(default_factory=dict)
    _promise: dict[Move, float] = field(default_factory=dict)
    """What a move is worth in itself: much while untried, then a little if it sends a form."""

    def choose(self, seen: Observation, visited: set[Page], random: Random) -> Element | None:
        """The control that leads soonest to something untried, without turning back."""
        page, controls = page_kind(seen), _controls(seen)
        self.moves[page].update(controls)
        here: Move = ((), page[0])
        self._promise[here], self._leads_to[here] = 0, self._leads_to.get(here, page)
        for move, twins in controls.items():
            self._promise.setdefault(move, _first_promise(twins, seen))
        worths = self._page_worths(visited | {page})
        worth = {move: self._worth(move, worths) * random.uniform(0.9, 1) for move in controls}
        best = max(worth, key=worth.__getitem__, default=None)
        return controls[best][0] if best and worth[best] else None

    def attempt(self, seen: Observation, control: Element) -> Move:
        """Note a control as tried before it is, as the episode may end with it."""
        move = _move(page_kind(seen), control)
        self.tries[move] += 1
        self._promise[move] = 0
        return move

    def record(self, move: Move, step: Step, accepted: bool, final: bool) -> None:
        if accepted and final:
            self._promise[move] = REPEATED_WRITE / self.tries[move]
            return
        if step.target and submits(step.target, step.before):
            self._promise[move] = REPEATED_FORM / self.tries[move]
        if accepted:
            self._leads_to[move] = page_kind(step.after)

    def _page_worths(self, avoided: set[Page]) -> dict[Page, float]:
        worths: dict[Page, float] = {}
        for _ in range(HORIZON):
            worths = {
                page: max((self._worth(move, worths) for move in moves), default=0)
                for page, moves in self.moves.items()
                if page not in avoided
            }
        return worths

    def _worth(self, move: Move, worths: dict[Page, float]) -> float:
        return max(self._promise[move], DISCOUNT * worths.get(self._leads_to.get(move, ()), 0))


def _move(page: Page, control: Element) -> Move:
    address = address_kind(control)
    return ((), address) if address else (page, control_kind(control))


def _first_promise(twins: list[Element], seen: Observation) -> float:
    if submits(twins[0], seen):
        return UNTRIED_FORM
    return UNTRIED_LIST if len(twins) > len({twin.name for twin in twins}) else UNTRIED


def _controls(seen: Observation) -> dict[Move, list[Element]]:
    """What can be clicked, by kind. A form that wants a password is left alone."""
    page = page_kind(seen)
    moves: dict[Move, list[Element]] = {}
    for element in seen.elements:
        if is_field(element) or element.role == "option" or "disabled" in element.states:
            continue
        form = controls_by_field(seen, element).values() if element.role == "button" else ()
        if all(controls[0].input_type != "password" for controls in form):
            moves.setdefault(_move(page, element), []).append(element)
    return moves
