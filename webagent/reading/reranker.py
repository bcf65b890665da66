"""A small cross-encoder: it reads a description beside each text, and says how well they fit."""

from functools import lru_cache

from webagent.models.hub import load_pretrained

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = 128


@lru_cache(maxsize=100)
def relevance(description: str, texts: tuple[str, ...]) -> list[float]:
    """In log odds. They are low for anything but a search query, so go by their differences."""
    import torch

    tokenizer, network = load_pretrained(RERANKER, "AutoModelForSequenceClassification")
    limits = {"padding": True, "truncation": True, "max_length": MAX_TOKENS}
    encoded = tokenizer([description] * len(texts), list(texts), return_tensors="pt", **limits)
    with torch.inference_mode():
        odds: list[float] = network(**encoded).logits[:, 0].tolist()
    return odds
