"""From a trajectory to demonstrations, and to a routine once that has worked with other values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from random import Random

from envs import Action, Env, Observation, Stop
from explorer.frontier import Lead
from explorer.kit import Kit
from explorer.persistence import lost_values
from explorer.refine import JUDGED_FALSE, UNNAMED, is_finished, play, refine, round_of
from explorer.survey import place_of
from explorer.variation import Variation, variations
from relabeler.questions import questions
from relabeler.relabeler import Label, Verdict
from webagent.episode import Decision, Episode, Step
from webagent.forms import controls_by_field
from webagent.language.acts import leading_verb
from webagent.memory.findings import Demonstration, Findings, Kind, Rejection
from webagent.models.model import Scorer
from webagent.pages import canonical
from webagent.policies.lookup import LookupPolicy
from webagent.policies.policy import Policy
from webagent.policies.routine import RoutinePolicy, replay
from webagent.reading.layout import page_name
from webagent.routines.planner import Planner
from webagent.routines.routine import Routine
from webagent.routines.trace import Trace, ends_job, jobs_of, trace_of
from webagent.site_map import Place, SiteMap

NOT_REPEATED = "it failed with other values"
NOT_SAVED = "the site did not keep a value"
QUESTIONS_PER_PAGE = 3


async def demonstrate(trajectory: Episode, lead: Lead, kit: Kit) -> Findings:
    """Refine the last job of the trajectory. The one before it is done again first, each time."""
    *earlier, job = jobs_of(trajectory)
    traces = [trace_of(each, kit.kinds) for each in (*earlier, job)]
    if None in traces:
        return Findings()
    *before, trace = filter(None, traces)
    setup = before[-1] if before else None
    if not _is_whole(trace) or trace.routine.workflow in lead.learnt:
        return Findings()
    if _ignores_what_it_opened(trace):
        return Findings()
    workflow = trace.routine.workflow
    nameless = {*map(page_name, lead.records)} == {trace.record}  # all such pages have one title
    if nameless or (label := await kit.relabeler.label(job)) is None:
        return Findings(rejections=(Rejection(job, workflow, UNNAMED),))
    follows = setup.routine.route[-1] if setup else ""
    naming = {"intent": label.intent, "example": label.instruction, "follows": follows}
    routine = trace.routine.model_copy(update=naming)
    env = _Prepared(kit.env, setup)
    own = place_of([trace.clicks[0].before])
    records = [own.model_copy(update={"address": routine.start}), *lead.records]

    def follower(label: Label, labelled: Episode) -> Policy:
        if not isinstance(kit.model, Scorer):
            return kit.prompted()
        planner = Planner(kit.model, [routine], lambda _: records, date.today())
        return RoutinePolicy(planner.plan)

    outcome = await refine(
        job,
        lead.seed,
        env,
        kit.relabeler,
        follower,
        workflow=workflow,
        kind=_demo_kind(routine),
        model_name=kit.model.name,
        label=label,
    )
    first = await _lasting(_placed(outcome, kit), label.intent, kit)
    outcomes = [await _with_setup(first, env, kit)]
    shared = setup is None or setup.routine.subject == routine.subject
    others = lead.records if shared else ()
    untried = variations(trace, job, others, Random(lead.seed + 1), lead.codes)
    worked = None
    while variation := untried.send(worked):
        env.record = variation.record if routine.subject and shared else None
        outcome = await _vary(routine, variation, lead.seed, env, kit)
        outcome = await _lasting(outcome, label.intent, kit)
        worked = isinstance(outcome, Demonstration)
        outcomes.append(await _with_setup(outcome, env, kit))
    first = outcomes[0]
    if worked is None and isinstance(first, Demonstration) and first.workflow == workflow:
        outcomes = [replace(first, routine=routine)]  # it has nothing to vary
    return _findings(outcomes)


async def demonstrate_reading(trajectory: Episode, lead: Lead, kit: Kit) -> Findings:
    """Refine the bringing up of the trajectory's last page, and questions about that page."""
    views = [step.after for step in trajectory.steps if step.after.url == trajectory.seen.url]
    if not views or views[0].error:
        return Findings()
    page, seen = kit.kinds(trajectory.seen.url), views[0]
    site_map = SiteMap([*lead.records, place_of(views)])
    embedded = isinstance(kit.model, Scorer)
    labels = [await kit.relabeler.label(trajectory)]
    labels += questions(seen)[:QUESTIONS_PER_PAGE] if embedded else []
    outcomes = []
    for label in filter(None, labels):
        answered = Step(seen, Decision(Stop(label.answer), "explorer"), seen)
        steps = (
            *(step for step in trajectory.steps if not isinstance(step.action, Stop)),
            answered,
        )
        outcome = await refine(
            replace(trajectory, steps=steps),
            lead.seed,
            kit.env,
            kit.relabeler,
            lambda *_: LookupPolicy(site_map) if embedded else kit.prompted(),
            workflow=f"{label.intent if label.answer else 'open'} at {page}",
            kind="visit",
            model_name=kit.model.name,
            max_rounds=1 if embedded else 2,
            label=label,
        )
        outcomes.append(outcome)
    return _findings(outcomes)


def _demo_kind(routine: Routine) -> Kind:
    return "change" if routine.writes else "visit"


def _is_whole(trace: Trace) -> bool:
    """It ends by sending something. Half of a job is not a job, nor is an untouched form."""
    routine, last = trace.routine, trace.routine.stages[-1]
    if trace.is_vague or (routine.subject and not routine.writes):
        return False
    if routine.writes:
        return ends_job(trace.clicks[-1]) and bool(trace.values or not _only_edits(routine))
    searches = last.concludes and not leading_verb(last.name)
    return searches and any(f.name in trace.values and f.kind != "toggle" for f in last.fields)


def _ignores_what_it_opened(trace: Trace) -> bool:
    """Whether it opened a part of a form, only to set fields that were there already."""
    last = trace.routine.stages[-1]
    if len(trace.clicks) < 2 or not last.fields or trace.routine.stages[-2].fields:
        return False
    earlier = trace.clicks[-2].before
    return bool(last.controls(earlier)) and trace.values.keys() <= controls_by_field(earlier).keys()


def _only_edits(routine: Routine) -> bool:
    return any(field.kind != "toggle" for field in routine.stages[-1].fields) and not any(
        stage.distinctions for stage in routine.stages
    )


async def _vary(
    routine: Routine, variation: Variation, seed: int, env: Env, kit: Kit
) -> Demonstration | Rejection:
    """Replay the routine with other values. What holds for both runs is what is kept of it."""
    lenient = routine.model_copy(update={"evidence": frozenset(), "end": ""})
    policy = replay(lenient, variation.values, variation.record, asks=False)
    attempt = await play(env, policy, seed)
    trace = trace_of(attempt, kit.kinds)
    finished = is_finished(attempt)
    if not (finished and trace and trace.routine.workflow == routine.workflow and _is_whole(trace)):
        return Rejection(attempt, routine.workflow, NOT_REPEATED)
    if (label := await kit.relabeler.label(attempt)) is None:
        return Rejection(attempt, routine.workflow, UNNAMED)
    proven = routine.merge(trace.routine)
    attempt = replace(attempt, goal=label.instruction)
    verdict = await kit.relabeler.judge(attempt, attempt)
    if routine.writes and routine.evidence and not proven.evidence and not trace.echoed:
        verdict = Verdict(False, "the site answered otherwise than the first time")
    rounds = (round_of(attempt, verdict),)
    if not verdict.kept:
        return Rejection(attempt, routine.workflow, JUDGED_FALSE, rounds)
    confirmed = not attempt.ends_held
    return Demonstration(
        attempt, routine.workflow, _demo_kind(routine), kit.model.name, rounds, proven, confirmed
    )


async def _lasting(
    outcome: Demonstration | Rejection, intent: str, kit: Kit
) -> Demonstration | Rejection:
    """To be called while the site is as the outcome's episode left it."""
    if isinstance(outcome, Rejection) or not (trace := trace_of(outcome.episode, kit.kinds)):
        return outcome
    if lost := await lost_values(trace, intent, kit.env):
        reason = f"{NOT_SAVED}: {', '.join(lost)}"
        return Rejection(outcome.episode, outcome.workflow, reason, outcome.rounds)
    return outcome


def _placed(outcome: Demonstration | Rejection, kit: Kit) -> Demonstration | Rejection:
    """A later round may have ended up doing another job than the first."""
    trace = trace_of(outcome.episode, kit.kinds)
    if isinstance(outcome, Rejection) or len(outcome.rounds) == 1 or trace is None:
        return outcome
    return replace(outcome, workflow=trace.routine.workflow, kind=_demo_kind(trace.routine))


@dataclass
class _Prepared:
    """A site on which each episode begins after a certain job has been done."""

    env: Env
    job: Trace | None
    record: Place | None = None
    """What to do it on, if not what it was first done on."""
    preparation: Episode | None = None

    async def reset(self, seed: int = 0) -> Observation:
        if (job := self.job) is None:
            return await self.env.reset(seed)
        record = self.record or Place(address=canonical(job.routine.start), title=job.record)
        policy = replay(job.routine, _typeable(job), record, asks=False)
        self.preparation = await play(self.env, policy, seed)
        return replace(self.preparation.seen, writes=())

    async def observe(self) -> Observation:
        return await self.env.observe()

    async def step(self, action: Action) -> Observation:
        return await self.env.step(action)


def _typeable(trace: Trace) -> dict[str, str]:
    examples = {field.name: field.example for field in trace.routine.fields if field.example}
    return {name: examples.get(name, value) for name, value in trace.values.items()}


async def _with_setup(
    outcome: Demonstration | Rejection, env: _Prepared, kit: Kit
) -> Demonstration | Rejection:
    """A demonstration starts from the site as it is found, so it includes the job before it."""
    if isinstance(outcome, Rejection) or (before := env.preparation) is None:
        return outcome
    if before.status != "done" or (label := await kit.relabeler.label(before)) is None:
        return Rejection(outcome.episode, outcome.workflow, NOT_REPEATED, outcome.rounds)
    rest = outcome.episode.goal
    goal = f"{label.instruction}, then {rest[0].lower()}{rest[1:]}"
    steps = (*before.steps[:-1], *outcome.episode.steps)
    return replace(outcome, episode=Episode(goal, before.start, steps))


def _findings(outcomes: Sequence[Demonstration | Rejection]) -> Findings:
    return Findings(
        demonstrations=tuple(each for each in outcomes if isinstance(each, Demonstration)),
        rejections=tuple(each for each in outcomes if isinstance(each, Rejection)),
    )
