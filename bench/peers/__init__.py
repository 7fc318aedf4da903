"""Runs other memory systems on a benchmark's texts and questions, with their model extraction off.

Each peer has a virtual environment of its own, in which its script from `drivers/` runs.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from .database import fresh_database
from .environments import python_of

NAMES = ("mem0", "graphiti", "hindsight", "hindsight-reranked")

_DRIVERS = Path(__file__).resolve().parent / "drivers"
# A driver inherits nothing else from the environment, so no key or setting of yours reaches a peer.
_ENVIRONMENT = {
    "PATH": os.defpath,
    "PYTHONUTF8": "1",
    "MEM0_TELEMETRY": "False",
    "GRAPHITI_TELEMETRY_ENABLED": "false",
    "HINDSIGHT_API_LLM_PROVIDER": "none",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # or importing it fetches a price list
}


def run(
    name: str,
    corpora: list[dict[str, Any]],
    embedder: Path,
    reranker: Path,
    postgres_url: str,
    venvs: Path,
    k: int = 10,
    most_questions: int | None = None,
) -> dict[str, Any]:
    """Store each corpus in the peer and ask its first `most_questions` questions.

    A corpus is `{"name", "texts": [{"id", "text", "speaker", "thread", "occurred_at"}], "questions"}`.
    `embedder` and `reranker` are folders with `model.onnx` and `tokenizer.json`.
    `postgres_url` is a superuser's; the run has a database of its own.

    Returns `store_seconds` for all texts, `found` with up to `k` text ids for each question of each
    corpus, and `search_seconds` for each question. No time includes start-up or warm-up.
    """
    if name not in NAMES:
        raise ValueError(f"There is no peer {name!r}; choose from {', '.join(NAMES)}.")
    peer, _, reranked = name.partition("-")
    python = python_of(peer, venvs)
    with tempfile.TemporaryDirectory(prefix="aura-peer-") as folder, fresh_database(postgres_url) as url:
        job = {
            "corpora": [{**each, "questions": each["questions"][:most_questions]} for each in corpora],
            "embedder": str(embedder.resolve()),
            "reranker": str(reranker.resolve()) if reranked else None,
            "postgres_url": url,
            "k": k,
        }
        # The result comes back in a file, because peers print.
        result = Path(folder) / "result.json"
        done = subprocess.run(
            [python, _DRIVERS / f"{peer}_driver.py", result],
            input=json.dumps(job),
            cwd=folder,
            env={**_ENVIRONMENT, "HOME": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode != 0:
            raise RuntimeError(
                f"The {name} driver exited with status {done.returncode}. Its output ends:\n"
                f"{done.stdout[-4000:]}"
            )
        return json.loads(result.read_bytes())
