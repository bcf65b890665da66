"""What the student remembers of an episode's earlier steps."""

from collections import Counter

from envs import Element, Select, Type
from webagent.episode import Episode, Step
from webagent.student.goal import Goal
from webagent.student.words import gist, tokens_of

NEWS_WORDS = 8


class Past:
    def __init__(self, episode: Episode, goal: Goal) -> None:
        self._steps = steps = episode.steps
        self._goal = goal
        worked = [step for step in steps if not step.after.error]
        targets = [target for step in steps if (target := step.target)]
        self.last = steps[-1].target if steps else None
        self.touches = Counter(target.ref for target in targets)
        self.typed = {step.action.text for step in worked if isinstance(step.action, Type)}
        self.spent = frozenset(place for step in worked for place in self._used_by(step))
        """The goal's tokens that a step has answered to."""
        self.tried_here = Counter(s.action for s in steps if s.before.text == episode.seen.text)
        self._names = {(target.role, target.name) for target in targets}
        self._boxes = {target.box for target in targets}
        self._rows = {target.context for target in targets if target.context}
        self._at_start = {element.ref for element in episode.start.elements}
        self._at_last = {e.ref for e in steps[-1].before.elements} if steps else self._at_start

    def is_new(self, element: Element) -> bool:
        return element.ref not in self._at_last

    def of_control(self, element: Element) -> list[str]:
        if not self._steps:
            return ["untouched"]
        touches, last = self.touches[element.ref], self.last
        holds = {
            "untouched": not touches,
            "touched": touches > 0,
            "touched twice": touches > 1,
            "new": self.is_new(element),
            "came later": element.ref not in self._at_start,
            "name touched": (element.role, element.name) in self._names,
            "place touched": element.box in self._boxes,
            "row touched": element.context in self._rows,
        }
        if last:
            holds |= {
                f"touched last by {self._steps[-1].action.verb}": element.ref == last.ref,
                "follows last": element.ref == last.ref + 1,
                "named like last": element.name == last.name,
                "level with last": abs(element.box[1] - last.box[1]) < 4,
                "below last": element.box[1] > last.box[1] + 4,
            }
        return [feature for feature, held in holds.items() if held]

    def features(self) -> list[str]:
        steps = self._steps
        features = [f"step {min(len(steps), 10)}"]
        features += dict.fromkeys(f"did {each}" for step in steps for each in _deed(step))
        for age, step in enumerate(reversed(steps[-2:])):
            features += [f"{age} ago {each}" for each in _deed(step)]
        if steps:
            seen = steps[-1].after
            news = [
                line for line in seen.changes.splitlines() if line[:2] == "+ " and "[" not in line
            ]
            features += ["failed" if seen.error else "changed" if seen.changes else "unchanged"]
            features += [f"~news {gist(t)}" for t in tokens_of(" ".join(news))[1:NEWS_WORDS]]
            features += ["sent"] * any(step.after.writes for step in steps)
            for number in list(self._goal.numbers.values())[:1]:
                features += [f"repeats {compare(self.repeats, abs(number))} number"]
        return features

    @property
    def repeats(self) -> int:
        """How many steps have been like the last."""
        return sum(_deed(step) == _deed(self._steps[-1]) for step in self._steps)

    def is_like_last(self, element: Element) -> bool:
        if (last := self.last) is None:
            return False
        return last.ref == element.ref or (last.role, last.name) == (element.role, element.name)

    def _used_by(self, step: Step) -> frozenset[int]:
        named = self._goal.match(step.target.name if step.target else "", "name").places
        match step.action:
            case Type(text=text) | Select(option=text):
                return named | self._goal.match(text, "value").places
        return named


def compare(first: float, second: float) -> str:
    return "under" if first < second else "over" if first > second else "at"


def gap(first: float, second: float) -> str:
    """Which way, and about how far."""
    return f"{compare(first, second)} by {min(round(abs(first - second)).bit_length(), 6)}"


def _deed(step: Step) -> list[str]:
    verb, target = step.action.verb, step.target
    if target is None:
        return [verb]
    name = " ".join(map(gist, tokens_of(target.name)[:1]))
    return [f"{verb} {target.role}", f"{verb} {target.role} {name}"]
