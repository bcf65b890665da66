"""What is kept in demos.db."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from envs import Check, SetupError, Write
from webagent.episode import Episode
from webagent.memory import keeping, traits
from webagent.memory.database import Database
from webagent.memory.episodes import Packed, read_episode, set_thoughts
from webagent.memory.findings import Demonstration, Findings, Rejection, Round
from webagent.memory.keeping import Entry
from webagent.memory.odds import Odds, add_to_tally, attempt_outcomes
from webagent.memory.records import without_passwords
from webagent.memory.tables import (
    FIRST_STORED,
    IN_USE,
    AttemptRow,
    CueRow,
    DemonstrationRow,
    EpisodeRow,
    LessonRow,
    Origin,
    PlaceRow,
    ReadingEndpointRow,
    RejectionRow,
    RoutineRow,
    TallyRow,
)
from webagent.models.encoder import embed
from webagent.routines.routine import Routine
from webagent.settings import MAX_GOAL_CHARACTERS
from webagent.site_map import Attempt, Place, SiteMap

DUPLICATE = "a near-duplicate is already kept"
EXPLAINED_BY = "; rationales by "
ROUNDS = TypeAdapter(tuple[Round, ...])


@dataclass(frozen=True)
class Kept:
    """A stored demonstration in full."""

    row: DemonstrationRow
    rounds: tuple[Round, ...]
    episode: Episode
    """Its goal is the instruction as it now stands."""


@dataclass(frozen=True)
class RoutineRecord:
    site: str
    routine: Routine
    worked: int
    failed: int
    in_use: bool


class Store(Database):
    """Each method is one transaction. Any number of threads and processes may share the file."""

    # Learning

    def add_findings(self, site: str, findings: Findings) -> Findings:
        """Store all or nothing. Returns what was stored, with near-duplicates as rejections."""
        findings = _without_passwords(findings)
        entries = [Entry.of(site, each) for each in findings.demonstrations]
        trajectories = [Packed.of(each) for each in findings.trajectories]
        rejections = [(each, Packed.of(each.episode)) for each in findings.rejections]
        kept = []
        with self.writing() as session:
            add_to_map(session, site, findings.places, findings.attempts)
            for trajectory in trajectories:
                trajectory.add(session, site, "explore")
            for found, entry in zip(findings.demonstrations, entries, strict=True):
                if keeping.admit(session, entry) is entry.row:
                    kept.append(found)
                else:
                    twin = Rejection(found.episode, found.workflow, DUPLICATE, found.rounds)
                    rejections.append((twin, entry.recording))
            for rejection, recording in rejections:
                session.add(_rejection_row(site, rejection, recording.add(session, site, "reject")))
        rejected = tuple(rejection for rejection, _ in rejections)
        return replace(findings, demonstrations=tuple(kept), rejections=rejected)

    def site_map(self, site: str) -> SiteMap:
        with self.reading() as session:
            seen = select(PlaceRow.body).filter_by(site=site).order_by(FIRST_STORED)
            places = map(Place.model_validate_json, session.exec(seen).all())
            tried = select(AttemptRow.body).filter_by(site=site).order_by(col(AttemptRow.id))
            return SiteMap(places, map(Attempt.model_validate_json, session.exec(tried).all()))

    def trajectories(self, site: str) -> Iterator[Episode]:
        """The exploring that was stored before this call, oldest first, read one at a time."""
        query = select(EpisodeRow.id).filter_by(site=site, origin="explore")
        return map(self.episode, self._all(query.order_by(col(EpisodeRow.id))))

    def workflows(self, site: str) -> Counter[str]:
        """The number of demonstrations in use, by workflow."""
        return self.demonstrations_by("workflow", site)

    def rejection_reasons(self, site: str | None = None) -> Counter[str]:
        return self._count(RejectionRow.reason, *on_site(RejectionRow.site, site))

    def rejections(
        self, site: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> list[RejectionRow]:
        """The newest first."""
        query = select(RejectionRow).where(*on_site(RejectionRow.site, site))
        return self._all(query.order_by(col(RejectionRow.id).desc()).limit(limit).offset(offset))

    def mark_relabelled(self, episode_id: int, model: str) -> None:
        with self.writing() as session:
            session.get_one(EpisodeRow, episode_id).model = model

    def unexplained(self, site: str) -> list[int]:
        """The demonstrations in use that `set_rationales` has not been called for."""
        query = select(DemonstrationRow.id).filter_by(site=site).join(EpisodeRow)
        return self._all(query.where(IN_USE, ~col(EpisodeRow.model).contains(EXPLAINED_BY)))

    def set_rationales(self, number: int, thoughts: Sequence[str], model: str) -> None:
        """Give each step of a demonstration its thought, as the model wrote it afterwards."""
        with self.writing() as session:
            episode_id = _demonstration_row(session, number).episode_id
            set_thoughts(session, episode_id, thoughts)
            row = session.get_one(EpisodeRow, episode_id)
            row.model = row.model.partition(EXPLAINED_BY)[0] + EXPLAINED_BY + model

    # Runs

    def add_episode(
        self, site: str, episode: Episode, model: str, check: Check | None, confirms: bool = True
    ) -> int:
        """Record a user's run. If it succeeded, it confirms what had stopped at its writes."""
        recording = Packed.of(without_passwords(episode))
        refuted = check is not None and check.reward is not None and check.reward <= 0
        with self.writing() as session:
            if confirms and episode.status == "done" and not refuted:
                keeping.confirm(session, site, recording.episode)
            return recording.add(session, site, "run", model, check)

    def add_run(
        self,
        site: str,
        episode: Episode,
        instruction: str | None = None,
        *,
        workflow: str | None = None,
        routine: Routine | None = None,
        approved: bool = False,
    ) -> int:
        """Keep a run as a demonstration. Returns its number, or that of a twin that is as good.

        The caller has judged the run. `approved` says that a person did.
        """
        goal = _checked(episode.goal if instruction is None else instruction)
        episode = replace(episode, goal=goal)
        if workflow is None:
            workflow = (
                routine.workflow
                if routine
                else traits.workflow_of(episode, self.site_map(site).kind_of)
            )
        confirmed = not traits.held_in(episode)
        found = Demonstration(
            episode, workflow, traits.kind_of(episode), "user", (), routine, confirmed
        )
        entry = Entry.of(site, without_passwords(found, episode))
        entry.row.approved = approved
        with self.writing() as session:
            return keeping.admit(session, entry).id

    def episode(self, episode_id: int) -> Episode:
        with self.reading() as session:
            return read_episode(session, episode_id)

    def episodes(
        self,
        site: str | None = None,
        search: str = "",
        *,
        origin: Origin = "run",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[EpisodeRow]:
        """The newest first, of those whose goal holds every word of `search`."""
        query = select(EpisodeRow).filter_by(origin=origin)
        query = query.where(*on_site(EpisodeRow.site, site), *_holding(EpisodeRow.goal, search))
        return self._all(query.order_by(col(EpisodeRow.id).desc()).limit(limit).offset(offset))

    def episode_count(
        self, site: str | None = None, search: str = "", *, origin: Origin = "run"
    ) -> int:
        matching = *on_site(EpisodeRow.site, site), *_holding(EpisodeRow.goal, search)
        return self._count(EpisodeRow.origin, col(EpisodeRow.origin) == origin, *matching).total()

    # Demonstrations

    def counts(self) -> dict[str, int]:
        """The number of demonstrations in use, for each site that has any."""
        return dict(self.demonstrations_by("site"))

    def demonstrations_by(self, column: str, site: str | None = None) -> Counter[Any]:
        """The number of those in use, for each value of a column."""
        return self._count(
            getattr(DemonstrationRow, column), IN_USE, *on_site(DemonstrationRow.site, site)
        )

    def numbers_in_use(self, site: str | None = None) -> list[int]:
        query = select(DemonstrationRow.id).where(IN_USE, *on_site(DemonstrationRow.site, site))
        return sorted(self._all(query))

    def sites(self) -> list[str]:
        """Those of which anything has been learnt."""
        queries = (
            select(row.site).distinct() for row in (DemonstrationRow, PlaceRow, RejectionRow)
        )
        return sorted({site for query in queries for site in self._all(query)})

    def demonstrations(
        self,
        site: str | None = None,
        search: str = "",
        *,
        deleted: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[DemonstrationRow]:
        """The newest first, retired ones too, of those that hold every word of `search`."""
        query = select(DemonstrationRow).where(*_listed(site, search, deleted))
        newest = query.order_by(col(DemonstrationRow.id).desc())
        return self._all(newest.limit(limit).offset(offset))

    def demonstration_count(
        self, site: str | None = None, search: str = "", *, deleted: bool = False
    ) -> int:
        return self._count(DemonstrationRow.site, *_listed(site, search, deleted)).total()

    def demonstration(self, number: int) -> Kept:
        with self.reading() as session:
            row = _demonstration_row(session, number)
            episode = replace(read_episode(session, row.episode_id), goal=row.instruction)
            return Kept(row, ROUNDS.validate_python(row.rounds), episode)

    def edit_instruction(self, number: int, instruction: str) -> None:
        embed(instruction := _checked(instruction))  # the encoder loads before the lock is taken
        with self.writing() as session:
            row = _demonstration_row(session, number)
            keeping.set_instruction(row, session.get_one(CueRow, number), instruction)
            row.labelled_by = "user"

    def approve(self, number: int, approved: bool = True) -> None:
        """An approved demonstration is never replaced. Approving brings back a retired one."""
        with self.writing() as session:
            row = _demonstration_row(session, number)
            row.approved, row.retired = approved, row.retired and not approved

    def delete(self, *numbers: int) -> None:
        """Take them out of use, lists and exports, until `restore` undoes it."""
        self._mark_deleted(numbers, True)

    def restore(self, *numbers: int) -> None:
        self._mark_deleted(numbers, False)

    # Routines, lessons and odds

    def routines(self, site: str) -> list[Routine]:
        """Those in use."""
        return [record.routine for record in self.routine_records(site) if record.in_use]

    def routine_records(self, site: str | None = None) -> list[RoutineRecord]:
        query = select(RoutineRow, keeping.IS_SHOWN).where(*on_site(RoutineRow.site, site))
        with self.reading() as session:
            rows = session.exec(query.order_by(RoutineRow.site, RoutineRow.workflow)).all()
            return [
                RoutineRecord(r.site, Routine.model_validate_json(r.body), r.worked, r.failed, used)
                for r, used in rows
            ]

    def note_replay(self, site: str, routine: Routine, worked: bool) -> None:
        with self.writing() as session:
            if row := keeping.routine_in_use(session, site, routine.workflow):
                keeping.count_replay(session, row, worked)

    def lessons(self, site: str) -> list[LessonRow]:
        return self._all(select(LessonRow).filter_by(site=site))

    def note_lesson(self, site: str, goal: str, text: str) -> None:
        row = LessonRow(site=site, goal=goal, text=text, embedding=embed(goal).tobytes())
        with self.writing() as session:
            session.merge(row)

    def odds(self, sites: Sequence[str]) -> Odds:
        return Odds(self._all(select(TallyRow).where(col(TallyRow.site).in_(sites))))

    # Approvals

    def only_reads(self, site: str, write: Write) -> bool:
        with self.reading() as session:
            return session.get(ReadingEndpointRow, (site, write.method, write.endpoint)) is not None

    def note_only_reads(self, site: str, write: Write) -> None:
        with self.writing() as session:
            session.merge(
                ReadingEndpointRow(site=site, method=write.method, endpoint=write.endpoint)
            )

    def _mark_deleted(self, numbers: Iterable[int], deleted: bool) -> None:
        with self.writing() as session:
            for number in numbers:
                _demonstration_row(session, number).deleted = deleted

    def _all[Row](self, query: SelectOfScalar[Row]) -> list[Row]:
        with self.reading() as session:
            return list(session.exec(query))

    def _count(self, column: Any, *conditions: ColumnElement[bool]) -> Counter[str]:
        query = select(column, func.count()).where(*conditions).group_by(column)
        with self.reading() as session:
            return Counter(dict(session.exec(query).all()))


def add_to_map(
    session: Session, site: str, places: Sequence[Place], attempts: Sequence[Attempt]
) -> None:
    for place in places:
        session.merge(PlaceRow(site=site, address=place.address, body=place.model_dump_json()))
    session.add_all(AttemptRow(site=site, body=each.model_dump_json()) for each in attempts)
    add_to_tally(session, site, attempt_outcomes(attempts))


def _without_passwords(findings: Findings) -> Findings:
    explored = findings.trajectories
    return Findings(
        without_passwords(findings.places, *explored),
        without_passwords(findings.attempts, *explored),
        tuple(map(without_passwords, explored)),
        tuple(without_passwords(each, each.episode) for each in findings.demonstrations),
        tuple(without_passwords(each, each.episode) for each in findings.rejections),
    )


def _rejection_row(site: str, rejection: Rejection, episode_id: int) -> RejectionRow:
    rounds = rejection.rounds
    return RejectionRow(
        site=site,
        instruction=rounds[-1].instruction if rounds else rejection.episode.goal,
        episode_id=episode_id,
        workflow=rejection.workflow,
        reason=rejection.reason,
        rounds=[asdict(each) for each in rounds],
    )


def _demonstration_row(session: Session, number: int) -> DemonstrationRow:
    if not 0 < number < 2**63 or (row := session.get(DemonstrationRow, number)) is None:
        raise SetupError(f"there is no demonstration {number}")
    return row


def _checked(instruction: str) -> str:
    if not 0 < len(instruction.strip()) <= MAX_GOAL_CHARACTERS:
        raise SetupError(f"an instruction has from 1 to {MAX_GOAL_CHARACTERS:,} characters")
    return instruction.strip()


def _listed(site: str | None, search: str, deleted: bool) -> list[ColumnElement[bool]]:
    return [
        col(DemonstrationRow.deleted) == deleted,
        *on_site(DemonstrationRow.site, site),
        *_holding(DemonstrationRow.instruction, search),
    ]


def on_site(column: str, site: str | None) -> list[ColumnElement[bool]]:
    return [] if site is None else [col(column) == site]


def _holding(column: str, search: str) -> list[ColumnElement[bool]]:
    return [col(column).contains(word, autoescape=True) for word in search.split()[:20]]
