"""Load a causal language model safely, and make it fast on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from envs import SetupError

USUAL_BATCH = 64


def load_tokenizer(name: str, folder: Path) -> Any:
    with _naming_faults(name):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def load_network(name: str, folder: Path, dtype: torch.dtype) -> Any:
    """Nothing in the folder is run: neither code of its own nor a pickle."""
    logging.disable_progress_bar()
    safely = {"trust_remote_code": False, "use_safetensors": True}
    with _naming_faults(name):
        return AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, attn_implementation="sdpa", **safely
        )


def fast_network(name: str, folder: Path) -> Any:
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
