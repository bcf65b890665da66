"""Models from the hub's cache, with the hub out of reach."""

import httpx2
import pytest
from huggingface_hub import constants

from envs import SetupError
from webagent.models.hub import model_folder

COMMIT = "0" * 40


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """That of the model `someone/tiny`, of which only the tokenizer has been fetched."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    model = tmp_path / "models--someone--tiny"
    (folder := model / "snapshots" / COMMIT).mkdir(parents=True)
    (folder / "tokenizer.json").write_text("{}")
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(COMMIT)
    return folder


@pytest.mark.parametrize("weights", ["model.safetensors", "model.onnx"])
def test_a_cached_snapshot_is_accepted_only_with_its_weights(snapshot, weights):
    patterns = ["*.json", "*.jinja", weights.replace("model", "*")]
    with pytest.raises(SetupError, match=r"'someone/tiny' has no \*"):
        model_folder("someone/tiny", patterns)
    (snapshot / weights).touch()
    assert model_folder("someone/tiny", patterns) == snapshot


def test_a_proxy_that_refuses_is_one_line(monkeypatch):
    def refuse(name, local_files_only=False, **_):
        raise FileNotFoundError if local_files_only else httpx2.ProxyError("407 Proxy Auth")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(SetupError, match="407 Proxy Auth"):
        model_folder("someone/tiny", ["*.json"])
