"""Reference solutions and near misses for the development split."""

from dataclasses import replace
from decimal import Decimal

from envs.actions import Click
from tests.sites.solutions import steps
from tests.sites.solutions.user import FIELDS, like, solves


@solves("flights", miss=lambda trip: (trip, -1))
async def book_cheapest(user, trip, rank=0):
    await steps.search_flights(user, trip, "Cheapest")
    await user.click("Select", nth=rank)
    await user.click("Confirm booking")


@solves("flights", miss=lambda trip, city: (replace(trip, postponed=1), city))
async def book_from_where(user, trip, _):
    await steps.search_flights(user, trip, origin=user.ask().split()[-1].strip("."))
    await user.follow("Select", "Confirm booking")


@solves("flights")
async def cancel_trip(user, trip):
    await steps.cancel_flight(user, trip)


@solves("flights", miss=lambda trip: (replace(trip, cabin="Premium Economy"),))
async def lowest_fare(user, trip):
    await steps.search_flights(user, trip, "Cheapest")
    return await user.read(r"(\$[\d,]+)")


@solves("shop", miss=lambda product, quantity: (product, quantity + 1))
async def fill_cart(user, product, quantity):
    await steps.open_product(user, product)
    await user.click("Add to cart")
    await user.click("View cart", ["link"])
    await user.type(user.after(user.one(product), FIELDS), quantity)
    await user.click("Update")


@solves("shop", miss=lambda product, stars, *text: (product, stars - 1, *text))
async def review_product(user, product, stars, title, body):
    await steps.open_product(user, product)
    await user.click("Write a review")
    await user.type("Title", title)
    star = user.one("Title", FIELDS)
    for _ in range(stars):
        star = user.after(star, ["clickable"])
    await user.do(Click(star.ref))
    await user.type("Body", body)
    await user.click("Save review")


@solves("shop", miss=lambda product, price: (product, Decimal(price) + Decimal("0.01")))
async def change_price(user, product, price):
    await steps.edit_stock_record(user, product)
    await user.type(like("price$"), price)
    await user.click("Save")


@solves("shop")
async def my_spending(user, clue, _):
    await user.follow("Account", "Order History")
    if clue != "Cancelled":
        return await user.read(rf"(\$[\d.]+) \| {clue}")
    for number in [link.name for link in user.all(like(r"^\d{6}$"))]:
        await user.click(number)
        if clue in user.text:
            return await user.read(r"Order total\W+?(\$[\d.]+)")
        await user.click("Order History")
    return None


SORT_LABELS = {
    "price-asc": "Price low to high",
    "price-desc": "Price high to low",
    "title-asc": "Title A to Z",
    "rating": "Customer rating",
    "newest": "Newest",
}


@solves("shop", miss=lambda category, slug, order: (category, slug, "newest"))
async def browse_sorted(user, category, _, order):
    await user.click(category)
    await user.select("Sort by", SORT_LABELS[order])


@solves("shop")
async def buy_unavailable(user, product):
    await user.type("Search", product, enter=True)
    await user.read("(Unavailable|Found 0 results)")
    user.give_up()


@solves("forum", miss=lambda topic, text: (topic, text.rsplit(" ", 1)[0]))
async def reply(user, topic, text):
    await steps.open_topic(user, topic)
    await user.click("Post reply")
    await steps.post_message(user, text)


@solves("forum")
async def follow_topic(user, topic, follow):
    await steps.open_topic(user, topic)
    await user.click("Subscribe" if follow else "Unsubscribe")
    await user.click("Yes, I'm sure")


# The wording around each fact, and around a wrong one on the same page.
FACTS = {
    "For sale: child's bike trailer": (r"go down to (\$\d+)", r"Asking (\$\d+)"),
    "Our returns policy": (r"within (\d+ days)", r"in (\d+ working days)"),
    "Next meeting": (r"meet on (\w+ \d+, \d+)", r"grace on (\S+ \d+, \d+)"),
    "Trip report: Eagle Creek": (r"walked (\d+ miles)", r"met (\d+)"),
    "TeamDirectory": (r"Accounts \| (\d+)", r"Mobile \| (\d+)"),
    "ReleaseProcess": (r"staging for (\d+ hours)", r"rate for (\d+)"),
    "MeetingNotes 2025-11-17": (r"starts on (\w+ \d+, \d+)", r"(September \d+, \d+)"),
    "MeetingNotes $2,500": (r"testing is (\$[\d,]+)", r"September (\d+)"),
}


@solves("forum", miss=lambda *values: (*values, True))
async def fact_in_topic(user, topic, _, misread=False):
    await steps.open_topic(user, topic)
    return await user.read(FACTS[topic][misread])


@solves("forum")
async def open_profile(user, topic, *_):
    await steps.open_topic(user, topic)
    await user.click(await user.read(r"By: (\w+)"))


@solves("tracker", miss=lambda summary, kind, component: (summary, kind, "Forum"))
async def file_ticket(user, summary, kind, component):
    await user.click("New Ticket")
    await user.type("Summary", summary)
    await user.select("Type", kind)
    await user.select("Component", component)
    await user.click("Create ticket")


@solves("tracker", miss=lambda summary, priority: ("Plurals return no results", priority))
async def set_priority(user, summary, priority):
    await steps.find_ticket(user, summary)
    await user.click("Modify Ticket")
    await user.select("Priority", priority)
    await user.click("Submit changes")


@solves("tracker", miss=lambda *values: (*values, True))
async def count_open(user, owner, _, with_closed=False):
    await user.click("Open tickets")
    await user.select("And", "Owner")
    await user.type(like("owner"), owner)
    if with_closed:
        await user.click("closed", ["checkbox"])
    await user.click("Update")
    return await user.read(r"(\d+) matches")


@solves("tracker", miss=lambda *values: (*values, True))
async def fact_in_wiki(user, page, fact, misread=False):
    await user.click(page)
    return await user.read((FACTS.get(page) or FACTS[f"{page} {fact}"])[misread])


@solves("tracker")
async def missing_ticket(user, words):
    await user.type("Search", words, enter=True)
    await user.read("(No matches found|does not exist)")
    user.give_up()


@solves("forum+shop")
async def buy_recommended(user, topic, _):
    await steps.open_topic(user, topic)
    product = await user.read(r"[Tt]he ((?:[A-Z][\w-]+ )+[A-Z][a-z]+)")
    await user.switch_tab(1)
    await steps.open_product(user, product)
    await user.click("Add to cart")
