"""One HTML file with a run's charts and every episode. It has no script and loads nothing."""

from base64 import b64encode
from collections import Counter
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from webagent.evaluation.results import Ending
from webagent.evaluation.statistics import grouped, percent
from webagent.evaluation.summary import Summary

MOST_COLUMNS = 30


def write_report(summary: Summary) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": percent,
        "number": "{:,}".format,
        "base64": lambda data: b64encode(data).decode(),
    }
    records = summary.records
    endings = Counter(record.ending for record in records)
    page = templates.get_template("report.html").stream(
        summary=summary,
        scores=summary.scores,
        endings={ending: endings[ending] for ending in get_args(Ending) if endings[ending]},
        groups=sorted(summary.groups.items(), key=lambda group: -(group[1].success or 0)),
        members=grouped(records, lambda record: record.group),
        lengths=_lengths(summary),
    )
    page.dump(str(summary.folder.report), encoding="utf-8", errors="replace")


def _lengths(summary: Summary) -> list[tuple[int, int, int]]:
    """For each band of episode lengths: where it begins, its episodes and its successes."""
    longest = max((record.steps for record in summary.records), default=0)
    width = max(1, -(-longest // MOST_COLUMNS))
    bands = [
        (low, [record for record in summary.records if low <= record.steps < low + width])
        for low in range(0, longest + 1, width)
    ]
    return [(low, len(band), sum(record.success for record in band)) for low, band in bands]
