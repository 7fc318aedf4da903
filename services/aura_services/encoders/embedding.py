"""What every embedder shares, wherever its model runs."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from aura.language.terms import is_latin
from aura.language.text import canonical
from aura_services.encoders import probes

LONGEST_CHARACTERS = 2000
_DIGITS = 5  # more than a half-precision vector keeps


class TextEmbedder:
    """`model` blocks, and gives a row for each text: zeros for one that it refuses."""

    def __init__(
        self,
        model: Callable[[Sequence[str]], NDArray[np.float32]],
        identity: str,
        prefixes: tuple[str, str],
        threads: int,
    ) -> None:
        self._model = model
        self._query_prefix, self._text_prefix = prefixes
        self._threads = ThreadPoolExecutor(threads)
        self._expected: dict[str, Future[list[str | None]]] = {}
        self.dimensions, self.multilingual, self.unrelated = probes.tried(self._unit_vectors)
        self.id = hashlib.sha256(
            canonical([identity, self.dimensions, self._text_prefix]).encode()
        ).hexdigest()

    def _unit_vectors(self, texts: Sequence[str], prefix: str = "") -> NDArray[np.float32]:
        vectors = np.nan_to_num(self._model([prefix + text[:LONGEST_CHARACTERS] for text in texts]))
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))

    def _written(self, texts: Sequence[str], prefix: str) -> list[str | None]:
        vectors = self._unit_vectors(texts, prefix).astype(float).round(_DIGITS)
        return [to_json(each.tolist()).decode() if each.any() else None for each in vectors]

    def _job(self, query: str) -> Future[list[str | None]]:
        return self._threads.submit(self._written, [query], self._query_prefix)

    @contextmanager
    def expecting(self, query: str) -> Iterator[None]:
        if query not in self._expected and (self.multilingual or is_latin(query)):
            self._expected[query] = self._job(query)
        try:
            yield
        finally:
            if job := self._expected.pop(query, None):
                job.cancel()

    async def of_query(self, query: str) -> str | None:
        job = self._expected.pop(query, None) or self._job(query)
        return (await asyncio.wrap_future(job))[0]

    async def of_texts(self, texts: Sequence[str]) -> list[str | None]:
        return await asyncio.wrap_future(self._threads.submit(self._written, texts, self._text_prefix))
