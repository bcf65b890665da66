"""The top line: where the agent works, and what it is doing."""

import time
from enum import Enum

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from webagent.widgets.text import one_line

SPINNER = "⠋⠙⠸⠴⠦⠇"
TICK_SECONDS = 0.2


class Phase(Enum):
    READY = "Ready"
    STARTING = "Starting"
    LEARNING = "Learning"
    RUNNING = "Running"
    PAUSED = "Paused"
    ASKING = "Waiting for your answer"
    APPROVING = "Waiting for your approval"
    STOPPING = "Stopping"


WAITING = (Phase.PAUSED, Phase.ASKING, Phase.APPROVING)


class StatusBar(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self._setting = Static(id="setting")
        self._state = Static(id="state")
        self._phase, self._will_pause, self._began = Phase.READY, False, 0.0

    def compose(self) -> ComposeResult:
        yield Static("webagent", id="name")
        yield self._setting
        yield self._state

    def on_mount(self) -> None:
        self._ticker = self.set_interval(TICK_SECONDS, self._draw, pause=True)
        self._draw()

    def show_setting(self, site: str, model: str) -> None:
        self._setting.update(one_line(f"{site} · {model}"))

    def show_phase(self, phase: Phase, will_pause: bool) -> None:
        if self._phase is Phase.READY:
            self._began = time.monotonic()
        self._phase, self._will_pause = phase, will_pause
        if phase is Phase.READY or phase in WAITING:
            self._ticker.pause()
        else:
            self._ticker.resume()
        self._draw()

    def _draw(self) -> None:
        self._state.update(self._words(), layout=False)

    def _words(self) -> Content:
        if self._phase is Phase.READY:
            return Content(self._phase.value)
        if self._phase in WAITING:
            return Content.styled(f"● {self._phase.value}", "bold $text-warning")
        seconds = time.monotonic() - self._began
        spinner = SPINNER[int(seconds / TICK_SECONDS) % len(SPINNER)]
        pausing = ", will pause" if self._will_pause else ""
        doing = f"{spinner} {self._phase.value}{pausing}"
        return Content.assemble((doing, "$text-primary"), f" {seconds:.0f} s")
