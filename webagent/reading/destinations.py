"""Which page a request to see one means."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from envs.addresses import looks_destructive
from webagent.models.encoder import RELATED, likeness
from webagent.pages import path_kind
from webagent.reading.atlas import Atlas
from webagent.reading.criteria import Criteria
from webagent.reading.filters import filtered_list
from webagent.reading.layout import page_name, page_of
from webagent.reading.lines import AUTHOR
from webagent.reading.passages import is_personal
from webagent.reading.places import filters_of
from webagent.reading.question import Question, asks_for_change
from webagent.reading.ranking import FITS, MARGIN, Subject, rank, share_named
from webagent.reading.rows import ANY_ROW
from webagent.reading.terms import content_roots, coverage, roots, spaced, terms_of
from webagent.site_map import Place

FITS_A_LIST = 0.45
"""Lower than for a record: a list is often described by what is in it."""
BACKSTAGE = re.compile(r"/(?:admin|dashboard|manage)\w*/.")
SURE = 1.0
SEVERAL = re.compile(r"\b(?:[a-z]{2,}[^su\W]s|gear|stuff|everything|all|list|backlog)\b(?<!this)")
JUST_ONE = re.compile(
    r"^(?:the|that|a)\s(?:[\w-]+\s){0,4}?(?:ticket|issue|bug|thread|topic|post)\b"
)
PAGE_WORDS = re.compile(
    r"\b(?:(?:wiki|member|product) )?(?:page|section|category|listing|department|and such)\b"
)
LINKED = re.compile(r"(?:the )?(?P<noun>\w+) (?:that|which|of|for) (?P<record>.+)")
TITLED = re.compile(r"(?:the )?(?:\w+ )?(?:called |named |titled )?[\"“](?P<title>.+)[\"”]")


def titled_address(description: str, atlas: Atlas) -> str | None:
    """The page whose name is just what is said."""
    quoted = TITLED.fullmatch(description)
    words = content_roots(quoted["title"] if quoted else PAGE_WORDS.sub("", description))
    named = [place for place in atlas.places if content_roots(page_name(place)) == words]
    if not quoted and Question.of(description).is_personal:
        named = [place for place in named if is_personal(page_of(place))]
    elif not quoted:
        named = [place for place in named if not filters_of(place.address)]
    return min(named, key=_obscurity).address if named and words else None


def question_for(description: str, atlas: Atlas) -> str | None:
    """If the page is known by its place in a list or by a record's link, the question to ask."""
    criteria = Criteria.of(description)
    description = " ".join(PAGE_WORDS.sub("", description).split())
    if criteria.extreme or criteria.limits:
        return f"Which is {description}?"
    if (match := LINKED.fullmatch(description)) is None:
        return None
    records = (page_of(place) for place, _ in atlas.rank(match["record"]).scored[:3])
    facts = (fact for page in records for entry in page.sections for fact in entry.facts)
    is_field = any(f.link and coverage(terms_of(match["noun"]), roots(f.label)) for f in facts)
    return f"Which {match['noun']} is {match['record']}?" if is_field else None


def filtered_address(description: str, atlas: Atlas) -> str | None:
    """The address of a list that holds just what is described."""
    if not SEVERAL.search(description) or JUST_ONE.search(description):
        return None
    if (found := filtered_list(Question.of(description), atlas)) is None:
        return None
    telling = (term for term in found.unused if term.is_name or term.weight > 0.5)
    return found.address if all(term.credit(roots(ANY_ROW)) for term in telling) else None


def reread_address(description: str, atlas: Atlas, within: str) -> str | None:
    """A page below `within` that the reranker clearly takes for the one described."""
    question = Question.of(description)
    place = None if question.is_personal else atlas.reread(PAGE_WORDS.sub("", description))
    if not place or filters_of(place.address) or not place.address.startswith(within):
        return None
    is_named = coverage(question.terms, roots(page_name(place))) or within == "/"
    has_names = all(term.credit(roots(place.text)) for term in question.terms if term.is_name)
    is_public = not BACKSTAGE.match(place.address) or within != "/"
    is_whole = (above := atlas.place(within)) and share_named(question.terms, page_name(above)) == 1
    is_narrower = not is_whole or len(question.terms) > 2
    return place.address if is_named and has_names and is_public and is_narrower else None


def wanted_view(description: str, place: Place) -> str | None:
    """Another view of this very page, such as its history, whose link the description names."""
    path, own = urlsplit(place.address).path, roots(page_name(place))
    left = [term for term in terms_of(description) if not term.credit(own)]
    said = frozenset().union(*(term.kin for term in left))
    views = (link for link in place.links if link.address.startswith(f"{path}?"))
    named = {each.address for each in views if frozenset() < content_roots(each.name) <= said}
    return named.pop() if len(named) == 1 and not urlsplit(place.address).query else None


def described_address(description: str, atlas: Atlas, *, is_list: bool = False) -> str | None:
    """The mapped page, or the link, that the description fits."""
    question = Question.of(description)
    description = PAGE_WORDS.sub("", description)
    subjects = list(_lists(atlas) if is_list else _pages(description, atlas))
    subjects = [each for each in subjects if page_name(each.thing)]
    if re.search(r"\bmy\b", description):
        subjects = [each for each in subjects if is_personal(page_of(each.thing))] or subjects
    scores = {
        place: score + _suitability(question, place)
        for place, score in reversed(rank(description, subjects).scored[:20])
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] < (FITS_A_LIST if is_list else FITS - MARGIN):
        return None
    runner_up = max((score for place, score in scores.items() if place != best), default=0)
    is_thin = scores[best] - runner_up < MARGIN / 2
    is_thin |= likeness(description, [spaced(page_name(best))]) < RELATED
    if not is_list and scores[best] < SURE and is_thin:
        return None  # to open a wrong page and say so is worse than to find none
    if is_list and not coverage(terms_of(description), roots(page_name(best))):
        # Who meant the wider list would have called it by its name.
        within = (
            p for p in scores if scores[p] > scores[best] - 2 * MARGIN and _is_within(p, best)
        )
        best = max(within, key=scores.__getitem__, default=best)
    return best.address


def _lists(atlas: Atlas) -> Iterator[Subject[Place]]:
    for place in atlas.places:
        if names := _row_names(place):
            yield Subject(place, page_name(place), "\n".join(names))


def _pages(description: str, atlas: Atlas) -> Iterator[Subject[Place]]:
    terms = terms_of(description)
    for place in atlas.places:
        *_, record, aspect = ["", "", *urlsplit(place.address).path.strip("/").split("/")]
        is_aspect = aspect.isalpha() and "*" in path_kind(record)  # /desk-lamp-3/reviews
        slug = re.sub(r"[\W\d_]+", " ", record).strip()
        name = f"{slug} {aspect}" if is_aspect and slug else page_name(place)
        yield Subject(place, name, atlas.body(place))
    for link in atlas.links:
        is_named = sum(term.root in roots(link.name) for term in terms) * 2 >= len(terms)
        if is_named and not (
            asks_for_change(link.name) or looks_destructive(link.address, link.name)
        ):
            place = atlas.place(link.address) or Place(address=link.address, title=link.name)
            yield Subject(place, link.name)


def _row_names(place: Place) -> list[str]:
    lists = (rows for key, rows in page_of(place).lists.items() if len(rows) > 1 and key != AUTHOR)
    return [row.name for rows in lists for row in rows if row.link]


def _is_within(place: Place, other: Place) -> bool:
    return set(_row_names(place)) < set(_row_names(other))


def _suitability(question: Question, place: Place) -> float:
    """For being in the part of the site that is named, and the user's own if that is asked for."""
    area = roots(path_kind(place.address).strip("/").partition("/")[0])
    ownership = (0.25 if question.is_personal else -0.1) * is_personal(page_of(place))
    return 0.15 * bool(coverage(question.terms, area)) + ownership - _obscurity(place)


def _obscurity(place: Place) -> float:
    """Of pages that fit alike, the one meant is mapped, unfiltered and near the top of the site."""
    depth = place.address.strip("/").count("/")
    backstage = bool(BACKSTAGE.match(place.address))
    return (
        0.15 * backstage
        + 0.01 * depth
        + 0.1 * bool(filters_of(place.address))
        + 0.1 * (not place.text)
    )
