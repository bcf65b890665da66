"""A model behind any OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletion

from envs import SetupError
from webagent.models.model import Message, ModelFailure, Usage

TIMEOUT_SECONDS = 300
CHARACTERS_PER_TOKEN = 4


class ServedModel:
    def __init__(self, name: str, base_url: str | None, max_tokens: int) -> None:
        self.name = name
        self.usage = Usage()
        self._max_tokens = max_tokens
        base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        key = os.environ.get("OPENAI_API_KEY")
        if base_url is None and not key:
            raise SetupError(
                f"the model {name!r} needs OPENAI_API_KEY, or --base-url for your own server; "
                "to run a hub model or a folder in this process, write local:NAME"
            )
        if base_url and urlsplit(base_url).scheme not in ("http", "https"):
            raise SetupError(f"the base URL {base_url!r} must begin with http:// or https://")
        self._client = openai.AsyncOpenAI(
            api_key=key or "none", base_url=base_url, timeout=TIMEOUT_SECONDS
        )

    async def complete(self, messages: Sequence[Message]) -> str:
        if self.usage.tokens >= self._max_tokens:
            raise ModelFailure(f"the cap of {self._max_tokens:,} tokens is spent; see --max-tokens")
        completion = await self._request(messages)
        # The client does not validate: any field may be missing, or hold an error sent as 200.
        if not isinstance(completion, ChatCompletion) or not completion.choices:
            detail = getattr(completion, "error", None) or "it is not a chat completion"
            raise ModelFailure(f"{self._client.base_url} sent no reply: {detail!s:.300}")
        reply = str(getattr(completion.choices[0].message, "content", None) or "")
        sent = sum(len(message["content"]) for message in messages)
        self.usage += Usage(
            1,
            getattr(completion.usage, "prompt_tokens", None) or sent // CHARACTERS_PER_TOKEN,
            getattr(completion.usage, "completion_tokens", None)
            or len(reply) // CHARACTERS_PER_TOKEN,
        )
        return reply

    async def close(self) -> None:
        await self._client.close()

    async def _request(self, messages: Sequence[Message]) -> object:
        endpoint = self._client.base_url
        try:
            # Nothing optional is sent: each parameter is refused by some model or server.
            return await self._client.chat.completions.create(
                model=self.name, messages=cast(Any, messages)
            )
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise SetupError(f"{endpoint} refused the key; check OPENAI_API_KEY") from error
        except openai.NotFoundError as error:
            raise SetupError(f"{endpoint} does not serve the model {self.name!r}") from error
        except (openai.OpenAIError, ValueError) as error:
            if type(error) is openai.APIConnectionError and not self.usage.calls:
                raise SetupError(f"cannot reach {endpoint}; check --base-url") from error
            raise ModelFailure(f"{endpoint} failed: {error!s:.300}") from error
