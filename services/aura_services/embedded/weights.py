"""Brings a model's weights from the hub to one GGUF file."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import SafetensorError

from aura.errors import Unavailable
from aura_services.embedded import hub
from aura_services.embedded.catalogue import GIB, Recipe
from aura_services.embedded.gguf_conversion import convert
from aura_services.embedded.progress import working

_CONVERTED_SHARE = 0.55  # Q8_0 takes 34 bytes where bfloat16 takes 64; the rest is for the tokenizer


def fetch_gguf(recipe: Recipe, target: Path) -> None:
    as_it_is = recipe.weights[0].endswith(".gguf")
    names = recipe.weights if as_it_is else ("config.json", "tokenizer.json", *recipe.weights)
    sources = [hub.find(recipe.repo, name) for name in names]
    size = sum(source.size_bytes for source in sources)
    _require_space(target.parent, size if as_it_is else int(size * (1 + _CONVERTED_SHARE)))
    with TemporaryDirectory(dir=target.parent) as folder:
        with working(f"Fetching {recipe.repo}", size) as advance:
            files = [source.download(Path(folder, source.name), advance) for source in sources]
        if as_it_is:
            files[0].replace(target)
        else:
            _convert(recipe.repo, files, target)
    with target.open("rb") as written:
        os.fsync(written.fileno())


def _convert(repo: str, files: Sequence[Path], target: Path) -> None:
    config, tokenizer, *shards = files
    try:
        with working(f"Converting {repo}", sum(shard.stat().st_size for shard in shards)) as advance:
            convert(
                json.loads(config.read_bytes()), json.loads(tokenizer.read_bytes()), shards, target, advance
            )
    except (KeyError, ValueError, MemoryError, SafetensorError) as error:
        raise Unavailable(f"its files could not be converted ({error!r})") from error


def _require_space(folder: Path, needed_bytes: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed_bytes:
        raise Unavailable(
            f"it needs {needed_bytes / GIB:.1f} GiB of disk, and the cache (AURA_CACHE) "
            f"has {free / GIB:.1f} GiB free"
        )
