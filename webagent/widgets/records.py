"""Stored episodes and demonstrations in words: a row for a list, and the details."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from textual.content import Content

from webagent.terminal import counted, evidence
from webagent.widgets.reports import headline
from webagent.widgets.text import HEADING, MUTED, hanging, lines, one_line, plain, row

if TYPE_CHECKING:
    from webagent.memory.tables import DemonstrationRow, EpisodeRow

NO_GOAL = "(no goal)"
GOOD, DOUBTFUL, BAD = "$text-success", "$text-warning", "$text-error"
MARKS = {"done": ("✓", GOOD), "error": ("✗", BAD), "needs_user": ("?", DOUBTFUL)}
SITE_COLUMNS = 12


def episode_row(episode: EpisodeRow, width: int) -> Content:
    mark = MARKS.get(episode.status, ("–", DOUBTFUL)) if episode.origin == "run" else ("·", MUTED)
    left = Content.assemble(mark, " ", one_line(episode.goal or f"Episode {episode.id}"))
    facts = f" {_site(episode.site)} {episode.length:3} steps  {_when(episode.created)}"
    return row(width, left, plain(facts, MUTED))


def episode_details(episode: EpisodeRow) -> Content:
    facts = [f"Episode {episode.id}", episode.site, counted(episode.length, "step")]
    parts = [plain(episode.goal or NO_GOAL, "bold"), _facts([*facts, short_name(episode.model)])]
    if episode.origin == "run":
        _, colour = MARKS.get(episode.status, ("", DOUBTFUL))
        parts += [Content(), plain(headline(episode.status), f"bold {colour}")]
        checked = evidence(episode.records, episode.reward)
        parts += [plain(episode.answer), *(plain(line, "$text-secondary") for line in checked)]
    return lines(parts)


def demonstration_row(shown: DemonstrationRow, width: int) -> Content:
    mark = ("✓", GOOD) if shown.approved else ("·", MUTED) if shown.confirmed else ("?", DOUBTFUL)
    words = one_line(shown.instruction, f"strike {MUTED}" if shown.retired else "")
    facts = plain(f" {_site(shown.site)} {shown.kind:6}", MUTED)
    return row(width, Content.assemble(mark, " ", words), facts)


def demonstration_details(shown: DemonstrationRow, width: int) -> Content:
    labeller = f"by {short_name(shown.labelled_by)}"
    facts = [f"Demonstration {shown.id}", shown.site, shown.kind, labeller]
    parts = [plain(shown.instruction, "bold"), _facts(facts)]
    if shown.approved:
        parts.append(plain("Approved: it is never replaced.", GOOD))
    if not shown.confirmed:
        parts.append(plain("Unconfirmed: it ends at a write that was held back.", DOUBTFUL))
    if shown.retired:
        parts.append(plain("Retired: it is out of use until it is approved.", DOUBTFUL))
    parts += [Content(), plain("Steps", HEADING), *_numbered(shown.steps, width)]
    return lines([*parts, *_rounds(shown, width)])


def short_name(model: str) -> str:
    return model.rpartition("/")[2]


def _rounds(shown: DemonstrationRow, width: int) -> Iterator[Content]:
    for number, trip in enumerate(shown.rounds, 1):
        verdict = plain("kept", GOOD) if trip["kept"] else plain("not kept", DOUBTFUL)
        steps = [] if list(trip["steps"]) == shown.steps else trip["steps"]
        followed = f"in {counted(len(steps), 'step')}" if steps else "by the steps above"
        yield Content()
        yield Content.assemble((f"Round trip {number} of {len(shown.rounds)}: ", HEADING), verdict)
        yield hanging(width, "Label    ", one_line(trip["instruction"]))
        if trip["steps"]:
            yield hanging(width, "Followed ", Content(followed))
            yield from _numbered(steps, width, indent=8)
        yield hanging(width, "Verdict  ", one_line(trip["reason"]))


def _numbered(steps: Sequence[str], width: int, indent: int = 0) -> list[Content]:
    return [hanging(width, f"{n:{indent + 2}} ", one_line(s)) for n, s in enumerate(steps, 1)]


def _facts(facts: Sequence[str]) -> Content:
    return one_line(" · ".join(filter(None, facts)), MUTED)


def _site(name: str) -> str:
    return one_line(name).truncate(SITE_COLUMNS, ellipsis=True, pad=True).plain


def _when(created: str) -> str:
    return f"{datetime.fromisoformat(created).astimezone():%b %d %H:%M}"
