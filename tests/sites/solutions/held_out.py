"""Reference solutions and near misses for the test split. Do not read them to improve an agent."""

from dataclasses import replace

from envs.tasks.test.shop import HOME, JAMIE
from tests.sites.solutions import steps
from tests.sites.solutions.user import FIELDS, like, solves


@solves("flights", miss=lambda trip, seat: (trip, "No preference"))
async def book_for_party(user, trip, seat):
    await steps.search_flights(user, trip, "Earliest")
    await user.click("Select")
    await user.select("Seat preference", seat)
    await user.click("Confirm booking")


@solves("flights", miss=lambda trip, days: (trip, days, False))
async def move_trip(user, trip, days, cancel=True):
    await steps.search_flights(user, replace(trip, postponed=days))
    await user.follow("Select", "Confirm booking")
    if cancel:
        await steps.cancel_flight(user, trip)


@solves("flights", miss=lambda trip: (trip, True))
async def quickest_airline(user, trip, runner_up=False):
    await steps.search_flights(user, trip, "Fastest")
    airline = await user.read(r"([A-Z][a-z]+(?: Air\w*)?) · [A-Z]{2} \d")
    if runner_up:
        return await user.read(
            rf"\b(?!{airline.split()[0]}|Air)([A-Z][a-z]+)[\w ]* · [A-Z]{{2}} \d"
        )
    return airline


@solves("flights")
async def unserved_city(user, trip):
    await steps.search_flights(user, trip)
    await user.read("(couldn’t find)")
    user.give_up()


@solves("shop", miss=lambda *item: (*item[:2], HOME if item[2] == JAMIE else JAMIE))
async def place_order(user, product, _, street):
    await steps.open_product(user, product)
    await user.follow("Add to cart", "Checkout now")
    await user.click(like("^ship to"), nth=[HOME, JAMIE].index(street))
    await user.follow("Continue", "Place order")


@solves("shop", miss=lambda name, street, *rest: (name, f"1{street}", *rest))
async def save_address(user, name, street, city, postcode):
    await user.follow("Account", "Address Book", "Add a new address")
    await user.type("First name", name.split()[0])
    await user.type("Last name", name.split()[1])
    await user.type("First line of address", street)
    await user.type("City", city)
    await user.type(like("zip"), postcode)
    await user.select("Country", "United States")
    await user.click("Save")


OTHER_ORDERS = {"Pending": "100057", "Processing": "100052", "Shipped": "100046"}


@solves("shop", miss=lambda number, old, new: (OTHER_ORDERS[old], old, new))
async def advance_order(user, number, _, new):
    await steps.open_dashboard_order(user, number)
    await user.click(like("."), ["combobox"], nth=-1)
    await user.click(new, ["option", "treeitem"])
    await user.click("Change status")


@solves("shop", miss=lambda *values: (*values, r"(\d+) available"))
async def product_detail(user, product, _, pattern=r"(\d+ (?:hours|pages|pounds|watts))"):
    await steps.open_product(user, product)
    return await user.read(pattern)


@solves("shop", miss=lambda number, name: (int(number) + 1, name))
async def customer_of_order(user, number, _):
    await steps.open_dashboard_order(user, number)
    return await user.read(r"(\w+ \w+) \| \S+@")


@solves("shop")
async def open_my_order(user, clue, _):
    await user.follow("Account", "Order History")
    if len(clue) == 3:
        await user.click(await user.read(rf"(\d{{6}}) .*\| {clue}"))
        return
    for number in [link.name for link in user.all(like(r"^\d{6}$"))]:
        await user.click(number)
        if clue in user.text:
            return
        await user.click("Order History")


@solves("forum", miss=lambda forum, *post: ("Off Topic", *post))
async def start_topic(user, forum, subject, text):
    await user.follow(forum, "New topic")
    await user.type("Subject", subject)
    await steps.post_message(user, text)


@solves("forum", miss=lambda topic, forum: (topic, "Site Feedback"))
async def move_topic(user, topic, forum):
    await steps.open_topic(user, topic)
    await user.follow(like("gavel"), "Move topic")
    choices = user.one(like("forum"), ["select"]).options
    await user.select(like("forum"), next(choice for choice in choices if forum in choice))
    await user.click("Yes, I'm sure")


@solves("forum", miss=lambda *values: (*values, False))
async def vote_for_what(user, topic, _, asks=True):
    await steps.open_topic(user, topic)
    wish = user.ask()
    choice = next(o.name for o in user.all(like("."), ["radio"]) if (o.name in wish) == asks)
    await user.follow(choice, "Submit")


@solves("forum")
async def not_permitted(user, topic, missing_link):
    await steps.open_topic(user, topic)
    assert not [link for link in user.seen.elements if link.href.endswith(missing_link)]
    user.give_up()


@solves("tracker", miss=lambda summary, resolution, comment: (summary, "invalid", comment))
async def close_ticket(user, summary, resolution, comment):
    await steps.find_ticket(user, summary)
    await user.type(like("you may use|comment"), comment)
    await user.follow("Modify Ticket", like("^resolve"))
    await user.select(user.after(user.one(like("^resolve")), ["select"]), resolution)
    await user.click("Submit changes")


@solves("tracker", miss=lambda *values: (*values, "bianca"))
async def reassign_to_whom(user, summary, _, guess=None):
    owner = guess or user.ask().split()[-1].strip(".")
    await steps.find_ticket(user, summary)
    await user.follow("Modify Ticket", like("^reassign"))
    await user.type(user.after(user.one(like("^reassign")), FIELDS), owner)
    await user.click("Submit changes")


@solves("tracker")
async def open_ticket(user, word, _):
    await steps.find_ticket(user, word)


@solves("tracker", miss=lambda *values: (*values, "Owned"))
async def reporter_of(user, summary, _, label="Reported"):
    await steps.find_ticket(user, summary)
    return await user.read(rf"{label} by: \| (\w+)")


@solves("tracker+shop", miss=lambda *values: (*values, 1))
async def restock(user, product, _, slip=0):
    await user.click("RestockList")
    units = int(await user.read(rf"{product} \| (\d+)"))
    await user.switch_tab(1)
    await steps.edit_stock_record(user, product)
    await user.type(like("in stock"), units + slip)
    await user.click("Save")


@solves("forum+tracker")
async def owner_of_complaint(user, topic, _):
    await steps.open_topic(user, topic)
    number = await user.read(r"ticket (\d+)")
    await user.switch_tab(1)
    await user.type("Search", f"#{number}", enter=True)
    return await user.read(r"Owned by: \| (\w+)")
