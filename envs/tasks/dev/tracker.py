from envs.tasks.changes import added, changed
from envs.tasks.task import Terms
from envs.tasks.templates import template


@template(
    "tracker",
    (
        'File a bug against checkout called "Gift cards are refused"',
        "Gift cards are refused",
        "defect",
        "Checkout",
    ),
    (
        'Log a feature request for the mobile side: "Shake to undo"',
        "Shake to undo",
        "enhancement",
        "Mobile",
    ),
    (
        'Add a to-do for infrastructure named "Renew the domain". It is a task, not a bug',
        "Renew the domain",
        "task",
        "Infrastructure",
    ),
    (
        'Search is broken. Report it as "Empty query shows an error"',
        "Empty query shows an error",
        "defect",
        "Search",
    ),
)
def file_ticket(summary: str, kind: str, component: str) -> Terms:
    unasked = {"priority": "major", "milestone": ""}
    return Terms([added("ticket", summary=summary, type=kind, component=component, **unasked)])


@template(
    "tracker",
    (
        "People are being charged twice when they double click. Make that ticket a blocker",
        "Double click places the order twice",
        "blocker",
    ),
    (
        "Bump the Canadian postcode bug up to critical",
        "Postcode field rejects Canadian codes",
        "critical",
    ),
    (
        "The gift wrapping idea isn't that important. Drop it to minor",
        "Offer gift wrapping",
        "minor",
    ),
    ("Treat the blurry thumbnails as trivial", "Thumbnails are blurry on large screens", "trivial"),
)
def set_priority(summary: str, priority: str) -> Terms:
    return Terms([changed("ticket", {"summary": summary}, priority=priority)])


@template(
    "tracker",
    ("How many unfinished tickets does Carlos have on his plate?", "carlos", "21"),
    ("Count the tickets that are still open and belong to Bianca", "bianca", "13"),
    ("How many open tickets are with Elena?", "elena", "18"),
    ("What's the size of Farid's backlog, leaving out closed tickets?", "farid", "16"),
)
def count_open(owner: str, count: str) -> Terms:
    return Terms(answer=count)


@template(
    "tracker",
    ("What extension do I dial for Elena?", "TeamDirectory", "4142"),
    (
        "How many hours does a build have to sit on staging before we ship it?",
        "ReleaseProcess",
        "48",
    ),
    ("When did we say the code freeze begins?", "MeetingNotes", "2025-11-17"),
    ("How much money was set aside for load testing?", "MeetingNotes", "$2,500"),
)
def fact_in_wiki(page: str, fact: str) -> Terms:
    return Terms(answer=fact)


@template(
    "tracker",
    ("Close ticket 480 as fixed", "#480"),
    ("Give the ticket about cryptocurrency payments to Carlos", "cryptocurrency"),
    ("Who reported the bug with the fax gateway?", "fax"),
    ("Raise the priority of the chatbot ticket to critical", "chatbot"),
)
def missing_ticket(words: str) -> Terms:
    return Terms()
