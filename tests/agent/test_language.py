from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webagent.language.dates import clock_time, find_dates
from webagent.language.mood import alterations, forbids, only_asks
from webagent.language.numbers import NUMBER, head_count, number
from webagent.language.words import is_negated, mentions, stem

WEDNESDAY = date(2027, 1, 6)


def readings(text, today=WEDNESDAY):
    return [[day.isoformat() for day in each.readings] for each in find_dates(text, today)]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("on March 3rd, please", "2027-03-03"),
        ("the third of March", "2027-03-03"),
        ("March twenty-first", "2027-03-21"),
        ("15MAR", "2027-03-15"),
        ("15-Mar-2028", "2028-03-15"),
        ("Sept. 9", "2027-09-09"),
        ("Wed, 3 March 2027", "2027-03-03"),
        ("3/15", "2027-03-15"),
        ("15.03.2027", "2027-03-15"),
        ("2027/3/4", "2027-03-04"),
        ("Jan 6", "2027-01-06"),
        ("Jan 5", "2028-01-05"),
        ("on the 5th", "2027-02-05"),
        ("the 20th of next month", "2027-02-20"),
        ("a table for 2 March 5", "2027-03-05"),
        ("3 May 2 adults", "2027-05-03"),
        ("5 March first class", "2027-03-05"),
        ("on Christmas Eve", "2027-12-24"),
        ("tonight", "2027-01-06"),
        ("tmrw", "2027-01-07"),
        ("the day after tomorrow", "2027-01-08"),
        ("in 10 days", "2027-01-16"),
        ("in a fortnight", "2027-01-20"),
        ("three weeks from today", "2027-01-27"),
        ("a week from Friday", "2027-01-15"),
        ("this coming friday", "2027-01-08"),
        ("Friday next week", "2027-01-15"),
        ("next Monday", "2027-01-11"),
    ],
)
def test_a_date_is_read_however_it_is_spelt(text, day):
    assert readings(text) == [[day]]


@pytest.mark.parametrize("text", ["3/4", "01.02.2028", "next Friday"])
def test_an_ambiguous_date_has_both_readings(text):
    assert [len(each) for each in readings(text)] == [2]


@pytest.mark.parametrize(
    "text",
    [
        *("next week", "in March", "Feb 30", "Friday, March 3", "13/13", "last friday"),
        *("the day after March 3", "a week from March 3", "not on March 3", "any day but March 3"),
    ],
)
def test_a_vague_or_impossible_date_is_noticed_but_not_read(text):
    assert readings(text) == [[]]


def test_ordinary_words_are_not_dates():
    assert readings("may I have the first seat for a second person at the market") == []


@given(
    st.dates(date(2027, 1, 1), date(2099, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%A %d %b %Y", "%d%b%Y"]),
)
def test_any_written_date_is_read_back(day, spelling):
    assert readings(f"send it on {day:{spelling}} please") == [[day.isoformat()]]


PIECES = "the of next in day week Friday may March 0 5 31 99 2027 9999 1st 00th / - . , and me for"


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4)), st.sampled_from(["", " "]))
def test_any_text_can_be_read_and_every_span_is_in_it(pieces, separator):
    text = separator.join(pieces)
    party = head_count(text)
    spans = [each.span for each in find_dates(text, WEDNESDAY)] + (party.spans if party else [])
    assert all(text[span.start : span.end] == span.text for span in spans)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("at 7pm", time(19)), ("12:30 AM", time(0, 30)), ("18:05", time(18, 5)), ("noon", time(12))],
)
def test_times_of_day(text, expected):
    assert clock_time(text) == expected


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("for two", 2),
        ("3 adults", 3),
        ("2 adults and 1 child", 3),
        ("2 adults, 2 kids", 4),
        ("me and my wife", 2),
        ("my husband and I need a room", 2),
        ("me, my partner and our two kids", 4),
        ("myself plus 2 colleagues", 3),
        ("family of five", 5),
        ("we are four of us", 4),
        ("two one-way business class tickets", 2),
        ("4 pax", 4),
        ("x2", 2),
        ("guests: 6", 6),
        ("for my parents", 2),
        ("for my boss", 1),
        ("both of us", 2),
        ("a couple of coworkers and myself", 3),
        ("just me", 1),
        ("with my wife, so 2 seats", 2),
        ("we need a room", None),
        ("me and my kids", None),
        ("with my sister", 2),
        ("taking my three kids", 4),
        ("staying with my sister", None),
        ("me and Sam", None),
        ("book my parents in", 2),
        ("my parents need a room", None),
        ("2 tickets for three people", None),
    ],
)
def test_people_are_counted_or_the_count_is_left_open(text, people):
    assert head_count(text).people == people


@pytest.mark.parametrize("text", ["a one-way ticket", "my sister's wedding", "stay for 3 days"])
def test_a_request_may_say_nothing_of_people(text):
    assert head_count(text) is None


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("how much does it cost to order a sofa?", True),
        ("is there a sofa in stock", True),
        ("please show me sofas", True),
        ("can you order a sofa?", False),
        ("find a sofa and order it", False),
        ("I have a show on Friday and need a sofa", False),
    ],
)
def test_a_question_is_not_an_order(text, asks):
    assert only_asks(text, "order") is asks


def test_negations_and_alterations_are_noticed():
    assert forbids("compare them, but don't order yet", "order")
    assert forbids("unsubscribe me", "subscribe")
    assert not forbids("I don't mind which, order one", "order")
    assert alterations("I need to cancel my order") == {"cancel"}
    assert alterations("my order got cancelled") == set()


def test_a_phrase_is_found_whatever_its_case_inflection_and_hyphens():
    assert len({stem(word) for word in ("Reserve", "reserved", "reserving", "reserves")}) == 1
    assert [span.text for span in mentions("two NON-STOP trains", "nonstop")] == ["NON-STOP"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("1,250.5 or six", ["1250.5", "6"]), ("pay -20", ["-20"]), ("3-6", ["3", "6"]), ("12,50", [])],
)
def test_a_number_is_read_whole_or_not_at_all(text, numbers):
    assert [number(match[0]) for match in NUMBER.finditer(text)] == numbers


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("not to Birch", True),
        ("everyone but Birch", True),
        ("all except Acme and Birch", True),
        ("not Acme but Birch", False),
    ],
)
def test_an_excepted_thing_counts_as_negated(text, negated):
    assert is_negated(text, mentions(text, "Birch")[0]) is negated
