"""The store's episodes as lessons."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from envs import Check
from webagent.episode import Episode
from webagent.memory.episodes import Packed
from webagent.memory.records import without_passwords
from webagent.memory.store import Store
from webagent.memory.tables import DemonstrationRow, EpisodeRow
from webagent.student.weights import Schooling
from webagent.training.lessons import Lesson, lessons_of
from webagent.training.replay import Replay

MODEL = "student"
MOST_EXPLORED, MOST_MISLED = 60, 200
MOST_RECENT = 1000
"""Older practice says little of how the student plays now, so it teaches no value."""


@dataclass(frozen=True)
class Practised:
    """An attempt at a suite's goal, with what its check gave."""

    site: str
    episode: Episode
    reward: float


def keep_practice(store: Store, attempts: Sequence[Practised]) -> None:
    packed = [Packed.of(without_passwords(each.episode)) for each in attempts]
    with store.writing() as session:
        for attempt, recording in zip(attempts, packed, strict=True):
            recording.add(session, attempt.site, "practice", MODEL, Check(reward=attempt.reward))


class Corpus:
    """Reads the store into a replay a little at a time, so that training need not wait for it.

    A user's runs are never read, since one may have been an evaluation's episode.
    """

    def __init__(
        self, store: Store, replay: Replay, schooling: Schooling, *, rewards: bool = True
    ) -> None:
        """Without `rewards`, practice is left out."""
        self._store, self._replay, self._schooling = store, replay, schooling
        self._random = Random(schooling.updates)
        explored = store.episodes(origin="explore", limit=MOST_EXPLORED)
        practised = store.episodes(origin="practice") if rewards else []
        self._unread: list[Callable[[], None]] = [
            *(partial(self._read_exploring, row) for row in explored),
            *(reading for site in store.counts() for reading in self._demonstrations(site)),
            *(
                partial(self._read_practice, row, is_recent=age < MOST_RECENT)
                for age, row in enumerate(practised)
            ),
        ]
        self._random.shuffle(self._unread)  # so that any part of it is a fair sample

    def read(self, examples: int) -> None:
        """Go on until the replay has so many more examples, or nothing is left."""
        enough = len(self._replay.examples) + examples
        while self._unread and len(self._replay.examples) < enough:
            self._unread.pop()()

    def _demonstrations(self, site: str) -> Iterator[Callable[[], None]]:
        """No check says how a goal fails, so some are also shown under another's goal."""
        rows = [row for row in self._store.demonstrations(site) if not row.retired]
        wrong_goals = {
            row.id: self._random.choice(others)
            for row in self._random.sample(rows, min(len(rows), MOST_MISLED))
            if (others := [each.instruction for each in rows if each.workflow != row.workflow])
        }
        for row in rows:
            yield partial(self._read_demonstration, row, wrong_goals.get(row.id))

    def _read_exploring(self, row: EpisodeRow) -> None:
        self._replay.experience += lessons_of(self._store.episode(row.id))

    def _read_demonstration(self, row: DemonstrationRow, wrong_goal: str | None) -> None:
        episode = self._store.demonstration(row.id).episode
        lessons = _valued(_worked(lessons_of(episode)), 1)
        self._replay.add_examples(f"{row.site} {row.workflow}", lessons)
        self._schooling.sites.add(row.site)
        if wrong_goal:
            self._replay.experience += _valued(lessons_of(replace(episode, goal=wrong_goal)), 0)[1:]

    def _read_practice(self, row: EpisodeRow, is_recent: bool) -> None:
        reward = row.reward or 0
        self._schooling.checked.add(row.site)
        if reward > 0 or is_recent:
            lessons = list(lessons_of(self._store.episode(row.id)))
            if reward > 0:
                self._replay.add_examples(row.site, _worked(lessons), reward)
                self._schooling.sites.add(row.site)
            if is_recent:
                self._replay.experience += _valued(lessons, reward > 0)


def _worked(lessons: Iterable[Lesson]) -> list[Lesson]:
    return [each for each in lessons if not each.effects[0]]


def _valued(lessons: Iterable[Lesson], value: float) -> list[Lesson]:
    return [replace(each, value=value, value_after=value) for each in lessons]
