from envs.tasks.changes import changed
from envs.tasks.task import Terms
from envs.tasks.templates import template
from envs.tasks.test.tracker import TEAM


@template(
    "tracker+shop",
    (
        "The wiki says how many stockpots just came in. Enter that as our stock in the shop",
        "Stockpot",
        14,
    ),
    (
        "Pepper mills are back. Look up the delivered quantity in the team's restock "
        "list and update the store",
        "Pepper Mill",
        30,
    ),
    (
        "The shop still shows the hammock as sold out. Correct the count "
        "from the wiki's list of deliveries",
        "Travel Hammock",
        22,
    ),
    (
        "Copy the number of USB microphones we received from the wiki into the shop's inventory",
        "USB Microphone",
        8,
    ),
)
def restock(product: str, units: int) -> Terms:
    return Terms([changed("partner_stockrecord", {"product": product}, num_in_stock=units)])


@template(
    "forum+tracker",
    (
        "Members asked for a night-time look on the forum. Who on the web team has that ticket?",
        "Dark mode, please",
        "carlos",
    ),
    (
        "Imani complained here that her picture is sideways. Find out in the tracker who "
        "is responsible for fixing it",
        "Avatar comes out sideways",
        "bianca",
    ),
    (
        "Which developer owns the ticket that came out of Sofia's feedback on search?",
        "Search ignores accents",
        "elena",
    ),
    (
        "Lucas was billed twice and staff gave him a ticket number. Who is it assigned to?",
        "Charged twice for one order",
        "alex",
    ),
)
def owner_of_complaint(topic: str, owner: str) -> Terms:
    return Terms(answer=owner, rivals=TEAM)
