"""Which demonstrations and routines are kept, replaced, confirmed and retired."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import exists, or_, update
from sqlmodel import Session, col, select

from webagent.episode import Episode
from webagent.memory import traits
from webagent.memory.episodes import Packed
from webagent.memory.findings import Demonstration
from webagent.memory.likeness import looks_of, sketch_of, structures_of
from webagent.memory.tables import IN_USE, CueRow, DemonstrationRow, RoutineRow
from webagent.models.encoder import embed
from webagent.routines.routine import Routine

FAILURES_TO_RETIRE = 3
UNSAVED = 0

IS_SHOWN = exists().where(
    col(DemonstrationRow.site) == RoutineRow.site,
    col(DemonstrationRow.workflow) == RoutineRow.shown_by,
    IN_USE,
)
"""A routine is in use for as long as one of its demonstrations is."""


@dataclass(frozen=True)
class Entry:
    """A demonstration with all that is slow to work out, which precedes the write lock."""

    row: DemonstrationRow
    cue: CueRow
    recording: Packed
    routine: Routine | None

    @classmethod
    def of(cls, site: str, demonstration: Demonstration, instruction: str = "") -> Entry:
        """The instruction is the episode's goal, unless it has been edited since."""
        episode = demonstration.episode
        row = DemonstrationRow(
            site=site,
            instruction=episode.goal,
            episode_id=UNSAVED,
            steps=traits.steps_in_words(episode),
            workflow=demonstration.workflow,
            kind=demonstration.kind,
            labelled_by=demonstration.labelled_by,
            rounds=[asdict(each) for each in demonstration.rounds],
            confirmed=demonstration.confirmed,
            held=traits.held_in(episode),
            given=traits.given_in(episode, demonstration.kind),
        )
        pages = [episode.start, *(step.after for step in episode.steps)]
        cue = CueRow(
            demonstration_id=UNSAVED,
            embedding=b"",
            structures=structures_of(pages),
            looks=looks_of(pages),
        )
        set_instruction(row, cue, instruction or episode.goal)
        return cls(row, cue, Packed.of(episode), demonstration.routine)

    def add(self, session: Session) -> None:
        row = self.row
        row.episode_id = self.recording.add(session, row.site, "learn", row.labelled_by)
        session.add(row)
        session.flush()
        self.cue.demonstration_id = row.id
        session.add(self.cue)


def set_instruction(row: DemonstrationRow, cue: CueRow, instruction: str) -> None:
    embedding = embed(instruction)
    row.instruction, row.wording = instruction, traits.wording_of(instruction)
    row.sketch, cue.embedding = sketch_of(embedding), embedding.tobytes()


def admit(session: Session, entry: Entry) -> DemonstrationRow:
    """Add it, unless a near-duplicate is as good. Returns the row that stands for it."""
    new, twins = entry.row, _twins(session, entry.row)
    rival = max(twins, key=_merit, default=None)
    standing = rival if rival and _merit(rival) >= _merit(new) else new
    if entry.routine and standing.workflow == new.workflow:
        fold(session, new.site, entry.routine, new.workflow)
    if standing is new:
        for twin in twins:
            # A routine is worth more than a step saved, so it is not lost to a way that has none.
            costs_routine = twin.workflow != new.workflow and _has_routine(session, twin)
            outdone = not twin.approved and _merit(twin)[1:] <= _merit(new)[1:]
            twin.retired = outdone and bool(entry.routine or not costs_routine)
        entry.add(session)
    if new.confirmed:
        confirm(session, new.site, entry.recording.episode, new.workflow)
    return standing


def fold(session: Session, site: str, routine: Routine, shown_by: str) -> None:
    """Merge it into the routine that is in use. One that is out of use starts afresh."""
    if known := routine_in_use(session, site, routine.workflow):
        known.body = Routine.model_validate_json(known.body).merge(routine).model_dump_json()
    else:
        body = routine.model_dump_json()
        session.merge(
            RoutineRow(site=site, workflow=routine.workflow, body=body, shown_by=shown_by)
        )


def routine_in_use(session: Session, site: str, workflow: str) -> RoutineRow | None:
    query = select(RoutineRow).where(RoutineRow.site == site, RoutineRow.workflow == workflow)
    return session.exec(query.where(IS_SHOWN)).first()


def count_replay(session: Session, row: RoutineRow, worked: bool) -> None:
    row.worked += worked
    row.failed += not worked
    row.failed_in_a_row = 0 if worked else row.failed_in_a_row + 1
    if row.failed_in_a_row >= FAILURES_TO_RETIRE:
        row.failed_in_a_row = 0  # so that it has its chances again if it is brought back
        its_own = update(DemonstrationRow).filter_by(site=row.site, workflow=row.shown_by)
        session.exec(its_own.values(retired=True))


def confirm(session: Session, site: str, episode: Episode, workflow: str | None = None) -> None:
    """Confirm the demonstrations that stop at a write which this episode went through with."""
    if completed := traits.completed_in(episode):
        alike = or_(
            col(DemonstrationRow.held).in_(completed), col(DemonstrationRow.workflow) == workflow
        )
        waiting = update(DemonstrationRow).filter_by(site=site, confirmed=False).where(alike)
        session.exec(waiting.values(confirmed=True))


def _twins(session: Session, new: DemonstrationRow) -> Sequence[DemonstrationRow]:
    """Those with the same values, and the same words or the same way but for detours."""
    query = select(DemonstrationRow).filter_by(site=new.site, given=new.given)
    related = or_(
        col(DemonstrationRow.wording) == new.wording, col(DemonstrationRow.workflow) == new.workflow
    )
    mine = _deeds(new)
    return [
        row
        for row in session.exec(query.where(related))
        if not (row.deleted or row.retired)
        if row.wording == new.wording or (mine and (mine <= _deeds(row) or mine >= _deeds(row)))
    ]


def _deeds(row: DemonstrationRow) -> set[str]:
    return {step for step in row.steps if not step.startswith("stop(")}


def _merit(row: DemonstrationRow) -> tuple[bool, bool, int]:
    return row.approved, row.confirmed, -sum(step in _deeds(row) for step in row.steps)


def _has_routine(session: Session, row: DemonstrationRow) -> bool:
    query = select(RoutineRow).filter_by(site=row.site, shown_by=row.workflow)
    return session.exec(query).first() is not None
