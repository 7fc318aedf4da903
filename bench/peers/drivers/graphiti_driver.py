"""Graphiti on embedded Kuzu: each text is the fact of one edge, found by BM25 and vectors, fused by rank."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any, NoReturn

from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.kuzu_driver import KuzuDriver
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder import EmbedderClient
from graphiti_core.graph_queries import get_fulltext_indices
from graphiti_core.llm_client import LLMClient
from graphiti_core.nodes import EntityNode
from graphiti_core.search.search_config_recipes import EDGE_HYBRID_SEARCH_RRF
from harness import Job, Text, drive
from onnx_models import Embedder

# The default floor of 0.6 is on Neo4j's scale, (1 + cosine) / 2. Kuzu gives the plain cosine.
_LEAST_COSINE = 0.2


class SharedEmbedder(EmbedderClient):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    async def create(self, input_data: str | list[str]) -> list[float]:
        return self._embedder.embed([input_data] if isinstance(input_data, str) else input_data)[0]

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        return self._embedder.embed(input_data_list)


class NoModel(LLMClient, CrossEncoderClient):
    """Stands in for the OpenAI clients that Graphiti would make."""

    async def _generate_response(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError("Graphiti called a language model.")

    async def rank(self, query: str, passages: list[str]) -> NoReturn:
        raise RuntimeError("Graphiti called a reranker.")


class GraphitiOnKuzu:
    def __init__(self, job: Job) -> None:
        self._embedder = SharedEmbedder(Embedder(job.embedder))
        self._recipe = EDGE_HYBRID_SEARCH_RRF.model_copy(deep=True)
        self._recipe.edge_config.sim_min_score = _LEAST_COSINE

    async def open(self, group: str) -> None:
        # A file for each group: Kuzu's full-text search cuts to the best few before the group filter.
        self._group, self._driver = group, KuzuDriver(f"{group}.kuzu")
        no_model = NoModel(None)
        self._graphiti = Graphiti(
            graph_driver=self._driver, embedder=self._embedder, llm_client=no_model, cross_encoder=no_model
        )

    async def store(self, texts: list[Text]) -> None:
        # `add_episode` and `add_triplet` both need a language model.
        common = {"group_id": self._group, "created_at": datetime.now(UTC)}
        ends = [(text.speaker or "author", text.thread or "corpus") for text in texts]
        nodes = {name: EntityNode(name=name, **common) for pair in ends for name in pair}
        for node in nodes.values():
            await self._graphiti.nodes.entity.save(node)
        vectors = await self._embedder.create_batch([text.dated for text in texts])
        edges = [
            EntityEdge(
                source_node_uuid=nodes[speaker].uuid,
                target_node_uuid=nodes[thread].uuid,
                name="SAID_IN",
                fact=text.dated,
                fact_embedding=vector,
                valid_at=text.occurred_at,
                **common,
            )
            for text, (speaker, thread), vector in zip(texts, ends, vectors, strict=True)
        ]
        await self._graphiti.edges.entity.save_bulk(edges)
        self._ids = {edge.uuid: text.id for edge, text in zip(edges, texts, strict=True)}
        # `build_indices_and_constraints` does nothing on Kuzu. Only the index of facts is searched.
        for statement in get_fulltext_indices(self._driver.provider):
            if "edge_name_and_fact" in statement:
                await self._driver.execute_query(statement)

    async def search(self, question: str, k: int) -> list[str]:
        # Each list gives twice the limit to the fusion; below the default limit that would starve it.
        self._recipe.limit = max(k, EDGE_HYBRID_SEARCH_RRF.limit)
        found = await self._graphiti.search_(question, self._recipe, group_ids=[self._group])
        return [self._ids[edge.uuid] for edge in found.edges[:k]]


@asynccontextmanager
async def started(job: Job) -> AsyncIterator[GraphitiOnKuzu]:
    yield GraphitiOnKuzu(job)


if __name__ == "__main__":
    drive(started)
