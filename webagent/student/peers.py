"""How each control stands among those of its kind: in order, on the screen, and by its numbers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from envs import Element
from webagent.reading.wishes import best_rows
from webagent.student.goal import Goal
from webagent.student.page import Page
from webagent.student.past import Past
from webagent.student.words import numbers_in, shape

Standing = Iterator[tuple[Element, str]]
FARTHEST = 9
ALIGNED_PX = 6


def standings(controls: Sequence[Element], page: Page, goal: Goal, past: Past) -> Standing:
    """Pairs of a control and a feature that it has."""
    for peers in _grouped(controls, lambda each: each.role):
        yield from _in_order(peers, "place", goal)
        if len(peers) > 1:
            named = (e for place, e in enumerate(peers, 1) if goal.names_nth(place, e.role))
            yield from ((each, "kind named") for each in named)
            for wish in goal.wishes:
                yield from ((each, "as wished") for each in best_rows(peers, wish))
            untouched = [each for each in peers if not past.touches[each.ref]]
            yield from ((each, "first untouched") for each in untouched[:1])
            yield from _on_screen(peers)
            yield from _ranked(peers, "size", lambda each: (each.box[2] * each.box[3],))
            yield from _ranked(peers, "number", lambda each: numbers_in(each.name))
            yield from _ranked(untouched, "number left", lambda each: numbers_in(each.name))
            yield from _ranked(peers, "figure", lambda e: numbers_in(page.before.get(e.ref, "")))
    for twins in _grouped(controls, lambda each: (each.role, each.name)):
        if len(twins) > 1:
            yield from _in_order(twins, "twin", goal)
    for alike in _grouped(controls, lambda each: (each.role, shape(each.name)[:1], each.box[0])):
        if len(alike) > 1:
            yield from _in_order(alike, "in column", goal)


def centre(element: Element) -> tuple[float, float]:
    left, top, width, height = element.box
    return left + width / 2, top + height / 2


def _grouped(
    controls: Sequence[Element], key: Callable[[Element], Hashable]
) -> Iterable[list[Element]]:
    groups = defaultdict(list)
    for control in controls:
        groups[key(control)].append(control)
    return groups.values()


def _in_order(peers: list[Element], part: str, goal: Goal) -> Standing:
    for place, peer in enumerate(peers, 1):
        yield peer, f"{part} {min(place, FARTHEST)}"
        if goal.ordinals:
            yield from ((peer, feature) for feature in goal.nth(place, f"{part} named"))
    yield peers[-1], f"{part} {'last' if peers[1:] else 'only'}"


def _on_screen(peers: list[Element]) -> Standing:
    for axis, part in enumerate(("column", "row")):
        line, previous = 0, float("-inf")
        for middle, _, peer in sorted((centre(each)[axis], each.ref, each) for each in peers):
            line, previous = line + (middle - previous > ALIGNED_PX), middle
            yield peer, f"{part} {min(line, FARTHEST)}"


def _ranked(
    peers: list[Element], part: str, measure: Callable[[Element], tuple[float, ...]]
) -> Standing:
    measured = [(peer, amount) for peer in peers if (amount := measure(peer))]
    ranks = {amount: rank for rank, amount in enumerate(sorted({a for _, a in measured}))}
    if len(ranks) < 2:
        return
    for peer, amount in measured:
        rank = ranks[amount]
        yield peer, f"{part} {'most' if rank == len(ranks) - 1 else min(rank, 3)}"
