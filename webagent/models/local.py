"""A Hugging Face language model that runs in this process."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer
from transformers.utils import logging

from envs import SetupError
from webagent.models.model import Message, Usage
from webagent.models.token_tree import TreeScorer

MAX_REPLY_TOKENS = 256
REMEMBERED_CALLS = 512
USUAL_BATCH = 64


class LocalModel:
    """The weights are loaded at the first call, as many goals on a known site make none."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.usage = Usage()
        self._tokenizer = load_tokenizer(name, folder)
        # Copies of this model keep their own accounts, and share these.
        self._network = cache(partial(_fast_network, name, folder))
        self._scorer = cache(lambda: TreeScorer(self._network()))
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
        texts = list({text for pair in pairs for text in pair})
        encoded = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        tokens = dict(zip(texts, encoded.input_ids, strict=True))
        return self._scorer().score([(tokens[a], tokens[b]) for a, b in pairs])

    def _complete(self, messages: Sequence[Message]) -> str:
        if not self._tokenizer.chat_template:
            raise SetupError(f"{self.name!r} has no chat template; name an instruction-tuned model")
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
        length = prompt.input_ids.shape[1]
        network = self._network()
        output = network.generate(**prompt, max_new_tokens=MAX_REPLY_TOKENS, do_sample=False)
        self.usage += Usage(1, length, output.shape[1] - length)
        return str(self._tokenizer.decode(output[0, length:], skip_special_tokens=True))


def load_tokenizer(name: str, folder: Path) -> Any:
    with _naming_faults(name):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_network(name: str, folder: Path, dtype: torch.dtype) -> Any:
    """Nothing in the folder is run: neither code of its own nor a pickle."""
    from transformers import AutoModelForCausalLM

    logging.disable_progress_bar()
    safely = {"trust_remote_code": False, "use_safetensors": True}
    with _naming_faults(name):
        return AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, attn_implementation="sdpa", **safely
        )


def _fast_network(name: str, folder: Path) -> Any:
    network = load_network(name, folder, _fastest_dtype())
    if torch.cpu.get_capabilities().get("avx2"):  # where oneDNN has fast kernels
        _pack_weights(network)
    return network


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise SetupError(f"{name!r} is not a causal language model: {cause}") from error


class _PackedLinear(torch.nn.Module):
    """A linear layer whose weights are put in oneDNN's order once, and not at every call."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_BATCH)
        self._bias = layer.bias

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")


def _pack_weights(network: torch.nn.Module) -> None:
    for name, child in network.named_children():
        if isinstance(child, torch.nn.Linear):
            setattr(network, name, _PackedLinear(child))
        else:
            _pack_weights(child)


def _fastest_dtype() -> torch.dtype:
    """Half precision is several times faster with the processor's support, and slower without."""
    native = any(has for name, has in torch.cpu.get_capabilities().items() if "bf16" in name)
    return torch.bfloat16 if native else torch.float32
