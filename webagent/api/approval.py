"""Who decides whether a write may be sent to a live site."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from envs import Write
from webagent.api.callbacks import call
from webagent.memory.store import Store


class Approval(Enum):
    NO = "no"
    ONCE = "once"
    RUN = "for this run"
    ONLY_READS = "that endpoint only reads"


Approver = Callable[[Write], Approval | bool | Awaitable[Approval | bool]]
"""True stands for `Approval.ONCE`. Anything else that is not an `Approval` refuses."""


@dataclass
class WriteGate:
    """Lets through what the user has already allowed, and asks about the rest."""

    store: Store
    site: str
    approver: Approver | None = None
    open: bool = False

    async def __call__(self, write: Write) -> bool | Literal["only reads"]:
        if self.open:
            return True
        if self.store.only_reads(self.site, write):
            return "only reads"
        approval: object = await call(self.approver, write) if self.approver else Approval.NO
        if approval is Approval.ONLY_READS:
            self.store.note_only_reads(self.site, write)
            return "only reads"
        self.open = approval is Approval.RUN
        return approval is True or (isinstance(approval, Approval) and approval is not Approval.NO)
