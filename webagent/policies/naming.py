"""Find out which record a goal means by "the cheapest", and go on with its name in that place."""

import re
from collections.abc import Container
from dataclasses import replace

from webagent.episode import Decision, Episode
from webagent.language.words import QUOTED, Span, find
from webagent.policies.lookup import LookupPolicy
from webagent.policies.routine import RoutinePolicy
from webagent.reading.criteria import Criteria
from webagent.reading.question import asks_for_change
from webagent.routines.labelled import REST
from webagent.routines.planner import is_too_long
from webagent.site_map import SiteMap

DESCRIPTION = re.compile(
    r"\b(?:the|my|our|your|[A-Z]\w+['’]s)\s(?:\w+est|most|least|best|worst|top|last|first)\b"
    r"[^,.;:!?\"“]{0,200}?(?=\s(?:to|into|as|please|and|(?:in|on|off|from)\s(?:my|our)\s\w+\W*$)\b"
    r"|\s?(?:[,.;:!?\"“]|$))",
    re.IGNORECASE,
)


class NamingPolicy:
    """The live site says which record it is, as the map may be out of date."""

    def __init__(self, site_map: SiteMap, then: RoutinePolicy, records: Container[str]) -> None:
        self._site_map, self._then, self._records = site_map, then, records
        self._finder: LookupPolicy | None = None
        self._goal: str | None = None
        self._spent = 0

    @property
    def settled(self) -> bool:
        return self._then.settled

    async def decide(self, episode: Episode) -> Decision:
        if self._goal is None:
            if description := described_by_rank(episode.goal):
                self._finder = self._finder or LookupPolicy(self._site_map, description.text)
                decision = await self._finder.decide(episode)
                if decision.action.verb not in ("stop", "give_up"):
                    return decision
            self._goal, self._spent = self._reworded(episode.goal, description), len(episode.steps)
        start = episode.steps[self._spent - 1].after if self._spent else episode.start
        rest = replace(episode, goal=self._goal, start=start, steps=episode.steps[self._spent :])
        return await self._then.decide(rest)

    def _reworded(self, goal: str, description: Span | None) -> str:
        name = self._finder.found if self._finder else ""
        if not (description and name in self._records):
            return goal
        return f"{goal[: description.start]}“{name}”{goal[description.end :]}"


def described_by_rank(goal: str) -> Span | None:
    """The words with which an order picks out its record as the most or least of something."""
    if is_too_long(goal):
        return None
    texts = [*find(QUOTED, goal), *find(REST, goal)]
    found = (each for each in find(DESCRIPTION, goal) if not each.overlaps(texts))
    ranked = (each for each in found if Criteria.of(each.text).extreme)
    return next(ranked, None) if asks_for_change(goal) else None
