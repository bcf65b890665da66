"""What the store knows of a site, and the panels that show it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from webagent.terminal import counted
from webagent.widgets.listing import Listing
from webagent.widgets.text import MUTED, bar, lines, one_line, plain, row

if TYPE_CHECKING:
    from explorer.frontier import Coverage
    from webagent.memory.outline import PageKind
    from webagent.memory.store import Store

LATEST = 100
BAR = 12
OUTCOME_STYLES = {"wrote": "$text-success", "held": "$text-warning", "refused": "$text-error"}

Line = tuple[Content, Content]
"""What stands at the left of a row and what at its right."""


@dataclass(frozen=True)
class Knowledge:
    coverage: Coverage
    workflows: Counter[str]
    reasons: Counter[str]
    latest: list[str]
    outline: list[Line]

    @classmethod
    def read(cls, store: Store, site: str) -> Knowledge:
        from explorer.frontier import Frontier
        from webagent.memory.outline import outline

        site_map, workflows = store.site_map(site), store.workflows(site)
        return cls(
            Frontier(site_map, workflows, Random()).coverage,
            workflows,
            store.rejection_reasons(site),
            [shown.instruction for shown in store.demonstrations(site, limit=LATEST)],
            [line for page in outline(site_map) for line in _outline(page)],
        )


class KnowledgeView(Container):
    def __init__(self) -> None:
        super().__init__()
        self._coverage, self._yield = Static(classes="panel"), Static(classes="panel")
        self._coverage.border_title, self._yield.border_title = "Coverage", "Yield"
        self._map = Listing("Site map", _line, "No page has been seen yet.", id="map")
        self._kept = Listing("Kept lately", _line, "Nothing yet.")
        self._rejected = Listing("Rejected, by reason", _line, "Nothing yet.")

    def compose(self) -> ComposeResult:
        yield Container(self._coverage, self._yield, id="figures")
        yield Container(self._map, Container(self._kept, self._rejected), id="findings")

    def show(self, known: Knowledge) -> None:
        covered, kept, rejected = known.coverage, known.workflows.total(), known.reasons.total()
        pages = f"{counted(covered.pages, 'page')} of {counted(covered.kinds, 'kind')}"
        learnt = f"{counted(kept, 'demonstration')}, {counted(len(known.workflows), 'workflow')}"
        self._coverage.update(_figures(pages, covered.tried, covered.untried, "controls tried"))
        self._yield.update(_figures(learnt, kept, rejected, "kept"))
        self._map.show(known.outline)
        self._kept.show((one_line(instruction), Content()) for instruction in known.latest)
        self._rejected.show(
            (one_line(reason), plain(f"{count:,}", MUTED))
            for reason, count in known.reasons.most_common()
        )


def _figures(headline: str, some: int, others: int, which: str) -> Content:
    whole = some + others
    share = Content.assemble(bar(some / max(1, whole), BAR), f" {some:,} of {whole:,} {which}")
    return lines([plain(headline, "bold"), share])


def _outline(page: PageKind) -> Iterator[Line]:
    """A kind of page, and under it what each control that was tried there did."""
    path, title = one_line(page.kind, "bold $text-primary"), one_line(page.title, MUTED)
    yield Content.assemble(path, " ", title), plain(f"×{page.pages}" if page.pages > 1 else "")
    for number, tried in enumerate(page.transitions, 1):
        branch = " └ " if number == len(page.transitions) else " ├ "
        leads = f"→ {tried.destination}" if tried.destination != page.kind else ""
        effect = one_line(f"{leads} {tried.complaint}", MUTED)
        left = Content.assemble((branch, MUTED), one_line(tried.control), " ", effect)
        yield left, plain(tried.outcome, OUTCOME_STYLES.get(tried.outcome, MUTED))


def _line(line: Line, width: int) -> Content:
    return row(width, *line)
