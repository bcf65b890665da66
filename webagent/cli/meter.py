"""Show how far training has got."""

from typing import Self

from rich.console import Console

from webagent.cli.bar import Bar
from webagent.terminal import printable


class Meter:
    """A bar on a terminal; elsewhere a line at every tenth of the way."""

    def __init__(self, stderr: bool) -> None:
        self.console = Console(stderr=stderr, highlight=False, soft_wrap=True)
        self._bar = Bar(self.console)
        self._tenths = 0

    def __enter__(self) -> Self:
        self._bar.show(0, "Reading the store")
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.hide()

    def show(self, spent: float, tally: str) -> None:
        self._bar.show(spent, tally)
        if not self.console.is_terminal and int(spent * 10) > self._tenths:
            self._tenths = int(spent * 10)
            self.say(f"{spent:4.0%}  {tally}")

    def say(self, text: str) -> None:
        self.console.print(printable(text))
