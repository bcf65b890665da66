"""A goal's words, and how a text on the page answers to them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from webagent.language.dates import find_dates
from webagent.language.numbers import NUMBER_WORDS
from webagent.language.words import QUOTED, Span, find
from webagent.reading.wishes import measurable_wishes
from webagent.student.words import (
    NUMBER,
    TOKEN,
    gist,
    has_content,
    key_of,
    plain_words,
    tokens_of,
    vector,
)

MOST_TOKENS = 80
ORDINALS = {
    word: place
    for place, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth"), 1)
}
BARE_ORDINAL = re.compile(r"(?:the )?\d+(?:st|nd|rd|th)", re.IGNORECASE)
"""More often a place in a list than a day."""
EVERY = re.compile(r"\b(?:all|every\w*|each)\b", re.IGNORECASE)
LIKENESS_GRADES = (0.2, 0.27, 0.35, 0.45)


@dataclass(frozen=True, slots=True)
class Match:
    features: tuple[str, ...] = ()
    places: frozenset[int] = frozenset()
    """The goal's tokens that the text has."""
    strength: float = 0


class Goal:
    """Its tokens are addressed by place. A *marked* one is quoted, a name, a number or a code."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = find(TOKEN, text)[:MOST_TOKENS]
        self.tokens = [span.text for span in self.spans]
        self.keys = [key_of(token) for token in self.tokens]
        self.quotes = find(QUOTED, text)
        self.marked = frozenset(filter(self._is_marked, range(len(self.tokens))))
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, token in enumerate(self.tokens):
            if place in self.marked or has_content(token):
                self.places[self.keys[place]].append(place)
        mentioned = find_dates(text, date.today())
        self.dates = [each for each in mentioned if not BARE_ORDINAL.fullmatch(each.span.text)]
        self.dated = frozenset(at for mention in self.dates for at in self.within(mention.span))
        self.aliases = dict(self._date_parts())
        """Other ways to write a token, such as a month's name, each with its place and kind."""
        self.numbers = dict(self._numbers())
        self.ordinals = dict(self._ordinals())
        self.wishes = measurable_wishes(text)
        self.means_all = bool(EVERY.search(text))
        self._pairs = {
            pair: place
            for place, pair in enumerate(pairwise(self.keys))
            if {place, place + 1} & self.marked
        }
        self._matches: dict[tuple[str, str], Match] = {}

    @cached_property
    def features(self) -> list[str]:
        gists = [gist(token) for token in self.tokens]
        pairs = (f"goal {first} {second}" for first, second in pairwise(gists))
        return ["goal", *dict.fromkeys([*(f"goal {each}" for each in gists), *pairs])]

    def says(self, words: Iterable[str]) -> bool:
        return any(key_of(word) in self.places for word in words)

    def within(self, span: Span) -> list[int]:
        return [i for i, each in enumerate(self.spans) if span.start <= each.start < span.end]

    def cues(self, first: int, last: int, part: str) -> list[str]:
        """The words around a stretch, which tell what it is for."""
        places, gists = self._words
        before = gists[: bisect_left(places, first)][-2:]
        after = gists[bisect_right(places, last) :][:1]
        return [
            f"{part} after {' '.join(before[-1:])}",
            f"{part} after two {' '.join(before)}",
            f"{part} before {' '.join(after)}",
        ]

    def nth(self, place: int, part: str) -> list[str]:
        """Whether the goal names this place in a list, counted from 1, and of what."""
        named = [at for at, ordinal in self.ordinals.items() if ordinal == place]
        return [each for at in named for each in (part, self.cues(at, at, part)[-1])]

    def names_nth(self, place: int, role: str) -> bool:
        """Whether the goal speaks of this one of its kind, as in "the second link"."""
        named = (at for at, ordinal in self.ordinals.items() if ordinal == place)
        return any(key_of(role) in self.keys[at + 1 : at + 3] for at in named)

    def match(self, text: str, part: str) -> Match:
        """The features are named after the `part` of a control that the text is."""
        if (found := self._matches.get((text, part))) is None:
            found = self._matches[text, part] = self._match(text, part) if text else Match()
        return found

    def likeness(self, text: str) -> float:
        """Of the nearest two words that are not the same."""
        words = [word for word in plain_words(text)[:4] if key_of(word) not in self.places]
        if not (words and len(self._vectors)):
            return 0
        return max(float((self._vectors @ vector(word)).max()) for word in words)

    def _match(self, text: str, part: str) -> Match:
        tokens = tokens_of(text)
        keys = [key_of(token) for token in tokens]
        places = {place for key in keys for place in self.places.get(key, ())}
        features = list(self._affixes(text, part)) if self.quotes else []
        for key in self.aliases.keys() & keys:
            place, kind = self.aliases[key]
            features += [f"{part} {kind}", f"{part} {kind} {'alone' if len(keys) == 1 else 'too'}"]
            places.add(place)
        if not places:
            return Match(tuple(features))
        marked = places & self.marked
        words = [key for key, token in zip(keys, tokens, strict=True) if has_content(token)]
        share = sum(key in self.places for key in words) / (len(words) or 1)
        features += [f"{part} shares", f"{part} shares {min(len(places), 4)}"]
        features += [f"{part} share {round(share * 3)}"]
        features += [f"{part} marked", f"{part} marked {min(len(marked), 3)}"] * bool(marked)
        features += [f"{part} leads"] * bool(self.marked & {*self.places.get(keys[0], ())})
        features += [f"{part} pair"] * any(pair in self._pairs for pair in pairwise(keys))
        features += [f"{part} has {gist(self.tokens[place])}" for place in places - marked][:3]
        first = last = min(marked or places)
        if (start := self._start_of(keys)) is not None:
            first, last = start, start + len(keys) - 1
            places = places & set(range(first, last + 1)) or places
            features += [f"{part} whole"]
            features += [f"{part} exact"] * (tuple(self.tokens[first : last + 1]) == tokens)
        quoted = any(quote.text == text for quote in self.quotes)
        features += [f"{part} quoted"] * quoted + self.cues(first, last, part)
        strength = len(places) + len(marked) + (start is not None) + 2 * quoted
        return Match(tuple(features), frozenset(places), strength)

    def _start_of(self, keys: list[str]) -> int | None:
        starts = [
            start
            for start, key in enumerate(self.keys)
            if key == keys[0] and self.keys[start : start + len(keys)] == keys
        ]
        return max(starts, key=self.marked.__contains__, default=None)

    def _affixes(self, text: str, part: str) -> Iterable[str]:
        ends = [(text.startswith(q.text), text.endswith(q.text)) for q in self.quotes]
        if any(starts for starts, _ in ends):
            yield f"{part} starts"
        if any(finishes for _, finishes in ends):
            yield f"{part} ends"
        if ends and all(map(any, ends)):
            yield f"{part} has every quote"

    @cached_property
    def _words(self) -> tuple[list[int], list[str]]:
        """The places of the tokens that are no punctuation, and their gists."""
        places = [place for place, token in enumerate(self.tokens) if token[-1].isalnum()]
        return places, [gist(self.tokens[place]) for place in places]

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.array([vector(word) for word in plain_words(self.text)])

    def _is_marked(self, place: int) -> bool:
        token, before = self.tokens[place], self.tokens[place - 1] if place else "."
        if self.spans[place].overlaps(self.quotes):
            return token[-1].isalnum() or not any(map(str.isalnum, self._quote_at(place)))
        named = not token.islower() and before not in ".!?" and token != "I"
        return token[-1].isalnum() and (named or before in "@#" or not token.isalpha())

    def _quote_at(self, place: int) -> str:
        return next(quote.text for quote in self.quotes if self.spans[place].overlaps([quote]))

    def _date_parts(self) -> Iterable[tuple[str, tuple[int, str]]]:
        for mention in self.dates:
            if mention.readings and (places := self.within(mention.span)):
                day = mention.readings[0]
                yield key_of(f"{day:%B}"), (places[0], "month")
                yield str(day.day), (places[len(places) // 2], "day")

    def _numbers(self) -> Iterable[tuple[int, float]]:
        for place, token in enumerate(self.tokens):
            if NUMBER.fullmatch(token):
                yield place, float(token)
            elif token in NUMBER_WORDS:
                yield place, NUMBER_WORDS[token]

    def _ordinals(self) -> Iterable[tuple[int, int]]:
        for place, token in enumerate(self.tokens):
            if digits := re.fullmatch(r"(\d{1,3})(?:st|nd|rd|th)", token):
                yield place, int(digits[1])
            elif token.lower() in ORDINALS:
                yield place, ORDINALS[token.lower()]


read_goal = lru_cache(16)(Goal)
