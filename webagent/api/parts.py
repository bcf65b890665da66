"""The model, browser, policy and refiner that a set of options calls for."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from importlib.util import find_spec
from typing import Any

from envs import BrowserEnv, Env, SetupError, open_page, open_site
from envs.options import WriteApprover
from explorer.refine import Refiner
from relabeler.grounded import GroundedRelabeler
from relabeler.prompted import PromptedRelabeler
from webagent.episode import Example
from webagent.models.hub import model_folder
from webagent.models.model import Model, Scorer
from webagent.policies.cascade import Cascade
from webagent.policies.policy import Policy
from webagent.policies.prompted import PromptedPolicy
from webagent.policies.random import RandomPolicy
from webagent.policies.routine import RoutinePolicy
from webagent.policies.scoring import ScoringPolicy
from webagent.routines.routine import Routine
from webagent.settings import LOCAL_PREFIX, Settings

MODEL_FILES = ["*.json", "*.safetensors", "*.jinja", "*.model", "merges.txt"]


def load_model(settings: Settings) -> Model:
    """Slow for an embedded model, which may have to be downloaded: call it in a thread."""
    if not settings.embedded:
        from webagent.models.served import ServedModel

        return ServedModel(settings.model, settings.base_url, settings.max_tokens)
    if not (find_spec("torch") and find_spec("transformers")):
        raise SetupError(
            "the embedded model needs torch: run pip install '.[local]' in webagent's checkout, "
            "or name a served model with --model and --base-url"
        )
    folder = model_folder(settings.model.removeprefix(LOCAL_PREFIX), MODEL_FILES)
    # Threads that spin while they wait take the cores from the browser, and from each other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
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
    return {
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
    settings: Settings, approve_write: WriteApprover, seed: int
) -> AbstractAsyncContextManager[BrowserEnv]:
    options = browser_options(settings)
    if settings.url is None:
        return open_site(settings.site_name, seed=seed, **options)
    return open_page(settings.url, approve_write=approve_write, **options)


def choose_policy(
    settings: Settings,
    model: Model | None,
    examples: Sequence[Example],
    routines: Sequence[Routine],
    seed: int | str,
) -> Policy:
    """A policy for one episode. The random one alone needs no model."""
    if model is None:
        return RandomPolicy(seed)
    if settings.policy == "prompt" or not isinstance(model, Scorer):
        return PromptedPolicy(model, examples, settings.secrets)
    scoring = ScoringPolicy(model, examples)
    if settings.policy == "llm" or not routines:
        return scoring
    replay = RoutinePolicy(model, routines)
    # Where actions are known to change things, a small model's guess is worse than declining.
    return replay if any(routine.writes for routine in routines) else Cascade(replay, scoring)


def choose_refiner(settings: Settings, model: Model, env: Env) -> Refiner:
    if isinstance(model, Scorer):
        relabeler = GroundedRelabeler(model)
        return Refiner(env, relabeler, lambda routine: RoutinePolicy(model, [routine]), model.name)
    follower = PromptedPolicy(model, secrets=settings.secrets)
    return Refiner(env, PromptedRelabeler(model), lambda _: follower, model.name)
