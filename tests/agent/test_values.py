"""Amounts, addresses, acts and rows, as the rules read them without a language model."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envs import Element
from webagent.language.acts import acts_in
from webagent.language.addresses import address_in
from webagent.language.amounts import amounts_in
from webagent.language.numbers import head_count
from webagent.language.words import REASON
from webagent.reading.wishes import measurable_wishes
from webagent.routines.choosing import best_suggestion, dated_wishes, kindred_wishes, worded_wishes
from webagent.routines.records import pick, variants_of
from webagent.routines.request import Request
from webagent.site_map import Place

FRAGMENTS = "$ 5 12,50 1e9 % by up down half a two hundred Oak , UT"
TRIPS = [
    "Lyon to Oslo Thu, Feb 11, 2027 9:00 AM – 11:30 AM $9.50",
    "Oslo to Lyon Sun, Feb 14, 2027 11:30 AM – 3:45 PM $12.00",
    "Lyon to Dublin Thu, Oct 14, 2027 10:00 PM – 1:00 AM $80.00",
]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("make it $5", "5.00"),
        ("lower it to $5", "5.00"),
        ("raise the price $5", "25.00"),
        ("increase the price 10%", "22.00"),
        ("slash the price by 10%", "18.00"),
        ("raise the price of the drop-leaf table by $5", "25.00"),
        ("put it up by a dollar", "21.00"),
        ("set it to two hundred", "200.00"),
        ("sell it at half", "10.00"),
        ("change it by $5", None),
    ],
)
def test_an_amount_is_worked_out_from_the_present_value(text, result):
    assert [amount.applied_to("20.00") for amount in amounts_in(text)] == [result]


def test_a_decimal_comma_is_not_read_as_its_cents():
    assert amounts_in("make it 12,50") == []


def test_a_number_of_two_words_is_one_number():
    assert head_count("a table for twenty five guests").people == 25


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Add Sam Lee, 12 Oak St., Salt Lake City, UT 84101 to my address book",
            ["Sam", "Lee", "12 Oak St", "Salt Lake City", "UT", "84101", "United States"],
        ),
        (
            "I moved to 4 Mill Lane, York YO1 7HH, UK",
            ["4 Mill Lane", "York", "YO1 7HH", "United Kingdom"],
        ),
        ("Buy 2 Linen Aprons, Please", []),
    ],
)
def test_an_address_is_taken_apart(text, parts):
    assert [part.text for part in address_in(text).values()] == parts


def test_taking_a_thing_off_a_watch_list_does_not_ask_to_delete_it():
    assert set(acts_in("Take the no-knead thread off my watch list")) == {"unsubscribe"}


def test_an_order_is_not_its_own_reason():
    assert REASON.findall("Set it to low, so we can plan") == ["so we can plan"]
    assert REASON.findall("The show opens soon, so book me a seat") == ["The show opens soon"]


@pytest.mark.parametrize(
    ("goal", "chosen"),
    [
        ("the one under $9.99", [0]),
        ("arriving before noon", [0]),
        ("leaving before noon", [0, 1]),
        ("my trip in October", [2]),
        ("the one on 14 February", [1]),
        ("my trip to Ireland", [2]),
        ("the one from Oslo", [1]),
    ],
)
def test_a_goal_picks_its_rows(goal, chosen):
    request = Request(goal)
    wish, *_ = (
        measurable_wishes(goal)
        or dated_wishes(request, TRIPS, date(2027, 1, 6))
        or kindred_wishes(request, TRIPS)
        or worded_wishes(request, TRIPS, frozenset())
    )
    assert [number for number, row in enumerate(TRIPS) if wish.cost(row) == 0] == chosen


def test_the_suggestion_with_every_word_comes_first():
    names = ["Portland, Oregon", "Portland, Maine"]
    options = [Element(ref, "option", name) for ref, name in enumerate(names)]
    assert best_suggestion("Portland, Maine", options) == options[1]


def test_an_answer_picks_among_the_kinds_of_a_record():
    names = "Apron", "Apron (Small)", "Apron (Large)", "Apricot Jam"
    apron, *records = (Place(address=f"/{n}", title=name) for n, name in enumerate(names))
    assert pick("He takes a large", variants_of(apron, records)).title == "Apron (Large)"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS.split())))
def test_no_jumble_of_words_breaks_the_readers(words):
    text = " ".join(words)
    spans = [*(amount.span for amount in amounts_in(text)), *address_in(text).values()]
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(amount.applied_to("none") is None for amount in amounts_in(text))
