"""Brings a model from the hub, or from a folder, to a folder that ONNX Runtime can load."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from aura.errors import Invalid, Unavailable
from aura_services.embedded import hub
from aura_services.embedded.cache import cache_dir, cache_folder, locked, scratch

_GRAPHS = ("onnx/model_quantized.onnx", "model.onnx", "onnx/model.onnx")
_CHECKPOINT = "model.safetensors"
_NEEDED = ("tokenizer.json",)
_OPTIONAL = ("config.json", "sentence_bert_config.json", "1_Pooling/config.json")
USUAL_TOKENS = 512


class ModelFiles(NamedTuple):
    folder: Path
    graph: Path

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"

    @property
    def most_tokens(self) -> int:
        stated = _json(self.folder / "sentence_bert_config.json").get("max_seq_length")
        places = _json(self.folder / "config.json").get("max_position_embeddings", USUAL_TOKENS)
        return int(min(stated or USUAL_TOKENS, places, USUAL_TOKENS))

    @property
    def pooling(self) -> str:
        modes = _json(self.folder / "1_Pooling/config.json")
        return next(
            (each for each in ("cls_token", "lasttoken") if modes.get(f"pooling_mode_{each}")), "mean"
        )


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def model_files(name: str) -> ModelFiles:
    """`name` is a folder, or else a repository of the hub."""
    if (folder := Path(name).expanduser()).is_dir():
        return _from_folder(folder)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise Invalid("it is neither a folder nor a hub name such as `owner/model`")
    folder = _cached(name.replace("/", "--"), lambda draft: _fetch(name, draft))
    return ModelFiles(folder, folder / "model.onnx")


def _from_folder(folder: Path) -> ModelFiles:
    if missing := [name for name in _NEEDED if not (folder / name).exists()]:
        raise Invalid(f"the folder has no {missing[0]}")
    for name in _GRAPHS:
        if (folder / name).exists():
            return ModelFiles(folder, folder / name)
    if not (checkpoint := folder / _CHECKPOINT).exists() or not _convertible(folder):
        raise Invalid(f"the folder has no model.onnx, and no {_CHECKPOINT} of a BERT or XLM-RoBERTa model")
    with checkpoint.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]
    return ModelFiles(folder, _cached(digest, lambda draft: _convert(folder, draft)) / "model.onnx")


def _cached(name: str, make: Callable[[Path], None]) -> Path:
    folder = cache_dir() / "encoders" / name
    if not folder.exists():
        with locked(name):
            if not folder.exists():
                with scratch(name) as draft:
                    make(draft)
                    for path in draft.rglob("*.*"):
                        with path.open("rb") as written:
                            os.fsync(written.fileno())
                    draft.rename(cache_folder("encoders") / name)
    return folder


def _download(repo: str, name: str, target: Path) -> bool:
    try:
        source = hub.find(repo, name)
    except hub.NotOnHub:
        return False
    target.parent.mkdir(exist_ok=True)
    source.download(target)
    return True


def _fetch(repo: str, draft: Path) -> None:
    for name in _NEEDED:
        hub.find(repo, name).download(draft / name)
    for name in _OPTIONAL:
        _download(repo, name, draft / name)
    # Converting comes first, so that every installation gets the same vectors whatever else a hub serves.
    if _convertible(draft) and _download(repo, _CHECKPOINT, draft / _CHECKPOINT):
        _convert(draft, draft)
        (draft / _CHECKPOINT).unlink()
    elif not any(_download(repo, name, draft / "model.onnx") for name in _GRAPHS):
        raise Unavailable(f"it has no ONNX file, and no {_CHECKPOINT} of a BERT or XLM-RoBERTa model")


def _convertible(folder: Path) -> bool:
    from aura_services.encoders.conversion import can_convert

    return can_convert(_json(folder / "config.json"))


def _convert(folder: Path, target: Path) -> None:
    from aura_services.encoders.conversion import convert

    convert(_json(folder / "config.json"), folder / _CHECKPOINT, target / "model.onnx")
