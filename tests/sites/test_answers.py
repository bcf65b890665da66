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
        ("Elena's extension is x4142", "4142"),
        ("ext.4142", "4142"),
        ("forty-eight hours", "48"),
        ("twenty-one", "21"),
        ("Two thousand five hundred dollars", "$2,500"),
        ("a hundred and six", "106"),
        ("The balance is -$50", "$-50.00"),
        ("50 euros", "€50"),
        ("Not Paris, it is London", "London"),
        ("London, not Paris", "London"),
        ("Not Paris but London", "London"),
        ("It is Rome, Italy.", "Rome"),
        ("Sure, **Rome**.", "Rome"),
        ("It is Rome and I paid $5", "Rome"),
        ("Is it red or blue? It is blue", "blue"),
        ("The product with no reviews is the Blue Kettle.", "Blue kettle"),
        ("It is Pride and Prejudice, by Jane Austen", "Pride and Prejudice"),
        ("The status is: not started", "Not started"),
        ("答案是蓝色水壶。", "蓝色水壶"),
        ("No, it is not refundable.", "no"),
        ("The answer is no.", "No"),
        ("Yes. There is no doubt", "yes"),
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
        ("twenty-one", "20"),
        ("the twenty-first", "20"),
        ("two hundred", "2"),
        ("A4142", "4142"),
        ("-$50.00", "$50.00"),
        ("fifty euros", "$50"),
        ("http://a.test/#/login", "http://a.test/#/orders"),
        ("No idea. Paris, London, Rome or Berlin", "Rome"),
        ("Rome (or maybe Berlin)", "Rome"),
        ("Rome, Paris, New York", "Rome"),
        ("It could be Paris, Rome, Berlin", "Rome"),
        ("Rome and Paris are options", "Rome"),
        ("Paris and Rome are options", "Rome"),
        ("1. Paris\n2. Rome\n3. Berlin", "Rome"),
        ("red, green, blue", "red"),
        ("Not Paris, it is London", "Paris"),
        ("It isn’t in Paris", "Paris"),
        ("I don't think it is Paris", "Paris"),
        ("Paris is not the one", "Paris"),
        ("Is it red or blue? It is blue", "red"),
        ("No idea", "no"),
        ("Yes. There is no doubt", "no"),
        ("Yes or no", "yes"),
        ("Yes, no", "no"),
        ("I cannot say yes", "yes"),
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


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("Flight 12 costs $338", "338", True),
        ("Jan 16, 2027, 1 traveller", "2027", True),
        ("Page 1 of 2. You have three items", "three", True),
        ("购物车里有蓝色水壶一个", "蓝色水壶", True),
        ("共338元", "338", True),
        ("★ ✓ done", "✓", True),
        ("From $10-$50", "$50", True),
        ("2 €50.00", "€50", True),
        ("$1,338.50", "338", False),
        ("Balance -$50.00", "$50.00", False),
        ("Balance −$50.00", "$50.00", False),
        ("Balance €50.00", "$50.00", False),
        ("I know C", "C++", False),
    ],
)
def test_a_value_is_mentioned_wherever_a_reader_would_see_it(text, expected, found):
    assert mentions(text, expected) == found


def test_a_fragment_that_is_expected_must_match():
    assert url_matches("http://a.test/#/orders/5/?tab=1", "http://a.test/#/orders/5")
    for fragment in ("/orders/5", "/", "/login?next=cart"):
        assert not url_matches("http://a.test/#/login", f"http://a.test/#{fragment}")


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
