"""The one place that chooses concrete parts, so that every interface behaves alike."""

from explorer.job import Progress
from webagent.api.agent import Agent
from webagent.api.approval import Approval
from webagent.api.events import Event, Notice, Result, Started

__all__ = ["Agent", "Approval", "Event", "Notice", "Progress", "Result", "Started"]
