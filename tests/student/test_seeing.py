import pytest

from envs import ACTIONS, Click, Drag, Element, Observation, Tab, Type, open_site
from webagent.episode import Decision, Episode, Step
from webagent.student.goal import Goal
from webagent.student.moves import menu_of
from webagent.student.page import Page
from webagent.student.sight import GOAL, MOST_CONTROLS, PAGE, Sight
from webagent.student.texts import texts_for

FIELD = Element(1, "textbox", "Answer")


def page(text, *elements, **more):
    return Observation("http://a.test/", "", text, elements, **more)


def every_action(sight):
    nodes = (node for node in range(len(sight.scene.nodes)) if node != GOAL)
    return [action for node in nodes for action in menu_of(sight, node)[0]]


def test_plain_text_is_told_from_controls_and_from_the_goal():
    text = 'Do it\nAge | 31\n[1] textbox "Answer" = "a | b" required years\n[2] button "Go"'
    read = Page.of(page(text, FIELD, Element(2, "button", "Go")), "Do it")
    assert read.cells == ["Age", "31", "years"]
    assert (read.before, read.after) == ({1: "Age 31", 2: "years"}, {1: "years"})


@pytest.mark.parametrize(
    ("goal", "text", "wanted", "feature"),
    [
        ('Reply with "See you, then."', "", "See you, then.", "from quote"),
        ("Write to Ada Lovelace now", "", "Ada Lovelace", "from name"),
        ("Leave on 9 March 2031", "", "2031-03-09", "as date"),
        ("Wake me at 6:05 PM", "", "18:05", "as time"),
        ("Copy the height", "Age | 31\nHeight | 180", "180", "label whole"),
        ("Give the 2nd word", "Alpha beta, gamma delta.", "beta", "source named"),
    ],
)
def test_what_to_type_comes_from_the_goal_or_the_page(goal, text, wanted, feature):
    sight = Sight(Episode(goal, page(f'{text}\n[1] textbox "Answer"', FIELD)))
    assert feature in texts_for(FIELD, sight)[wanted]


def test_a_word_is_nearer_to_its_like_than_to_others():
    goal = Goal("choose the automobile")
    assert goal.likeness("car") > goal.likeness("soup") + 0.15


def test_it_remembers_what_of_the_goal_it_has_used():
    seen = page('[1] textbox "Answer"', FIELD)
    typed = Step(seen, Decision(Type(1, "Ada"), "test"), seen)
    texts = texts_for(FIELD, Sight(Episode("Invite Ada and then Bo", seen, (typed,))))
    assert "text spent" in texts["Ada"]
    assert "text due first" in texts["Bo"]


@pytest.mark.parametrize(("after", "pursued"), [("Page two", True), ("Page of Ada", False)])
def test_it_keeps_turning_pages_until_what_the_goal_names_is_there(after, pursued):
    link = Element(1, "link", "More")
    first, second = (page(f'{t}\n[1] link "More"', link, changes=t) for t in ("Page one", after))
    step = Step(first, Decision(Click(1), "test"), second)
    assert Sight(Episode("Call Ada", first, (step,))).is_pursued(link) == pursued


def test_a_value_that_only_looks_like_a_number_is_text():
    field = Element(1, "textbox", "Count", value="--5")
    assert len(Sight(Episode("Enter 3", page("", field))).scene.nodes) == 3


def test_its_moves_cover_every_action():
    controls = (
        Element(1, "textbox", "Name", states=("required",)),
        Element(2, "select", "Size", options=("S", "M")),
        Element(3, "clickable", "Card"),
        Element(4, "button", "CV", input_type="file"),
    )
    tabs = (Tab("Here", "", True), Tab("There", "", False))
    goal = 'Move "cv.pdf" to https://a.test/jobs'
    pages = page("", *controls, tabs=tabs), page("", dialog="Sure?")
    verbs = {action.verb for seen in pages for action in every_action(Sight(Episode(goal, seen)))}
    assert verbs == set(ACTIONS)


def test_of_a_large_page_it_keeps_what_the_goal_names():
    links = [Element(n, "link", f"Item {n}") for n in range(1, 900)]
    sight = Sight(Episode("Open item 777", page("", *links)))
    assert len(sight.controls) == MOST_CONTROLS
    assert Click(777) in every_action(sight)


@pytest.mark.parametrize("text", ["_", '""', "[1] x", "٣ ² ½", "9" * 400, "'\"“ \0 13/13/13"])
def test_odd_text_is_only_text(text):
    controls = Element(1, "textbox", text, text, context=text), Element(2, "button", text)
    assert Click(2) in every_action(Sight(Episode(text, page(text, *controls))))


async def test_text_has_a_place_only_when_asked_and_can_then_be_swept():
    async with open_site("miniwob/highlight-text", place_text=True) as env:
        sight = Sight(Episode(await env.goal(), await env.observe()))
        (sweep,) = (action for action in menu_of(sight, PAGE)[0] if isinstance(action, Drag))
        await env.step(sweep)
        await env.step(Click(sight.controls[0].ref))
        assert (await env.check()).reward == 1
    async with open_site("miniwob/highlight-text") as env:
        assert (await env.observe()).passages == ()
