"""What was learnt, as JSON lines that another store can take in. Nothing in them is run."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from sqlmodel import Session, col, select

from envs import SetupError
from webagent.episode import Episode
from webagent.memory.findings import Demonstration, Kind, Round
from webagent.memory.keeping import Entry
from webagent.memory.likeness import LOOK_BYTES
from webagent.memory.records import from_data, unpacked, without_passwords
from webagent.memory.store import Store, add_to_map, on_site
from webagent.memory.tables import (
    FIRST_STORED,
    AttemptRow,
    CueRow,
    DemonstrationRow,
    LessonRow,
    PlaceRow,
    RecordingRow,
    RoutineRow,
)
from webagent.models.encoder import embed
from webagent.routines.routine import Routine
from webagent.settings import MAX_GOAL_CHARACTERS
from webagent.site_map import Attempt, Place

VERSION = 1
MAX_LINE_BYTES = 20_000_000
MAX_LINE_COMMAS = 500_000
"""It bounds the values in a line. Checking a wrong one takes a hundred times its size."""
BATCH = 50
"""Lines to a transaction, so that a running job gets its turns during a long import."""
THREADS = 2

Words = Annotated[str, Field(pattern=r"\S", max_length=MAX_GOAL_CHARACTERS)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    site: Words


class DemonstrationLine(_Line):
    type: Literal["demonstration"]
    uid: Words
    instruction: Words
    workflow: str
    kind: Kind
    labelled_by: str
    rounds: tuple[Round, ...]
    confirmed: bool
    approved: bool
    retired: bool
    created: str
    looks: Annotated[str, Field(pattern=r"^[0-9a-f]*$")]
    episode: Annotated[Episode, BeforeValidator(from_data)]

    def model_post_init(self, _: Any) -> None:
        datetime.fromisoformat(self.created)
        if len(self.looks) % (2 * LOOK_BYTES):
            raise ValueError(f"looks must hold thumbnails of {LOOK_BYTES} bytes")

    def entry(self) -> Entry:
        hidden = without_passwords(self, self.episode)
        found = Demonstration(
            hidden.episode, self.workflow, self.kind, self.labelled_by, hidden.rounds
        )
        entry = Entry.of(self.site, found, hidden.instruction)
        entry.row.sqlmodel_update({name: getattr(self, name) for name in _STANDING})
        entry.cue.looks = bytes.fromhex(self.looks)
        return entry


class RoutineLine(_Line):
    type: Literal["routine"]
    shown_by: str
    worked: Count
    failed: Count
    failed_in_a_row: Count
    routine: Routine


class PlaceLine(_Line):
    type: Literal["place"]
    place: Place


class AttemptLine(_Line):
    type: Literal["attempt"]
    attempt: Attempt


class LessonLine(_Line):
    type: Literal["lesson"]
    goal: str
    text: str


Line = DemonstrationLine | RoutineLine | PlaceLine | AttemptLine | LessonLine
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
_STANDING = ("uid", "confirmed", "approved", "retired", "created")


def export_lines(store: Store, site: str | None = None) -> Iterator[str]:
    """The store as it stood at one moment, less what was deleted."""
    with store.reading() as session:
        for kind, row, body in _contents(session, site):
            own = row.model_dump(include=set(kind.model_fields))
            line = {"type": kind.__name__.removesuffix("Line").lower(), "version": VERSION}
            yield json.dumps(line | dict(sorted(own.items())) | body)


def import_lines(db: Path, path: Path) -> tuple[Counter[str], Counter[str]]:
    """Check the whole file, then add what the store lacks. Counts the new and the known by type."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise SetupError(f"{path} is read twice, so it must be a file and not a pipe")
            for _ in _read(file, path):
                pass
            file.seek(0)
            with closing(Store(db)) as store:  # which is not made for a file that is refused
                importer = _Importer(store)
                importer.add_all(_batches(file, path))
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from error
    return importer.new, importer.known


def _contents(
    session: Session, site: str | None
) -> Iterator[tuple[type[Line], Any, dict[str, Any]]]:
    def rows(table: Any, *order: Any) -> Any:
        return session.exec(select(table).where(*on_site(table.site, site)).order_by(*order))

    demonstrations = (
        select(DemonstrationRow, CueRow.looks, RecordingRow.body)
        .join(CueRow)
        .join(RecordingRow, col(RecordingRow.episode_id) == DemonstrationRow.episode_id)
        .where(~col(DemonstrationRow.deleted), *on_site(DemonstrationRow.site, site))
        .order_by(col(DemonstrationRow.id))
    )
    for row, looks, body in session.exec(demonstrations.execution_options(yield_per=BATCH)):
        yield DemonstrationLine, row, {"looks": looks.hex(), "episode": unpacked(body)}
    for each in rows(RoutineRow, RoutineRow.site, RoutineRow.workflow):
        yield RoutineLine, each, {"routine": json.loads(each.body)}
    for each in rows(PlaceRow, FIRST_STORED):
        yield PlaceLine, each, {"place": json.loads(each.body)}
    for each in rows(AttemptRow, AttemptRow.id):
        yield AttemptLine, each, {"attempt": json.loads(each.body)}
    for each in rows(LessonRow, LessonRow.site, LessonRow.goal, LessonRow.text):
        yield LessonLine, each, {}


def _batches(file: IO[bytes], path: Path) -> Iterator[list[Line]]:
    batch, start = [], 0
    for line in _read(file, path):
        batch.append(line)
        if len(batch) == BATCH or file.tell() - start > MAX_LINE_BYTES:
            yield batch
            batch, start = [], file.tell()
    yield batch


def _read(file: IO[bytes], path: Path) -> Iterator[Line]:
    for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(text) > MAX_LINE_BYTES:
            raise SetupError(f"{path}, line {number}: longer than {MAX_LINE_BYTES:,} bytes")
        if text.count(b",") > MAX_LINE_COMMAS:
            raise SetupError(f"{path}, line {number}: more than {MAX_LINE_COMMAS:,} values")
        if text := text.removeprefix(codecs.BOM_UTF8).strip():
            try:
                yield _LINE.validate_json(text)
            except ValidationError as error:
                raise SetupError(f"{path}, line {number}: {_problem(error)}") from None


def _problem(error: ValidationError) -> str:
    if (count := error.error_count()) > 1000:  # listing them would take gigabytes
        return f"{count:,} of its values are wrong"
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        detail = problem["ctx"]["error"].replace("line 1 ", "")
        return f"not a line of JSON in UTF-8 ({detail}); each line must hold one whole object"
    if problem["type"] == "union_tag_not_found":
        return "it has no type; only what `demos export --format jsonl` writes can be imported"
    field = ".".join(map(str, problem["loc"][1:]))
    return f"{field}: {problem['msg']}".removeprefix(": ")[:300]


class _Importer:
    """What the store already has stays as it is."""

    def __init__(self, store: Store) -> None:
        self.new: Counter[str] = Counter()
        self.known: Counter[str] = Counter()
        self._store = store
        self._unmatched: dict[str, Counter[Attempt]] = {}

    def add_all(self, batches: Iterable[list[Line]]) -> None:
        """Threads embed and compress one batch, while the next is read and the last is written."""
        with ThreadPoolExecutor(THREADS) as threads:
            waiting: tuple[list[Line], dict[str, Future[Entry]]] = [], {}
            for batch in batches:
                with self._store.reading() as session:
                    new = _new_demonstrations(session, batch)
                entries = {uid: threads.submit(line.entry) for uid, line in new.items()}
                self._write(*waiting)
                waiting = batch, entries
            self._write(*waiting)

    def _write(self, batch: list[Line], coming: dict[str, Future[Entry]]) -> None:
        ready = {uid: entry.result() for uid, entry in coming.items()}
        with self._store.writing() as session:
            entries = {uid: ready[uid] for uid in _new_demonstrations(session, batch)}
            for line in batch:
                (self.new if self._add(session, line, entries) else self.known)[line.type] += 1

    def _add(self, session: Session, line: Line, entries: dict[str, Entry]) -> bool:
        site = line.site
        match line:
            case DemonstrationLine(uid=uid) if uid in entries:
                entries.pop(uid).add(session)
            case RoutineLine(routine=it) if not session.get(RoutineRow, (site, it.workflow)):
                own = line.model_dump(include=set(RoutineRow.model_fields))
                session.add(RoutineRow(**own, workflow=it.workflow, body=it.model_dump_json()))
            case PlaceLine(place=place) if not session.get(PlaceRow, (site, place.address)):
                session.add(
                    PlaceRow(site=site, address=place.address, body=place.model_dump_json())
                )
            case AttemptLine(attempt=attempt) if not self._match(site, attempt):
                add_to_map(session, site, [], [attempt])
            case LessonLine(goal=goal, text=text) if not session.get(LessonRow, (site, goal, text)):
                embedding = embed(goal).tobytes()
                session.add(LessonRow(site=site, goal=goal, text=text, embedding=embedding))
            case _:
                return False
        return True

    def _match(self, site: str, attempt: Attempt) -> bool:
        """One control can be tried twice with one result, so attempts are paired off one to one."""
        if site not in self._unmatched:
            self._unmatched[site] = Counter(self._store.site_map(site).attempts)
        self._unmatched[site][attempt] -= 1
        return self._unmatched[site][attempt] >= 0


def _new_demonstrations(session: Session, batch: list[Line]) -> dict[str, DemonstrationLine]:
    lines = {line.uid: line for line in reversed(batch) if isinstance(line, DemonstrationLine)}
    uid = col(DemonstrationRow.uid)
    known = set(session.exec(select(uid).where(uid.in_(lines))))
    return {each: line for each, line in lines.items() if each not in known}
