"""A Hugging Face language model that runs in this process."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from envs import SetupError
from webagent.models.hub import LOADING
from webagent.models.model import Message, Usage

if TYPE_CHECKING:
    from webagent.models.token_tree import TreeScorer

MAX_REPLY_TOKENS = 256
REMEMBERED_CALLS = 512


class _Parts(NamedTuple):
    tokenizer: Any
    network: Any
    scorer: TreeScorer


class LocalModel:
    """Torch and the weights are loaded at the first call: many goals on a known site make none."""

    def __init__(self, name: str, folder: Path) -> None:
        if not (folder / "config.json").is_file():
            raise SetupError(f"{name!r} is not a causal language model: it has no config.json")
        self.name = name
        self.usage = Usage()
        self._parts = cache(partial(_load, name, folder))  # which copies of this model share
        self._scored = lru_cache(REMEMBERED_CALLS)(self._score_anew)
        self._thread = ThreadPoolExecutor(1)  # one call at a time, off the event loop

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await asyncio.wrap_future(self._thread.submit(self._score, pairs))

    async def complete(self, messages: Sequence[Message]) -> str:
        return await asyncio.wrap_future(self._thread.submit(self._complete, messages))

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        scores, read = self._scored(tuple(pairs))
        self.usage += Usage(1, read)
        return list(scores)

    def _score_anew(self, pairs: Sequence[tuple[str, str]]) -> tuple[list[float], int]:
        tokenizer, _, scorer = self._parts()
        texts = list({text for pair in pairs for text in pair})
        encoded = tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        tokens = dict(zip(texts, encoded.input_ids, strict=True))
        return scorer.score([(tokens[a], tokens[b]) for a, b in pairs])

    def _complete(self, messages: Sequence[Message]) -> str:
        tokenizer, network, _ = self._parts()
        if not tokenizer.chat_template:
            raise SetupError(f"{self.name!r} has no chat template; name an instruction-tuned model")
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        length = prompt.input_ids.shape[1]
        output = network.generate(**prompt, max_new_tokens=MAX_REPLY_TOKENS, do_sample=False)
        self.usage += Usage(1, length, output.shape[1] - length)
        return str(tokenizer.decode(output[0, length:], skip_special_tokens=True))


def _load(name: str, folder: Path) -> _Parts:
    with LOADING:
        from webagent.models.causal import fast_network, load_tokenizer
        from webagent.models.token_tree import TreeScorer

        network = fast_network(name, folder)
        return _Parts(load_tokenizer(name, folder), network, TreeScorer(network))
