"""The store's tables. A change here needs a revision under migrations/."""

from datetime import UTC, datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class EpisodeRow(SQLModel, table=True):
    __tablename__ = "episode"

    id: int | None = Field(default=None, primary_key=True)
    site: str = Field(index=True)
    goal: str
    origin: str
    """`run` for a user's goal, `learn` for the trajectory of a demonstration."""
    model: str
    start: str
    """The first observation, as JSON."""
    status: str
    """The agent's own claim."""
    answer: str
    reward: float | None = None
    """The site's own check."""
    records: str = ""
    created: str = Field(default_factory=_now)


class StepRow(SQLModel, table=True):
    __tablename__ = "step"

    episode_id: int = Field(foreign_key="episode.id", primary_key=True, ondelete="CASCADE")
    number: int = Field(primary_key=True)
    action: str
    description: str
    role: str | None
    name: str | None
    context: str | None
    source: str
    thought: str
    prompt: str
    reply: str
    user_reply: str | None
    after: str
    """The observation that followed, as JSON."""


class DemonstrationRow(SQLModel, table=True):
    __tablename__ = "demonstration"

    id: int | None = Field(default=None, primary_key=True)
    site: str = Field(index=True)
    instruction: str
    steps: list[str] = Field(sa_type=JSON)
    """The steps in words, as a prompt shows them."""
    episode_id: int = Field(foreign_key="episode.id", index=True)
    workflow: str
    labelled_by: str
    verdict: str
    """The judge's reason for keeping it."""
    rounds: int
    embedding: bytes


class RoutineRow(SQLModel, table=True):
    __tablename__ = "routine"

    site: str = Field(primary_key=True)
    workflow: str = Field(primary_key=True)
    body: str
    """The routine, as JSON."""


class ReadingEndpointRow(SQLModel, table=True):
    """An endpoint of which the user has said that it only reads."""

    __tablename__ = "reading_endpoint"

    site: str = Field(primary_key=True)
    method: str = Field(primary_key=True)
    endpoint: str = Field(primary_key=True)
