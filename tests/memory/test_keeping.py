from dataclasses import replace

import pytest

from envs import Check, SetupError
from tests.memory.samples import HELP, NEWS, ROUTINE, SITE, adding, learn, shown
from webagent.memory.findings import Findings, Rejection
from webagent.memory.retrieval import SiteMemory
from webagent.memory.store import DUPLICATE
from webagent.routines.routine import Routine
from webagent.site_map import Attempt, Place

FINDINGS = Findings(
    (Place(address="/members", title="Members"),),
    (
        Attempt(
            lead="a", address="/", control="link Members", outcome="moved", destination="/members"
        ),
    ),
    (adding("Cy"),),
    (shown(adding("Ada"), ROUTINE), shown(adding("Bo"), ROUTINE)),
    (Rejection(adding("Di"), "other", "it did something else"),),
)


def in_use(store):
    return sorted(store.demonstration(n).row.instruction for n in store.numbers_in_use(SITE))


def test_findings_come_back_as_they_were_stored(store):
    assert store.add_findings(SITE, FINDINGS) == FINDINGS
    site_map = store.site_map(SITE)
    assert (*site_map.places.values(), *site_map.attempts) == FINDINGS.places + FINDINGS.attempts
    assert tuple(store.trajectories(SITE)) == FINDINGS.trajectories
    assert store.workflows(SITE) == {ROUTINE.workflow: 2}
    assert [row.workflow for row in store.rejections(SITE)] == ["other"]
    assert store.routines(SITE) == [ROUTINE]
    kept, found = store.demonstration(1), FINDINGS.demonstrations[0]
    assert (kept.episode, kept.rounds) == (found.episode, found.rounds)


def test_places_keep_the_order_in_which_they_were_first_seen(store):
    for address, title in (("/z", "Old"), ("/a", "Other"), ("/z", "New")):
        store.add_findings(SITE, Findings((Place(address=address, title=title),)))
    assert [place.title for place in store.site_map(SITE).places.values()] == ["New", "Other"]


def test_findings_that_fail_half_way_leave_nothing(store, monkeypatch):
    monkeypatch.setattr(Routine, "merge", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        store.add_findings(SITE, FINDINGS)
    assert store.sites() == list(store.trajectories(SITE)) == store.routine_records() == []


def test_near_duplicates_are_dropped_and_other_values_are_kept(store):
    twins = adding("Ada", "add Ada as member."), adding("Ada", "Enrol Ada")
    varied = adding("Bo"), adding("Ada", "Add Ada, with the newsletter", clicks=[NEWS])
    stored = learn(store, adding("Ada"), *twins, *varied)
    assert [each.episode for each in stored.rejections] == list(twins)
    assert store.rejection_reasons(SITE) == {DUPLICATE: 2}
    assert store.counts() == {SITE: 3}


def test_a_shorter_way_replaces_a_longer_unless_that_was_approved(store):
    learn(store, adding("Ada", "Long Ada", clicks=[HELP]), adding("Bo", "Long Bo", clicks=[HELP]))
    store.approve(2)
    learn(store, adding("Ada", "Short Ada"), adding("Bo", "Short Bo"))
    learn(store, adding("Ada", "Longer Ada", clicks=[HELP, HELP]))
    assert in_use(store) == ["Long Bo", "Short Ada"]


def test_a_shorter_run_does_not_cost_a_routine(store):
    learn(store, adding("Ada", clicks=[HELP]), routine=ROUTINE)
    store.add_run(SITE, adding("Ada"), workflow="another way")
    assert store.routines(SITE) == [ROUTINE]


def test_only_a_run_that_completes_the_write_confirms_a_demonstration(store):
    learn(store, adding("Ada", sent=False))
    store.add_episode(SITE, adding("Bo", sent=False), "model", None)
    store.add_episode("another site", adding("Bo"), "model", None)
    store.add_episode(SITE, adding("Bo"), "model", Check(reward=0))
    store.add_episode(SITE, adding("Bo"), "model", None, confirms=False)
    assert not store.demonstration(1).row.confirmed
    store.add_episode(SITE, adding("Bo"), "model", None)
    assert store.demonstration(1).row.confirmed


def test_a_routine_goes_and_returns_with_its_last_demonstration(store):
    learn(store, adding("Ada"), adding("Bo"), routine=ROUTINE)
    store.delete(1)
    assert store.routines(SITE) == [ROUTINE]
    with pytest.raises(SetupError, match="no demonstration 9"):
        store.delete(2, 9)
    assert store.counts() == {SITE: 1}
    store.delete(2)
    assert store.routines(SITE) == store.demonstrations() == []
    store.restore(2)
    assert store.routines(SITE) == [ROUTINE]


def test_a_routine_that_keeps_failing_is_retired_until_it_is_learnt_again(store):
    learn(store, adding("Ada"), routine=ROUTINE)
    memory = SiteMemory(store, [SITE], learns=True)
    untried = memory.routine_chance(ROUTINE)
    for worked in (False, False, True, False, False):
        memory.note_replay(ROUTINE, worked)
    assert memory.routines == [ROUTINE]
    assert memory.routine_chance(ROUTINE) < 0.5 < untried
    memory.note_replay(ROUTINE, False)
    assert memory.routines == memory.examples("Add Ada") == []
    learn(store, adding("Ada"), routine=(anew := ROUTINE.model_copy(update={"end": "/people"})))
    assert [(each.routine, each.failed) for each in store.routine_records()] == [(anew, 0)]


def test_lists_are_paged_and_searched_and_edits_are_seen(store):
    learn(store, adding("Ada"), adding("Bo"), adding("100%"))
    store.edit_instruction(1, "Enrol Ada")
    assert [row.id for row in store.demonstrations(limit=1, offset=1)] == [2]
    assert [row.id for row in store.demonstrations(SITE, "ada ENROL")] == [1]
    assert store.demonstration_count(search="%") == 1
    assert store.demonstration(1).episode == replace(adding("Ada"), goal="Enrol Ada")
    with pytest.raises(SetupError, match="instruction"):
        store.edit_instruction(1, " ")


def test_rationales_are_added_afterwards(store):
    learn(store, adding("Ada"))
    assert store.unexplained(SITE) == [1]
    store.set_rationales(1, ["a", "b", "c"], "a better model")
    assert [step.decision.thought for step in store.demonstration(1).episode.steps] == list("abc")
    assert store.unexplained(SITE) == []
