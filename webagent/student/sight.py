"""An episode as the student sees it: a bag of features for the page, the goal and each control."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from envs import Element, Observation
from webagent.episode import Episode
from webagent.forms import TYPED_ROLES, is_field
from webagent.student.bags import Bags
from webagent.student.goal import LIKENESS_GRADES, read_goal
from webagent.student.page import Page
from webagent.student.past import Past, compare, gap
from webagent.student.peers import ALIGNED_PX, centre, standings
from webagent.student.words import NUMBER, gist, key_of, meaning, numbers_in, shape, tokens_of

PAGE, GOAL, FIRST_CONTROL = 0, 1, 2
"""The nodes. The page is the target of actions that have no other; the goal is never a target."""
MOST_CONTROLS = 64
NAME_WORDS = 5
SHORT_CELL = 24
RELATIONS = 64


@dataclass(frozen=True, slots=True)
class Scene:
    """A sight in the form that the network reads."""

    nodes: Bags
    meanings: NDArray[np.float32]
    relations: NDArray[np.uint8]


class Sight:
    def __init__(self, episode: Episode, including: Element | None = None) -> None:
        """Of a large page only the likeliest controls are looked at, and `including`."""
        self.episode = episode
        self.seen = episode.seen
        self.goal = read_goal(" ".join([episode.goal, *(said for _, said in episode.corrections)]))
        self.past = Past(episode, self.goal)
        self.page = Page.of(self.seen, episode.goal)
        self.controls = self._shortlist(including)

    def control(self, node: int) -> Element | None:
        return self.controls[node - FIRST_CONTROL] if node >= FIRST_CONTROL else None

    def node_of(self, element: Element | None) -> int:
        return self.controls.index(element) + FIRST_CONTROL if element else PAGE

    @cached_property
    def scene(self) -> Scene:
        bags = {control.ref: self._describe(control) for control in self.controls}
        for control, feature in standings(self.controls, self.page, self.goal, self.past):
            bags[control.ref].append(feature)
        for control, feature in self._relevance():
            bags[control.ref].append(feature)
        texts = [" ".join(self.seen.headings[:1]), self.goal.text, *(c.name for c in self.controls)]
        nodes = Bags.of([self._situation(), self.goal.features, *bags.values()])
        return Scene(nodes, np.array([meaning(text) for text in texts]), self._relations())

    def _shortlist(self, including: Element | None) -> list[Element]:
        if self.seen.dialog is not None:
            return []
        usable = [e for e in self.seen.elements if "disabled" not in e.states or e == including]
        if len(usable) <= MOST_CONTROLS:
            return usable
        wanted = self.goal.places.keys()

        def promise(element: Element) -> float:
            words = f"{element.name} {element.context[:60]}".split()
            shared = len(wanted & set(map(key_of, words)))
            return shared + (element.role != "link") + 99 * (element is including)

        kept = {each.ref for each in sorted(usable, key=promise, reverse=True)[:MOST_CONTROLS]}
        return [each for each in usable if each.ref in kept]

    def _describe(self, control: Element) -> list[str]:
        goal, name, role = self.goal, control.name, control.role
        words = tokens_of(name)
        before, after = self.page.before.get(control.ref, ""), self.page.after.get(control.ref, "")
        width, height = control.box[2:]
        features = [
            f"role {role}",
            f"type {control.input_type}",
            f"length {min(len(words), 4)}",
            f"ends like {shape(words[-1]) if words else ''}",
            f"width {width.bit_length()}",
            f"height {(height * height).bit_length()}",
            *control.states,
            *(f"~name {gist(word)}" for word in words[:NAME_WORDS]),
            *goal.match(name, "name").features,
            *goal.match(control.context, "row").features,
            *goal.match(before, "lead").features,
            *self.past.of_control(control),
        ]
        if len(words) <= NAME_WORDS:
            likeness = goal.likeness(name)
            features += [f"akin {grade}" for grade in LIKENESS_GRADES if likeness > grade]
        kinds = {
            *goal.match(role, "kind").features,
            *goal.match(control.input_type, "kind").features,
        }
        features += sorted(kinds & {"kind shares", "kind quoted"})
        if role in TYPED_ROLES or role == "select":
            features += ["blank" if is_blank(control) else "filled"]
            features += goal.match(control.value, "value").features
        if any(self._is_wanted(option) for option in control.options[:300]):
            features += ["offers"]
        figured = ("name", name), ("lead", before), ("next", after), ("value", control.value)
        for part, text in figured:
            features += self._figures(text, part)
        if goal.numbers and NUMBER.fullmatch(held := control.value or after):
            features += ["holds another number"] * (float(held) not in goal.numbers.values())
        if goal.match(name, "name").places & goal.dated and name.isdecimal():
            features += ["not the day"] * (self._is_other_month or "name day" not in features)
        return features + ["pursued"] * self.is_pursued(control)

    def is_pursued(self, control: Element) -> bool:
        """Whether using it again may bring up what the goal names, as with a list's next page."""
        if not (self.past.is_like_last(control) and self.absent):
            return False
        step = self.episode.steps[-1]
        turned = bool(step.after.changes) and step.action.verb in ("click", "press")
        same = len(step.before.elements) * 2 > len(step.after.elements)  # else it opened something
        turned &= same and (control.role == "slider" or not is_field(control))
        return turned and not self.goal.match(control.name, "name").places and not self._has_arrived

    @cached_property
    def absent(self) -> set[str]:
        return self._absent_from(self.page, self.seen)

    @cached_property
    def _has_arrived(self) -> bool:
        before = self.episode.steps[-1].before
        return self.absent < self._absent_from(Page.of(before, self.episode.goal), before)

    @property
    def _is_other_month(self) -> bool:
        return any(self.goal.aliases.get(key, (0, ""))[1] == "month" for key in self.absent)

    def _absent_from(self, page: Page, seen: Observation) -> set[str]:
        """The goal's names, numbers and months that the page's text and fields lack."""
        goal = self.goal
        sought = {goal.keys[place] for place in goal.marked - self.past.spent - goal.dated}
        sought |= {key for key, (_, kind) in goal.aliases.items() if kind == "month"}
        texts = [*page.cells, *(each.value for each in seen.elements)]
        texts += [each.name for each in seen.elements if not each.name[-1:].isdigit()]
        return sought.difference(key_of(token) for text in texts for token in tokens_of(text))

    def _is_wanted(self, option: str) -> bool:
        match = self.goal.match(option, "option")
        return "option whole" in match.features and not match.places <= self.past.spent

    def _figures(self, text: str, part: str) -> list[str]:
        """How a short text's last number compares with the goal's."""
        if len(text) > SHORT_CELL or not (numbers := numbers_in(text)):
            return []
        number, wanted = numbers[-1], list(self.goal.numbers.values())[:3]
        features = [f"{part} {compare(number, each)} number {i}" for i, each in enumerate(wanted)]
        features += [f"{part} {gap(number, each)} number {i}" for i, each in enumerate(wanted)]
        return features + self.goal.nth(int(number), f"{part} is ordinal")[:1]

    def _relevance(self) -> Iterator[tuple[Element, str]]:
        """Which controls answer to the goal best, and which to the part of it that is next."""
        goal, controls = self.goal, self.controls
        bests: Counter[Element] = Counter()
        for part, text in (("name", "name"), ("row", "context")):
            matches = [goal.match(getattr(control, text), part) for control in controls]
            best = max((match.strength for match in matches), default=0)
            for control, match in zip(controls, matches, strict=True):
                if match.places:
                    bests[control] += match.strength == best
                    yield control, f"{part} {'best' if match.strength == best else 'lesser'}"
                    yield control, f"{part} {'spent' if match.places <= self.past.spent else 'due'}"
        yield from ((each, "name and row best") for each in controls if bests[each] > 1)
        if (last := self.past.last) and self._wants_more:
            left = [each for each in controls if not self.past.touches[each.ref]]
            row = goal.match(last.context, "row").places
            for control in left:
                named = goal.match(control.name, "name").places
                same = control.role == last.role and named == goal.match(last.name, "name").places
                if named and same and goal.match(control.context, "row").places == row:
                    yield control, "one of several"
        first = min(self._due.values(), default=0)
        blanks = any(map(is_blank, controls))
        shown = {place for each in controls for place in goal.match(each.value, "value").places}
        shown |= {
            place for cell in self.page.cells[:20] for place in goal.match(cell, "cell").places
        }
        open_from = min(goal.marked - self.past.spent - shown, default=len(goal.tokens))
        for control in controls:
            if control.ref in self._due:
                yield control, "due first" if self._due[control.ref] == first else "due later"
                if control.role == "button" and open_from < self._due[control.ref]:
                    yield control, "due last"
            if control.role == "button" and blanks:
                yield control, "button before blanks"

    @property
    def _wants_more(self) -> bool:
        """Whether the goal asks for more steps like the last than there have been."""
        return self.goal.means_all or self.past.repeats < max(self.goal.numbers.values(), default=0)

    @cached_property
    def _due(self) -> dict[int, int]:
        """For each control that answers to an unspent part of the goal, where that begins."""
        left = {
            control.ref: self.goal.match(control.name, "name").places - self.past.spent
            for control in self.controls
        }
        return {ref: min(places) for ref, places in left.items() if places}

    def _situation(self) -> list[str]:
        goal, seen, controls = self.goal, self.seen, self.controls
        text = seen.text.replace(self.episode.goal, "", 1).lower()
        pending = sorted(goal.marked - self.past.spent)
        missing = [place for place in pending if goal.tokens[place].lower() not in text]
        features = [
            "page",
            f"controls {len(controls).bit_length()}",
            f"blanks {min(sum(map(is_blank, controls)), 3)}",
            f"due {min(len(self._due), 3)}",
            f"pending {min(len(pending), 4)}",
            f"missing {min(len(missing), 3)}",
            *self.past.features(),
            *(goal.cues(place, place, "pending")[0] for place in pending[:3]),
            *(goal.cues(place, place, "missing")[0] for place in missing[:3]),
            *(f"{kind} shown" for key, (_, kind) in goal.aliases.items() if key in text),
            *(f"~heading {gist(t)}" for h in seen.headings[:1] for t in tokens_of(h)[:NAME_WORDS]),
            *(f"~alert {gist(t)}" for a in seen.alerts[:1] for t in tokens_of(a)[:NAME_WORDS]),
        ]
        features += [f"absent {min(len(self.absent), 2)}"]
        features += ["dialog"] * (seen.dialog is not None)
        figures = (self._figures(cell, "page") for cell in self.page.cells[:20])
        return features + next(filter(None, figures), [])

    def _relations(self) -> NDArray[np.uint8]:
        """For each pair of nodes, a bit for each way in which they are related."""
        size = FIRST_CONTROL + len(self.controls)
        relations = np.zeros((size, size), np.uint8)
        if self.controls:
            order = np.arange(len(self.controls))
            middles = np.array([centre(control) for control in self.controls])
            rows = np.array([hash(c.context or c.ref) for c in self.controls])
            aligned = np.abs(middles[:, None] - middles) < ALIGNED_PX
            ways = (
                aligned[..., 0],
                aligned[..., 1],
                rows[:, None] == rows,
                order[:, None] > order,
                np.abs(order[:, None] - order) == 1,
            )
            bits = sum(way * (2 << bit) for bit, way in enumerate(ways))
            relations[FIRST_CONTROL:, FIRST_CONTROL:] = 1 + bits
        return relations


def is_blank(control: Element) -> bool:
    return control.role in TYPED_ROLES and not control.value
