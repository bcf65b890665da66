"""The embedded model teaches itself sites and carries out goals on them. Nothing is scripted."""

import json
import runpy
import shutil
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
import torch

from benchmarks.redesign import Redesign
from envs.sites.flights.app import create_app as flights_app
from envs.sites.flights.bookings import Bookings
from envs.sites.serving import serve_app
from tests.agent.club import create_app
from webagent import Agent, Progress
from webagent.memory.exchange import export_lines, import_lines
from webagent.memory.store import Store


def in_days(days):
    return date.today() + timedelta(days)


async def test_the_first_run_learns_the_site_and_makes_exactly_the_booking(first_visit):
    db, events = first_visit
    result = events[-1]
    assert [event for event in events if isinstance(event, Progress)][-1].kept > 2
    assert result.status == "done"
    assert result.check.records in {
        f"1 booking: SFO to {airport} on {in_days(14)}, Economy, 1 passenger"
        for airport in ("JFK", "LGA", "EWR")
    }
    assert f"Assumed — Departure date: {in_days(14)}" in result.answer
    with closing(Store(db)) as store:
        assert "book a flight" in {routine.intent for routine in store.routines("flights")}


@pytest.mark.parametrize(
    ("goal", "days", "booked"),
    [
        (
            "my wife and I need to get to Denver, leaving from Boston in 10 days, in first class",
            10,
            "BOS to DEN on {}, First, 2 passengers",
        ),
        ("clt > bos tomorrow prem economy", 1, "CLT to BOS on {}, Premium Economy, 1 "),
        (
            "Reserve two business-class seats into Miami out of Seattle",
            14,
            "SEA to MIA on {}, Business, 2 passengers",
        ),
        (
            "Book a business trip to Denver from Austin, the company only pays for coach",
            14,
            "AUS to DEN on {}, Economy, 1 ",
        ),
        (
            "Business meeting in Miami. Book me out of Boston, economy as the company won't pay",
            14,
            "BOS to MIA on {}, Economy, 1 ",
        ),
        (
            "The show in Miami opens in 9 days, so book me there from Boston in 8 days, biz",
            8,
            "BOS to MIA on {}, Business, 1 ",
        ),
    ],
)
async def test_a_later_run_binds_a_freely_worded_goal(first_visit, goal, days, booked):
    events = [event async for event in Agent(frozen_memory=True, db=first_visit[0]).stream(goal)]
    assert not any(isinstance(event, Progress) for event in events)
    assert events[-1].check.records.startswith(f"1 booking: {booked.format(in_days(days))}")


async def test_a_fields_label_is_not_taken_for_one_of_its_options(first_visit):
    goal = "Book a flight from Boston to Denver, seat preference Window"
    result = await Agent(frozen_memory=True, db=first_visit[0]).run(goal)
    assert "Seat preference: Window\nAssumed" in result.answer


async def test_the_cheapest_is_chosen_among_the_results(first_visit):
    result = await Agent(frozen_memory=True, db=first_visit[0]).run(
        "book the cheapest flight from SFO to NYC"
    )
    chosen = next(step for step in result.steps if step.target and step.target.name == "Select")
    rows = [each.context for each in chosen.before.elements if each.name == "Select"]
    fares = [int(row.partition("$")[2].split()[0].replace(",", "")) for row in rows]
    assert len(set(fares)) > 1
    assert f"${min(fares)} " in chosen.target.context
    assert result.status == "done"


@pytest.mark.parametrize(
    ("goal", "status", "said"),
    [
        ("book a flight to Austin", "needs_user", "“From”?"),
        ("book a flight from Boston to Narnia", "needs_user", "nothing for “Narnia”"),
        ("book a flight from Boston to Denver on 11/12", "needs_user", "“11/12”"),
        ("book a round trip from Boston to Denver", "needs_user", "“round trip”"),
        ("I no longer need a ticket from Boston to Denver", "needs_user", "Go ahead"),
        ("book a flight from Boston to Denver, not economy", "needs_user", "“Cabin”"),
        ("book a flight from Boston to Denver under 5 dollars", "infeasible", "nothing on offer"),
        ("order a pizza", "infeasible", "I did nothing"),
        ("book a train from Boston to Denver", "infeasible", "I did nothing"),
        ("cancel my flight from Boston to Denver", "infeasible", "no link “Cancel trip”"),
        ("move my Boston to Denver reservation to March 9", "infeasible", "I did nothing"),
        ("is the flight from Boston to Denver delayed?", "infeasible", "do not answer"),
        ("how much is a flight from Boston to Denver?", "done", "$"),
    ],
)
async def test_nothing_is_booked_unless_the_goal_settles_it(first_visit, goal, status, said):
    result = await Agent(frozen_memory=True, db=first_visit[0]).run(goal)
    assert (result.status, result.check.records) == (status, "no bookings")
    assert said in result.answer


@pytest.mark.parametrize(
    "goal",
    [
        "If I leave Boston for Denver as late as I can tomorrow, what carrier would I be on?",
        "I'd like to look over business class from Boston to Denver, quickest first",
    ],
)
async def test_a_goal_that_only_looks_books_nothing(first_visit, goal):
    result = await Agent(frozen_memory=True, db=first_visit[0]).run(goal)
    assert result.check.records == "no bookings"
    assert "From: Boston" in result.answer or "BOS – DEN" in result.answer


async def test_a_routine_outlives_a_redesign(first_visit, tmp_path):
    bookings = Bookings()
    app = flights_app(bookings)
    redesign = Redesign(app)
    with serve_app(app) as url:
        agent = Agent(url=url, disposable_site=True, db=tmp_path / "demos.db", seed=14)
        with closing(Store(first_visit[0])) as learnt:
            site = {"site": agent.settings.site_name}
            lines = (json.dumps(json.loads(line) | site) for line in export_lines(learnt))
            (export := tmp_path / "learnt.jsonl").write_text("\n".join(lines))
        import_lines(agent.settings.db, export)
        redesign.labels = {"From": "Origin", "Search flights": "Go", "Confirm booking": "Pay now"}
        result = await agent.run("book a flight from Boston to Denver")
    assert (result.status, str(bookings)[:21]) == ("done", "1 booking: BOS to DEN")


async def test_the_users_answer_completes_the_goal(first_visit):
    async def ask(question):
        return "from Denver"

    result = await Agent(frozen_memory=True, db=first_visit[0], ask=ask).run(
        "book a flight to Austin"
    )
    assert result.check.records.startswith("1 booking: DEN to AUS")


async def test_two_forms_that_have_nothing_to_do_with_travel_are_learnt(model, tmp_path):
    records = []
    with serve_app(create_app(records)) as url:
        agent = Agent(url=url, disposable_site=True, db=tmp_path / "demos.db", seed=12)
        assert [progress async for progress in agent.learn(demos=5)][-1].kept >= 5
        records.clear()
        await agent.run(
            "I'm Tom Baker, tom@example.com. 3 places on the screen printing workshop tomorrow, "
            "and add me to the newsletter"
        )
        await agent.run("Report a problem: the lathe is grinding. I'm member 4471, it's urgent")
    workshop = {"workshop": "Screen printing", "date": str(in_days(1)), "places": "3"}
    assert records == [
        {"name": "Tom Baker", "email": "tom@example.com", **workshop, "newsletter": "on"},
        {"member": "4471", "priority": "Urgent", "description": "the lathe is grinding"},
    ]


async def test_a_form_of_several_pages_is_finished_and_a_refusal_is_not_success(model, tmp_path):
    records = []
    with serve_app(create_app(records)) as url:
        agent = Agent(url=f"{url}locker", disposable_site=True, db=tmp_path / "demos.db", seed=15)
        async for _ in agent.learn(demos=1):
            pass
        records.clear()
        granted = await agent.run("rent a locker from 3 March 2031 for ann@example.com")
        refused = await agent.run("rent a locker from 4 March 2031 for ann@example.com")
        blocked = await agent.run("block ann@example.com from 5 March 2031")
    assert records == [{"start": "03/03/2031", "email": "ann@example.com"}]
    assert (granted.status, refused.status) == ("done", "infeasible")
    assert "Locker not rented" in refused.answer
    assert "Already sent: " in refused.answer
    assert blocked.status != "done"
    assert all(step.target.name != "Rent locker" for step in blocked.steps if step.target)


async def test_a_guess_never_deletes_what_the_goal_does_not_speak_of(model, tmp_path):
    records = []
    with serve_app(create_app(records)) as url:
        agent = Agent(url=f"{url}notices", allow_writes=True, db=tmp_path / "demos.db", max_steps=2)
        result = await agent.run("how many notices are there?")
    assert (result.status, records) == ("infeasible", [])


async def test_learning_a_live_site_sends_no_write(model, club, tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.pacing.GENTLE_INTERVAL", 0)
    url, records = club
    agent = Agent(url=url, db=tmp_path / "demos.db", seed=13)
    reports = [progress async for progress in agent.learn(demos=1)]
    assert any("Register" in each.news and "(unconfirmed)" in each.news for each in reports)
    assert records == []


async def test_without_memory_the_model_scores_what_the_page_affords(model, tmp_path):
    result = await Agent(site="miniwob/enter-text", db=tmp_path / "demos.db", seed=101).run()
    assert {step.decision.source for step in result.steps} == {"model"}
    assert result.check.reward == 1


async def test_scoring_together_and_from_the_cache_agrees_with_a_plain_forward_pass(model):
    context = "The capital of France is"
    pairs = [(context, " Paris"), (context, " Paris, of course"), (f"{context} not", " Rome")]
    expected = []
    for before, after in pairs:
        head, tail = (model._parts().tokenizer(text).input_ids for text in (before, after))
        with torch.inference_mode():
            logits = (
                model._parts().network(torch.tensor([head + tail])).logits[0, len(head) - 1 : -1]
            )
        expected.append(logits.float().log_softmax(-1)[range(len(tail)), tail].sum().item())
    for _ in range(2):
        assert await model.score(pairs) == pytest.approx(expected, abs=0.3)


async def test_the_demos_commands_show_what_was_learnt(first_visit, command):
    db = first_visit[0]
    assert "flights  Book a flight from" in command("demos", "list", "--db", db).stdout
    assert 'click button "Search flights"' in command("demos", "show", 1, "--db", db).stdout


def test_the_first_example_books(first_visit, tmp_path, monkeypatch, capsys):
    shutil.copy(first_visit[0], tmp_path / "demos.db")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "examples/first_goal.py"))
    assert capsys.readouterr().out.startswith("done")
