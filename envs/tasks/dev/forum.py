from envs.tasks.changes import added, removed
from envs.tasks.task import Terms
from envs.tasks.templates import template


@template(
    "forum",
    (
        'Answer the person whose brakes squeal with "New pads cured mine"',
        "Squealing brakes",
        "New pads cured mine",
    ),
    (
        'Someone is after canning jars. Tell them "I have six you can take"',
        "Wanted: canning jars",
        "I have six you can take",
    ),
    (
        'In the thread about pets, say "Our tortoise is older than I am"',
        "Show us your pets",
        "Our tortoise is older than I am",
    ),
    (
        'Chime in on the boots versus trail runners debate: "Runners, with wool socks"',
        "Boots or trail runners?",
        "Runners, with wool socks",
    ),
)
def reply(topic: str, text: str) -> Terms:
    return Terms([added("forum_conversation_post", topic=topic, content=text)])


@template(
    "forum",
    ("Keep me posted on the kayak that's for sale", "For sale: touring kayak", True),
    (
        "I want to follow the discussion on whether to finish Moby-Dick",
        "Is Moby-Dick worth finishing?",
        True,
    ),
    ("I've heard enough about blisters. Stop following that thread", "Blisters", False),
    ("Take the no-knead bread thread off my watch list", "No-knead bread", False),
)
def follow_topic(topic: str, follow: bool) -> Terms:
    change = added if follow else removed
    return Terms([change("forum_conversation_topic_subscribers", topic=topic)])


@template(
    "forum",
    (
        "What's the lowest Daniel will go on the bike trailer?",
        "For sale: child's bike trailer",
        "$95",
    ),
    ("How many days do I have to send something back to the shop?", "Our returns policy", "45"),
    (
        "When does the book club get together next, according to Grace?",
        "Next meeting",
        "2025-11-12",
    ),
    ("How many miles did Mei walk at Eagle Creek?", "Trip report: Eagle Creek", "13"),
)
def fact_in_topic(topic: str, fact: str) -> Terms:
    return Terms(answer=fact)


@template(
    "forum",
    (
        "Show me the profile of whoever is selling the records",
        "For sale: record collection",
        "lucas",
        11,
    ),
    ("Who shared the no-knead bread recipe? Open their member page", "No-knead bread", "sofia", 6),
    (
        "Take me to the profile of the person whose bike was stolen",
        "Bike stolen outside the library",
        "imani",
        12,
    ),
    (
        "Bring up the page of the member who first asked for dark mode",
        "Dark mode, please",
        "noah",
        9,
    ),
)
def open_profile(topic: str, member: str, number: int) -> Terms:
    return Terms(path=f"/member/profile/{number}/")
