"""Answer a question, or bring up a page. The map says where; the live page says what."""

import asyncio
import re
from collections.abc import Generator
from dataclasses import replace
from urllib.parse import urljoin

from envs import Action, Element, GiveUp, Goto, Observation, Press, Read, Stop, Type
from webagent.episode import Decision
from webagent.language.words import mentions
from webagent.pages import relative_address
from webagent.policies.policy import Decisions, Procedure
from webagent.reading import destinations
from webagent.reading.answers import answer_from
from webagent.reading.atlas import MOST_PAGES, Atlas
from webagent.reading.criteria import Criteria
from webagent.reading.facts import extract, is_eligible
from webagent.reading.filters import filtered_list
from webagent.reading.layout import Page, page_name, page_of
from webagent.reading.passages import Answer, passages
from webagent.reading.places import fuller_view, is_cut, next_page, place_of
from webagent.reading.question import (
    Question,
    asks_for_answer,
    page_asked_for,
    question_within,
)
from webagent.reading.ranking import rank_links
from webagent.reading.sorting import Order, runs_against, sorting_action, split_order
from webagent.reading.tally import best_tally, is_about_rows
from webagent.site_map import Place, SiteMap

type Acts[T] = Generator[Action, None, T]
SURE_OF_ANSWER = 0.4
MOST_PARTS = 6
"""Of one long page."""
SEARCH = re.compile(
    r"\bsearch(?: \w+){0,2}? (?:for|on) (?P<words>[\"“][^\"”]+|.+?(?=[,;]|[.!?](?:\s|$)|$))",
    re.IGNORECASE,
)


class LookupPolicy(Procedure):
    """It only reads. It gives up before its first step if the goal asks for anything else."""

    def __init__(self, site_map: SiteMap, sought: str = "") -> None:
        """Given the description of a record as `sought`, it finds that one's name instead."""
        self.found = ""
        self._atlas, self._sought = Atlas(site_map), sought

    async def proceed(self) -> Decisions:
        actions = self._name(self._sought) if self._sought else self._pursue(self.episode.goal)
        while action := await asyncio.to_thread(next, actions, None):
            yield Decision(action, "lookup")

    def _name(self, described: str) -> Acts[None]:
        found = yield from self._look_up(f"Which is {described}?", for_link=True)
        if found and found.link:
            self.found = page_name((yield from self._read(found.link.address)))
        yield Stop(self.found)

    def _pursue(self, goal: str) -> Acts[None]:
        if page_asked_for(goal) is None and not asks_for_answer(goal):
            yield GiveUp("The goal asks for neither an answer nor a page.")
            return
        if within := question_within(goal):
            person = yield from self._look_up(within[0])
            if person is None:
                yield GiveUp(f"The site does not say: {within[0]}")
                return
            goal = within[1].format(person.text.title())
            if person.link and re.search(r"\b(?:profile|page)\b", page_asked_for(goal) or ""):
                yield from self._go(person.link.address)
                yield self._arrival()
                return
        if (described := page_asked_for(goal)) is not None:
            arrived = yield from self._bring_up(goal, described)
            yield self._arrival() if arrived else GiveUp(f"No page fits “{described}”.")
        elif found := (yield from self._look_up(goal)):
            yield Stop(str(found))
        else:
            yield GiveUp("No page that was found answers this.")

    def _look_up(self, text: str, *, for_link: bool = False) -> Acts[Answer | None]:
        question = self._atlas.question(text)
        found = yield from self._from_filtered_list(question)
        found = found or (yield from self._from_map(question))
        found = found or (yield from self._from_second_reading(question))
        found = found or (yield from self._from_search(question))
        if found and found.link and not (found.text or for_link):
            page = page_of((yield from self._read(found.link.address)))
            rest = replace(question, terms=Criteria.of(text).terms)
            return extract(rest, next(passages(page, self._atlas.furniture)))
        if found and found.text and not question.is_answered_by(found.text):
            return None
        return found if found and (found.text or found.link) else None

    def _from_filtered_list(self, question: Question) -> Acts[Answer | None]:
        if is_about_rows(question) and (filtered := filtered_list(question, self._atlas)):
            page, is_whole = yield from self._read_on(filtered.address)
            return best_tally(question, [page], self._atlas.user) if is_whole else None
        return None

    def _from_map(self, question: Question) -> Acts[Answer | None]:
        """Ask the page that had the answer. If none had, the likeliest may have gained it since."""
        if mapped := self._atlas.answer(question):
            return (yield from self._ask(question, mapped.address))
        for address in self._atlas.likeliest(question):
            found = yield from self._ask(question, address)
            if not found and (fuller := fuller_view(place_of(self.seen))):
                found = yield from self._ask(question, fuller)
            if found:
                return found
        return None

    def _from_second_reading(self, question: Question) -> Acts[Answer | None]:
        """For a page that the question describes in other words than its own."""
        if is_about_rows(question) or not (place := self._atlas.reread(question.text)):
            return None
        page, _ = yield from self._read_on(place.address)
        passage = next(passages(page, self._atlas.furniture))
        found = extract(question, passage) if is_eligible(question, passage) else None
        return found if found and found.score >= SURE_OF_ANSWER else None

    def _from_search(self, question: Question) -> Acts[Answer | None]:
        if is_about_rows(question) and question.wanted != "number":
            return None
        address = yield from self._search_for(question)
        return (yield from self._ask(question, address)) if address else None

    def _ask(self, question: Question, address: str) -> Acts[Answer | None]:
        page, is_whole = yield from self._read_on(address)
        atlas = self._atlas
        return answer_from(question, [page], [page] * is_whole, atlas.user, atlas.furniture)

    def _bring_up(self, goal: str, described: str) -> Acts[bool]:
        described, order = split_order(described)
        if search := SEARCH.search(split_order(goal)[0]):
            arrived = yield from self._search(search["words"].strip(" \"“'"))
        else:
            address = yield from self._locate(described, is_list=order is not None)
            arrived = address is not None and (yield from self._go(address))
            if arrived and (view := destinations.wanted_view(described, place_of(self.seen))):
                arrived = yield from self._go(view)
        return arrived and (order is None or (yield from self._sort(order)))

    def _locate(self, described: str, *, is_list: bool) -> Acts[str | None]:
        atlas = self._atlas
        if address := destinations.titled_address(described, atlas):
            return address
        if asked := destinations.question_for(described, atlas):
            found = yield from self._look_up(asked, for_link=True)
            if found and found.link:
                return found.link.address
            if (criteria := Criteria.of(described)).extreme or criteria.limits:
                return None
        if address := destinations.filtered_address(described, atlas):
            return address
        address = destinations.described_address(described, atlas, is_list=is_list)
        if is_list:
            return address
        address = destinations.reread_address(described, atlas, address or "/") or address
        return address or (yield from self._search_for(atlas.question(described)))

    def _sort(self, order: Order) -> Acts[bool]:
        for _ in range(2):  # a column's heading sorts one way, and then the other
            if (choice := sorting_action(order, self.seen)) is None:
                return False
            label, action = choice
            yield action
            if self.seen.error:
                return False
            if not runs_against(order, label, page_of(place_of(self.seen))):
                return True
        return False

    def _search_for(self, question: Question) -> Acts[str | None]:
        """The page that the site's own search finds, for what the map lacks."""
        rarest = sorted(question.terms, key=lambda term: -term.weight)[:2]
        if not (rarest and (yield from self._search(" ".join(term.text for term in rarest)))):
            return None
        links = [link for link in place_of(self.seen).links if not self._atlas.place(link.address)]
        best = rank_links(question.text, links).best
        return best.address if best else None

    def _search(self, words: str) -> Acts[bool]:
        if not _search_box(self.seen):
            yield from self._go(self.episode.start.url)
        if box := _search_box(self.seen):
            yield Type(box.ref, words)
            yield Press("Enter", box.ref)
        return box is not None and not self.seen.error

    def _read_on(self, address: str) -> Acts[tuple[Page, bool]]:
        """The page with the later pages of its list, and whether that is all of it."""
        place = yield from self._read(address)
        page = page_of(place)
        for _ in range(MOST_PAGES - 1):
            if is_cut(self.seen) or (later := next_page(place)) is None:
                break
            place = yield from self._read(later)
            page = page.followed_by(page_of(place))
        return page, not (self.seen.error or is_cut(self.seen) or next_page(place))

    def _read(self, address: str) -> Acts[Place]:
        if not (yield from self._go(address)):
            return Place(address=address, title="")
        views = [self.seen]
        while is_cut(self.seen) and len(views) <= MOST_PARTS:
            yield Read()
            views.append(self.seen)
        return place_of(*views)

    def _go(self, address: str) -> Acts[bool]:
        steps = self.episode.steps
        was_read = bool(steps) and isinstance(steps[-1].action, Read)
        if was_read or relative_address(self.seen.url) != address:
            yield Goto(urljoin(self.episode.start.url, address))
        return not self.seen.error

    def _arrival(self) -> Action:
        if self.seen.error:
            return GiveUp(self.seen.error)
        return Stop(f"Opened “{page_name(place_of(self.seen))}”.")


def _search_box(seen: Observation) -> Element | None:
    boxes = (e for e in seen.elements if e.role in ("searchbox", "textbox", "combobox"))
    return next((e for e in boxes if e.role == "searchbox" or mentions(e.name, "search")), None)
