"""Passages' vectors. They are made behind the fold, in order, and each cortex has one embedder's."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.encoders import Embedder
from aura.store.database import Database
from aura.store.postings import key

# Below this, an exact scan is as quick as an index.
INDEXED_FROM = 2000
MOST_INDEXED_DIMENSIONS = 4000  # pgvector's limit

_FIRST_WITHOUT = """coalesce((
    SELECT number FROM passages p WHERE p.cortex = spaces.cortex AND number >= spaces.embedded
    AND NOT EXISTS (SELECT FROM vectors WHERE space = spaces.space AND number = p.number OFFSET 0)
    ORDER BY number LIMIT 1), (SELECT passages FROM shelves WHERE cortex = spaces.cortex), 0)"""


class Unembedded(NamedTuple):
    signal: str
    start: int
    text: str


class Neighbour(NamedTuple):
    number: int
    cosine: float


def space_of(cortex: str, embedder: str) -> int:
    return abs(key(cortex, "passage", f"embedded by {embedder}"))


async def cortexes_behind(db: Database, embedder: str | None) -> list[str]:
    """Those with something to embed or to index. With no embedder named, all that have passages."""
    return await db.column(
        f"""SELECT cortex FROM shelves LEFT JOIN spaces USING (cortex) WHERE passages > 0 AND NOT coalesce(
                embedder = %s AND embedded >= passages AND (indexed OR passages < {INDEXED_FROM}), false)""",
        [embedder],
    )


async def adopt(db: Database, cortex: str, embedder: Embedder) -> None:
    """Start again if the cortex's vectors are another embedder's."""
    space = space_of(cortex, embedder.id)
    if (old := await db.value("SELECT space FROM spaces WHERE cortex = %s", [cortex])) == space:
        return
    if old:
        await db.run("UPDATE spaces SET embedded = 0, indexed = false WHERE cortex = %s", [cortex])
        await db.run(f"DROP INDEX CONCURRENTLY IF EXISTS vectors_{old}")
        await db.run("DELETE FROM vectors WHERE space = %s", [old])
        await db.run("DELETE FROM spaces WHERE cortex = %s", [cortex])
    await db.insert("spaces", cortex=cortex, embedder=embedder.id, space=space)


async def unembedded(db: Database, cortex: str, most: int) -> list[Unembedded]:
    return await db.all(
        Unembedded,
        """SELECT signal, start, concat(nullif(speaker, '') || ': ', text) AS text FROM passages
           WHERE cortex = %(cortex)s AND number >= (SELECT embedded FROM spaces WHERE cortex = %(cortex)s)
           ORDER BY number LIMIT %(most)s""",
        {"cortex": cortex, "most": most},
    )


async def keep(
    db: Database, cortex: str, embedder: Embedder, texts: Sequence[Unembedded], vectors: Sequence[str | None]
) -> None:
    """A passage that was erased meanwhile gets no vector, and a rebuild meanwhile does no harm."""
    space = space_of(cortex, embedder.id)
    await db.run(
        """INSERT INTO vectors SELECT signal, start, %(space)s::bigint, number, embedding::halfvec
           FROM unnest(%(signals)s::text[], %(starts)s::int[], %(vectors)b::text[])
               made(signal, start, embedding)
           JOIN passages p USING (signal, start) WHERE EXISTS (SELECT FROM spaces WHERE space = %(space)s)
           FOR KEY SHARE OF p ON CONFLICT DO NOTHING""",
        {
            "space": space,
            "signals": [each.signal for each in texts],
            "starts": [each.start for each in texts],
            "vectors": list(vectors),
        },
    )
    await db.run(f"UPDATE spaces SET embedded = {_FIRST_WITHOUT} WHERE space = %s", [space])


async def index(db: Database, cortex: str, embedder: Embedder) -> None:
    """Give a large cortex an index of its own, in which no other's vectors can crowd its own out."""
    space = space_of(cortex, embedder.id)
    if not await db.value(
        f"SELECT 1 FROM spaces WHERE space = %s AND NOT indexed AND embedded >= {INDEXED_FROM}", [space]
    ):
        return
    if embedder.dimensions <= MOST_INDEXED_DIMENSIONS:
        await db.run(f"DROP INDEX CONCURRENTLY IF EXISTS vectors_{space}")  # what a killed build left
        await db.run(
            f"""CREATE INDEX CONCURRENTLY vectors_{space} ON vectors
                USING hnsw ((embedding::halfvec({embedder.dimensions})) halfvec_ip_ops)
                WHERE space = {space}"""
        )
    await db.run("UPDATE spaces SET indexed = true WHERE space = %s", [space])


async def carry_over(db: Database, schema: str) -> None:
    """Take another schema's vectors, so that a rebuild embeds nothing again."""
    await db.run(
        f"""INSERT INTO spaces (cortex, embedder, space) SELECT cortex, embedder, space FROM {schema}.spaces;
            INSERT INTO vectors SELECT signal, start, space, p.number, embedding
            FROM {schema}.vectors JOIN {schema}.passages old USING (signal, start)
            JOIN passages p USING (signal, start) JOIN spaces USING (space)
            WHERE (old.cortex, old.speaker, old.text) = (p.cortex, p.speaker, p.text);
            UPDATE spaces SET embedded = {_FIRST_WITHOUT}"""
    )


async def nearest(
    db: Database, space: int, indexed_dimensions: int | None, vector: str, allowed: bytes, most: int
) -> list[Neighbour]:
    """`allowed` has a bit for each number, and applies inside the scan."""
    indexed = indexed_dimensions and indexed_dimensions <= MOST_INDEXED_DIMENSIONS
    # Only a literal space, and the cast that the index has, let the planner use it.
    column, where = (
        (f"embedding::halfvec({indexed_dimensions})", space) if indexed else ("embedding", "%(space)s")
    )
    return await db.tuples(
        Neighbour,
        f"""SELECT number, -distance FROM (
                SELECT number, {column} <#> (SELECT %(vector)s::text::halfvec) AS distance FROM vectors
                WHERE space = {where} AND embedding IS NOT NULL AND CASE WHEN number < 8 * length(%(allowed)b)
                    THEN get_bit(%(allowed)b, number) = 1 ELSE false END
                ORDER BY 2 LIMIT {most}) nearest""",
        {"space": space, "vector": vector, "allowed": allowed},
    )


async def nearest_of(
    db: Database, space: int, vector: str, numbers: Sequence[int], most: int
) -> list[Neighbour]:
    """As `nearest`, by an exact scan of a few."""
    return await db.tuples(
        Neighbour,
        """SELECT number, -(embedding <#> (SELECT %s::text::halfvec)) FROM vectors
           WHERE space = %s AND number = ANY(%b::int[]) AND embedding IS NOT NULL ORDER BY 2 DESC LIMIT %s""",
        [vector, space, numbers, most],
    )
