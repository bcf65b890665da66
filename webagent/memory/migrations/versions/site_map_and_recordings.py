"""The site map, rejections, lessons, tallies and cues; episodes become compressed recordings."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from alembic import op
from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, LargeBinary, String, text

from webagent.memory import traits
from webagent.memory.likeness import sketch_of, structures_of
from webagent.memory.records import from_data, packed, unpacked

revision = "2"
down_revision = "1"

ADD_WORDS = "INSERT INTO instruction_words(rowid, instruction) VALUES (new.id, new.instruction);"
DROP_WORDS = """INSERT INTO instruction_words(instruction_words, rowid, instruction)
    VALUES ('delete', old.id, old.instruction);"""


def upgrade() -> None:
    _create_tables()
    _add("episode", Integer, "0", "length")
    _add("routine", String, "", "shown_by")
    _add("routine", Integer, "0", "worked failed failed_in_a_row")
    op.execute("ALTER TABLE demonstration RENAME COLUMN rounds TO round_count")
    _add("demonstration", JSON, "[]", "rounds")
    _add("demonstration", String, "", "uid kind held given wording created")
    _add("demonstration", Boolean, "1", "confirmed")
    _add("demonstration", Boolean, "0", "approved retired deleted")
    _add("demonstration", LargeBinary, "", "sketch")
    op.execute("UPDATE routine SET shown_by = workflow")
    for episode in _run("SELECT * FROM episode"):
        _record(episode)
    for demonstration in _run("SELECT * FROM demonstration"):
        _describe(demonstration)
    # SQLite drops these in place. Copying a table instead would set off its foreign keys.
    for table, columns in (
        ("episode", "start"),
        ("step", "prompt reply after"),
        ("demonstration", "verdict round_count embedding"),
    ):
        for column in columns.split():
            op.drop_column(table, column)
    _create_indexes()


def _columns(kind: Any, names: str, key: bool = False) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, primary_key=key) for name in names.split()]


def _add(table: str, kind: Any, default: str, names: str) -> None:
    for name in names.split():
        op.add_column(table, Column(name, kind, nullable=False, server_default=default))


def _part_of(table: str) -> Column[int]:
    whole = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(f"{table}_id", Integer, whole, primary_key=True)


def _numbered_by_site() -> list[Column[Any]]:
    return [*_columns(Integer, "id", key=True), Column("site", String, nullable=False, index=True)]


def _create_tables() -> None:
    op.create_table("recording", _part_of("episode"), *_columns(LargeBinary, "body"))
    op.create_table(
        "cue", _part_of("demonstration"), *_columns(LargeBinary, "embedding structures looks")
    )
    op.create_table(
        "rejection",
        *_numbered_by_site(),
        *_columns(String, "instruction workflow reason"),
        Column("episode_id", Integer, ForeignKey("episode.id"), nullable=False, index=True),
        *_columns(JSON, "rounds"),
    )
    op.create_table("place", *_columns(String, "site address", key=True), *_columns(String, "body"))
    op.create_table("attempt", *_numbered_by_site(), *_columns(String, "body"))
    op.create_table(
        "tally",
        *_columns(String, "site verb control page", key=True),
        *_columns(Integer, "tried worked"),
    )
    op.create_table(
        "lesson", *_columns(String, "site goal text", key=True), *_columns(LargeBinary, "embedding")
    )


def _create_indexes() -> None:
    op.create_index("ix_episode_origin", "episode", ["origin", "site"])
    op.create_index("ix_demonstration_uid", "demonstration", ["uid"], unique=True)
    for name, columns in (
        ("listed", "deleted"),
        ("workflow", "deleted retired workflow"),
        ("sketch", "deleted retired sketch"),
        ("given", "given wording workflow"),
        ("unconfirmed", "confirmed"),
    ):
        op.create_index(f"ix_demonstration_{name}", "demonstration", ["site", *columns.split()])
    op.execute(
        "CREATE VIRTUAL TABLE instruction_words USING fts5"
        "(instruction, content=demonstration, content_rowid=id, tokenize='porter unicode61')"
    )
    op.execute("INSERT INTO instruction_words(instruction_words) VALUES ('rebuild')")
    for name, event, body in (
        ("added", "INSERT", ADD_WORDS),
        ("removed", "DELETE", DROP_WORDS),
        ("edited", "UPDATE OF instruction", DROP_WORDS + ADD_WORDS),
    ):
        op.execute(f"CREATE TRIGGER words_{name} AFTER {event} ON demonstration BEGIN {body} END")


def _run(sql: str, **values: object) -> list[Any]:
    result = op.get_bind().execute(text(sql), values)
    return list(result.mappings()) if result.returns_rows else []


def _record(episode: Mapping[str, Any]) -> None:
    steps = [
        {
            "action": step["action"],
            "decision": {name: step[name] for name in ("source", "thought", "prompt", "reply")},
            "after": json.loads(step["after"]),
            "user_reply": step["user_reply"],
        }
        for step in _run("SELECT * FROM step WHERE episode_id = :id ORDER BY number", **episode)
    ]
    failure = episode["answer"] if episode["status"] == "error" else None
    start = json.loads(episode["start"])
    body = packed({"goal": episode["goal"], "start": start, "steps": steps, "failure": failure})
    _run("INSERT INTO recording VALUES (:id, :body)", id=episode["id"], body=body)
    _run("UPDATE episode SET length = :length WHERE id = :id", id=episode["id"], length=len(steps))


def _describe(old: Mapping[str, Any]) -> None:
    """Today's code makes the digests, as they are compared with those of today's episodes."""
    [recording] = _run("SELECT body FROM recording WHERE episode_id = :episode_id", **old)
    episode = from_data(unpacked(recording["body"]))
    kind = traits.kind_of(episode)
    # Of the earlier rounds, only their number was kept.
    lost = {"instruction": "", "steps": [], "kept": False, "reason": "not recorded"}
    last = {"instruction": old["instruction"], "steps": json.loads(old["steps"]), "kept": True}
    _run(
        """UPDATE demonstration SET uid = lower(hex(randomblob(16))), kind = :kind, given = :given,
        wording = :wording, sketch = :sketch, rounds = :rounds,
        created = (SELECT created FROM episode WHERE id = episode_id) WHERE id = :id""",
        id=old["id"],
        kind=kind,
        given=traits.given_in(episode, kind),
        wording=traits.wording_of(old["instruction"]),
        sketch=sketch_of(np.frombuffer(old["embedding"], np.float32)),
        rounds=json.dumps([lost] * (old["round_count"] - 1) + [last | {"reason": old["verdict"]}]),
    )
    structures = structures_of([episode.start, *(step.after for step in episode.steps)])
    _run("INSERT INTO cue VALUES (:id, :embedding, :structures, x'')", structures=structures, **old)
