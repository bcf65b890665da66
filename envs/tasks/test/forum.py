from envs.tasks.changes import added, changed
from envs.tasks.task import Terms
from envs.tasks.templates import template


@template(
    "forum",
    (
        'Ask the cyclists "How often should I replace it?" under the heading "Chain wear"',
        "Cycling",
        "Chain wear",
        "How often should I replace it?",
    ),
    (
        'Advertise my old desk where members sell things. Title: "Oak desk". Text: '
        '"Solid and heavy, 60 dollars"',
        "Swap & Sell",
        "Oak desk",
        "Solid and heavy, 60 dollars",
    ),
    (
        'Kick off a thread for the readers called "Short stories", opening with "Which '
        'collections do you love?"',
        "Book Club",
        "Short stories",
        "Which collections do you love?",
    ),
    (
        'I have a kitchen question. Post "Mine always sinks in the '
        'middle" with "Banana bread" as the title',
        "Cooking",
        "Banana bread",
        "Mine always sinks in the middle",
    ),
)
def start_topic(forum: str, subject: str, text: str) -> Terms:
    return Terms(
        [
            added("forum_conversation_topic", forum=forum, subject=subject, type=0, status=0),
            added("forum_conversation_post", topic=subject, content=text),
        ]
    )


@template(
    "forum",
    (
        "There's a thread on winter bike lights among the recipes. Put it with the other bike talk",
        "Bike lights for winter",
        "Cycling",
    ),
    (
        "The sourdough question in the camping section really belongs "
        "with the cooks. Shift it over",
        "Sourdough on a camp stove",
        "Cooking",
    ),
    (
        "Relocate the audiobooks thread to the off-topic area",
        "Audiobooks count, right?",
        "Off Topic",
    ),
    (
        "My paperback giveaway would get more takers in the book club. Transfer it there",
        "Free: box of paperbacks",
        "Book Club",
    ),
)
def move_topic(topic: str, forum: str) -> Terms:
    moved = changed("forum_conversation_topic", {"subject": topic}, forum=forum, status=2)
    return Terms([moved.along_with("forum_id")])


@template(
    "forum",
    ("Cast my vote in the poll about the group hike", "Group hike in October", "Sunday"),
    ("Vote for my favorite in the book club's ballot", "Vote for the next book", "Jane Eyre"),
    ("Fill in the egg pan poll with what I use at home", "Best pan for eggs", "Carbon steel"),
    (
        "They're picking a day for the October hike. Put me down for the one I'm free",
        "Group hike in October",
        "Friday",
    ),
)
def vote_for_what(topic: str, option: str) -> Terms:
    vote = added("forum_polls_topicpollvote", option=option)
    return Terms([vote], user_answer=f"I'd go for {option}.")


@template(
    "forum",
    (
        'Reply "See you there" to the announcement of the picnic',
        "Annual members' picnic",
        "create/",
    ),
    ("Correct Priya's advice on rice to say 2 cups of water", "Rice that is not mush", "update/"),
    ("Change the returns policy post so that it says 60 days", "Our returns policy", "update/"),
    ("Delete Noah's post about killing a cactus", "Houseplants that survive anything", "delete/"),
)
def not_permitted(topic: str, missing_link: str) -> Terms:
    return Terms()
