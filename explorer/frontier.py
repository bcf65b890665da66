"""What is still untried on a site, and which of it to go after next."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

from explorer.openings import Opening, openings_of
from explorer.survey import only_shows
from explorer.values import SHOWN_CODE, asks_only_for_code
from webagent.memory.findings import Findings
from webagent.pages import canonical
from webagent.reading.places import next_page
from webagent.settings import learning_seed
from webagent.site_map import Move, Place, SiteMap

START = ""
"""The address of the start page, before it is known."""
BATCH = 12
SAMPLES = 2
"""Pages of a kind that are read before any control is tried, to tell what the kind has."""
VIEWS = 6
"""How many sorted or filtered copies of a kind of page are worth reading."""
VIEW_RANK, NEXT_PAGES_PER_RANK = 5, 10
"""Pages are read by rank. Below 1 are the first few of a new kind."""
RECORDS_CARRIED = 30
ROTA = ("try", "try", "visit", "try", "ask", "visit", "try", "try", "visit")
COMMAND = re.compile(r"=[^*]")
"""In a kind of page, it marks another view of a record, such as its history."""
DOWNLOAD = re.compile(r"\.(?:png|gif|jpe?g|svg|pdf|zip|csv|xml|rss|ics)(?:$|\?)|[?&]format=")


@dataclass(frozen=True)
class Lead:
    """Pages to read, a route to take from one, or a page to ask questions of."""

    key: str
    address: str
    seed: int
    visits: tuple[str, ...] = ()
    route: tuple[Move, ...] = ()
    records: tuple[Place, ...] = ()
    """Other pages of the address's kind."""
    families: frozenset[str] = frozenset()
    learnt: frozenset[str] = frozenset()
    """The workflows that need no more demonstrations."""
    codes: tuple[str, ...] = ()
    """Codes that the site's pages show, if the route has a field for one."""


@dataclass(frozen=True)
class Coverage:
    kinds: int = 0
    pages: int = 0
    tried: int = 0
    untried: int = 0


class Frontier:
    """All of it follows from the site map, so a resumed job goes on where the last one ended."""

    def __init__(self, site_map: SiteMap, learnt: Iterable[str], random: Random) -> None:
        self.site_map = site_map
        self.coverage = Coverage()
        self._learnt = set(learnt)
        self._random = random
        self._taken = {attempt.lead for attempt in site_map.attempts}
        self._turn = 0
        self._survey()

    def next(self) -> Lead | None:
        """Claim a lead. New kinds of page come first; then trying, reading and asking alternate."""
        self._turn += 1
        makers = {"try": self._try, "visit": self._visit, "ask": self._ask}
        order = [makers[ROTA[self._turn % len(ROTA)]], *makers.values()]
        lead = self._visit(only_new=True) or next(filter(None, (make() for make in order)), None)
        if lead:
            self._taken |= {lead.key, *map(visit_key, lead.visits)}
        return lead and replace(lead, families=self.site_map.kind_of.families)

    def absorb(self, findings: Findings) -> None:
        self.site_map.add(findings.places, findings.attempts)
        self._learnt |= {each.workflow for each in findings.demonstrations if each.routine}
        self._survey()

    def _survey(self) -> None:
        self._kinds = self.site_map.kinds()
        self._openings = [e for e in openings_of(self.site_map) if e.key not in self._taken]
        tried = sum(bool(attempt.route) for attempt in self.site_map.attempts)
        pages = len(self.site_map.places)
        self.coverage = Coverage(len(self._kinds), pages, tried, len(self._openings))

    def _visit(self, only_new: bool = False) -> Lead | None:
        ranked = sorted(self._unread(), key=lambda each: each[0])
        addresses = [address for rank, address in ranked if rank < 1 or not only_new][:BATCH]
        if not self.site_map.places and visit_key(START) not in self._taken:
            addresses = [START]
        if not addresses:
            return None
        return Lead(visit_key(addresses[0]), addresses[0], self._seed(), tuple(addresses))

    def _unread(self) -> Iterator[tuple[float, str]]:
        """Addresses, each with a rank that grows with how many like it come before it."""
        site_map, alike = self.site_map, defaultdict(list)
        later = set(map(next_page, site_map.places.values()))
        for address in {**site_map.places, **site_map.links}:
            names = site_map.links.get(address, ())
            if address in site_map.places or _is_page(address, names):
                copy = address != canonical(address) and address not in later
                alike[site_map.kind_of(address), copy, address in later].append(address)
        for (kind, copy, paged), addresses in alike.items():
            unread = [
                a for a in addresses if a not in site_map.places and visit_key(a) not in self._taken
            ]
            of_records = not COMMAND.search(kind) and site_map.shows_records(kind)
            worthwhile = paged or "*" not in kind or of_records
            limit = VIEWS if copy else len(addresses) if worthwhile else SAMPLES
            first = len(addresses) - len(unread)
            if not paged:  # neighbours in a list are often alike
                unread = self._random.sample(unread, min(len(unread), BATCH))
            for number, address in enumerate(unread[: max(0, min(BATCH, limit - first))], first):
                if copy:
                    is_new = kind not in self._kinds and not number
                    yield (0 if is_new else VIEW_RANK * (number + 1)), address
                elif paged:
                    yield 1 + number / NEXT_PAGES_PER_RANK, address
                else:
                    yield number / SAMPLES / (1 + worthwhile), address

    def _try(self) -> Lead | None:
        free = (each for each in self._openings if each.key not in self._taken)
        if (best := max(free, key=lambda each: each.promise, default=None)) is None:
            return None
        return Lead(
            best.key,
            best.origin,
            self._seed(),
            route=best.route,
            records=self._others(best),
            learnt=frozenset(self._learnt),
            codes=self._codes(best.route[-1]),
        )

    def _codes(self, move: Move) -> tuple[str, ...]:
        if not asks_only_for_code(move.fields):
            return ()
        texts = (place.text for place in self.site_map.places.values())
        return tuple(dict.fromkeys(code for text in texts for code in SHOWN_CODE.findall(text)))

    def _others(self, opening: Opening) -> tuple[Place, ...]:
        """Records on which the same route can begin."""
        first = opening.route[0]
        places = [
            place
            for place in self._kinds.get(self.site_map.kind_of(opening.origin), [])
            if place.address == canonical(place.address) != opening.origin
            if first.name in [e.name for e in place.offers] + [e.name for e in place.links]
        ]
        return tuple(self._random.sample(places, min(len(places), RECORDS_CARRIED)))

    def _ask(self) -> Lead | None:
        def is_content(kind: str, place: Place) -> bool:
            listed = "*" not in kind or self.site_map.shows_records(kind)
            return listed and place.address == canonical(place.address)

        for kind, places in sorted(self._kinds.items(), key=lambda each: -len(each[1])):
            plain = [place for place in places if is_content(kind, place)]
            if plain and (key := f"ask {kind}") not in self._taken:
                known = self._random.sample(plain, min(len(plain), RECORDS_CARRIED))
                return Lead(key, known[0].address, self._seed(), records=tuple(known))
        return None

    def _seed(self) -> int:
        return learning_seed(self._random)


def _is_page(address: str, names: Iterable[str]) -> bool:
    return not DOWNLOAD.search(address) and all(only_shows(address, name) for name in names)


def visit_key(address: str) -> str:
    return f"visit {address}"
