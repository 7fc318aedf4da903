"""Brings a model's weights from the hub to one GGUF file."""

import json
import os
import shutil
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from aura.errors import Unavailable
from aura_services.embedded import hub
from aura_services.embedded.catalogue import GIB, Recipe
from aura_services.embedded.progress import working

_CHUNKS_AHEAD = 32


def fetch_gguf(recipe: Recipe, target: Path) -> None:
    sources = [hub.find(recipe.repo, name) for name in recipe.weights]
    size, as_it_is = sum(source.size for source in sources), recipe.weights[0].endswith(".gguf")
    _require_space(target.parent, size if as_it_is else int(size * 0.55))
    with working(f"Fetching {recipe.repo}", size) as advance, ExitStack() as downloads:
        shards = [downloads.enter_context(closing(_read_ahead(each.chunks(), advance))) for each in sources]
        if as_it_is:
            with target.open("wb") as file:
                file.writelines(shards[0])
        else:
            heads = [downloads.enter_context(closing(each.chunks())) for each in sources]
            _convert(recipe.repo, heads, shards, target)
    with target.open("rb") as written:
        os.fsync(written.fileno())


def _convert(
    repo: str, heads: Sequence[Iterator[bytes]], shards: Sequence[Iterator[bytes]], target: Path
) -> None:
    from aura_services.embedded.gguf_conversion import convert

    try:
        config = json.loads(hub.find(repo, "config.json").read())
        tokenizer = json.loads(hub.find(repo, "tokenizer.json").read())
        convert(config, tokenizer, heads, shards, target)
    except (KeyError, ValueError, MemoryError) as error:
        raise Unavailable(f"its files could not be converted ({error!r})") from error


def _read_ahead(chunks: Iterator[bytes], advance: Callable[[int], None]) -> Generator[bytes, None, None]:
    """Download the next batch on another core while this one is converted."""

    def batch() -> list[bytes]:
        taken = []
        for chunk in islice(chunks, _CHUNKS_AHEAD):
            if abandoned.is_set():
                break
            advance(len(chunk))
            taken.append(chunk)
        return taken

    abandoned = threading.Event()
    with ThreadPoolExecutor(1) as downloader:
        try:
            coming = downloader.submit(batch)
            while arrived := coming.result():
                coming = downloader.submit(batch)
                yield from arrived
        finally:
            abandoned.set()


def _require_space(folder: Path, needed_bytes: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed_bytes:
        raise Unavailable(
            f"it needs {needed_bytes / GIB:.1f} GiB of disk, and the cache (AURA_CACHE) "
            f"has {free / GIB:.1f} GiB free"
        )
