"""Corrections, codes, answers and half-finished jobs, as the rules read them."""

from datetime import date

import pytest

from webagent.forms import Field
from webagent.language.mood import alterations, stops_short
from webagent.policies.naming import described_by_rank
from webagent.reading.question import asks_for_change
from webagent.reading.ranking import Subject, reread
from webagent.routines.binding import Binding
from webagent.routines.plan import Plan
from webagent.routines.planner import is_too_long
from webagent.routines.request import Request
from webagent.routines.rewording import implied_swaps
from webagent.routines.routine import Routine, Stage

TEXT = "The page is slow since Monday.\nA bag holds 250 g.\nThe fee is 25.50 for 5 bags."
FIELDS = (
    Field(name="Title", kind="text", value="Old plan"),
    Field(name="Description", kind="text", value=TEXT, multiline=True),
    Field(name="Priority", kind="choice", value="low", options=("low", "high")),
)


async def readings(goal, fields=FIELDS, edits=True):
    binding = Binding(None, Request(goal), "", date(2031, 1, 1), edits, about_record=True)
    await binding.bind(fields)
    return binding.readings


def rewritten(reading, text=TEXT):
    return reading and reading.change and reading.change(text)


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        ('Replace "slow" with "quick"', TEXT.replace("slow", "quick")),
        ('Change "5" to "6"', TEXT.replace("for 5", "for 6")),
        ('Say "quick" instead of "slow"', TEXT.replace("slow", "quick")),
        ('Change the priority from low to "high"', None),
        ('Change the title from "Monday" to "New plan"', None),
        ('Replace "fast" with "quick"', None),
    ],
)
async def test_a_swap_changes_whole_words_of_the_text_that_is_meant(goal, text):
    assert rewritten((await readings(goal)).get("Description")) == text


async def test_a_text_too_long_to_be_seen_whole_is_not_typed_back():
    swap = (await readings('Replace "slow" with "quick"'))["Description"]
    assert rewritten(swap, TEXT + "x" * 5000) is None


@pytest.mark.parametrize(
    ("goal", "texts"),
    [
        ("I got the day wrong, it was Friday", [TEXT.replace("Monday", "Friday")]),
        ("A bag should read 300, not 250", [TEXT.replace("250", "300")]),
        ("The fee should be 30 not 25", [None]),
        ("Update it by Friday", []),
        ("Fix it, I have told you 3 times", []),
    ],
)
def test_only_a_correction_replaces_a_value_of_its_kind(goal, texts):
    assert [rewritten(each) for each in implied_swaps(Request(goal))] == texts


@pytest.mark.parametrize(
    ("goal", "values"),
    [
        ("Use my coupon SUMMER25", ["SUMMER25"]),
        ("Use SUMMER25 or WINTER10", [None]),
        ("Buy it without code SUMMER25", []),
        ("Buy it, zip code 94110", []),
    ],
)
async def test_a_code_goes_to_the_field_that_asks_for_one(goal, values):
    found = await readings(goal, [Field(name="Code", kind="text")], edits=False)
    assert [each.value for each in found.values()] == values


async def test_a_field_that_is_named_without_a_value_is_left_to_ask_about():
    assert [(k, v.value) for k, v in (await readings("Change the priority")).items()] == [
        ("Priority", None)
    ]


@pytest.mark.parametrize(
    ("answer", "values"),
    [
        ('It should say "Rain or shine".', {"Name": "Rain or shine"}),
        ('Crash when I click "Save" twice', {"Name": 'Crash when I click "Save" twice'}),
        ("It's 7 Elm Street, Salem, OR 97301", {"Street": "7 Elm Street", "City": "Salem"}),
    ],
)
async def test_an_answer_gives_what_it_holds_and_no_more(answer, values):
    fields = tuple(Field(name=name, kind="text") for name in ("Name", "Street", "City"))
    stages = (Stage(fields=fields, role="button", name="Save"),)
    routine = Routine(start="/", stages=stages, end="/", evidence=(), vocabulary=())
    plan = Plan(routine, Request(""), {})
    await plan.take_answer(next(each for each in fields if each.name in values), answer)
    assert {name: each.value for name, each in plan.readings.items()} == values


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("Fill it in, I'll send it myself", True),
        ('Draft a reply "hi" but don\'t submit it', True),
        ("Go as far as the review page", True),
        ("Book a flight with a stop at the Denver airport", False),
        ('Reply "don\'t send it"', False),
        ("Send it without sugar", False),
    ],
)
def test_the_last_control_is_left_to_a_user_who_keeps_it_back(goal, holds):
    assert stops_short(goal, "Send now") == holds


@pytest.mark.parametrize(
    ("goal", "description"),
    [
        ("Add the cheapest book to my cart", "the cheapest book"),
        ("Close the oldest ticket with high priority", "the oldest ticket with high priority"),
        ("Reply to it saying the latest release fixed it", None),
        ('Post "the best day ever"', None),
        ("Which is the cheapest book?", None),
    ],
)
def test_a_record_described_by_rank_keeps_its_qualifiers(goal, description):
    found = described_by_rank(goal)
    assert (found and found.text) == description


def test_a_verb_is_an_order_only_where_it_is_addressed_to_the_agent():
    assert alterations("How about you cancel my flight") == {"cancel"}
    assert not asks_for_change("Show the cheapest book you sell")
    assert not asks_for_change("What is the total? Leave my basket alone")
    assert asks_for_change("Show the ticket and leave a note that it will be late")


def test_a_goal_is_too_long_by_its_words_however_they_are_parted():
    assert all(map(is_too_long, ["add," * 2500, "!" * 5000, "a b " * 100]))
    assert not is_too_long("Book a flight to Oslo. " * 25)


@pytest.mark.parametrize(
    ("description", "name"),
    [("someone confessed to killing a cactus", "Houseplants"), ("skydiving lessons", None)],
)
def test_a_second_reading_finds_a_record_by_its_text_or_finds_none(description, name):
    texts = {
        "Houseplants": "I have even killed a cactus.",
        "Bike lights": "Which are good in the rain?",
        "Sourdough": "My starter smells odd.",
    }
    best = reread(description, [Subject(None, *each) for each in texts.items()])
    assert (best and best.name) == name
