"""mem0 on its pgvector store: `add(infer=False)`, and its search by vectors and lemmatised keywords."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import groupby

import spacy
from harness import Job, Text, drive
from langchain_core.embeddings import Embeddings
from mem0 import Memory
from onnx_models import DIMENSIONS, Embedder


class SharedEmbeddings(Embeddings):
    """mem0 takes an embedder object only through its LangChain provider."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embedder.embed(texts)

    def embed_query(self, text: str) -> list[float]:
        return self._embedder.embed([text])[0]


class Mem0:
    def __init__(self, job: Job) -> None:
        self._postgres_url = job.postgres_url
        self._embeddings = SharedEmbeddings(Embedder(job.embedder))

    async def open(self, group: str) -> None:
        store = {
            "connection_string": self._postgres_url,
            # In a shared table, other users' rows would use up the vector index's candidates.
            "collection_name": group,
            "embedding_model_dims": DIMENSIONS,
        }
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "embedder": {"provider": "langchain", "config": {"model": self._embeddings}},
                # It insists on a client, which it never calls with `infer=False`.
                "llm": {"config": {"api_key": "none", "openai_base_url": "http://127.0.0.1:0"}},
            }
        )
        self._user, self._ids = group, {}
        self._memory.get_all(filters={"user_id": group})  # the first call creates the table

    async def store(self, texts: list[Text]) -> None:
        # The messages of one call share their metadata.
        for when, run in groupby(texts, key=lambda text: text.occurred_at):
            batch = list(run)
            added = self._memory.add(
                [{"role": "user", "name": text.speaker, "content": text.dated} for text in batch],
                user_id=self._user,
                metadata={"created_at": when.isoformat()} if when else None,
                infer=False,
            )
            self._ids |= {row["id"]: text.id for row, text in zip(added["results"], batch, strict=True)}

    async def search(self, question: str, k: int) -> list[str]:
        found = self._memory.search(question, top_k=k, filters={"user_id": self._user})
        return [self._ids[row["id"]] for row in found["results"]]


@asynccontextmanager
async def started(job: Job) -> AsyncIterator[Mem0]:
    # mem0 would try to download it, and quietly search worse if that failed.
    if not spacy.util.is_package("en_core_web_sm"):
        raise RuntimeError("spaCy's en_core_web_sm is missing. Delete mem0's virtual environment and rerun.")
    yield Mem0(job)


if __name__ == "__main__":
    drive(started)
