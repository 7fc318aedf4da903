"""The embedded Ollama server, and what we ask of it."""

import hashlib
import json
import signal
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from aura.errors import Unavailable
from aura_services.embedded import programs
from aura_services.embedded.cache import cache_folder
from aura_services.embedded.catalogue import Recipe
from aura_services.embedded.child import Child
from aura_services.embedded.ports import LOOPBACK

_SLOW_SECONDS = 300  # loading gigabytes from a slow disk


def ollama_child(port: int, log: Path) -> Child:
    env = {
        "HOME": str(cache_folder("ollama")),  # it writes a key pair there
        "OLLAMA_HOST": f"{LOOPBACK}:{port}",
        "OLLAMA_MODELS": str(cache_folder("ollama/models")),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # installations share the store, and another may be adding to it
        "OLLAMA_NUM_PARALLEL": "1",
        "OLLAMA_MAX_LOADED_MODELS": "1",
        "OLLAMA_KEEP_ALIVE": "-1",
        "OLLAMA_CONTEXT_LENGTH": "4096",
        "OLLAMA_GO_TEMPLATE": "1",  # from 0.30 on it prefers the GGUF's template, in which Qwen3 thinks
        "OLLAMA_ORIGINS": "",  # the user's own Ollama may be open to web pages; this one is not
    }
    return Child(
        "ollama",
        [str(programs.ollama()), "serve"],
        env,
        log,
        ready=Ollama(port).answers,
        orphan_signal=signal.SIGTERM,  # SIGKILL would leave its runner behind, holding the model
    )


class Ollama:
    """Errors are clauses that say what went wrong; the caller names the model and the remedy."""

    def __init__(self, port: int) -> None:
        self._port = port

    def answers(self) -> bool:
        try:
            return "version" in self._call("GET", "/api/version", timeout_seconds=2)
        except Unavailable:
            return False

    def has(self, recipe: Recipe) -> bool:
        listed = self._call("GET", "/api/tags")["models"] or []
        return any(model["name"] == f"{recipe.name}:latest" for model in listed)

    def add(self, recipe: Recipe, gguf: Path) -> None:
        """Move `gguf` into the server's store. Uploading it would make a second copy."""
        with gguf.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        gguf.replace(cache_folder("ollama/models/blobs") / f"sha256-{digest}")
        parameters = {
            "num_ctx": recipe.context_tokens,
            "stop": ["<|im_end|>", "<|im_start|>"],
            "repeat_penalty": 1.0,  # the default punishes what a reply must do: repeat keys and quotes
        }
        model = {
            "model": recipe.name,
            "files": {"model.gguf": f"sha256:{digest}"},
            "template": recipe.template,
            "parameters": parameters,
            "stream": False,
        }
        self._call("POST", "/api/create", model)

    def remove(self, recipe: Recipe) -> None:
        self._call("DELETE", "/api/delete", {"model": recipe.name})

    def self_check(self, recipe: Recipe) -> None:
        """Ask as a tick does. The schema alone makes any weights give JSON, so the answer must be right."""
        schema = {
            "type": "object",
            "properties": {"capital": {"type": "string", "enum": ["Berlin", "Madrid", "Paris", "Rome"]}},
            "required": ["capital"],
            "additionalProperties": False,
        }
        request = {
            "model": recipe.name,
            "messages": [{"role": "user", "content": "What is the capital of France? Answer in JSON."}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "check", "schema": schema}},
            "temperature": 0,
            "max_tokens": 40,
        }
        try:
            said = self._call("POST", "/v1/chat/completions", request)["choices"][0]["message"]["content"]
        except Unavailable as error:
            raise Unavailable(f"it failed the start-up self-check ({error.detail})") from error
        if "".join(str(said).split()) != '{"capital":"Paris"}':
            raise Unavailable(f"it failed the start-up self-check (it answered {said!r})")

    def _call(
        self, method: str, path: str, body: object = None, timeout_seconds: float = _SLOW_SECONDS
    ) -> Any:
        # http.client knows no proxies, so a proxy in the environment never sees loopback traffic.
        connection = HTTPConnection(LOOPBACK, self._port, timeout=timeout_seconds)
        try:
            payload = None if body is None else json.dumps(body)
            connection.request(method, path, payload, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            text = reply.read().decode(errors="replace")
            if reply.status != 200:
                raise Unavailable(f"Ollama answered {reply.status}: {text.strip()[:300]}")
            return json.loads(text or "null")
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(f"Ollama did not answer on port {self._port}: {error}") from error
        finally:
            connection.close()
