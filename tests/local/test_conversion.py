import gguf
import httpx
import numpy as np

from aura_services.embedded.catalogue import TINY
from aura_services.embedded.gguf_conversion import quantize
from aura_services.embedded.models import ensure_model
from aura_services.embedded.ollama import ollama_child
from aura_services.embedded.ports import free_port
from aura_services.embedded.programs import ollama


def test_quantized_weights_read_back_within_half_a_step():
    bits = (np.random.default_rng(1).normal(size=(5000, 32)).astype("f4").view("u4") >> 16).astype("u2")
    bits[0] = 0
    weights = (bits.astype("u4") << 16).view("f4")
    read_back = gguf.dequantize(quantize(bits).reshape(5000, -1), gguf.GGMLQuantizationType.Q8_0)
    step = abs(weights).max(axis=1, keepdims=True) / 127
    assert (abs(read_back - weights) <= 0.57 * step).all()  # the rest is the scale's own rounding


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
