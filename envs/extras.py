"""The optional parts of the installation."""

from importlib.util import find_spec

from envs.env import SetupError

EXTRAS = {
    "local": ("torch", "transformers", "peft", "onnx", "safetensors"),
    "miniwob": ("miniwob",),
    "sites": ("oscar", "machina", "trac"),
    "mcp": ("mcp",),
    "cluster": ("distributed",),
}
"""Each with the modules that it installs."""


def has_extra(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def require_extra(extra: str, user: str, otherwise: str = "") -> None:
    if not has_extra(extra):
        remedy = f"run pip install '.[{extra}]' in webagent's checkout"
        raise SetupError(f"{user} needs an extra; {remedy}{otherwise and ', or '}{otherwise}")
