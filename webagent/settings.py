"""The options that the command line, the TUI and Python share."""

import os
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from envs import Action, SetupError, site_key
from envs.addresses import site_of_endpoint
from envs.redaction import Secrets

LOCAL_PREFIX = "local:"
DEFAULT_MODEL = f"{LOCAL_PREFIX}HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_SITE = "flights"
MAX_GOAL_CHARACTERS = 10_000
MAX_WORKERS = 64
EVALUATION_SEEDS = range(5)
LEARNING_SEEDS = range(1000, 2**31)
"""Clear of the seeds that evaluations use."""

PolicyName = Literal["auto", "llm", "prompt", "student", "random"]


def learning_seed(random: Random) -> int:
    return random.choice(LEARNING_SEEDS)


class Options(BaseModel):
    @classmethod
    def checked(cls, **options: Any) -> Self:
        """As a user gave them. A wrong one is named in a set-up error."""
        try:
            return cls(**options)
        except ValidationError as error:
            raise SetupError("{loc[0]}: {msg}".format_map(error.errors()[0])) from None


class Settings(Options):
    model_config = ConfigDict(frozen=True, extra="forbid")

    site: str | None = None
    url: str | None = None
    db: Path = Path("demos.db")
    model: str = Field(DEFAULT_MODEL, min_length=1)
    base_url: str | None = None
    max_tokens: int = Field(1_000_000, ge=1)
    policy: PolicyName = "auto"
    student: Path | None = None
    """The student's weights, if they are not those beside the store."""
    look_ahead: bool = True
    """Whether the student weighs its likeliest actions by what it expects of them."""
    memory: bool = True
    frozen_memory: bool = False
    """Whether memory is only read: no run, lesson or replay is added to it."""
    other_sites: bool = False
    """Whether demonstrations from other sites may be retrieved."""
    planning: bool | None = None
    """Whether a goal is split into sub-goals. By default only a local model's prompt is not."""
    samples: int = Field(1, ge=1, le=20)
    vision: bool = False
    """Whether the model is sent the marked screenshot."""
    pictures: bool = False
    """Whether each observation has its picture, even if the model is not sent it."""
    actions: tuple[type[Action], ...] = Field((), exclude=True)
    """The user's own, beside the browser's."""
    answer_schema: dict[str, Any] | None = None
    """A JSON schema that the answer must fit."""
    max_steps: int = Field(30, ge=1)
    seed: int | None = Field(None, ge=0)
    headed: bool = False
    browser: str | None = None
    attach: str | None = None
    allow_writes: bool = False
    disposable_site: bool = False
    allow_domains: tuple[str, ...] = ()
    storage_state: Path | None = None
    http_auth: str | None = None
    """The name of an environment variable that holds USER:PASSWORD."""
    secrets: tuple[str, ...] = ()
    """Names of environment variables, each with @HOST if it is not for the start site."""
    upload_dir: Path | None = None
    download_dir: Path | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.site is not None and self.url is not None:
            raise SetupError("give either --site or --url, not both")
        if self.base_url and self.embedded:
            raise SetupError("--base-url needs --model, the name of a model that it serves")
        if self.vision and self.embedded:
            raise SetupError(
                "--vision needs a served model that reads images; name it with --model"
            )
        for name in filter(None, (*self.secret_names, self.http_auth)):
            if not os.environ.get(name):
                raise SetupError(f"the environment variable {name} is not set")
        return self

    @property
    def embedded(self) -> bool:
        return self.model.startswith(LOCAL_PREFIX)

    @property
    def needs_model(self) -> bool:
        return self.policy not in ("random", "student")

    @property
    def student_weights(self) -> Path:
        return self.student or Path(f"{self.db}.student", "weights.safetensors")

    @property
    def site_name(self) -> str:
        """The name under which the site's memory is kept."""
        return (self.site or DEFAULT_SITE) if self.url is None else site_key(self.url)

    @property
    def writable(self) -> bool:
        """Whether the site is a copy that learning may write to."""
        return self.url is None or self.disposable_site

    @property
    def writes_allowed(self) -> bool:
        """Whether the user has approved a run's writes beforehand."""
        return self.allow_writes or self.disposable_site

    def may_wreck(self, endpoint: str) -> bool:
        """The word that an agent's own site is a copy says nothing of a suite's other sites."""
        own = self.url is None or site_of_endpoint(endpoint) == self.site_name
        return self.disposable_site and own

    def require_no_sign_in_for(self, sites: Iterable[str]) -> None:
        """A suite offers credentials to each task's site, but these were given for one."""
        unbound = self.http_auth or any("@" not in entry for entry in self.secrets)
        if self.url and unbound and (others := sorted(set(sites) - {self.site_name})):
            raise SetupError(
                f"this agent's secrets are for {self.site_name}, but the suite also visits "
                f"{others[0]}; use an agent with no url, or name each secret as NAME@HOST"
            )

    @property
    def secret_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry.partition("@")[0] for entry in self.secrets))

    def secret_values(self) -> dict[str, str]:
        return {entry: os.environ[entry.partition("@")[0]] for entry in self.secrets}

    def redact(self, text: str) -> str:
        return Secrets(self.secret_values(), self.http_credentials()).redact(text)

    def cleaned(self, text: str) -> str:
        """Text from outside as it may be kept: without secrets or half a surrogate pair."""
        return self.redact(text).strip().encode(errors="replace").decode()

    def http_credentials(self) -> tuple[str, str] | None:
        if self.http_auth is None:
            return None
        user, _, password = os.environ[self.http_auth].partition(":")
        return user, password
