"""Loads the models that the settings name when they are first wanted, off the event loop."""

import asyncio
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import structlog

from aura.deadlines import off_the_clock
from aura.domain.encoders import Embedder, Reranker, Supply
from aura.errors import AuraError
from aura.settings import Settings, current_key
from aura.store.knowledge import Aids

LOCAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LOCAL_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
PATIENCE_SECONDS = 10  # enough to load a model, though not always to fetch it
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 2, 300

T = TypeVar("T")


class _Lazy(Supply[T]):
    is_set = True

    def __init__(self, title: str, load: Callable[[], T]) -> None:
        self._title, self._load = title, load
        self._failure: str | None = None
        self._loading = False
        self._patient_until = self._retry_at = 0.0
        self._pause = FIRST_RETRY_SECONDS

    def _try(self) -> None:
        try:
            self.loaded = self._load()
        except Exception as error:
            cause = error.detail if isinstance(error, AuraError) else f"{type(error).__name__}: {error}"
            self._failure = f"{self._title} cannot be used: {cause}"
            self._retry_at = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, LONGEST_RETRY_SECONDS)
            structlog.get_logger().error(self._failure)
        self._loading = False

    async def get(self) -> T | None:
        if self.loaded is None and not self._loading and time.monotonic() >= self._retry_at:
            self._loading = True
            self._patient_until = self._patient_until or time.monotonic() + PATIENCE_SECONDS
            threading.Thread(target=self._try, daemon=True).start()  # a download must not hold a shutdown up
        while self._loading and time.monotonic() < self._patient_until:
            with off_the_clock():
                await asyncio.sleep(0.02)
        return self.loaded

    @property
    def problem(self) -> str | None:
        return None if self.loaded else self._failure or f"{self._title} is still being fetched or loaded"


def load_embedder(settings: Settings) -> Embedder:
    prefixes = (settings.embedder_query_prefix, settings.embedder_text_prefix)
    if settings.embedder_url:
        from aura_services.encoders import remote

        key = partial(current_key, settings.embedder_key, settings.embedder_key_file, "AURA_EMBEDDER_KEY")
        return remote.embedder(settings.embedder_url, settings.embedder, key, prefixes)
    from aura_services.encoders import fetching, onnx_models

    name = LOCAL_EMBEDDER if settings.embedder == "local" else settings.embedder
    return onnx_models.embedder(fetching.model_files(name), prefixes)


def _load_reranker(name: str) -> Reranker:
    from aura_services.encoders import fetching, onnx_models

    return onnx_models.CrossEncoder(fetching.model_files(LOCAL_RERANKER if name == "local" else name))


def aids_for(settings: Settings) -> Aids:
    aids = Aids()
    if settings.embedder != "none":
        aids.embedder = _Lazy(f"The embedder {settings.embedder!r}", partial(load_embedder, settings))
    if settings.reranker != "none":
        aids.reranker = _Lazy(
            f"The reranker {settings.reranker!r}", partial(_load_reranker, settings.reranker)
        )
    return aids
