"""Gives passages their vectors, behind the fold, so that no write waits for a model."""

import asyncio

from aura.core import Core
from aura.domain.encoders import Embedder
from aura.store import vectors

TURN_TEXTS = 512  # then another cortex has its turn
BATCH_TEXTS = 16
CORTEXES_AT_ONCE = 2


class Embedding:
    def __init__(self, core: Core) -> None:
        self._db, self._supply = core.db, core.aids.embedder
        self._embedder: Embedder | None = None

    async def behind(self) -> list[str]:
        if self._supply.is_set and self._embedder is None and await vectors.cortexes_behind(self._db, None):
            self._embedder = await self._supply.get()
        return await vectors.cortexes_behind(self._db, self._embedder.id) if self._embedder else []

    async def advance(self, cortex: str) -> bool:
        db, embedder = self._db, self._embedder
        assert embedder
        await vectors.adopt(db, cortex, embedder)
        texts = await vectors.unembedded(db, cortex, TURN_TEXTS)
        batches = [texts[start : start + BATCH_TEXTS] for start in range(0, len(texts), BATCH_TEXTS)]
        jobs = [asyncio.create_task(embedder.of_texts([each.text for each in batch])) for batch in batches]
        try:
            for batch, job in zip(batches, jobs, strict=True):
                await vectors.keep(db, cortex, embedder, batch, await job)
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)
        if len(texts) < TURN_TEXTS:
            await vectors.keep(db, cortex, embedder, [], [])  # steps over passages that were erased
            await vectors.index(db, cortex, embedder)
        return bool(texts)
