"""A small cross-encoder: it reads a description beside each text, and says how well they fit."""

from functools import cache, lru_cache
from typing import Any

from webagent.models.hub import model_folder

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 128


@cache
def load_reranker() -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    folder = model_folder(RERANKER, ["*.json", "*.txt", "model.safetensors"])
    network = AutoModelForSequenceClassification.from_pretrained(folder)
    return AutoTokenizer.from_pretrained(folder), network


@lru_cache(maxsize=100)
def relevance(description: str, texts: tuple[str, ...]) -> list[float]:
    """In log odds. They are low for anything but a search query, so go by their differences."""
    import torch

    tokenizer, network = load_reranker()
    limits = {"padding": True, "truncation": True, "max_length": MAX_TOKENS}
    encoded = tokenizer([description] * len(texts), list(texts), return_tensors="pt", **limits)
    with torch.inference_mode():
        odds: list[float] = network(**encoded).logits[:, 0].tolist()
    return odds
