"""Hindsight's engine in process: batch retain with no language model, and recall with or without reranker."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from harness import Corpus, Job, Text, drive
from hindsight_api import CrossEncoderModel, Embeddings, MemoryEngine, RequestContext
from hindsight_api.config import clear_config_cache
from hindsight_api.engine.cross_encoder import RRFPassthroughCrossEncoder
from hindsight_api.engine.memory_engine import Budget
from hindsight_api.engine.task_backend import SyncTaskBackend
from onnx_models import DIMENSIONS, Embedder, Reranker


class SharedEmbeddings(Embeddings):
    provider_name = "shared"
    dimension = DIMENSIONS

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def initialize(self) -> None:
        pass

    async def encode(self, texts: list[str]) -> list[list[float]]:
        return await asyncio.to_thread(self._embedder.embed, texts)


class SharedCrossEncoder(CrossEncoderModel):
    provider_name = "shared"

    def __init__(self, reranker: Reranker) -> None:
        self._reranker = reranker

    async def initialize(self) -> None:
        pass

    async def predict(self, pairs: list[tuple[str, str]]) -> list[float]:
        return await asyncio.to_thread(self._reranker.score, pairs)


class Hindsight:
    def __init__(self, engine: MemoryEngine) -> None:
        self._engine, self._context = engine, RequestContext()

    async def open(self, group: str) -> None:
        self._bank = group
        await self._engine.get_bank_profile(group, request_context=self._context)  # creates the bank

    async def store(self, texts: list[Text]) -> None:
        items = [_item(text) for text in texts]
        await self._engine.retain_batch_async(self._bank, items, request_context=self._context)

    async def learn_ids(self) -> None:
        # Retain gives all of a document's units to its first item, and recall omits some metadata.
        units = await self._engine.list_memory_units(
            self._bank, limit=2**31 - 1, request_context=self._context
        )
        self._ids = {unit["id"]: unit["metadata"]["text_id"] for unit in units["items"]}

    async def search(self, question: str, k: int) -> list[str]:
        # The budget is its HTTP API's default. It returns as many results as fit in 4,096 tokens.
        found = await self._engine.recall_async(
            self._bank, question, budget=Budget.MID, request_context=self._context
        )
        # A long text is stored as several chunks.
        return list(dict.fromkeys(self._ids[fact.id] for fact in found.results))[:k]


def _item(text: Text) -> dict[str, Any]:
    return {
        "content": text.spoken,
        "event_date": text.occurred_at,
        "document_id": text.thread or "corpus",
        "metadata": {"text_id": text.id},
    }


def _is_russian(corpus: Corpus) -> bool:
    everything = " ".join(text.text for text in corpus.texts).lower()
    return len(re.findall("[а-яё]", everything)) > len(re.findall("[a-z]", everything))


@asynccontextmanager
async def started(job: Job) -> AsyncIterator[Hindsight]:
    if any(map(_is_russian, job.corpora)):
        # One setting for all banks. PostgreSQL's `russian` still stems Latin words as English.
        os.environ["HINDSIGHT_API_TEXT_SEARCH_EXTENSION_NATIVE_LANGUAGE"] = "russian"
    if not job.reranker:
        # With no entities extracted, the graph's list is noise that only a reranker sorts out.
        os.environ["HINDSIGHT_API_ENABLE_GRAPH_RETRIEVAL"] = "false"
    clear_config_cache()  # it read its settings on import
    reranker = SharedCrossEncoder(Reranker(job.reranker)) if job.reranker else RRFPassthroughCrossEncoder()
    engine = MemoryEngine(
        db_url=job.postgres_url,
        embeddings=SharedEmbeddings(Embedder(job.embedder)),
        cross_encoder=reranker,
        task_backend=SyncTaskBackend(),  # there is no worker to take queued tasks
    )
    await engine.initialize()
    try:
        yield Hindsight(engine)
    finally:
        await engine.close()


if __name__ == "__main__":
    drive(started)
