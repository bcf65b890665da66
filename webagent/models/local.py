"""A Hugging Face language model that runs in this process."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from envs import SetupError
from webagent.models.model import Message, Usage
from webagent.models.token_tree import TreeScorer

MAX_REPLY_TOKENS = 256


class LocalModel:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.usage = Usage()
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            self._network: Any = AutoModelForCausalLM.from_pretrained(
                folder, dtype=_fastest_dtype(), attn_implementation="sdpa"
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise SetupError(f"{name!r} is not a causal language model: {cause}") from error
        self._scorer = TreeScorer(self._network)
        self._thread = ThreadPoolExecutor(1)  # one call at a time, off the event loop

    async def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return await asyncio.wrap_future(self._thread.submit(self._score, pairs))

    async def complete(self, messages: Sequence[Message]) -> str:
        return await asyncio.wrap_future(self._thread.submit(self._complete, messages))

    def _score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        texts = list({text for pair in pairs for text in pair})
        encoded = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        tokens = dict(zip(texts, encoded.input_ids, strict=True))
        scores, read = self._scorer.score([(tokens[a], tokens[b]) for a, b in pairs])
        self.usage += Usage(1, read)
        return scores

    def _complete(self, messages: Sequence[Message]) -> str:
        if not self._tokenizer.chat_template:
            raise SetupError(f"{self.name!r} has no chat template; name an instruction-tuned model")
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        length = prompt.input_ids.shape[1]
        output = self._network.generate(**prompt, max_new_tokens=MAX_REPLY_TOKENS, do_sample=False)
        self.usage += Usage(1, length, output.shape[1] - length)
        return str(self._tokenizer.decode(output[0, length:], skip_special_tokens=True))


def _fastest_dtype() -> torch.dtype:
    """Half precision is several times faster with the processor's support, and slower without."""
    native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.bfloat16 if native else torch.float32
