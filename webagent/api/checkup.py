"""Whether a run could start, and what to do if not. Nothing is installed, fetched or stored."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from envs import BrowserFailure, SetupError, open_site
from envs.chromium import INSTALL_COMMAND, find_chromium
from envs.extras import EXTRAS, has_extra
from webagent.api.parts import MODEL_FILES, open_model, require_embedded_model
from webagent.evaluation.frozen import frozen_store
from webagent.models.encoder import ENCODER, WEIGHTS
from webagent.models.hub import missing_weights
from webagent.models.model import ModelFailure
from webagent.settings import DEFAULT_SITE, LOCAL_PREFIX, Settings

State = Literal["ok", "note", "problem"]
Report = tuple[State, str]

PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Finding:
    part: str
    state: State
    detail: str
    """What was found; unless all is well, with the remedy."""


async def check_up(settings: Settings) -> list[Finding]:
    checks = {
        "browser": (_browser, f"name another with --browser, or run: {INSTALL_COMMAND}"),
        "model": (_model, "check --model, --base-url and OPENAI_API_KEY"),
        "encoder": (_encoder, ""),
        "store": (_store, "name another with --db"),
        "extras": (_extras, ""),
    }
    return [await _find(part, check, remedy, settings) for part, (check, remedy) in checks.items()]


async def _find(
    part: str, check: Callable[[Settings], Awaitable[Report]], remedy: str, settings: Settings
) -> Finding:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return Finding(part, *await check(settings))
    except (SetupError, BrowserFailure, ModelFailure, TimeoutError) as error:
        cause = " ".join(str(error).split()) or f"no answer in {PATIENCE_SECONDS} s"
        has_remedy = isinstance(error, SetupError) and ";" in cause
        return Finding(part, "problem", cause if has_remedy else f"{cause}; {remedy}")


async def _browser(settings: Settings) -> Report:
    async with open_site(DEFAULT_SITE, browser=settings.browser, headed=settings.headed):
        path = find_chromium(settings.browser, headed=settings.headed) or "Playwright's Chromium"
        return "ok", f"{path} opened the {DEFAULT_SITE} site"


async def _model(settings: Settings) -> Report:
    if not settings.embedded:
        async with open_model(settings) as model:
            await model.complete([{"role": "user", "content": "Reply with one word: ready"}])
        return "ok", f"{settings.model} answered"
    require_embedded_model()
    return _presence(settings.model.removeprefix(LOCAL_PREFIX), MODEL_FILES)


async def _encoder(settings: Settings) -> Report:
    return _presence(ENCODER, [WEIGHTS])


def _presence(name: str, patterns: list[str]) -> Report:
    from huggingface_hub import snapshot_download

    if not (folder := Path(name).expanduser()).is_dir():
        try:
            folder = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
        except FileNotFoundError:
            return "note", f"{name} is not here yet; the first run that needs it downloads it"
        except ValueError:
            return "problem", f"{name!r} is neither a folder nor a hub model's name; check --model"
    if missing := missing_weights(folder, patterns):
        return "problem", f"{folder} holds no {missing[0]}; name another model, or fetch it anew"
    return "ok", f"{name} is on this machine"


async def _store(settings: Settings) -> Report:
    path = settings.db
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise SetupError(f"{path} cannot be written")
    with frozen_store(path) as store:
        if store is None:
            return "ok", f"{path} will be made by the first run"
        counts = store.counts()
    return "ok", f"{path} holds {sum(counts.values()):,} demonstrations"


async def _extras(settings: Settings) -> Report:
    if missing := ",".join(extra for extra in EXTRAS if not has_extra(extra)):
        return "note", f"some are not installed; if you need them, run pip install '.[{missing}]'"
    return "ok", ", ".join(EXTRAS)
