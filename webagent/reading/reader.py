"""A small extractive model: it points at the answer in a passage, or finds none there."""

from functools import lru_cache

from webagent.language.words import Span
from webagent.models.hub import load_pretrained

READER = "deepset/tinyroberta-squad2"
MAX_TOKENS = 384
LONGEST_ANSWER = 24


@lru_cache(maxsize=1000)
def find_answer(question: str, passage: str, skip: int = 0) -> tuple[Span, float]:
    """The likeliest span after `skip` characters, and its log odds against there being none."""
    import torch

    tokenizer, network = load_pretrained(READER, "AutoModelForQuestionAnswering")
    encoded = tokenizer(
        question, passage, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
    )
    with torch.inference_mode():
        output = network(**encoded)
    odds = output.start_logits[0, :, None] + output.end_logits[0, None, :]
    parts = enumerate(encoded.sequence_ids())
    inside = torch.tensor([p == 1 and encoded.token_to_chars(i).start >= skip for i, p in parts])
    if not inside.any():
        return Span(0, 0, ""), -torch.inf
    allowed = (inside[:, None] & inside[None, :]).triu().tril(LONGEST_ANSWER)
    first, last = divmod(int(odds.masked_fill(~allowed, -torch.inf).argmax()), len(inside))
    start, end = encoded.token_to_chars(first).start, encoded.token_to_chars(last).end
    return Span(start, end, passage[start:end]), float(odds[first, last] - odds[0, 0])
