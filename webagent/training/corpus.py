"""The store's episodes as lessons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from envs import Check
from webagent.episode import Episode
from webagent.memory.episodes import Packed
from webagent.memory.records import without_passwords
from webagent.memory.store import Store
from webagent.memory.tables import Origin
from webagent.student.weights import Schooling
from webagent.training.lessons import Lesson, lessons_of
from webagent.training.replay import Replay

MODEL = "student"
MOST_EXPLORED, MOST_MISLED = 60, 200
MOST_FAILURES = 1000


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


def load_lessons(
    store: Store, replay: Replay, schooling: Schooling, *, rewards: bool = True
) -> None:
    """Fill the replay. Without `rewards`, practice is left out.

    A user's runs are never read, since one may have been an evaluation's episode.
    """
    for episode in _latest(store, "explore", MOST_EXPLORED):
        replay.experience += lessons_of(episode)
    _load_demonstrations(store, replay, schooling)
    if rewards:
        _load_practice(store, replay, schooling)


def _load_demonstrations(store: Store, replay: Replay, schooling: Schooling) -> None:
    """No check says how a goal fails, so the steps of one are also shown under another's goal."""
    random = Random(0)
    for site in store.counts():
        rows = [row for row in store.demonstrations(site) if not row.retired]
        misled = {row.id for row in random.sample(rows, min(len(rows), MOST_MISLED))}
        for row in rows:
            episode = store.demonstration(row.id).episode
            lessons = [each for each in _ending(episode, 1) if not each.effects[0]]
            replay.add_examples(f"{site} {row.workflow}", lessons)
            schooling.sites.add(site)
            if row.id in misled and (others := [e for e in rows if e.workflow != row.workflow]):
                astray = replace(episode, goal=random.choice(others).instruction)
                replay.experience += _ending(astray, 0)[1:]


def _load_practice(store: Store, replay: Replay, schooling: Schooling) -> None:
    for age, row in enumerate(store.episodes(origin="practice")):
        reward = row.reward or 0
        if reward > 0:
            lessons = list(lessons_of(store.episode(row.id)))
            replay.add_examples(row.site, [each for each in lessons if not each.effects[0]], reward)
            schooling.sites.add(row.site)
        if age < MOST_FAILURES:
            replay.experience += _ending(store.episode(row.id), reward > 0)
        schooling.checked.add(row.site)


def _latest(store: Store, origin: Origin, most: int) -> Iterator[Episode]:
    return (store.episode(row.id) for row in store.episodes(origin=origin, limit=most))


def _ending(episode: Episode, value: float) -> list[Lesson]:
    return [replace(each, value=value, value_after=value) for each in lessons_of(episode)]
