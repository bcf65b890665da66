"""Fills the tracker from project.toml and tickets.csv."""

import csv
import random
import tomllib
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Any

from trac.perm import PermissionSystem
from trac.ticket.model import Component, Milestone, Ticket, Version
from trac.wiki.model import WikiPage

USER = "alex"
RIGHTS = ("TICKET_ADMIN", "MILESTONE_ADMIN", "WIKI_ADMIN")
FIRST_DAY = datetime(2025, 1, 7, 10, tzinfo=UTC)
PRIORITIES = {"blocker": 1, "critical": 2, "major": 8, "minor": 6, "trivial": 2}
"""How common each is."""


def seed(env: Any) -> None:
    here = Path(__file__).parent
    project = tomllib.loads((here / "project.toml").read_text(encoding="utf-8"))
    for right in RIGHTS:
        PermissionSystem(env).grant_permission(USER, right)
    for table in "component", "milestone", "version":
        env.db_transaction(f"DELETE FROM {table}")  # Trac's placeholders
    for name, owner in project["components"].items():
        _insert(Component(env), name=name, owner=owner)
    for name in project["versions"]:
        _insert(Version(env), name=name)
    for name, entry in project["milestones"].items():
        due = datetime.combine(entry["due"], time(17), UTC)
        _insert(Milestone(env), name=name, due=due, description=entry["description"])
    for name, text in project["wiki"].items():
        page = WikiPage(env, name)
        page.text = text
        page.save(USER, "", FIRST_DAY)
    chance = random.Random(7)
    with (here / "tickets.csv").open(encoding="utf-8") as file:
        for index, row in enumerate(csv.DictReader(file)):
            _add_ticket(Ticket(env), row, FIRST_DAY + timedelta(hours=53 * index), project, chance)


def _insert(model: Any, **values: object) -> None:
    for name, value in values.items():
        setattr(model, name, value)
    model.insert()


def _add_ticket(
    ticket: Any, row: dict[str, str], when: datetime, project: dict[str, Any], chance: random.Random
) -> None:
    ticket.populate(
        row
        | {
            "description": chance.choice(project["descriptions"][row["type"]]),
            "milestone": chance.choice(list(project["milestones"])),
            "owner": chance.choice(project["people"]),
            "priority": chance.choices(list(PRIORITIES), list(PRIORITIES.values()))[0],
            "reporter": chance.choice(project["people"]),
            "status": chance.choice(["new", "new", "assigned", "accepted"]),
            "version": chance.choice(project["versions"]),
        }
    )
    number = ticket.insert(when)
    for comment in project["comments"].get(str(number), ()):
        when += timedelta(hours=5)
        ticket.save_changes(*comment.split(": ", 1), when)
    if number % 6 == 5:
        ticket.populate({"status": "closed", "resolution": "fixed"})
        ticket.save_changes(ticket["owner"], "Released.", when + timedelta(days=6))
