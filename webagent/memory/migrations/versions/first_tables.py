"""Episodes, their steps, demonstrations, routines and endpoints that only read."""

from alembic import op
from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, LargeBinary, String

revision = "1"
down_revision = None


def _texts(names: str, nullable: bool = False, key: bool = False) -> list[Column[str]]:
    return [Column(name, String, nullable=nullable, primary_key=key) for name in names.split()]


def upgrade() -> None:
    op.create_table(
        "episode",
        Column("id", Integer, primary_key=True),
        Column("site", String, nullable=False, index=True),
        *_texts("goal origin model start status answer records created"),
        Column("reward", Float),
    )
    op.create_table(
        "step",
        Column(
            "episode_id", Integer, ForeignKey("episode.id", ondelete="CASCADE"), primary_key=True
        ),
        Column("number", Integer, primary_key=True),
        *_texts("action description source thought prompt reply after"),
        *_texts("role name context user_reply", nullable=True),
    )
    op.create_table(
        "demonstration",
        Column("id", Integer, primary_key=True),
        Column("site", String, nullable=False, index=True),
        *_texts("instruction workflow labelled_by verdict"),
        Column("steps", JSON, nullable=False),
        Column("episode_id", Integer, ForeignKey("episode.id"), nullable=False, index=True),
        Column("rounds", Integer, nullable=False),
        Column("embedding", LargeBinary, nullable=False),
    )
    op.create_table("routine", *_texts("site workflow", key=True), *_texts("body"))
    op.create_table("reading_endpoint", *_texts("site method endpoint", key=True))
