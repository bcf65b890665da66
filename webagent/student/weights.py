"""A student on disk: its weights, and what they were trained on."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from envs import SetupError
from webagent.student.network import Network

FORMAT = 2
"""Weights are of no use with other features than they were trained on."""


class Schooling(BaseModel):
    format: int = FORMAT
    sites: set[str] = set()
    """Those on which it has been shown a goal being met."""
    updates: int = 0
    checked: set[str] = set()
    """The sites whose own checks have taught it."""

    @property
    def summary(self) -> str:
        return f"{self.updates} updates, {'with' if self.checked else 'without'} rewards"


@dataclass
class Student:
    network: Network = field(default_factory=lambda: Network().eval())
    schooling: Schooling = field(default_factory=Schooling)

    @classmethod
    def load(cls, path: Path) -> Student:
        try:
            tensors, notes = read_tensors(path)
            student = cls(schooling=Schooling.model_validate_json(notes))
            if student.schooling.format != FORMAT:
                raise RuntimeError("another version of webagent wrote it")
            student.network.load_state_dict(tensors)
        except (OSError, SafetensorError, ValidationError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise SetupError(
                f"{path} holds no usable student ({cause}); make one with `webagent train --fresh`"
            ) from None
        return student

    def save(self, path: Path) -> None:
        write_tensors(path, self.network.state_dict(), self.schooling.model_dump_json())


def read_tensors(path: Path) -> tuple[dict[str, Tensor], str]:
    with safe_open(path, "pt") as file:
        names = file.keys()
        notes = (file.metadata() or {}).get("notes", "")
        return {name: file.get_tensor(name) for name in names}, notes


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: str = "") -> None:
    """An interruption leaves the old file whole."""
    draft = path.with_suffix(".draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(tensors, draft, {"notes": notes})
        draft.replace(path)
    except (OSError, SafetensorError) as error:
        raise SetupError(f"cannot write {path}: {error}") from None
