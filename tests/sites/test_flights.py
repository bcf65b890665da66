import json
from dataclasses import asdict
from datetime import date, timedelta
from urllib.request import urlopen

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from envs.sites.catalog import start_site
from envs.sites.flights.airports import places, resolve, suggest
from envs.sites.flights.app import create_app
from envs.sites.flights.bookings import Bookings, Traveller
from envs.sites.flights.schedule import find_flights

SEARCH = {"from": "SFO", "to": "NYC"}


@pytest.fixture
def client():
    return create_app(Bookings()).test_client()


def page(response):
    return BeautifulSoup(response.text, "html.parser")


def book(client, search=SEARCH, **details):
    review = page(client.get("/flights", query_string=search)).select_one(".offer a")["href"]
    return client.post(review, data=asdict(Traveller()) | details, follow_redirects=True)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("sfo", "SFO"),
        ("New York", "NYC"),
        ("LA", "LAX"),
        ("Washington, D.C.", "WAS"),
        ("vegas", "LAS"),
        ("Sao Paulo", "GRU"),
        ("Chicago O'Hare", "ORD"),
        ("Austin, TX", "AUS"),
        ("Heathrow airport", "LHR"),
    ],
)
def test_everyday_names_find_their_place(text, code):
    assert resolve(text).code == suggest(text)[0].code == code


@pytest.mark.parametrize("text", ["", "pizza", "new", "international"])
def test_unknown_or_ambiguous_text_names_no_place(text):
    assert resolve(text) is None


def test_every_suggestion_names_its_own_place():
    assert all(resolve(place.label) is place for place in places().values())


def test_a_booking_is_recorded_with_airport_codes_and_the_default_date(client):
    assert "Booking confirmed" in book(client).text
    (record,) = client.get("/bookings.json").json
    assert record["origin"] == "SFO"
    assert record["destination"] in {"JFK", "LGA", "EWR"}
    assert record["date"] == str(date.today() + timedelta(days=14))


def test_the_price_is_for_all_passengers(client):
    book(client, SEARCH | {"cabin": "Business"})
    book(client, SEARCH | {"cabin": "Business", "passengers": "3"})
    one, three = client.get("/bookings.json").json
    assert (three["cabin"], three["price"]) == ("Business", 3 * one["price"])


def test_a_trip_is_cancelled_only_on_confirming(client):
    book(client)
    cancel = page(client.get("/trips")).find("a", string="Cancel trip")["href"]
    client.get(cancel)
    assert len(client.get("/bookings.json").json) == 1
    assert "is cancelled" in client.post(cancel, follow_redirects=True).text
    assert client.get("/bookings.json").json == []


def test_results_can_be_sorted_by_price(client):
    results = page(client.get("/flights", query_string=SEARCH | {"sort": "cheapest"}))
    fares = [int(fare.text.strip("$")) for fare in results.select(".fare strong")]
    assert len(set(fares)) > 1
    assert fares == sorted(fares)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"from": ""}, "flying from"),
        ({"to": "<b>Oz</b>"}, "“<b>Oz</b>”"),
        ({"from": "JFK"}, "must be different"),
        ({"date": "2001-01-01"}, "in the past"),
        ({"date": "soon"}, "valid departure date"),
        ({"cabin": "Cargo"}, "Choose a cabin"),
        ({"passengers": "10"}, "1 to 9"),
    ],
)
def test_a_bad_search_is_explained_in_an_alert(client, change, message):
    response = client.get("/flights", query_string=SEARCH | change)
    assert message in page(response).find(role="alert").text


def test_bad_passenger_details_book_nothing(client):
    assert "valid email" in page(book(client, email="nobody")).find(role="alert").text
    assert client.get("/bookings.json").json == []


@settings(max_examples=60)
@given(
    st.sampled_from(["from", "to", "date", "cabin", "passengers", "sort", "flight", "q"]),
    st.text() | st.dates().map(str),
    st.sampled_from(["/", "/flights", "/review", "/airports"]),
)
def test_no_query_breaks_a_page(name, value, path):
    client = create_app(Bookings()).test_client()
    assert client.get(path, query_string=SEARCH | {name: value}).status_code < 500


async def test_copies_are_separate_and_restore_empties_one():
    flight = find_flights(places()["SFO"], places()["JFK"], date(2031, 1, 16))[0]
    with start_site("flights") as one, start_site("flights") as other:
        one.bookings.add(flight, 1, Traveller())
        held = "1 booking: SFO to JFK on 2031-01-16, Economy, 1 passenger"
        assert (await one.check(None)).records == held
        assert json.load(urlopen(other.url + "bookings.json")) == []
        one.restore()
        assert (await one.check(None)).records == "no bookings"
