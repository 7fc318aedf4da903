import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from aura.errors import Unavailable
from aura_services.embedded import memory, models, weights
from aura_services.embedded.catalogue import BEST_FIRST, GIB, QWEN, SMOLLM3
from aura_services.embedded.models import ensure_model
from aura_services.embedded.weights import fetch_gguf
from aura_services.encoders.fetching import model_files

PORT = 0  # nothing is dialled: Ollama is a stand-in
WEIGHTS = random.Random(1).randbytes(3_000_000)
CONFIG = {"model_type": "smollm3", "rms_norm_eps": 1e-5, "rope_theta": 1e4, "hidden_size": 32}
CONFIG |= dict.fromkeys(["vocab_size", "max_position_embeddings", "intermediate_size"], 32)
CONFIG |= dict.fromkeys(["num_hidden_layers", "num_attention_heads", "num_key_value_heads"], 1)
CONFIG |= {"bos_token_id": 0, "eos_token_id": 0}
TOKENIZER = {"model": {"vocab": {"a": 0}, "merges": ["a a"]}, "added_tokens": []}
FILES = {
    QWEN.weights[0]: WEIGHTS,
    SMOLLM3.weights[0]: save({"model.embed_tokens.weight": np.ones((999, 32), ml_dtypes.bfloat16)}),
    SMOLLM3.weights[1]: save({"model.norm.weight": np.ones(32, ml_dtypes.bfloat16)}),
    "config.json": json.dumps(CONFIG).encode(),
    "tokenizer.json": json.dumps(TOKENIZER).encode(),
    "onnx/model.onnx": b"a graph",
}


class Hub(BaseHTTPRequestHandler):
    """Serves the same files for every repository."""

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        self.wfile.write((body[::-1] if self.server.damages else body)[: self.server.bytes_per_connection])

    def answer(self):
        self.server.requests.append(SimpleNamespace(method=self.command, headers=self.headers))
        repo, _, name = self.path[1:].partition("/resolve/main/")
        status = self.server.refusals.get((self.command, repo), 200 if name in self.server.files else 404)
        whole = self.server.files[name] if status == 200 else b""
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else status)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(whole).hexdigest()}"')
        self.send_header("Content-Length", str(self.server.stated_sizes.get(name, len(whole) - start)))
        self.end_headers()
        return whole[start:]

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.refusals, server.stated_sizes, server.requests = dict(FILES), {}, {}, []
        server.damages, server.bytes_per_connection = False, None
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The models that a stand-in for Ollama holds, with the cache in `tmp_path`."""
    stored = set()
    ollama = SimpleNamespace(
        has=stored.__contains__, add=lambda recipe, gguf: stored.add(recipe), self_check=lambda recipe: None
    )
    monkeypatch.setenv("AURA_CACHE", str(tmp_path))
    monkeypatch.setattr(models, "Ollama", lambda port: ollama)
    monkeypatch.setattr(memory, "available_bytes", lambda: 16 * GIB)
    return stored


def contents(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def test_a_download_resumes_where_the_connection_broke(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100_000)  # the client keeps only whole chunks
    hub.bytes_per_connection = 2_000_000
    fetch_gguf(QWEN, tmp_path / "model.gguf")
    assert (tmp_path / "model.gguf").read_bytes() == WEIGHTS
    assert hub.requests[-1].headers["Range"] == "bytes=2000000-"


def test_damaged_weights_are_refused_and_deleted(hub, tmp_path):
    hub.damages = True
    with pytest.raises(Unavailable, match="checksum"):
        fetch_gguf(QWEN, tmp_path / "model.gguf")
    assert contents(tmp_path) == set()


def test_weights_that_are_not_safetensors_are_refused_and_deleted(hub, tmp_path):
    hub.files[SMOLLM3.weights[1]] = b"<html>Sign in to this network</html>"
    with pytest.raises(Unavailable, match="could not be converted"):
        fetch_gguf(SMOLLM3, tmp_path / "model.gguf")
    assert contents(tmp_path) == set()


def test_neither_telemetry_nor_a_token_is_sent(hub, tmp_path):
    # In a process of its own, because the client reads its settings once, on import.
    script = (
        "import huggingface_hub.constants, pathlib\n"
        "from aura_services.embedded import hub\n"
        "hub.find('some/model', 'config.json').download(pathlib.Path('config.json'))\n"
        "assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY"
    )
    inherited = {name: os.environ[name] for name in ("HF_ENDPOINT", "no_proxy")}
    env = {**inherited, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "hf_made_up"}
    env["PYTHONPATH"] = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
    assert {request.method for request in hub.requests} == {"HEAD", "GET"}
    assert not any("Authorization" in request.headers for request in hub.requests)
    assert contents(tmp_path) == {"config.json"}


@pytest.mark.parametrize("method", ["HEAD", "GET"])
@pytest.mark.parametrize("status", [403, 404])
def test_a_refused_model_is_named_and_the_next_is_tried(hub, stored, method, status):
    hub.refusals[method, QWEN.repo] = status
    model = ensure_model(PORT)
    assert stored == {SMOLLM3}
    assert model.notice.startswith(f"{QWEN.repo} was not used: ")
    assert f"127.0.0.1:{hub.server_port} refused it (HTTP {status})" in model.notice


def test_without_a_network_every_model_is_tried_and_named(hub, stored):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(Unavailable) as refusal:
        ensure_model(PORT)
    for recipe in BEST_FIRST:
        said = f"{recipe.repo} was not used: 127.0.0.1:{hub.server_port} could not be reached"
        assert said in refusal.value.detail


@pytest.mark.parametrize(("recipe", "needed"), [(QWEN, "4.0"), (SMOLLM3, "6.2")])
def test_too_small_a_disk_is_refused_before_any_download(hub, tmp_path, monkeypatch, recipe, needed):
    hub.stated_sizes[recipe.weights[0]] = 4 * GIB
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=3 * GIB))
    with pytest.raises(Unavailable, match=f"needs {needed} GiB of disk.* 3.0 GiB free"):
        fetch_gguf(recipe, tmp_path / "model.gguf")
    assert {request.method for request in hub.requests} == {"HEAD"}


@pytest.mark.parametrize("recipe", [QWEN, SMOLLM3])
def test_only_the_gguf_file_is_left(hub, tmp_path, monkeypatch, recipe):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "the client's own cache"))
    fetch_gguf(recipe, tmp_path / "model.gguf")
    assert contents(tmp_path) == {"model.gguf"}


def test_an_encoder_keeps_only_its_own_files(hub, stored):
    assert contents(model_files("some/encoder").folder) == {"config.json", "tokenizer.json", "model.onnx"}


def test_a_cache_from_an_earlier_version_needs_no_download(hub, stored, tmp_path):
    stored.add(SMOLLM3)
    earlier = {
        "choices/default.json": json.dumps({"repo": SMOLLM3.repo, "passed_over": {QWEN.repo: "refused"}}),
        "encoders/some--encoder/model.onnx": "an earlier graph",
        "encoders/some--encoder/tokenizer.json": "{}",
    }
    for name, text in earlier.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert ensure_model(PORT).repo == SMOLLM3.repo
    assert model_files("some/encoder").graph.read_text() == "an earlier graph"
    assert hub.requests == []


def test_each_step_is_announced_on_stderr_alone(hub, tmp_path, capfd):
    fetch_gguf(SMOLLM3, tmp_path / "model.gguf")
    assert capfd.readouterr() == ("", f"Fetching {SMOLLM3.repo} ...\nConverting {SMOLLM3.repo} ...\n")


def test_the_bars_advance_to_their_totals(hub, tmp_path, monkeypatch):
    shares = Counter()

    @contextmanager
    def working(title, total_bytes):
        yield lambda count: shares.update({title.split()[0]: count / total_bytes})

    monkeypatch.setattr(weights, "working", working)
    fetch_gguf(SMOLLM3, tmp_path / "model.gguf")
    assert shares == pytest.approx({"Fetching": 1, "Converting": 1}, abs=0.01)
