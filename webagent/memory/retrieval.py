"""Find the demonstrations nearest to a goal."""

from collections.abc import Sequence

import numpy as np

from webagent.episode import Example
from webagent.memory.tables import DemonstrationRow
from webagent.models.encoder import embed

EXAMPLES_SHOWN = 3


def nearest(goal: str, rows: Sequence[DemonstrationRow]) -> list[Example]:
    """The nearest few by meaning; the very nearest comes last, next to the goal in a prompt."""
    if not rows:
        return []
    embeddings = np.frombuffer(b"".join(row.embedding for row in rows), np.float32)
    order = np.argsort(embeddings.reshape(len(rows), -1) @ embed(goal))
    return [Example(rows[i].instruction, tuple(rows[i].steps)) for i in order[-EXAMPLES_SHOWN:]]
