"""The model, browser, policy and refiner that a set of options calls for."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import date
from functools import partial
from typing import Any

from envs import BrowserEnv, Env, open_page, open_site
from envs.options import WriteApprover
from explorer.kit import Kit
from relabeler.grounded import GroundedRelabeler
from relabeler.prompted import PromptedRelabeler
from webagent.api.students import lone_student, require_torch, wary_student
from webagent.memory.retrieval import SiteMemory
from webagent.models.hub import model_folder
from webagent.models.model import Model, Scorer
from webagent.pages import Kinds
from webagent.policies.cascade import Cascade
from webagent.policies.lookup import LookupPolicy
from webagent.policies.memory import Memory
from webagent.policies.naming import NamingPolicy
from webagent.policies.policy import Policy
from webagent.policies.prompted import prompted_policy
from webagent.policies.random import RandomPolicy
from webagent.policies.routine import RoutinePolicy
from webagent.policies.scoring import ScoringPolicy
from webagent.routines.asking import AskingPlanner
from webagent.routines.planner import Planner
from webagent.settings import LOCAL_PREFIX, Settings

UNPROMPTED_BUDGET = 16_000
"""Tokens of a page that go into no prompt, so that long lists and forms are seen whole."""
MODEL_FILES = ["*.json", "*.safetensors", "*.jinja", "*.model", "merges.txt"]


def require_embedded_model() -> None:
    require_torch("the embedded model", "name a served model with --model and --base-url")


def load_model(settings: Settings) -> Model:
    """Slow for an embedded model, which may have to be downloaded: call it in a thread."""
    if not settings.embedded:
        from webagent.models.served import ServedModel

        return ServedModel(settings.model, settings.base_url, settings.max_tokens)
    require_embedded_model()
    folder = model_folder(settings.model.removeprefix(LOCAL_PREFIX), MODEL_FILES)
    from webagent.models.local import LocalModel

    return LocalModel(settings.model, folder)


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[Model]:
    """The model for one job, whose connections last as long as the job."""
    model = await asyncio.to_thread(load_model, settings)
    try:
        yield model
    finally:
        if close := getattr(model, "aclose", None):
            await close()


def browser_options(settings: Settings) -> dict[str, Any]:
    prompted = not settings.embedded or settings.policy in ("prompt", "random")
    return ({} if prompted else {"token_budget": UNPROMPTED_BUDGET}) | {
        "place_text": settings.policy == "student",
        "headed": settings.headed,
        "browser": settings.browser,
        "attach": settings.attach,
        "storage_state": settings.storage_state,
        "http_credentials": settings.http_credentials(),
        "allow_domains": settings.allow_domains,
        "secrets": settings.secret_values(),
        "upload_dir": settings.upload_dir,
        "download_dir": settings.download_dir,
    }


def open_env(
    settings: Settings, approve_write: WriteApprover, seed: int, **options: Any
) -> AbstractAsyncContextManager[BrowserEnv]:
    options |= browser_options(settings)
    if settings.url is None:
        return open_site(settings.site_name, seed=seed, **options)
    return open_page(settings.url, approve_write=approve_write, **options)


def choose_policy(
    settings: Settings,
    model: Model | None,
    memory: Memory,
    seed: int | str,
    site: str | None = None,
) -> Policy:
    """A policy for one episode. The random one and the student need no model."""
    if model is None:
        return lone_student(settings) if settings.policy == "student" else RandomPolicy(seed)
    replays = settings.policy == "auto" and bool(memory.routines)
    site = site or settings.site_name
    if settings.policy == "prompt" or not isinstance(model, Scorer):
        prompted: Policy = prompted_policy(model, memory, settings)
        if student := wary_student(settings, site, replays, may_stop=False):
            prompted = Cascade([*student, prompted], midway=True)
        if not replays or settings.answer_schema:
            return prompted
        asking = AskingPlanner(model, memory.routines, memory.site_map.records, date.today())
        return Cascade([RoutinePolicy(asking.plan, memory), prompted], midway=True)
    policies: list[Policy] = []
    if replays:
        records, chance = memory.site_map.records, memory.routine_chance
        chains = settings.planning is not False
        planner = Planner(model, memory.routines, records, date.today(), chance, chains)
        replaying = RoutinePolicy(planner.plan, memory)
        names = planner.record_names if chains else ()
        policies.append(NamingPolicy(memory.site_map, replaying, names) if names else replaying)
    if settings.policy == "auto" and len(memory.site_map.places) > 1:
        policies.append(LookupPolicy(memory.site_map))
    guesses = wary_student(settings, site, replays, may_stop=True)
    # Where actions are known to change things, a small model's guess is worse than declining.
    if not (replays and any(routine.writes for routine in memory.routines)):
        guesses.append(ScoringPolicy(model, memory))
    return Cascade([*policies, Cascade(guesses, midway=True)] if guesses else policies)


def choose_kit(settings: Settings, model: Model, env: Env) -> Kit:
    plain = {"planning": False, "samples": 1, "answer_schema": None, "actions": ()}
    kinds, unaided = Kinds(), settings.model_copy(update=plain)
    prompted = partial(prompted_policy, model, SiteMemory(None, [], learns=False), unaided)
    if isinstance(model, Scorer):
        return Kit(env, model, GroundedRelabeler(model, kinds), prompted, kinds)
    return Kit(env, model, PromptedRelabeler(model), prompted, kinds)
