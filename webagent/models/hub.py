"""Fetch a model's files once."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from envs import SetupError

LONGEST_WAIT = 24 * 3600
LOADING = Lock()
"""Neither importing transformers nor loading with it is safe in two threads at once."""
WEIGHT_FILES = (".safetensors", ".onnx")


@cache
def load_pretrained(name: str, kind: str) -> tuple[Any, Any]:
    """A small model's tokenizer and network. `kind` names one of transformers' auto classes."""
    folder = model_folder(name, ["*.json", "*.txt", "*.safetensors"])
    with LOADING:
        import transformers

        transformers.logging.disable_progress_bar()
        classes = transformers.AutoTokenizer, getattr(transformers, kind)
        tokenizer, network = (e.from_pretrained(folder, trust_remote_code=False) for e in classes)
    return tokenizer, network


def model_folder(name: str, patterns: list[str]) -> Path:
    """The folder of this name, else the hub model's, which needs no network once it is cached."""
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from httpx2 import HTTPError
    from huggingface_hub import constants, snapshot_download

    # The HTTP client overflows on the years that people set to mean "never give up".
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    with suppress(FileNotFoundError, ValueError):
        folder = Path(snapshot_download(name, allow_patterns=patterns, local_files_only=True))
        # Another program may have fetched only the tokenizer.
        if not missing_weights(folder, patterns):
            return folder
    try:
        folder = Path(snapshot_download(name, allow_patterns=patterns))
    except (OSError, ValueError, HTTPError) as error:
        cause = (str(error).strip() or repr(error)).splitlines()[0]
        raise SetupError(
            f"{name!r} is neither a folder nor a model that could be downloaded: {cause}"
        ) from error
    # When the hub is out of reach, its client hands back the same cached snapshot.
    if missing := missing_weights(folder, patterns):
        raise SetupError(f"{name!r} has no {missing[0]} here, and none could be downloaded")
    return folder


def missing_weights(folder: Path, patterns: list[str]) -> list[str]:
    """The patterns that name weights and match no file in the folder."""
    return [each for each in patterns if each.endswith(WEIGHT_FILES) and not any(folder.glob(each))]
