"""What a job may spend, and how far it has come."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from explorer.frontier import Coverage
from webagent.memory.findings import Findings
from webagent.terminal import counted

Ending = Literal["demos", "minutes", "tokens", "exhausted"]
"""The budget that ran out, or that the site yields nothing more."""


@dataclass(frozen=True)
class Budget:
    """None is no limit."""

    demos: int | None = None
    minutes: float | None = None
    tokens: int | None = None


@dataclass(frozen=True)
class Progress:
    """Coverage and workflows include what earlier jobs stored; the rest is this job's."""

    budget: Budget
    seconds: float = 0
    coverage: Coverage = field(default_factory=Coverage)
    workflows: int = 0
    trajectories: int = 0
    kept: int = 0
    rejected: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """Why candidates were rejected."""
    failures: int = 0
    """Errands lost to a fault of the browser, the model or a worker."""
    tokens: int = 0
    news: str = ""
    """What was just kept, rejected or lost."""
    ending: Ending | None = None
    """Set in the last report."""

    @property
    def tally(self) -> str:
        return (
            f"{counted(self.coverage.kinds, 'kind')} of page, "
            f"{counted(self.coverage.untried, 'control')} untried, "
            f"{counted(self.workflows, 'workflow')}, {self.kept} kept, {self.rejected} rejected"
        )

    @property
    def spent(self) -> float:
        """The share of the budget that is used up."""
        return min(1, max(self._shares().values(), default=0))

    @property
    def overspent(self) -> Ending | None:
        """The budget that has run out, if one has."""
        return next((name for name, share in self._shares().items() if share >= 1), None)

    def as_json(self) -> dict[str, Any]:
        return {
            "ending": self.ending,
            "kept": self.kept,
            "rejected": self.rejected,
            "workflows": self.workflows,
            "pages": self.coverage.kinds,
            "coverage": asdict(self.coverage),
            "trajectories": self.trajectories,
            "reasons": dict(self.reasons.most_common()),
            "failures": self.failures,
            "tokens": self.tokens,
            "seconds": round(self.seconds, 2),
        }

    def _shares(self) -> dict[Ending, float]:
        accounts: dict[Ending, tuple[float, float | None]] = {
            "demos": (self.kept, self.budget.demos),
            "minutes": (self.seconds / 60, self.budget.minutes),
            "tokens": (self.tokens, self.budget.tokens),
        }
        return {name: used / limit for name, (used, limit) in accounts.items() if limit}


def news_of(stored: Findings) -> Iterator[str]:
    for each in stored.demonstrations:
        yield f"kept “{each.episode.goal}”" + ("" if each.confirmed else " (unconfirmed)")
    for rejection in stored.rejections:
        if rejection.rounds:
            yield f"rejected “{rejection.rounds[-1].instruction}”: {rejection.reason}"
