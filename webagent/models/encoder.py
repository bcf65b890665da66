"""Sentence embeddings from a small ONNX encoder."""

from collections.abc import Sequence
from functools import cache, lru_cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from webagent.models.hub import model_folder

ENCODER = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
MAX_TOKENS = 128
SYNONYM, CLOSE, RELATED, FAINTLY_RELATED = 0.65, 0.55, 0.42, 0.3
"""Grades of likeness, from meaning the same down to perhaps being on the same subject."""

Vector = NDArray[np.float32]
_LOADING = Lock()


def load_encoder() -> tuple[Any, Any]:
    with _LOADING:
        return _load()


@cache
def _load() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = model_folder(ENCODER, [WEIGHTS, "tokenizer.json"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the texts are short, and the browser needs the other cores
    return tokenizer, onnxruntime.InferenceSession(folder / WEIGHTS, options)


@lru_cache(maxsize=10_000)
def embed(text: str) -> Vector:
    """The text's meaning as a unit vector."""
    tokenizer, session = load_encoder()
    ids = np.array([tokenizer.encode(text).ids])
    feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    vector: Vector = session.run(None, feed)[0][0].mean(axis=0)
    return vector / np.float32(np.linalg.norm(vector))


def likeness(text: str, others: Sequence[str]) -> float:
    """The cosine between the text and the nearest of the others."""
    return max((float(embed(text) @ embed(other)) for other in others), default=0.0)
