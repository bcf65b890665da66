"""What a run reports as it goes."""

from dataclasses import dataclass
from typing import Any

from envs import Check, Observation
from explorer.job import Progress
from webagent.episode import Example, Status, Step
from webagent.models.model import Usage


@dataclass(frozen=True)
class Notice:
    text: str


@dataclass(frozen=True)
class Started:
    goal: str
    seen: Observation
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Result:
    goal: str
    status: Status
    answer: str
    episode: int
    """Its number in the store."""
    steps: tuple[Step, ...]
    model: str
    usage: Usage
    seconds: float
    check: Check | None
    """What a bundled site says of the outcome, which the agent never sees."""

    @property
    def evidence(self) -> list[str]:
        lines = []
        if self.check and self.check.records:
            lines.append(f"The site's records: {self.check.records}")
        if self.check and self.check.reward is not None:
            lines.append(f"The site's reward: {self.check.reward:g}")
        return lines

    @property
    def cost(self) -> str:
        return (
            f"Episode {self.episode}: steps {len(self.steps)}, model calls {self.usage.calls}, "
            f"prompt tokens {self.usage.prompt_tokens:,}, {self.seconds:.1f} s"
        )

    def as_json(self) -> dict[str, Any]:
        steps = [
            {
                "action": str(step.action),
                "description": step.description,
                "source": step.decision.source,
                "thought": step.decision.thought,
                "error": step.after.error,
            }
            for step in self.steps
        ]
        return {
            "goal": self.goal,
            "status": self.status,
            "answer": self.answer,
            "episode": self.episode,
            "steps": steps,
            "model": self.model,
            "model_calls": self.usage.calls,
            "prompt_tokens": self.usage.prompt_tokens,
            "completion_tokens": self.usage.completion_tokens,
            "seconds": round(self.seconds, 2),
            "reward": self.check.reward if self.check else None,
            "records": self.check.records if self.check else None,
        }


Event = Notice | Progress | Started | Step | Result
