"""Which of several things a description means, if any."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from webagent.language.words import WORD
from webagent.models.encoder import CLOSE, likeness
from webagent.reading.layout import page_name
from webagent.reading.places import unmarked
from webagent.reading.reranker import relevance
from webagent.reading.terms import Term, coverage, roots, spaced, terms_of
from webagent.site_map import Link, Place

FITS = 0.75
"""The score below which a thing is not the one described."""
MARGIN = 0.1
"""How far the best must lead the next."""
MOST_EMBEDDED = 250
MOST_READ = 8
BODY_CREDIT = 0.6
OPENING_LENGTH = 240
CLASH = 0.25
MOST_REREAD, EXCERPT_LENGTH = 12, 400
CLEAR_ODDS, HOPELESS_ODDS = 2.0, -9.5
"""The reranker's lead that settles it, and the score at which it has found nothing."""
RECORDS = """thread topic discussion debate post question ticket issue bug request idea item article
schedule table overview details argument complaint remark ad report conversation"""
"""Nouns that say what sort of thing is meant, but not which."""


@dataclass(frozen=True)
class Subject[T]:
    thing: T
    name: str
    body: str = ""


@dataclass(frozen=True)
class Ranking[T]:
    scored: tuple[tuple[T, float], ...]
    """Best first."""
    fitting: tuple[T, ...]
    """None if nothing fits, and several if they tie."""

    @property
    def best(self) -> T | None:
        """The one that is meant, unless none fits or two tie."""
        return self.fitting[0] if len(self.fitting) == 1 else None


def rank_places(description: str, places: Iterable[Place]) -> Ranking[Place]:
    return rank(description, list(map(subject_of, places)))


def subject_of(place: Place) -> Subject[Place]:
    return Subject(place, page_name(place), unmarked(place.text))


def rank_links(description: str, links: Iterable[Link]) -> Ranking[Link]:
    """Links to one address count as one, under the longest of their names."""
    named = {link.address: link for link in sorted(links, key=lambda link: len(link.name))}
    return rank(description, [Subject(link, link.name, link.context) for link in named.values()])


def rank[T](description: str, subjects: Sequence[Subject[T]]) -> Ranking[T]:
    """Score by shared rare words and by likeness of meaning."""
    terms = weighed(terms_of(description), subjects)
    terms = [term for term in terms if term.root not in roots(RECORDS)] or terms
    gist = " ".join(term.text for term in terms)
    by_words = sorted(((_overlap(terms, s), s) for s in subjects), key=lambda pair: -pair[0])
    rough = [(o, likeness(gist, [spaced(s.name)]), s) for o, s in by_words[:MOST_EMBEDDED]]
    rough.sort(key=lambda each: -each[0] - each[1])
    common = _common_lines(subjects)

    def penalty(subject: Subject[T]) -> float:
        return CLASH * clashes(description, terms, subject.name, roots(subject.body))

    read = [
        (s, o + max(alike, likeness(gist, [_opening(s, common)])) - penalty(s))
        for o, alike, s in rough[:MOST_READ]
    ]
    read.sort(key=lambda pair: -pair[1])
    scored = [*read, *((s, o + alike) for o, alike, s in rough[MOST_READ:])]
    return Ranking(tuple((s.thing, score) for s, score in scored), _fitting(terms, read))


def reread[T](description: str, subjects: Sequence[Subject[T]]) -> Subject[T] | None:
    """The one that a cross-encoder clearly prefers. It is slower than `rank`, and needs torch.

    Namesakes count as one, and the subjects come likeliest first.
    """
    terms = [term for term in terms_of(description) if term.root not in roots(RECORDS)]
    common = _common_lines(subjects, least=4)
    named: dict[str, Subject[T]] = {}
    for subject in subjects:
        named.setdefault(subject.name, subject)
    if len(shortlist := list(named.values())[:MOST_REREAD]) < 2:
        return None
    excerpts = (_excerpt(each, terms, common, shortlist) for each in shortlist)
    odds = relevance(description, tuple(excerpts))
    first, second, *_ = sorted(odds, reverse=True)
    best = shortlist[odds.index(first)]
    is_clear = first - second >= CLEAR_ODDS and first > HOPELESS_ODDS
    is_weak = first < 0 and sum(term.root in roots(best.name) for term in terms) < 2
    is_other = is_weak and clashes(description, terms, best.name, roots(best.body))
    return best if is_clear and not is_other else None


def weighed[T](terms: Sequence[Term], subjects: Sequence[Subject[T]]) -> list[Term]:
    """A word that most of the subjects have says little about which is meant."""
    texts = [roots(subject.name) | roots(subject.body) for subject in subjects]
    shares = (sum(term.root in text for text in texts) / (len(texts) + 4) for term in terms)
    return [replace(t, weight=t.weight * (1 - s) ** 2) for t, s in zip(terms, shares, strict=True)]


def share_named(terms: Sequence[Term], name: str) -> float:
    """How much of the name the terms spell out."""
    own = [term for term in terms_of(name) if not term.root.isdecimal()]
    return coverage(own, frozenset(term.root for term in terms))


def _fitting[T](terms: Sequence[Term], scored: Sequence[tuple[Subject[T], float]]) -> tuple[T, ...]:
    """The best, and those that score nearly as well or are named by the same words."""
    if not scored or scored[0][1] < FITS:
        return ()
    best, top = scored[0]
    named = coverage(terms, roots(best.name))
    is_partial = named > 0.99 and share_named(terms, best.name) < 0.99
    return tuple(
        subject.thing
        for subject, score in scored
        if score > top - MARGIN or (is_partial and coverage(terms, roots(subject.name)) > 0.99)
    )


def _overlap[T](terms: Sequence[Term], subject: Subject[T]) -> float:
    name, body = roots(subject.name), roots(subject.body)
    numbers = {term.root for term in terms if term.root.isdecimal()}
    named = coverage(terms, name)
    described = named + BODY_CREDIT * (coverage(terms, name | body) - named)
    whole = share_named(terms, subject.name) if named else 0
    return 0.6 * described + 0.3 * whole + 0.4 * bool(numbers & name) - bool(numbers - name - body)


def clashes(description: str, terms: Sequence[Term], name: str, body: frozenset[str]) -> bool:
    """Whether the name shares only half of a compound: hiking boots are not hiking socks."""
    words = WORD.findall(spaced(name).lower())
    for first, second in pairwise(terms):
        if f"{first.text} {second.text}" in description:
            for shared, other in (first, second), (second, first):
                if shared.credit(roots(name)) and not other.credit(roots(name) | body):
                    return likeness(other.text.lower(), words) < CLOSE
    return False


def _common_lines[T](subjects: Sequence[Subject[T]], least: int = 2) -> set[str]:
    """Lines that several subjects share: menus, footers and labels."""
    counts = Counter(line for subject in subjects for line in set(subject.body.splitlines()))
    return {line for line, count in counts.items() if count >= least}


def _excerpt[T](
    subject: Subject[T], terms: Sequence[Term], common: set[str], rivals: Sequence[Subject[T]]
) -> str:
    """Its name, then the lines with most of the terms. One that lists a rival speaks of that."""
    others = [each.name for each in rivals if each.name not in subject.name and " " in each.name]
    own = (line for line in subject.body.splitlines() if line not in common)
    lines = dict.fromkeys(line for line in own if not any(name in line for name in others))
    telling = sorted(lines, key=lambda line: -coverage(terms, roots(line)))
    return f"{spaced(subject.name)}. {' '.join(telling)}"[:EXCERPT_LENGTH]


def _opening[T](subject: Subject[T], common: set[str]) -> str:
    lines = (line.strip("# ") for line in subject.body.splitlines() if line not in common)
    prose = (line for line in lines if sum(map(str.isdigit, line)) < 5)
    return " ".join(dict.fromkeys([spaced(subject.name), *prose]))[:OPENING_LENGTH]
