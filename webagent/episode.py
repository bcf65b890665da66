"""The immutable record of an agent at work."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Literal

from envs import Action, AskUser, Drag, Element, GiveUp, Observation, Stop, Type, Write

Status = Literal["done", "infeasible", "needs_user", "limit", "error"]
CONTEXT_SHOWN = 120
MODEL = "model"
"""The source of a decision that a language model made from the episode alone."""
STUDENT = "student"


@dataclass(frozen=True)
class Candidate:
    """An action or a routine that was weighed. Each figure is from 0 to 1."""

    description: str
    say: float
    """The model's score."""
    can: float
    """The chance that it works here."""
    value: float | None = None
    """The chance of reaching the goal after it, from a policy that estimates that."""


@dataclass(frozen=True)
class Decision:
    action: Action
    source: str
    """Where it came from: model, routine, explorer, random..."""
    thought: str = ""
    prompt: str = ""
    reply: str = ""
    candidates: tuple[Candidate, ...] = ()
    """The best few, best first."""
    plan: tuple[str, ...] = ()
    """The sub-goals that are left, the current one first."""
    examples: tuple[str, ...] = ()
    """The instructions of the demonstrations that were retrieved for it."""
    notes: tuple[str, ...] = ()
    """Facts to keep for the rest of the episode."""
    lesson: str = ""
    """What went wrong, and what to do about it on a later visit."""


@dataclass(frozen=True)
class Step:
    before: Observation
    decision: Decision
    after: Observation
    user_reply: str | None = None

    @property
    def action(self) -> Action:
        return self.decision.action

    @property
    def target(self) -> Element | None:
        return self.before.element(getattr(self.action, "target", None))

    @property
    def description(self) -> str:
        return describe(self.action, self.before)

    @property
    def summary(self) -> str:
        """The description, less an answer or a question, which is shown elsewhere."""
        if isinstance(self.action, Stop | GiveUp | AskUser):
            return self.action.verb.replace("_", " ")
        return self.description

    @property
    def held_write(self) -> Write | None:
        return next((write for write in self.after.writes if not write.sent), None)


@dataclass(frozen=True)
class Episode:
    """A goal, the first observation, and the steps taken since."""

    goal: str
    start: Observation
    steps: tuple[Step, ...] = ()
    failure: str | None = None
    """The fault of the browser or the model that cut it short."""
    corrections: tuple[tuple[int, str], ...] = ()
    """What the user said unasked, each with the number of steps taken by then."""
    earlier: tuple[tuple[str, str], ...] = ()
    """The goals that came before in this dialogue, each with its answer."""

    @property
    def seen(self) -> Observation:
        return self.steps[-1].after if self.steps else self.start

    @property
    def status(self) -> Status:
        return self._ending()[0]

    @property
    def answer(self) -> str:
        status, answer = self._ending()
        return answer if status == "done" else self.owning_up(answer)

    def owning_up(self, answer: str) -> str:
        """The answer of a run that failed, with the writes that went out all the same."""
        if not self.sent:
            return answer
        sent = dict.fromkeys(
            f"{write.control} ({write.method} {write.endpoint})" for write in self.sent
        )
        links = all(write.method == "GET" for write in self.sent)
        lead = "Followed, though it may only have opened a page" if links else "Already sent"
        return f"{answer}\n{lead}: {', '.join(sent)}"

    @property
    def sent(self) -> list[Write]:
        return [write for step in self.steps for write in step.after.writes if write.sent]

    @property
    def page_steps(self) -> list[Step]:
        """The steps without the one that only ends the episode."""
        return [step for step in self.steps if not isinstance(step.action, Stop | GiveUp)]

    @property
    def ends_held(self) -> bool:
        """Whether it got as far as a write that was held back, and no further."""
        return not self.failure and any(step.held_write for step in self.page_steps[-1:])

    def told(self, remarks: Iterable[str]) -> Episode:
        """The episode with these corrections, made at this point."""
        new = tuple((len(self.steps), remark) for remark in remarks)
        return replace(self, corrections=self.corrections + new) if new else self

    def _ending(self) -> tuple[Status, str]:
        if self.failure:
            return "error", self.failure
        match self.steps[-1] if self.steps else None:
            case Step(action=Stop(answer)):
                return "done", answer
            case Step(action=GiveUp(reason)):
                return "infeasible", reason
            case Step(action=AskUser(question), user_reply=None):
                return "needs_user", question
            case Step(held_write=Write(method, endpoint, control)):
                return "needs_user", f"{control} needs approval to send {method} {endpoint}"
        if self.seen.finished:
            return "done", "The site ended the episode."
        return "limit", f"Not finished after {len(self.steps)} steps."


@dataclass(frozen=True)
class Example:
    """A demonstration as a prompt shows it."""

    instruction: str
    steps: tuple[str, ...]


def describe(action: Action, seen: Observation) -> str:
    """The action in words that name its element by what it is, so they outlive its number."""
    if (element := seen.element(getattr(action, "target", None))) is None:
        return str(action)
    name = _name(element, seen)
    match action:
        case Type(text=text):
            return f'type "{text}" into {name}'
        case Drag(to=to):
            return f"drag {name} to {_name(end, seen) if (end := seen.element(to)) else to}"
    details = [f'"{getattr(action, f.name)}" in' for f in fields(action) if f.name != "target"]
    return " ".join([action.verb, *details, name])


def _name(element: Element, seen: Observation) -> str:
    name = f'{element.role} "{element.name}"' if element.name else element.role
    twins = sum((other.role, other.name) == (element.role, element.name) for other in seen.elements)
    context = element.context.removesuffix(element.name).strip()[:CONTEXT_SHOWN]
    return f'{name} in "{context}"' if twins > 1 and context else name
