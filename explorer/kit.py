"""What a worker works with."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from envs import Env
from relabeler.relabeler import Relabeler
from webagent.models.model import Model
from webagent.pages import Kinds
from webagent.policies.policy import Policy


@dataclass(frozen=True)
class Kit:
    env: Env
    model: Model
    relabeler: Relabeler
    prompted: Callable[[], Policy]
    """Makes a policy in which the model follows an instruction unaided."""
    kinds: Kinds = field(default_factory=Kinds)
    """Shared with the relabeler, and brought up to date by each lead."""
    dead_ends: Counter[str] = field(default_factory=Counter)
    """How often each kind of control has led this worker nowhere while roaming."""
