import pytest
from hypothesis import given
from hypothesis import strategies as st

from envs.tasks.answers import equals, mentions, states, url_matches


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("1,200", "1200"),
        ("There are three.", "3"),
        ("The cheapest one is 206", "$206"),
        ("Order 100059, placed Oct 23, came to $273", "$273.00"),
        ("Flight 12 costs 48.50 dollars", "$48.5"),
        ("As of June 9, 2025 at 10:30 there were 14", "14"),
        ("It costs $5 and lasts 38 hours", "38"),
        ("-4 degrees", "-4"),
        ("On the 12th of November 2025.", "2025-11-12"),
        ("Nov. 12", "2025-11-12"),
        ("11/12/2025", "November 12, 2025"),
        ("See HTTP://Example.com:80/a%20b/?y=2&x=1.", "http://example.com/a%20b?x=1&y=2"),
        ("It was CHARLOTTE BRONTE.", "Charlotte Brontë"),
    ],
)
def test_other_spellings_state_the_same_value(answer, expected):
    assert states(answer, expected)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("", "3"),
        ("13", "3"),
        ("3.5", "3"),
        ("-3", "3"),
        ("1, 2 or 3", "3"),
        ("$1,273.00", "$273"),
        ("273 were sold at $12", "$273"),
        ("November 12, 2024", "2025-11-12"),
        ("12/11/2025", "2025-11-12"),
        ("http://example.com/a/b", "http://example.com/a"),
        ("a developer", "dev"),
        ("anything", ""),
        ("", "?"),
    ],
)
def test_near_values_do_not(answer, expected):
    assert not states(answer, expected)


def test_values_repeated_from_the_goal_are_passed_over():
    assert states("Ticket 20 has 3 comments", "3", goal="How many comments has ticket 20?")
    assert not states("Ticket 20 has 3 comments", "3")


def test_naming_every_rival_gains_nothing():
    team = ["ann", "bo", "cy"]
    assert states("Bo, with Ann as backup", "bo", rivals=team)
    assert not states("Ann, Bo, Cy", "bo", rivals=team)


def test_mentions_looks_anywhere_and_equals_at_the_whole():
    assert mentions("1, 2 or 3", "3")
    assert not mentions("1, 2 or 30", "3")
    assert equals("$1,200.00", "1200")
    assert equals('"Stayed dry."', "stayed dry")
    assert not equals("about 1200", "1200")


def test_a_page_may_have_more_in_its_query_but_not_less():
    assert url_matches("http://a.test/list/?q=&sort=price#top", "http://a.test/list?sort=price")
    assert not url_matches("http://a.test/list", "http://a.test/list?sort=price")
    assert not url_matches("http://a.test:81/list", "http://a.test/list")


@given(st.dates().filter(lambda day: day.year > 999), st.sampled_from(["%B %d, %Y", "%d %b %Y"]))
def test_any_date_is_read_back(day, form):
    assert states(f"It is due on {day:{form}}.", day.isoformat())


@given(st.decimals(0, 10**9, places=2))
def test_any_amount_is_read_back(amount):
    assert states(f"That makes ${amount:,}.", f"${amount}")
    assert not states(f"That makes ${amount + 1:,}.", f"${amount}")


@given(st.text(), st.text())
def test_any_text_can_be_compared(answer, expected):
    assert equals(answer, answer)
    assert mentions(answer, expected) or not states(answer, expected)
