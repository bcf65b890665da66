from envs.tasks.changes import added, changed
from envs.tasks.task import Terms
from envs.tasks.templates import template

TEAM = ("alex", "bianca", "carlos", "deepak", "elena", "farid")


@template(
    "tracker",
    (
        'The reappearing addresses bug is solved. Close it with the note "Cache was stale"',
        "Deleted addresses reappear",
        "fixed",
        "Cache was stale",
    ),
    (
        "We are never going to do polls with pictures. Close that one accordingly and "
        'say "Too little demand"',
        "Allow polls with pictures",
        "wontfix",
        "Too little demand",
    ),
    (
        "The ticket on plurals in search repeats another. Shut it as "
        'such, commenting "See ticket 7"',
        "Plurals return no results",
        "duplicate",
        "See ticket 7",
    ),
    (
        "I can't reproduce the landscape overflow, it works for me. Resolve it that way "
        'and write "Tried three phones"',
        "Landscape layout overflows",
        "worksforme",
        "Tried three phones",
    ),
)
def close_ticket(summary: str, resolution: str, comment: str) -> Terms:
    return Terms(
        [
            changed("ticket", {"summary": summary}, status="closed", resolution=resolution),
            added("ticket_change", summary=summary, comment=comment),
        ]
    )


@template(
    "tracker",
    (
        "Hand the database upgrade over to the colleague who offered to take it",
        "Upgrade the database server",
        "farid",
    ),
    (
        "The size guide needs a new owner. Give it to the person I have in mind",
        "Add a size guide for clothing",
        "elena",
    ),
    (
        "Pass the unread markers bug to whoever I promised it to",
        "Unread markers never clear",
        "carlos",
    ),
    ("Reassign the ticket about swiping between photos", "Swipe between product photos", "deepak"),
)
def reassign_to_whom(summary: str, owner: str) -> Terms:
    reassigned = changed("ticket", {"summary": summary}, owner=owner, status="assigned")
    return Terms([reassigned], user_answer=f"It should go to {owner}.")


@template(
    "tracker",
    ("Bring up the ticket about the export that exhausts its memory", "memory", 20),
    (
        "Open the issue where names like O'Brien get rejected because of the apostrophe",
        "apostrophes",
        39,
    ),
    ("Take me to the request for a weekly email roundup", "weekly", 63),
    ("Show me the bug about people's sessions timing out while they pay", "session", 46),
)
def open_ticket(word: str, number: int) -> Terms:
    return Terms(path=f"/ticket/{number}")


@template(
    "tracker",
    (
        "Who first raised the problem with quotes losing line breaks?",
        "Quotes lose their line breaks",
        "bianca",
    ),
    ("Who complained about the tiny footer links?", "Footer links are too small to tap", "deepak"),
    (
        "Whose idea was mentioning members with the at sign?",
        "Mention members with the at sign",
        "elena",
    ),
    (
        "Which of us noticed that the health check passes with the queue down?",
        "Health check passes while the queue is down",
        "carlos",
    ),
)
def reporter_of(summary: str, reporter: str) -> Terms:
    return Terms(answer=reporter, rivals=TEAM)
