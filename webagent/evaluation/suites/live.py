"""Tasks on the user's own sites, whose checks can see only the answer and the pages."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from envs import (
    BrowserEnv,
    BrowserFailure,
    Check,
    CloseTab,
    Dialog,
    Goto,
    Site,
    SiteUnavailable,
    SwitchTab,
    site_key,
)
from envs.addresses import has_password, is_web_url
from envs.sites.site import SitePage
from webagent.episode import Episode
from webagent.evaluation.stage import Stage
from webagent.evaluation.suites.entries import Entry
from webagent.evaluation.suites.suite import Attempt, Label, Score

PLACEHOLDER = re.compile(r"__([A-Z]+(?:_[A-Z]+)*)__")


@dataclass(frozen=True)
class Reading:
    """The text of an element of a page, read once the agent has finished."""

    url: str | None = None
    """By default, the page on which the agent ended."""
    selector: str = "body"
    property: str = ""
    """By default, what a person sees in the element."""
    refuses_error_page: bool = False


class _Unreadable(Exception):
    """The page is not one on which the check could pass."""


@dataclass(frozen=True)
class Condition:
    subject: Literal["status", "answer", "url"] | Reading
    holds: Callable[[str], bool]
    otherwise: str
    """Why the task has failed, if this does not hold."""


@dataclass(frozen=True)
class LiveTask:
    id: str
    goal: str
    urls: Sequence[str]
    """Each starts in a tab of its own."""
    conditions: Sequence[Condition]
    group: str | None = None
    user_answer: str | None = None
    unchecked: str | None = None
    """Why the task has no verdict even if the conditions hold."""
    definition: str | None = None

    @property
    def label(self) -> Label:
        sites = tuple(dict.fromkeys(map(site_key, self.urls)))
        return Label(
            self.id, self.group or self.id, sites, None, self.definition, not self.unchecked
        )

    async def begin(self, stage: Stage, seed: int, run_folder: Path) -> Attempt:
        site = _ReadableSite(self.urls)
        start = await stage.enter(site, seed)

        async def score(episode: Episode) -> Score:
            told = {"status": episode.status, "answer": episode.answer, "url": episode.seen.url}
            for condition in sorted(self.conditions, key=_leaves_page):
                subject = condition.subject
                try:
                    text = (
                        told[subject]
                        if isinstance(subject, str)
                        else await site.read(stage.env, subject)
                    )
                except _Unreadable as cause:
                    return Score(0, str(cause))
                if not condition.holds(text):
                    return Score(0, condition.otherwise)
            return Score(None, self.unchecked) if self.unchecked else Score(1, "as asked")

        return Attempt(self.goal, start, score, self.user_answer)


class Addresses:
    """The user's sites, which a task file may write as `__NAME__`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.urls = {name.strip("_").upper(): url.rstrip("/") for name, url in given.items()}

    def fill_in(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda match: self.urls.get(match[1], match[0]), text)

    def url(self, text: str, entry: Entry, name: str) -> str:
        url = self.fill_in(text.strip())
        if missing := PLACEHOLDER.match(url):
            raise entry.fault(f"say where {missing[0]} is with --address {missing[1]}=URL", name)
        if has_password(url):
            raise entry.fault(f"take the password out of {name}; give it with --http-auth", name)
        if not is_web_url(url):
            raise entry.fault(f"{name} is {url[:100]!r}; write it as https://example.com/", name)
        return url


class _ReadableSite(Site):
    def __init__(self, urls: Sequence[str]) -> None:
        super().__init__(urls[0])
        self.other_urls = urls[1:]
        self._reading = Reading()
        self._status = 0

    async def read(self, env: BrowserEnv, reading: Reading) -> str:
        seen = await env.observe()
        if seen.dialog is not None:
            await env.step(Dialog(False))
        for _ in range([tab.active for tab in seen.tabs].index(True)):  # checks see the first tab
            await env.step(SwitchTab(0))
            await env.step(CloseTab())
        if reading.url:
            seen = await env.step(Goto(reading.url))
            if seen.dialog is not None:  # "Leave this page?"
                seen = await env.step(Dialog(True))
            if seen.error:
                raise BrowserFailure(f"the check could not open {reading.url}: {seen.error}")
        self._reading = reading
        check = await env.check()
        if reading.refuses_error_page and self._status >= 400:
            if reading.url:
                raise SiteUnavailable(f"check_url {reading.url} answers with status {self._status}")
            raise _Unreadable(f"it ended on a page with status {self._status}")
        if check is None:
            raise _Unreadable(f"nothing on the page matches {reading.selector}")
        return check.records

    async def check(self, page: SitePage) -> Check | None:
        reader = Path(__file__).with_name("read_page.js").read_text(encoding="utf-8")
        arguments = json.dumps([self._reading.selector, self._reading.property])
        self._status, text = await page.evaluate(
            f"{reader.strip().removesuffix(';')}(...{arguments})"
        )
        return None if text is None else Check(records=text)


def _leaves_page(condition: Condition) -> bool:
    return isinstance(condition.subject, Reading) and condition.subject.url is not None
