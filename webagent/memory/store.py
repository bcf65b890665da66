"""What is kept in demos.db."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, col, func, select

from envs import Check, SetupError, Write
from webagent.episode import Episode
from webagent.memory.database import open_database
from webagent.memory.records import episode_of, episode_row, step_row, without_passwords
from webagent.memory.tables import (
    DemonstrationRow,
    EpisodeRow,
    ReadingEndpointRow,
    RoutineRow,
    StepRow,
)
from webagent.models.encoder import embed
from webagent.routines.routine import Routine


@dataclass(frozen=True)
class Demonstration:
    """An episode whose goal is an instruction that the judge found it to carry out."""

    episode: Episode
    routine: Routine
    labelled_by: str
    verdict: str
    rounds: int


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = open_database(path)

    def close(self) -> None:
        self._engine.dispose()

    def add_episode(self, site: str, episode: Episode, model: str, check: Check | None) -> int:
        with self._transaction() as session:
            return _add_episode(session, site, episode, "run", model, check)

    def episode(self, episode_id: int) -> Episode:
        with self._transaction() as session:
            steps = select(StepRow).where(StepRow.episode_id == episode_id)
            return episode_of(
                session.get_one(EpisodeRow, episode_id),
                session.exec(steps.order_by(col(StepRow.number))).all(),
            )

    def add_demonstration(self, site: str, demonstration: Demonstration) -> None:
        """Keep it, and fold it into the site's routine for its workflow."""
        episode = without_passwords(demonstration.episode)
        routine, model = demonstration.routine, demonstration.labelled_by
        embedding = embed(episode.goal).tobytes()
        with self._transaction() as session:
            row = DemonstrationRow(
                site=site,
                instruction=episode.goal,
                steps=[step.description for step in episode.steps if not step.after.error],
                episode_id=_add_episode(session, site, episode, "learn", model, None),
                workflow=routine.workflow,
                labelled_by=model,
                verdict=demonstration.verdict,
                rounds=demonstration.rounds,
                embedding=embedding,
            )
            session.add(row)
            if known := session.get(RoutineRow, (site, routine.workflow)):
                routine = Routine.model_validate_json(known.body).merge(routine)
            body = routine.model_dump_json()
            session.merge(RoutineRow(site=site, workflow=routine.workflow, body=body))

    def demonstrations(self, site: str | None = None) -> list[DemonstrationRow]:
        query = select(DemonstrationRow)
        with self._transaction() as session:
            return list(session.exec(query.where(DemonstrationRow.site == site) if site else query))

    def counts(self) -> dict[str, int]:
        """The number of demonstrations for each site."""
        query = select(DemonstrationRow.site, func.count()).group_by(DemonstrationRow.site)
        with self._transaction() as session:
            return dict(session.exec(query).all())

    def routines(self, site: str) -> list[Routine]:
        with self._transaction() as session:
            bodies = session.exec(select(RoutineRow.body).where(RoutineRow.site == site))
            return [Routine.model_validate_json(body) for body in bodies]

    def only_reads(self, site: str, write: Write) -> bool:
        with self._transaction() as session:
            return session.get(ReadingEndpointRow, (site, write.method, write.endpoint)) is not None

    def note_only_reads(self, site: str, write: Write) -> None:
        with self._transaction() as session:
            session.merge(
                ReadingEndpointRow(site=site, method=write.method, endpoint=write.endpoint)
            )

    @contextmanager
    def _transaction(self) -> Iterator[Session]:
        try:
            with Session(self._engine, expire_on_commit=False) as session, session.begin():
                yield session
        except DBAPIError as error:
            raise SetupError(f"cannot use {self.path} as the store: {error.orig}") from error


def _add_episode(
    session: Session, site: str, episode: Episode, origin: str, model: str, check: Check | None
) -> int:
    episode = without_passwords(episode)
    row = episode_row(site, episode, origin, model, check)
    session.add(row)
    session.flush()
    assert row.id is not None
    session.add_all(step_row(row.id, number, step) for number, step in enumerate(episode.steps, 1))
    return row.id
