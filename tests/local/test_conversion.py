import gguf
import httpx
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from aura.errors import Unavailable
from aura_services.embedded.catalogue import TINY
from aura_services.embedded.gguf_conversion import convert
from aura_services.embedded.models import ensure_model
from aura_services.embedded.ollama import ollama_child
from aura_services.embedded.ports import free_port
from aura_services.embedded.programs import ollama

CONFIG = {
    "model_type": "llama",
    "vocab_size": 2,
    "max_position_embeddings": 8,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1e4,
    "bos_token_id": 0,
    "eos_token_id": 1,
}
TOKENIZER = {"model": {"vocab": {"a": 0, "b": 1}, "merges": ["a b"]}, "added_tokens": []}


def normal(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(ml_dtypes.bfloat16)


def converted(folder, *shards):
    paths = [folder / f"{number}.safetensors" for number in range(len(shards))]
    for tensors, path in zip(shards, paths, strict=True):
        save_file(tensors, path)
    convert(CONFIG, TOKENIZER, paths, folder / "model.gguf", lambda count: None)
    tensors = gguf.GGUFReader(folder / "model.gguf").tensors
    return {each.name: gguf.dequantize(each.data, each.tensor_type) for each in tensors}


def test_weights_of_every_shard_read_back_within_half_a_step(tmp_path):
    matrix, norm = normal(5000, 32), normal(32)
    matrix[0] = 0
    read_back = converted(tmp_path, {"model.embed_tokens.weight": matrix}, {"model.norm.weight": norm})
    weights = matrix.astype("f4")
    step = abs(weights).max(axis=1, keepdims=True) / 127
    # The rest is the scale's own rounding.
    assert (abs(read_back["token_embd.weight"] - weights) <= 0.57 * step).all()
    assert (read_back["output_norm.weight"] == norm.astype("f4")).all()


@pytest.mark.parametrize(
    ("key", "tensor"), [("model.unheard_of.weight", normal(32)), ("model.norm.weight", np.ones(32, "i1"))]
)
def test_a_tensor_that_cannot_be_converted_is_named(tmp_path, key, tensor):
    with pytest.raises(Unavailable, match=key):
        converted(tmp_path, {key: tensor})


def test_a_freshly_converted_model_follows_a_conversation(tmp_path, supervisor, monkeypatch):
    programs = ollama().parents[2]
    (tmp_path / "programs").symlink_to(programs)
    monkeypatch.setenv("AURA_CACHE", str(tmp_path))  # no weights there, so the converter has to run
    port = free_port()
    supervisor.start(ollama_child(port, tmp_path / "ollama.log"))
    supervisor.wait_ready("ollama", 60)
    model = ensure_model(port, TINY.repo)

    turns = [
        ("system", "Answer with the name of the city."),
        ("user", "What is the capital of France?"),
        ("assistant", "Paris"),
        ("user", "What is the capital of Italy?"),
    ]
    messages = [{"role": role, "content": content} for role, content in turns]
    request = {"model": model.name, "messages": messages, "temperature": 0, "max_tokens": 60}
    reply = httpx.post(
        f"http://127.0.0.1:{port}/v1/chat/completions", json=request, timeout=120, trust_env=False
    ).json()["choices"][0]
    assert "Rome" in reply["message"]["content"]
    assert reply["finish_reason"] == "stop"
    assert len([file for file in tmp_path.rglob("*") if file.stat().st_size > 50_000_000]) == 1
