"""An evaluation's progress and figures on the terminal."""

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import TimeRemainingColumn
from rich.table import Table

from webagent.cli.bar import Bar
from webagent.evaluation.statistics import Scores, percent
from webagent.evaluation.summary import Comparison, Summary
from webagent.terminal import printable

if TYPE_CHECKING:
    from webagent.api.evaluation import Tally

SECONDS_BETWEEN_LINES = 10
GROUPS_SHOWN = 20
ERRORS_SHOWN = 5


class Scoreboard:
    def __init__(self, stderr: bool) -> None:
        self._console = Console(stderr=stderr, highlight=False)
        self._bar = Bar(self._console, TimeRemainingColumn())
        self._tally: Tally | None = None
        self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES

    def show_progress(self, tally: Tally) -> None:
        done, planned = len(tally.records), tally.planned
        if self._tally is None:
            resumed = f", of which {done} are done" if done else ""
            self._say(f"{tally.folder.path}: {planned} episodes{resumed}.", "dim")
        self._tally = tally
        successes = sum(record.success for record in tally.records)
        errors = sum(record.error is not None for record in tally.records)
        words = f"{done}/{planned}, {successes} succeeded, {errors} errors"
        self._bar.show(done / planned, words)
        if not self._console.is_terminal and time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + SECONDS_BETWEEN_LINES
            self._say(words)

    def end_progress(self) -> None:
        self._bar.hide()

    def show_interruption(self) -> None:
        self.end_progress()
        if tally := self._tally:
            self._say(f"Stopped after {len(tally.records)} episodes; the same command resumes.")

    def show_summary(self, summary: Summary) -> None:
        scores, groups = summary.scores, summary.groups
        parts = (groups if 1 < len(groups) <= GROUPS_SHOWN else {}).items()
        splits = [(f"{name} split", each) for name, each in summary.splits.items()]
        rows = [*parts, *(splits if len(splits) > 1 else ()), ("all", scores)]
        self._table(
            ("", "episodes", "success (95% interval)", "strict"),
            (
                (
                    name,
                    str(s.episodes),
                    percent(s.success, s.success_interval),
                    percent(s.strict_success),
                )
                for name, s in rows
            ),
        )
        self._say(f"{_costs(scores)}, {summary.seconds:.1f} s")
        if scores.unscored:
            self._say(f"{scores.unscored} episodes have no check that can be made here.", "yellow")
        for error, records in list(summary.errors.items())[:ERRORS_SHOWN]:
            self._say(f"Error in {len(records)}, such as {records[0].task}: {error}", "red")
        if summary.out_of_tokens:
            self._say(
                f"Stopped at the cap on tokens with {summary.not_run} episodes unplayed. "
                "The same command with a higher --max-tokens resumes.",
                "bold red",
            )
        elif summary.not_run:
            self._say(
                f"Stopped by errors with {summary.not_run} episodes left. "
                "The same command with --retry-errors resumes.",
                "bold red",
            )
        self._say(f"Report: {summary.folder.report}")

    def show_comparison(self, comparison: Comparison) -> None:
        for name, (first, second) in comparison.settings.items():
            self._say(f"{name}: {first} -> {second}", "dim")
        changed = [(name, p) for name, p in comparison.groups.items() if p.gained or p.lost]
        changed.sort(key=lambda row: -row[1].difference)
        self._table(
            ("", "pairs", "first", "second", "gained", "lost"),
            (
                (
                    name,
                    str(p.pairs),
                    percent(p.first),
                    percent(p.second),
                    str(p.gained),
                    str(p.lost),
                )
                for name, p in [*changed, ("all", comparison.overall)]
            ),
        )
        overall = comparison.overall
        low, high = (100 * end for end in overall.difference_interval)
        self._say(
            f"Difference: {100 * overall.difference:+.1f} points ({low:+.1f} to {high:+.1f}), "
            f"p = {overall.p_value:.2g}",
            "bold",
        )
        if interval := comparison.group_interval:
            low, high = (100 * end for end in interval)
            self._say(f"Over {len(comparison.groups)} groups: {low:+.1f} to {high:+.1f}")
        for name, scores in zip(("First", "Second"), comparison.scores, strict=True):
            self._say(f"{name}: {_costs(scores)}")
        if tasks := comparison.changed:
            self._say(
                f"Left out for another goal or other checks: {len(tasks)} tasks, "
                f"such as {tasks[0]}.",
                "yellow",
            )
        if any(comparison.unpaired):
            self._say(
                "Without a partner: {} and {} episodes.".format(*comparison.unpaired), "yellow"
            )

    def _table(self, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(box=None, pad_edge=False)
        table.add_column(headings[0], overflow="fold")
        for heading in headings[1:]:
            table.add_column(heading, justify="right", no_wrap=True)
        for row in rows:
            table.add_row(*map(printable, row))
        table.rows[-1].style = "bold"
        self._console.print(table)

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(printable(text, style), soft_wrap=True)


def _costs(scores: Scores) -> str:
    retried = f" (and {scores.retried_errors} retried)" if scores.retried_errors else ""
    return (
        f"{scores.false_claims} false claims of done ({percent(scores.false_claim_rate)}), "
        f"{scores.errors} errors{retried}, {scores.steps:,} steps ({scores.failed_actions:,} "
        f"failed), {scores.model_calls_per_episode:.1f} model calls and "
        f"{scores.prompt_tokens_per_episode:,.0f} prompt tokens an episode, "
        f"{scores.prompt_tokens + scores.completion_tokens:,} tokens in all"
    )
