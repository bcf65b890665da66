"""Steps that several solutions share."""

import re

from tests.sites.solutions.user import FIELDS, like


async def search_flights(user, trip, sort=None, origin=None):
    for field, place in ("From", origin or trip.origin), ("To", trip.destination):
        await user.type(field, place)
        if user.all(like(place), ["option"]):
            await user.click(like(place), ["option"])
    await user.type("Departure date", trip.date)
    if trip.cabin != "Economy":
        await user.select("Cabin", trip.cabin)
    if trip.passengers > 1:
        await user.select("Passengers", trip.passengers)
    await user.click("Search flights")
    if sort:
        await user.click(sort)


async def cancel_flight(user, trip):
    """Cancel the earliest booking on the trip's route."""
    await user.click("My trips")
    routes = re.findall(r"\((\w{3})\) to .*\((\w{3})\)", user.text)
    await user.click("Cancel trip", nth=routes.index((trip.origin, trip.destination)))
    await user.click("Yes, cancel trip")


async def open_product(user, title):
    await user.type("Search", title, enter=True)
    await user.click(title)


async def edit_stock_record(user, product):
    """Returns with the stock record's fields on show."""
    await open_product(user, product)
    await user.follow("Edit this product", "Stock and pricing")


async def open_dashboard_order(user, number):
    await user.follow("Dashboard", "Fulfilment", "Orders")
    await user.type("Order number", number, enter=True)


async def open_topic(user, subject):
    await user.type("Search", " ".join(re.findall(r"\w{3,}", subject)), enter=True)
    await user.click(subject)


async def post_message(user, text):
    await user.type(user.after(user.one("Subject", FIELDS), FIELDS), text)
    await user.click("Submit")


async def find_ticket(user, words):
    await user.type("Search", words, enter=True)
    await user.click(like(rf"^#\d+\W.*{re.escape(words)}"))
