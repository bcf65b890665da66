"""Find the record that a goal is about, among those that the site map knows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from envs import Observation
from webagent.language.words import CLAUSE, QUOTED, WORD, Span, find, is_content, mentions, plain
from webagent.models.encoder import RELATED
from webagent.pages import without_numbers
from webagent.reading.layout import page_name
from webagent.reading.ranking import MARGIN, RECORDS, Ranking, rank_places, reread, subject_of
from webagent.reading.terms import content_roots, root, roots
from webagent.routines.plan import Ambiguous, Declined
from webagent.site_map import Place

CERTAIN, VOUCHED, CLEARLY = 2.0, 1.2, 0.9
PLAIN_LEAD = 0.6
"""With such a lead, loading the reranker would only cost time."""
FEW_SECTIONS = 20
PLAUSIBLE = 3


@dataclass(frozen=True)
class Sighting:
    """The record that a goal most likely names, and the words with which it does."""

    place: Place
    spans: tuple[Span, ...]
    score: float
    scored: tuple[tuple[Place, float], ...] = ()
    """All the records of its kind, best first, unless the goal gives a number that none has."""
    is_vouched: bool = False
    """Whether a second reading has singled it out."""

    @property
    def is_by_number(self) -> bool:
        return self.score == CERTAIN and any(span.text.isdigit() for span in self.spans)


def sight(
    goal: str, ignored: Sequence[Span], records: Sequence[Place], noun: str
) -> Sighting | None:
    """A first look, before it is known which of the goal's words are values."""
    quotes = find(QUOTED, goal)
    for quote in quotes:
        named = [place for place in records if _words(page_name(place)) == _words(quote.text)]
        if len(named) == 1:
            return Sighting(named[0], (quote,), CERTAIN)
    references = [each for each in _references(goal, records, noun) if not each.overlaps(quotes)]
    for reference in references:
        numbered = [e for e in records if _number_of(e) == reference.text.lstrip("#")]
        if len(numbered) == 1:
            return Sighting(numbered[0], (reference,), CERTAIN)
    words = [
        w for w in find(WORD, goal) if not (w.overlaps([*ignored, *quotes]) or w.text.isdigit())
    ]
    if not (ranking := _best_ranking(goal, words, records)).scored:
        return None
    place, score = ranking.scored[0]
    return Sighting(place, _naming(goal, words, place), score, () if references else ranking.scored)


def looked_at_again(goal: str, sightings: dict[str, Sighting]) -> dict[str, Sighting]:
    """Where the words leave doubt, the record that the reranker clearly prefers takes over."""
    if any(each.score == CERTAIN for each in sightings.values()):
        return sightings
    scored = sorted((pair for e in sightings.values() for pair in e.scored), key=lambda p: -p[1])
    unquoted = " ".join(QUOTED.sub("", goal).replace('""', "").split())
    subjects = [subject_of(place) for place, _ in scored]
    rivals = (score for place, score in scored if page_name(place) != subjects[0].name)
    is_plain = scored and scored[0][1] >= max(VOUCHED, next(rivals, 0) + PLAIN_LEAD)
    if not (best := subjects[0] if is_plain else reread(unquoted, subjects)):
        return sightings
    words = [word for word in find(WORD, goal) if not word.overlaps(find(QUOTED, goal))]
    vouched = {}
    for kind, sighting in sightings.items():
        same = [pair for pair in sighting.scored if page_name(pair[0]) == best.name]
        if len(same) == 1:
            place, score = same[0]
            spans = sighting.spans if place is sighting.place else _naming(goal, words, place)
            vouched[kind] = Sighting(place, spans, max(score, VOUCHED), sighting.scored, True)
    return sightings | vouched


def _naming(goal: str, words: Sequence[Span], record: Place) -> tuple[Span, ...]:
    title = content_roots(page_name(record))
    spans = mentions(goal, page_name(record).strip("#0123456789 ()"))[:1]
    return tuple(spans or (word for word in words if root(word.text) in title))


def identify(description: str, records: Sequence[Place], words: Sequence[Span] = ()) -> Place:
    """The one record that the text describes, or those of its words that are given."""
    exact = [e for e in records if description in (e.address, page_name(e))]
    if len(exact) == 1:
        return exact[0]
    words = words or find(WORD, description)
    ranking = _best_ranking(description, words, records)
    if ranking.best and _is_firm(ranking, words):
        return ranking.best
    said = " ".join(word.text for word in words if is_content(word.text))
    if singled := _singled_out(words, ranking):
        return singled
    if ranking.fitting[1:]:
        raise Ambiguous(ranking.fitting)
    raise Declined(f"I did nothing: I know of nothing here that is “{said}”.")


def pick(answer: str, rivals: Sequence[Place]) -> Place:
    """The one of several records that the user's answer names."""
    shared = frozenset.intersection(*(roots(page_name(each)) for each in rivals))
    named = [each for each in rivals if (roots(page_name(each)) - shared) & content_roots(answer)]
    return named[0] if len(named) == 1 else identify(answer, rivals)


def home_for(goal: str, records: Sequence[Place], words: Sequence[Span]) -> Place:
    """Where a new thing belongs. Among a few sections, the nearest in meaning will do."""
    try:
        return identify(goal, records, words)
    except Declined:
        if not 1 < len(records) <= FEW_SECTIONS or any(w.text.istitle() for w in words if w.start):
            raise
        said = " ".join(word.text for word in words)
        (best, score), (_, second), *_ = scored = rank_places(said, records).scored
        if score >= RELATED and score - second >= MARGIN:
            return best
        raise Ambiguous(tuple(e for e, _ in scored)) from None


def as_spelt_in(records: Sequence[Place], name: str) -> str:
    """A name in the letter case that the site mostly gives it."""
    pattern = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE)
    spellings = Counter(each for place in records for each in pattern.findall(place.text))
    return next((spelling for spelling, _ in spellings.most_common(1)), name)


def is_about(seen: Observation, record: Place) -> bool:
    """Whether the page still has most of the words by which the record is known."""
    name = content_roots(page_name(record))
    return 2 * len(name & content_roots(f"{seen.title} {' '.join(seen.headings)}")) >= len(name)


def _words(text: str) -> list[str]:
    return [plain(word) for word in WORD.findall(text)]


def _best_ranking(text: str, words: Sequence[Span], records: Sequence[Place]) -> Ranking[Place]:
    """By all the words or, as a goal also says why and how, by a clause that clearly names one."""

    def by(some: Iterable[Span]) -> Ranking[Place]:
        return rank_places(" ".join(word.text for word in some), records)

    whole = by(words)
    clauses = [[word for word in words if word.overlaps([each])] for each in find(CLAUSE, text)]
    clauses = [each for each in clauses if any(is_content(word.text) for word in each)]
    if whole.best or len(clauses) < 2:
        return whole
    clear = [each for each in map(by, clauses) if each.best and each.scored[0][1] >= CLEARLY]
    return clear[0] if len({each.scored[0][0].address for each in clear}) == 1 else whole


def _singled_out(words: Sequence[Span], ranking: Ranking[Place]) -> Place | None:
    """In a wordy goal: the one record with two of its words in its name, or with its names."""
    said = {root(word.text) for word in words if is_content(word.text)} - roots(RECORDS)
    names = {root(word.text) for word in words if word.start and word.text[0].isupper()} & said
    places = [place for place, _ in ranking.scored]

    def evidence(place: Place) -> int:
        in_title = said & content_roots(page_name(place))
        in_text = names - in_title if names <= roots(place.text) else set()
        return len(in_title) + len(in_text)

    bearers = [place for place in places if names and names <= roots(place.text)]
    if len(bearers) == 1 and bearers[0] in places[:PLAUSIBLE] and not ranking.fitting:
        return bearers[0]
    best, second, *_ = [*sorted(map(evidence, places), reverse=True), 0, 0]
    leader = next((place for place in places[:PLAUSIBLE] if evidence(place) == best), None)
    return leader if best > max(1, second) else None


def offers(place: Place, control: str) -> bool:
    """Whether the page has the control, as far as is known."""
    shown = [move.name for move in place.offers] + [link.name for link in place.links]
    return not shown or without_numbers(control) in map(without_numbers, shown)


def with_namesakes(records: Sequence[Place], others: Iterable[Place]) -> list[Place]:
    """A record's form says less of it than the page that shows it, so both describe it."""
    more = {page_name(each): each.text for each in others}
    return [
        each.model_copy(update={"text": f"{each.text}\n{more[page_name(each)]}"})
        if page_name(each) in more
        else each
        for each in records
    ]


def variants_of(record: Place, records: Sequence[Place]) -> list[Place]:
    """The records that are named as it is, with something after: its sizes or editions."""
    return [each for each in records if page_name(each).startswith(f"{page_name(record)} ")]


def _is_firm(ranking: Ranking[Place], words: Sequence[Span]) -> bool:
    """One shared word is too little to change a record on, unless the rest agrees."""
    place, score = ranking.scored[0]
    shared = content_roots(page_name(place)) & {root(word.text) for word in words}
    return score >= CLEARLY or len(shared) > 1


def _references(goal: str, records: Sequence[Place], noun: str) -> list[Span]:
    """Numbers that may name a record, where records are numbered. Elsewhere they are values."""
    if 2 * sum(bool(_number_of(place)) for place in records) <= len(records):
        return []
    lead = rf"#|\b(?:no\.|number|{re.escape(noun)})\s#?"
    found = re.finditer(rf"(?:{lead})(\d+)\b(?![.,]\d)|(?<![\w$€£.,])(\d{{5,}})\b", goal, re.I)
    return [Span(m.start(m.lastindex or 0), m.end(), m[m.lastindex or 0]) for m in found]


def _number_of(record: Place) -> str:
    return next(iter(re.findall(r"\d+", page_name(record))), "")
