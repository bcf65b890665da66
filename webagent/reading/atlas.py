"""A site map arranged for look-ups: where on the site a question is likely to be answered."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from webagent.reading.answers import answer_from
from webagent.reading.layout import Page, page_name, page_of
from webagent.reading.passages import Answer, is_personal
from webagent.reading.places import MARKED, list_address, next_page, unmarked
from webagent.reading.question import Question
from webagent.reading.ranking import Ranking, Subject, rank, reread, weighed
from webagent.reading.tally import fitting_selections, is_about_rows
from webagent.reading.terms import coverage, roots
from webagent.site_map import Link, Place, SiteMap

SHORTLIST = 24
MOST_PAGES = 12
"""Of one list."""
SIGNED_IN = re.compile(
    r"(?i:(?:logged|signed) in as|welcome(?: back)?,?(?! to)|hello,) ([\w.@-]+(?: [A-Z][a-z]+$)?)",
    re.MULTILINE,
)


class Atlas:
    def __init__(self, site_map: SiteMap) -> None:
        self._places = site_map.places

    @cached_property
    def places(self) -> list[Place]:
        """One for each page, however many ways it was sorted or paged."""
        by_length = sorted(self._places.values(), key=lambda place: -len(place.address))
        return list({list_address(place.address): place for place in by_length}.values())

    @cached_property
    def links(self) -> list[Link]:
        named = {(link.name, link.address): link for p in self.places for link in p.links}
        return list(named.values())

    def place(self, address: str) -> Place | None:
        return self._places.get(address)

    @cached_property
    def user(self) -> str:
        """The name by which the site greets whoever is signed in."""
        heads = (MARKED.sub(r"\n\1\n", place.text[:600]) for place in self.places)
        names = Counter(name for head in heads for name in SIGNED_IN.findall(head))
        return max(names, key=names.__getitem__, default="")

    @cached_property
    def furniture(self) -> frozenset[str]:
        """Lines that so many pages have that they say nothing of any."""
        lines = Counter(line for p in self.places for line in set(unmarked(p.text).splitlines()))
        return frozenset(line for line, n in lines.items() if n > max(5, len(self.places) / 4))

    def question(self, text: str) -> Question:
        """The question, with less weight on words that are all over this site."""
        question = Question.of(text)
        return replace(question, terms=tuple(weighed(question.terms, self._subjects)))

    def rank(self, description: str) -> Ranking[Place]:
        return rank(description, self._subjects)

    def reread(self, description: str) -> Place | None:
        """The page that the reranker clearly prefers."""
        subjects = {each.thing.address: each for each in self._subjects}
        ranked = [subjects[place.address] for place, _ in self.rank(description).scored]
        best = reread(description, ranked)
        return best.thing if best else None

    def answer(self, question: Question) -> Answer | None:
        """What the site said when it was mapped."""
        by_meaning = [place for place, _ in self.rank(question.text).scored]
        by_words = sorted(self._subjects, key=lambda s: -coverage(question.terms, roots(s.body)))
        shortlist = [*by_meaning[:SHORTLIST], *(subject.thing for subject in by_words[:SHORTLIST])]
        near = [self._whole(place) for place in dict.fromkeys(shortlist)]
        return answer_from(question, near, self.lists(question), self.user, self.furniture)

    def likeliest(self, question: Question) -> list[str]:
        """The few pages that could have an answer now, though they had none when mapped."""
        fitting = list(self.rank(question.text).fitting[:1])
        if question.is_personal:
            own = [each for each in self._subjects if is_personal(page_of(each.thing))]
            fitting += [place for place, _ in rank(question.text, own).scored[:1]]
        addresses = [place.address for place in fitting]
        if is_about_rows(question):  # its rows may have tied then
            found = fitting_selections(question, self.lists(question), self.user)
            addresses += [each.page.address for each in found[:1] if not each.doubt]
        return list(dict.fromkeys(addresses))

    def lists(self, question: Question | None = None) -> Iterator[Page]:
        """The pages with rows or cards, less those that lack every name in the question."""
        names = [term for term in question.terms if term.is_name] if question else []
        for subject in self._subjects:
            has_more = next_page(subject.thing)
            if has_more or not names or any(name.credit(roots(subject.body)) for name in names):
                page = self._whole(subject.thing)
                yield from [page] if page.lists else []

    @cached_property
    def _subjects(self) -> Sequence[Subject[Place]]:
        return [Subject(place, page_name(place), self.body(place)) for place in self.places]

    def body(self, place: Place) -> str:
        lines = (line for each in self._run(place) for line in unmarked(each.text).splitlines())
        return "\n".join([place.title, *(line for line in lines if line not in self.furniture)])

    def _whole(self, place: Place) -> Page:
        first, *others = map(page_of, self._run(place))
        for other in others:
            first = first.followed_by(other)
        return first

    def _run(self, place: Place) -> list[Place]:
        """The place and the later pages of its list, as far as they were mapped."""
        run = [place]
        while len(run) < MOST_PAGES and (later := self._places.get(next_page(run[-1]) or "")):
            run.append(later)
        return run
