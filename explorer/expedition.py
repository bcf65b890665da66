"""One piece of exploring, which any worker can do: go after a lead, and refine what it gave."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from random import Random

from envs import Goto, Stop
from explorer.demonstrate import demonstrate, demonstrate_reading
from explorer.frontier import Lead, visit_key
from explorer.kit import Kit
from explorer.refine import play
from explorer.survey import offers_of, place_of
from explorer.wander import Explorer, Visitor
from webagent.episode import Episode, Step
from webagent.forms import complaint, messages
from webagent.memory.findings import Findings
from webagent.pages import relative_address
from webagent.reading import places
from webagent.routines.trace import ends_job, jobs_of, trace_of, with_dialogs_answered
from webagent.site_map import Attempt, Outcome

VISIT_STEPS = 200


async def pursue(lead: Lead, kit: Kit) -> Findings:
    kit.kinds.families = lead.families
    if lead.route:
        return await _try(lead, kit)
    addresses = lead.visits or (lead.address,)
    trajectory = await play(kit.env, Visitor(addresses), lead.seed, max_steps=VISIT_STEPS)
    if lead.visits:
        return _read(trajectory, lead.visits)
    asked = _passage(lead.key, lead.address, trajectory.steps[0])
    return replace(await demonstrate_reading(trajectory, lead, kit), attempts=(asked,))


async def harvest(trajectory: Episode, seed: int, kit: Kit) -> Findings:
    """Refine each stretch of any trajectory that began with `reset(seed)`, failed or not."""
    findings, lead = Findings(trajectories=(trajectory,)), Lead("", "", seed)
    views = [trajectory.start]
    for end, step in enumerate(trajectory.steps, 1):
        stretch = replace(trajectory, goal="", steps=trajectory.steps[:end])
        moved = step.before.url != step.after.url
        if step.target and step.target.href and moved and not stretch.sent:
            views.append(step.after)
        if step.target and (step.after.writes or moved):
            findings += await demonstrate(stretch, lead, kit)
    if not findings.demonstrations and len(views) > 1:
        findings += await demonstrate_reading(trajectory, lead, kit)
    return replace(findings, places=tuple(place_of([seen]) for seen in views))


def _read(trajectory: Episode, addresses: tuple[str, ...]) -> Findings:
    visits: list[list[Step]] = []
    for goes, steps in groupby(trajectory.steps[:-1], lambda step: isinstance(step.action, Goto)):
        if goes:
            visits += [[step] for step in steps]
        else:
            visits[-1] += steps
    read, attempts = [], []
    for address, visit in zip(addresses, visits, strict=False):
        arrival = visit[0].after
        if not arrival.error:
            read.append(place_of([step.after for step in visit]))
        if arrival.error or relative_address(arrival.url) != address:
            attempts.append(_passage(visit_key(address), address, visit[0]))
    return Findings(tuple(read), tuple(attempts))


async def _try(lead: Lead, kit: Kit) -> Findings:
    explorer = Explorer(lead.address, lead.route, Random(lead.seed), lead.codes)
    trajectory = await play(kit.env, explorer, lead.seed)
    steps = tuple(step for step in trajectory.steps if not isinstance(step.action, Stop))
    if not explorer.arrived:
        lost = Attempt(
            lead=lead.key,
            address=lead.address,
            control=str(lead.route[-1]),
            outcome="refused",
            destination=relative_address(trajectory.seen.url),
            complaint="the way to it could not be taken",
            unfinished=True,
        )
        return Findings(attempts=(lost,), trajectories=(trajectory,))
    attempt, findings = _attempt(lead, with_dialogs_answered(steps)), Findings()
    taken = replace(trajectory, steps=steps)
    if lead.route[-1].role:
        findings = await demonstrate(taken, lead, kit)
    trace = trace_of(list(jobs_of(taken))[-1], kit.kinds)
    known = trace is not None and trace.routine.workflow in lead.learnt
    sent = ends_job(steps[-1]) or attempt.outcome == "refused"
    unfinished = sent and not known and not any(each.routine for each in findings.demonstrations)
    attempts = (attempt.model_copy(update={"unfinished": unfinished}),)
    return replace(findings, attempts=attempts, trajectories=(trajectory,))


def _attempt(lead: Lead, steps: Sequence[Step]) -> Attempt:
    last, move = steps[-1], lead.route[-1]
    outcome = _outcome(last)
    # What a search or a write leads to has no lasting address, so its links are moves too.
    passing = any(each.fields for each in lead.route) or any(step.after.writes for step in steps)
    before, after = (offers_of(seen, with_links=passing) for seen in (last.before, last.after))
    if outcome in ("moved", "wrote") and len(before.get(move, ())) == 1 and not move.fields:
        before.pop(move)  # a page that asks to confirm may repeat the button's name
    offers = [each for each in after if len(after[each]) > len(before.get(each, ()))]
    known = set(places.place_of(last.before).links)
    opened = outcome == "revealed" and not passing
    return Attempt(
        lead=lead.key,
        address=relative_address(last.before.url),
        control=str(move),
        outcome=outcome,
        destination=relative_address(last.after.url),
        complaint=complaint(last) or "",
        origin=lead.address,
        route=lead.route,
        jobs=sum(map(ends_job, steps)),
        offers=() if outcome in ("refused", "held") else tuple(offers),
        links=tuple(
            link for link in places.place_of(last.after).links if opened and link not in known
        ),
        said=" ".join([move.name, *messages(last)]),
    )


def _passage(key: str, address: str, step: Step) -> Attempt:
    return Attempt(
        lead=key,
        address=address,
        control="go to",
        outcome="refused" if step.after.error else "moved",
        destination=relative_address(step.after.url),
        complaint=step.after.error or "",
    )


def _outcome(step: Step) -> Outcome:
    if step.held_write:
        return "held"
    if complaint(step):
        return "refused"
    if step.after.writes:
        return "wrote"
    if relative_address(step.before.url) != relative_address(step.after.url):
        return "moved"
    return "revealed" if step.after.changes else "nothing"
