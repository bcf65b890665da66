"""Fine-tune a language model's low-rank adapters, and save it whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from envs import SetupError
from webagent.models.causal import load_network, load_tokenizer
from webagent.models.model import Message

RANK, RATE = 8, 3e-4
LONGEST = 2048
"""In tokens. A longer row is left out, as cutting it would lose the goal or the action."""
ROWS_PER_UPDATE = 4


@dataclass(frozen=True)
class Row:
    prompt: str | Sequence[Message]
    completion: str


class Tuner:
    def __init__(self, folder: Path, rows: Sequence[Row], seed: int | None = None) -> None:
        self._tokenizer = load_tokenizer(str(folder), folder)
        base = load_network(str(folder), folder, torch.float32)
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        if seed is not None:
            torch.manual_seed(seed)
        adapters = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
        self._network: Any = get_peft_model(base, adapters).to(self._device).train()
        trained = [each for each in self._network.parameters() if each.requires_grad]
        self._optimiser = torch.optim.AdamW(trained, RATE)
        self._random = Random(seed)
        encoded = [(isinstance(row.prompt, str), self._encode(row)) for row in rows]
        self._kinds = {
            plain: fitting
            for plain in (True, False)
            if (
                fitting := [
                    ids for kind, ids in encoded if kind == plain and len(ids[0]) <= LONGEST
                ]
            )
        }
        if not self._kinds:
            raise SetupError(f"every demonstrated step is longer than {LONGEST:,} tokens")
        self._tokens = dict.fromkeys(self._kinds, 0)
        self.rows = sum(map(len, self._kinds.values()))
        self.studied = self.updates = 0
        self.loss = 0.0

    def study(self, progress: float) -> None:
        """Learn from one row. Plain and chat prompts get equal shares of the tokens."""
        kind = min(self._tokens, key=self._tokens.__getitem__)
        ids, answered = self._random.choice(self._kinds[kind])
        self._tokens[kind] += len(ids)
        tokens = torch.tensor([ids], device=self._device)
        logits = self._network(input_ids=tokens[:, :-1], logits_to_keep=answered).logits
        loss = torch.nn.functional.cross_entropy(logits[0], tokens[0, -answered:])
        loss.backward()  # type: ignore[no-untyped-call]
        self.studied += 1
        self.loss += (loss.item() - self.loss) / min(self.studied, 20)
        if self.studied % ROWS_PER_UPDATE == 1:
            self._optimiser.param_groups[0]["lr"] = RATE * max(0.1, 1 - progress)
            self._optimiser.step()
            self._optimiser.zero_grad()
            self.updates += 1

    def save(self, folder: Path) -> None:
        """With the adapters merged in, so that it loads as any other model does."""
        self._network.merge_and_unload().save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _encode(self, row: Row) -> tuple[list[int], int]:
        """All its tokens, and how many of them are the completion's."""
        tokenizer = self._tokenizer
        plainly = {"add_special_tokens": False, "split_special_tokens": True}
        completion = tokenizer(row.completion, **plainly).input_ids
        if isinstance(row.prompt, str):
            return tokenizer(row.prompt, **plainly).input_ids + completion, len(completion)
        if not tokenizer.chat_template:
            raise SetupError("the model has no chat template; name an instruction-tuned one")
        chat = tokenizer.apply_chat_template(
            row.prompt, add_generation_prompt=True, return_dict=True
        )
        return [*chat.input_ids, *completion, tokenizer.eos_token_id], len(completion) + 1
