"""The kinds of page met so far, their controls, and where each control led."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from random import Random

from envs import Element, Observation
from webagent.episode import Step
from webagent.forms import controls_by_field, is_field, submits
from webagent.pages import control_kind, page_kind

Page = tuple[str, ...]
Move = tuple[Page, str]

UNTRIED_FORM, UNTRIED_LIST, UNTRIED = 4.0, 3.0, 1.0
"""Forms and the rows of a list lead deeper into a site than the links around them."""
REPEATED_WRITE, REPEATED_FORM = 0.8, 0.3
DISCOUNT = 0.9
HORIZON = 6


@dataclass
class SiteMap:
    _promise: dict[Page, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    """What each control is worth in itself: much while untried, a little if it sends a form."""
    _leads_to: dict[Move, Page] = field(default_factory=dict)
    tries: Counter[Move] = field(default_factory=Counter)

    @property
    def pages(self) -> int:
        return len(self._promise)

    def choose(self, seen: Observation, visited: set[Page], random: Random) -> Element | None:
        """The control that leads soonest to something untried, without turning back."""
        page, controls = page_kind(seen), _controls(seen)
        for kind, twins in controls.items():
            self._promise[page].setdefault(kind, self._first_promise(page, kind, twins, seen))
        worths = self._page_worths(visited | {page})
        worth = {
            kind: self._worth((page, kind), worths) * random.uniform(0.9, 1) for kind in controls
        }
        best = max(worth, key=worth.__getitem__, default=None)
        return controls[best][0] if best and worth[best] else None

    def attempt(self, seen: Observation, control: Element) -> Move:
        """Note a control as tried before it is, as the episode may end with it."""
        page, kind = move = page_kind(seen), control_kind(control)
        self.tries[move] += 1
        self._promise[page][kind] = 0
        return move

    def record(self, move: Move, step: Step, accepted: bool) -> None:
        page, kind = move
        if accepted and any(write.sent for write in step.after.writes):
            self._promise[page][kind] = REPEATED_WRITE / self.tries[move]
            return
        if step.target and submits(step.target, step.before):
            self._promise[page][kind] = REPEATED_FORM / self.tries[move]
        if accepted:
            self._leads_to[move] = page_kind(step.after)

    def _first_promise(
        self, page: Page, kind: str, twins: list[Element], seen: Observation
    ) -> float:
        if submits(twins[0], seen):
            return UNTRIED_FORM
        known = [to for (_, other), to in self._leads_to.items() if other == kind]
        if known and kind.startswith("link /"):  # an address is the same from any page
            self._leads_to[page, kind] = known[0]
            return 0
        return UNTRIED_LIST if len(twins) > len({twin.name for twin in twins}) else UNTRIED

    def _page_worths(self, avoided: set[Page]) -> dict[Page, float]:
        worths: dict[Page, float] = {}
        for _ in range(HORIZON):
            worths = {
                page: max((self._worth((page, kind), worths) for kind in kinds), default=0)
                for page, kinds in self._promise.items()
                if page not in avoided
            }
        return worths

    def _worth(self, move: Move, worths: dict[Page, float]) -> float:
        page, kind = move
        beyond = worths.get(self._leads_to.get(move, ()), 0)
        return max(self._promise[page][kind], DISCOUNT * beyond)


def _controls(seen: Observation) -> dict[str, list[Element]]:
    """What can be clicked, by kind. A form that wants a password is left alone."""
    kinds: dict[str, list[Element]] = {}
    for element in seen.elements:
        if is_field(element) or element.role == "option" or "disabled" in element.states:
            continue
        form = controls_by_field(seen, element).values() if element.role == "button" else ()
        if all(controls[0].input_type != "password" for controls in form):
            kinds.setdefault(control_kind(element), []).append(element)
    return kinds
