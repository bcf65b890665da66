"""A line that shows how far a job has got, and is gone when it ends."""

from shutil import get_terminal_size

from rich import progress as bars
from rich.console import Console
from rich.constrain import Constrain

ESTIMATE_SECONDS = 600


class _Narrower(bars.Progress):
    def get_renderable(self) -> Constrain:
        """A full line would wrap when the terminal echoes Ctrl+C, and then not be erased."""
        return Constrain(super().get_renderable(), get_terminal_size().columns - len("^C "))


class Bar:
    """It appears with the first `show`, and only on a terminal."""

    def __init__(self, console: Console, *more: bars.ProgressColumn) -> None:
        self._progress = _Narrower(
            bars.SpinnerColumn(),
            bars.BarColumn(),
            bars.TextColumn("{task.description}"),
            bars.TimeElapsedColumn(),
            *more,
            console=console,
            speed_estimate_period=ESTIMATE_SECONDS,
            transient=True,
        )

    def show(self, done: float, words: str) -> None:
        """`done` runs from 0 to 1."""
        progress = self._progress
        if progress.task_ids:
            progress.update(progress.task_ids[0], completed=done, description=words)
        elif progress.console.is_terminal:
            progress.add_task(words, total=1, completed=done)  # type: ignore[arg-type]
            progress.start()

    def hide(self) -> None:
        for task in self._progress.task_ids:
            self._progress.stop()
            self._progress.remove_task(task)
