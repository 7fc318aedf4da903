"""The vector channel."""

import asyncio
from typing import NamedTuple

import numpy as np

from aura.domain.encoders import Embedder
from aura.errors import Unavailable
from aura.language.terms import is_latin
from aura.search.passage_arrays import Corpus, Mask, Scores
from aura.store import vectors
from aura.store.knowledge import Knowledge

NEAREST = 50
QUERY_SECONDS = 10
# Where nothing stands out from the rest by this much, the nearest passage gets less than the full score.
CLEAR_LEAD = 0.25
# An index scan finds its quota only where a fair share of the vectors passes the filter.
INDEXED_SHARE = 0.05


class Nearness(NamedTuple):
    scores: Scores | None = None
    judged: Mask | None = None  # the passages that the model could speak for
    unembedded: int = 0
    notice: str | None = None


async def nearness(known: Knowledge, corpus: Corpus, query: str, wanted: bool) -> Nearness:
    supply, shelf = known.aids.embedder, corpus.shelf
    if not supply.is_set or not shelf.passages:
        return Nearness()
    embedder = await supply.get()
    embedded = shelf.embedded if embedder is None or embedder.id == shelf.embedder else 0
    waiting = int(np.count_nonzero(corpus.known[embedded:]))
    if embedder is None:
        return Nearness(unembedded=waiting, notice=f"{supply.problem}. This search went without it.")
    if not (wanted and embedded and (embedder.multilingual or is_latin(query))):
        return Nearness(unembedded=waiting)
    try:
        async with asyncio.timeout(QUERY_SECONDS):
            vector = await embedder.of_query(query)
    except (Unavailable, TimeoutError) as error:
        cause = error.detail if isinstance(error, Unavailable) else "the embedder is too slow"
        return Nearness(unembedded=waiting, notice=f"This search went without vectors: {cause}.")
    if vector is None:
        return Nearness(unembedded=waiting)
    judged = corpus.allowed & (embedder.multilingual or corpus.columns["latin"])
    judged[embedded:] = False
    scores = corpus.zeros()
    if found := await nearest(known, corpus, embedder, vector, judged):
        numbers, similarities = map(np.array, zip(*found, strict=True))
        floor = max(similarities.min() if len(found) == NEAREST else -1, embedder.unrelated)
        lead = max(similarities.max() - floor, CLEAR_LEAD * (1 - embedder.unrelated), 1e-6)
        scores[numbers] = np.maximum(similarities - floor, 0) / lead
    return Nearness(scores, judged, waiting)


async def nearest(
    known: Knowledge, corpus: Corpus, embedder: Embedder, vector: str, allowed: Mask
) -> list[vectors.Neighbour]:
    shelf, count = corpus.shelf, int(np.count_nonzero(allowed))
    assert shelf.space
    if shelf.indexed and count <= max(vectors.INDEXED_FROM, INDEXED_SHARE * shelf.embedded):
        return await vectors.nearest_of(
            known.db, shelf.space, vector, np.flatnonzero(allowed).tolist(), NEAREST
        )
    bits = np.packbits(allowed, bitorder="little").tobytes()
    dimensions = embedder.dimensions if shelf.indexed else None
    return await vectors.nearest(known.db, shelf.space, dimensions, vector, bits, NEAREST)
