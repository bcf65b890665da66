"""The controls that a site map shows to be worth trying, each with a route to it."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from explorer.survey import only_shows
from webagent.language.acts import CONFIRMING, DISMISSAL, MORE_TO_DO, ONWARD, UNDOING, leading_verb
from webagent.language.words import content_stems
from webagent.pages import canonical, path_kind, without_numbers
from webagent.reading.layout import page_name
from webagent.site_map import Attempt, Move, Place, SiteMap

LONGEST_ROUTE = 12
MOST_JOBS = 2
"""A route may do one job to make another possible, as a booking must be made to be cancelled."""
LONGEST_APPROACH = 3
AGAIN = " again"
SAMPLES = 4
WIDESPREAD = 5
RARE = 6
PAGES_REVISITED = 1
VAGUE = content_stems("your product item new page account")
SEEKING = re.compile(r"search|filter|go\b|generate|download|export", re.IGNORECASE)
REHEARSAL = re.compile(r"preview.*|.* and (?:continue|add|edit).*|review changes", re.IGNORECASE)
"""A lesser twin of a form's main button."""
EMPTINESS = re.compile(r"\b(?:is empty|(?:have|are) no|(?:not|n['’]t) have any)\b|^No \w+", re.M)


class Promise:
    """What each trait adds to an opening's promise."""

    CONTINUES_A_JOB, ACTS, UNFOLDS_A_FORM, IS_NO_LINK = 2.0, 1.5, 1.4, 0.5
    LINKED_FROM_HOME, PER_LOG_OF_RECORDS = 1.2, 0.35
    REHEARSES, SEARCHES, UNDOES = -3, -1.5, -0.7  # what is deleted may stay so
    PER_LEVEL, PER_MOVE, PER_TRY_ON_ITS_KIND = -0.15, -0.05, -0.07


@dataclass(frozen=True)
class Opening:
    key: str
    """The same wherever one kind of control is met on one kind of page."""
    origin: str
    route: tuple[Move, ...]
    promise: float


def openings_of(site_map: SiteMap) -> list[Opening]:
    """The best way to each kind of control."""
    chart = _Chart(site_map)
    best: dict[str, Opening] = {}
    for opening in (*chart.on_pages(), *chart.after_attempts()):
        if opening.key not in best or opening.promise > best[opening.key].promise:
            best[opening.key] = opening
    return list(best.values())


def _key(kind: str, move: Move) -> str:
    return json.dumps([kind, move.role, move.name, move.fields], ensure_ascii=False)


def _is_much_like(move: Move, other: Move) -> bool:
    """Records of one kind differ a little in their forms, which makes those no new forms."""
    mine, theirs = set(move.fields), set(other.fields)
    alike = len(mine ^ theirs) < len(mine & theirs) and len(mine) < 2 * len(theirs)
    return move.name == other.name and alike


def _commits(move: Move) -> bool:
    return bool(leading_verb(move.name) or CONFIRMING.match(move.name) or len(move.fields) > 1)


class _Chart:
    def __init__(self, site_map: SiteMap) -> None:
        self._map = site_map
        self._home = next(iter(site_map.places), "")
        self._offers: dict[str, dict[Move, list[Place]]] = defaultdict(lambda: defaultdict(list))
        for kind, places in site_map.kinds().items():
            for place in sorted(places, key=lambda each: each.address != canonical(each.address)):
                for move in place.offers:
                    self._offers[kind][move].append(place)
        self._read = Counter(map(site_map.kind_of, site_map.places))
        self._spread = Counter(move for offers in self._offers.values() for move in offers)
        tried = [attempt for attempt in site_map.attempts if attempt.route]
        self._tried = tried
        self._tries = Counter(attempt.lead.removesuffix(AGAIN) for attempt in site_map.attempts)
        self._sent: dict[str, list[Move]] = defaultdict(list)
        for attempt in tried:
            if attempt.jobs and attempt.outcome in ("wrote", "held") and not attempt.unfinished:
                self._sent[site_map.kind_of(attempt.address)].append(attempt.route[-1])
        self._unfinished = {attempt.lead for attempt in site_map.attempts if attempt.unfinished}
        self._effort = Counter(site_map.kind_of(attempt.address) for attempt in tried)
        self._idle = {
            attempt.route[-1]
            for attempt in tried
            if attempt.outcome in ("nothing", "revealed") and not (attempt.offers or attempt.jobs)
        }
        addresses = {canonical(address) for address in site_map.links}
        self._sizes = Counter(map(site_map.kind_of, addresses))
        self._linked = {path_kind(e) for e in site_map.links if only_shows(e, "")}

    def on_pages(self) -> Iterator[Opening]:
        for kind, offers in self._offers.items():
            for move, places in offers.items():
                place = places[0]
                # A link that few of many pages have is their content, such as a table of contents.
                rare = len(places) == 1 < self._read[kind] or RARE * len(places) < self._read[kind]
                if move.role == "link" and rare and not (_commits(move) and move.leads_to):
                    continue
                if not (self._is_furniture(move, place) or self._is_shortcut(move, place)):
                    # A second try takes another record, as the first may have been a poor one.
                    others = places[self._tries[_key(kind, move)] :] or places
                    ways = [self._approach(each.address) for each in others[:SAMPLES]]
                    origin, approach = min(ways, key=lambda way: way[0] != canonical(way[0]))
                    if origin != canonical(origin):
                        continue
                    depth = origin.strip("/").count("/") + len(approach)
                    bonus = self._weight(origin) + Promise.PER_LEVEL * depth
                    bonus -= move in place.repeated
                    # Beside a record's form, a link that goes nowhere opens a further part of it.
                    unfolds = move.role == "link" and not move.leads_to and not approach
                    edits = len(places) > 1 and any(
                        each.fields[1:] or _commits(each) for each in offers
                    )
                    bonus += Promise.UNFOLDS_A_FORM * (unfolds and edits and "*" in kind)
                    yield from self._opening(kind, origin, (*approach, move), bonus)

    def after_attempts(self) -> Iterator[Opening]:
        for attempt in self._tried:
            if len(attempt.route) == LONGEST_ROUTE or attempt.jobs >= MOST_JOBS:
                continue
            kind = self._map.kind_of(attempt.destination)
            half_done = any(each.fields or _commits(each) for each in attempt.route)
            for move in attempt.offers:
                known = move in self._offers.get(kind, ()) or move.leads_to in self._linked
                if DISMISSAL.fullmatch(move.name) and attempt.route[-1].role:
                    continue
                if move.leads_to == path_kind(attempt.destination):
                    continue  # it only sorts or pages these results
                if self._spread[move] >= WIDESPREAD and not _commits(move):
                    continue
                if not known or (move.leads_to and MORE_TO_DO.fullmatch(move.name)):
                    goes_on = bool(_commits(move) or move.fields or ONWARD.search(move.name))
                    bonus = Promise.CONTINUES_A_JOB * (
                        half_done and not attempt.jobs and (goes_on or bool(move.leads_to))
                    )
                    bonus += (
                        self._weight(attempt.origin)
                        + bool(attempt.jobs and move.leads_to)
                        + Promise.PER_MOVE * len(attempt.route)
                    )
                    yield from self._opening(kind, attempt.origin, (*attempt.route, move), bonus)
            if attempt.outcome == "wrote" and attempt.jobs:
                for place in self._perhaps_filled(attempt):
                    route = (*attempt.route, Move(name=place.address))
                    yield from self._opening(
                        attempt.control, attempt.origin, route, 1 + self._weight(attempt.origin)
                    )

    def _opening(
        self, kind: str, origin: str, route: tuple[Move, ...], bonus: float
    ) -> Iterator[Opening]:
        move = route[-1]
        lesser = (REHEARSAL.fullmatch(move.name) and len(route) > 1) or any(
            _is_much_like(move, sent) for sent in self._sent[kind]
        )
        if not lesser and (move.fields or move not in self._idle):
            acts = bool(move.fields or _commits(move) or ONWARD.search(move.name))
            promise = bonus + Promise.ACTS * acts + Promise.IS_NO_LINK * (move.role != "link")
            promise += Promise.PER_TRY_ON_ITS_KIND * self._effort[kind]
            promise += Promise.UNDOES * bool(UNDOING.match(move.name))
            promise += Promise.SEARCHES * (bool(SEEKING.match(move.name)) and origin != self._home)
            promise += Promise.REHEARSES * bool(REHEARSAL.fullmatch(move.name))
            key = _key(kind, move)
            if not self._tries[key]:
                yield Opening(key, origin, route, promise)
            elif key in self._unfinished and self._tries[key] == 1:
                yield Opening(f"{key}{AGAIN}", origin, route, promise - 1)

    def _weight(self, origin: str) -> float:
        """Many records make the controls of their pages the heart of a site, as does the menu."""
        at_hand = any(
            source.address == self._home for source, _ in self._map.links.get(origin, {}).values()
        )
        records = math.log1p(self._sizes[self._map.kind_of(origin)])
        return max(Promise.LINKED_FROM_HOME * at_hand, Promise.PER_LOG_OF_RECORDS * records)

    def _is_furniture(self, move: Move, place: Place) -> bool:
        """Whether the page that first led here has it too, as with a menu or a search box."""
        if self._spread[move] >= WIDESPREAD and not _commits(move):
            first = next(offers[move][0] for offers in self._offers.values() if move in offers)
            return place is not first
        parent = self._parent(place.address)
        if parent is None or self._map.kind_of(parent.address) == self._map.kind_of(place.address):
            return False
        own = leading_verb(move.name) and self._map.shows_records(self._map.kind_of(place.address))
        return move in parent.offers and move not in parent.repeated and not own

    def _is_shortcut(self, move: Move, place: Place) -> bool:
        """Whether it does for each row what the row's own page offers."""
        kinds = {self._map.kind_of(link.address) for link in place.links}
        return move in place.repeated and any(
            move in self._offers.get(kind, ()) and move not in self._offers[kind][move][0].repeated
            for kind in kinds
        )

    def _parent(self, address: str) -> Place | None:
        if address == self._home:
            return None
        sources = (source.address for source, _ in self._map.links.get(address, {}).values())
        return next((self._map.places[each] for each in sources if each in self._map.places), None)

    def _approach(self, address: str) -> tuple[str, tuple[Move, ...]]:
        """Begin on a record's own page, and take such links as "Edit" from there."""
        route: tuple[Move, ...] = ()
        while len(route) < LONGEST_APPROACH and self._map.links.get(address):
            kind = self._map.kind_of(address)
            if "*" not in kind or self._map.shows_records(kind):
                break
            source, link = next(iter(self._map.links[address].values()))
            move = Move(role="link", name=without_numbers(link.name), leads_to=path_kind(address))
            opening = source.route if isinstance(source, Attempt) else ()
            address = source.origin if isinstance(source, Attempt) else source.address
            route = (*opening, move, *route)
        return address, route

    def _perhaps_filled(self, attempt: Attempt) -> list[Place]:
        """Pages that said they were empty, and speak of what the attempt did."""
        done = content_stems(attempt.said) - VAGUE
        scored = [
            (len(done & content_stems(f"{page_name(place)} {line}")), place.address, place)
            for place in self._map.places.values()
            if "*" not in self._map.kind_of(place.address) and "?" not in place.address
            for line in place.text.splitlines()
            if EMPTINESS.search(line)
        ]
        best = sorted(scored, key=lambda each: -each[0])[:PAGES_REVISITED]
        return [place for shared, _, place in best if shared]
