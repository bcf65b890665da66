"""A model behind any OpenAI-compatible endpoint."""

import asyncio
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from contextlib import aclosing
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from envs import SetupError
from envs.addresses import endpoint_of, is_web_url
from envs.redaction import HIDDEN
from webagent.models.model import Message, ModelFailure, ReplyCutOff, Usage

CALL_SECONDS = 300
"""For a call with all its retries. The client's own timeouts count only silence."""
CONNECT_SECONDS = 10
RETRIES = 8
"""About 35 s of backing off, for an endpoint that has answered before. A new one gets two."""
LARGEST_REPLY = 1_000_000
SHORTEST_KEY = 8
"""A shorter one is a stand-in, such as a local server asks for."""
CHARACTERS_PER_TOKEN = 4


class Part(BaseModel):
    text: str = ""


class Said(BaseModel):
    content: str | list[Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""


class Choice(BaseModel):
    message: Said
    finish_reason: str | None = None


class Counts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    """What is needed of a reply. The client's own types are not validated."""

    choices: list[Choice] = Field(min_length=1)
    usage: Counts | None = None


class _BoundedClient(httpx2.AsyncClient):
    """Reads each body, an error's too, no further than the limit and within reach of retries."""

    def __init__(self) -> None:
        super().__init__(follow_redirects=True, event_hooks={"response": [_skip_redirects_body]})

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        body = bytearray()
        options["stream"] = True
        async with aclosing(await super().send(request, **options)) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > LARGEST_REPLY:
                    break
        response.headers.pop("Content-Encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=request
        )


async def _skip_redirects_body(response: httpx2.Response) -> None:
    if response.has_redirect_location and isinstance(response.stream, httpx2.AsyncByteStream):
        await response.stream.aclose()
        response.stream = httpx2.ByteStream(b"")


class ServedModel:
    def __init__(self, name: str, base_url: str | None, max_tokens: int) -> None:
        self.name = name
        self.usage = Usage()
        self._max_tokens = max_tokens
        base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._key = key = os.environ.get("OPENAI_API_KEY", "").strip()
        if base_url is None and not key:
            raise SetupError(
                f"the model {name!r} needs OPENAI_API_KEY, or --base-url for your own server; "
                "to run a hub model or a folder in this process, write local:NAME"
            )
        if not (key.isascii() and key.isprintable()):
            raise SetupError("OPENAI_API_KEY holds a character that no key has; copy it anew")
        if base_url and not (is_web_url(base_url) and base_url.isprintable()):
            raise SetupError("the base URL must be a web address; begin with http:// or https://")
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=base_url,
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            http_client=_BoundedClient(),
        )
        self._endpoint = endpoint_of(str(self._client.base_url))  # a password stays out of messages

    async def complete(self, messages: Sequence[Message]) -> str:
        if self.usage.tokens >= self._max_tokens:
            raise ModelFailure(f"the cap of {self._max_tokens:,} tokens is spent; see --max-tokens")
        try:
            async with asyncio.timeout(CALL_SECONDS):
                body = await self._request(messages)
            completion = Completion.model_validate_json(body)
        except TimeoutError:
            raise ModelFailure(f"{self._endpoint} gave no reply in {CALL_SECONDS} s") from None
        except openai.OpenAIError as error:
            raise self._fault(error) from None
        except ValidationError:  # such as an error sent with status 200
            raise ModelFailure(f"{self._endpoint} sent no reply: {self._quoted(body)}") from None
        choice, counted = completion.choices[0], completion.usage or Counts()
        said, sent = choice.message, sum(len(message["content"]) for message in messages)
        self.usage += Usage(
            1,
            counted.prompt_tokens or sent // CHARACTERS_PER_TOKEN,
            counted.completion_tokens or len(said.text) // CHARACTERS_PER_TOKEN,
        )
        if said.refusal or choice.finish_reason == "content_filter":
            reason = self._quoted(said.refusal or "its content filter stopped the reply")
            raise ModelFailure(f"{self.name} refused: {reason}")
        if choice.finish_reason == "length":
            raise ReplyCutOff("the reply was cut off at the endpoint's limit on length or context")
        return said.text

    async def aclose(self) -> None:
        await self._client.close()

    async def _request(self, messages: Sequence[Message]) -> str:
        self._client.max_retries = RETRIES if self.usage.calls else openai.DEFAULT_MAX_RETRIES
        # Nothing optional is sent: each parameter is refused by some model or server.
        response = await self._client.chat.completions.with_raw_response.create(
            model=self.name, messages=[_on_the_wire(message) for message in messages]
        )
        if len(body := response.http_response.content) > LARGEST_REPLY:
            raise ModelFailure(f"{self._endpoint} sent more than {LARGEST_REPLY:,} bytes")
        return body.decode(errors="replace")

    def _fault(self, error: Exception) -> Exception:
        """A `SetupError` for what every later call would meet too, as that ends a whole batch."""
        endpoint, is_first = self._endpoint, not self.usage.calls
        status, cause = getattr(error, "status_code", None), self._quoted(str(error) or repr(error))
        # Some endpoints answer a wrong key with 400, and some a prompt that they flag with 403.
        of_key = status == 403 or (status == 400 and re.search(r"(?i)api.key", cause))
        if status == 401 or (is_first and of_key):
            return SetupError(f"{endpoint} refused the key; check OPENAI_API_KEY")
        if status == 402 or getattr(error, "code", None) == "insufficient_quota":
            return SetupError(f"{endpoint} says that the account's credit is spent; top it up")
        if status == 404:
            return SetupError(f"{endpoint} does not serve the model {self.name!r}")
        if isinstance(error, openai.APIConnectionError) and is_first:
            return SetupError(f"cannot reach {endpoint}; check --base-url")
        return ModelFailure(f"{endpoint} failed: {cause}")

    def _quoted(self, text: str) -> str:
        """An endpoint's own words, which are stored and may repeat the key."""
        return (text.replace(self._key, HIDDEN) if len(self._key) >= SHORTEST_KEY else text)[:300]


def _on_the_wire(message: Message) -> Any:
    """Plain text stays a string, which is all that some servers accept."""
    if not (picture := message.get("picture")):
        return {"role": message["role"], "content": message["content"]}
    image = {"url": f"data:image/png;base64,{b64encode(picture).decode()}"}
    parts = [
        {"type": "text", "text": message["content"]},
        {"type": "image_url", "image_url": image},
    ]
    return {"role": message["role"], "content": parts}
