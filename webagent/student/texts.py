"""What might be typed into a field: copied from the goal or the page, or a digit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, groupby, pairwise

from envs import Element
from webagent.language.dates import CLOCK, clock_time
from webagent.language.words import Span, find, join
from webagent.student.goal import Goal
from webagent.student.past import gap
from webagent.student.sight import Sight
from webagent.student.words import gist, has_content, key_of, numbers_in, shape, tokens_of

Texts = Iterator[tuple[str, list[str]]]
"""Each text with its features. One that arises in several ways has the features of them all."""

CHUNK = re.compile(r"""[^\s"“”(\[](?:\S*[^\s"“”,.;:!?)\]])?""")
MOST_SPANS = 40
MOST_CELLS = 16
MOST_WORDS = 16
LONGEST_CELL = 60


def texts_for(field: Element, sight: Sight) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = defaultdict(list)
    sources = _from_goal(field, sight), _from_page(field, sight), _digits(field)
    for text, features in chain(*sources):
        merged[text] += features
    merged.pop(field.value, None)
    merged.pop("", None)
    names = {control.name for control in sight.controls if control.role == "button"}
    for text, features in merged.items():
        features += [f"text like {shape(text)[:3]}", f"text of {min(len(text.split()), 4)}"]
        features += ["text names a control"] * (text in names)
        features += ["typed before"] * (text in sight.past.typed)
    return {text: list(dict.fromkeys(features)) for text, features in merged.items()}


def telling_cells(sight: Sight, field: Element | None = None) -> Texts:
    """The page's short cells. Those whose label the goal or the field names come first."""
    goal, cells = sight.goal, sight.page.cells
    name = field.name.casefold() if field else None
    labelled = [
        pair for pair in zip(["", *cells], cells, strict=False) if len(pair[1]) < LONGEST_CELL
    ]
    if len(labelled) > MOST_CELLS:
        labelled.sort(key=lambda pair: -len(goal.places.keys() & map(key_of, pair[0].split()[:8])))
    for label, cell in labelled[:MOST_CELLS]:
        features = ["from cell", *goal.match(label, "label").features]
        features += goal.match(cell, "cell").features[:1]
        yield cell, features + ["label names field"] * (label.casefold().rstrip(":") == name)


def _from_goal(field: Element, sight: Sight) -> Texts:
    goal, spent = sight.goal, sight.past.spent
    name = set(map(key_of, tokens_of(field.name)))
    due = min(goal.marked - spent, default=None)
    for text, places, kind in _spans(goal):
        first, last = places[0], places[-1]
        features = [*kind, *goal.cues(first, last, "text")]
        near = goal.keys[max(0, first - 3) : first] + goal.keys[last + 1 : last + 2]
        features += ["cue names field"] * any(
            key in name and (key in goal.places or len(name) == 1) for key in near
        )
        marked = goal.marked.intersection(places)
        features += ["text spent"] * (bool(marked) and marked <= spent)
        features += ["text due first"] * (due in places)
        features += ["text is ordinal"] * (places[0] in goal.ordinals and not places[1:])
        features += ["suits type"] * (f"as {field.input_type}" in kind)
        yield text, features


@lru_cache(16)
def _spans(goal: Goal) -> list[tuple[str, list[int], list[str]]]:
    """Each text that the goal gives, with its places and what kind it is."""
    chunks = [chunk for chunk in find(CHUNK, goal.text) if not chunk.overlaps(goal.quotes)]
    found: list[tuple[str, Span, list[str]]] = [(q.text, q, ["from quote"]) for q in goal.quotes]
    for mention in goal.dates:
        for rank, day in enumerate(mention.readings):
            found += [(str(day), mention.span, ["from date", "as date", f"reading {rank}"])]
    for span in find(CLOCK, goal.text):
        found += [(f"{clock_time(span.text):%H:%M}", span, ["from date", "as time"])]
    for marked, group in groupby(chunks, lambda c: bool(goal.marked & {*goal.within(c)})):
        run = list(group)
        if marked and run[1:]:
            found += [((whole := join(goal.text, run[0], run[-1])).text, whole, ["from name"])]
        for chunk in run:
            if marked:
                found += [(chunk.text, chunk, ["from name", *["part of name"] * bool(run[1:])])]
                if (owner := re.sub(r"['’]s$", "", chunk.text)) != chunk.text:
                    found += [(owner, chunk, ["from name", "owner"])]
            elif has_content(chunk.text):
                found += [(chunk.text, chunk, ["from word", f"~text {gist(chunk.text)}"])]
    for first, last in chain(pairwise(chunks), zip(chunks, chunks[2:], strict=False)):
        if has_content(first.text) and has_content(last.text) and first is not chunks[0]:
            found += [((phrase := join(goal.text, first, last)).text, phrase, ["from phrase"])]
    placed = [(text, goal.within(span), kind) for text, span, kind in found]
    return [each for each in placed if each[1]][:MOST_SPANS]


def _from_page(field: Element, sight: Sight) -> Texts:
    goal = sight.goal
    yield from telling_cells(sight, field)
    filled = (each for each in sight.seen.elements if each.value and each is not field)
    others = [each for each in filled if each.input_type != "password"]
    for place, other in enumerate(others[:4], 1):
        yield other.value, ["from field", *goal.nth(place, "source named")]
    prose = max([*sight.page.cells[:MOST_CELLS], *(c.value for c in others)], key=len, default="")
    words = [word.strip(".,;:!?") for word in prose.split()]
    if len(words) > 2:
        for place, word in enumerate(words[:MOST_WORDS], 1):
            yield word, ["from page word", *goal.nth(place, "source named")]
        yield words[-1], ["from page word", "source last"]


def _digits(field: Element) -> Texts:
    if field.role == "spinbutton":
        held = numbers_in(field.value)
        for digit in range(10):
            steps = (f"digit {gap(digit, each)}" for each in held)
            yield str(digit), ["from digit", f"digit {digit}", *steps]
