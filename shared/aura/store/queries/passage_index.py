"""What ranking needs of a cortex's passages."""

from typing import NamedTuple

from aura.domain.ranking import Kind, Weights
from aura.store.knowledge import Knowledge
from aura.store.reality import RETRACTED

_SHELF = """
SELECT s.tableoid::bigint, erased, passages, claims, embedder, space, coalesce(embedded, 0), indexed,
       (SELECT weights FROM weights w WHERE w.cortex = s.cortex AND position <= %(position)s
        ORDER BY position DESC LIMIT 1)
FROM shelves s LEFT JOIN spaces USING (cortex) WHERE cortex = %(cortex)s
"""

_PASSAGES = """
SELECT number, hashtextextended(run, 0), p.position, date_part('epoch', said_at), size, latin, kind,
       importance
FROM passages p, LATERAL (SELECT kind, importance FROM signals WHERE id = p.signal OFFSET 0) s
WHERE p.cortex = %s AND number >= %s AND number < %s ORDER BY number
"""

# A passage speaks of the time since it was written, and of any earlier time that a claim in it covers.
_BACKDATED = f"""
SELECT DISTINCT p.number FROM claims c JOIN passages p USING (signal)
WHERE c.cortex = %(cortex)s AND c.position <= %(position)s AND said_at > %(moment)s
AND NOT {RETRACTED} AND valid_from <= %(moment)s AND valid_to > %(moment)s
"""


class Shelf(NamedTuple):
    """The state of a cortex's indexes."""

    table: int = 0  # a rebuild makes another, and may number the passages otherwise
    erased: int = 0
    passages: int = 0
    claims: int = 0
    embedder: str | None = None
    space: int | None = None
    embedded: int = 0
    indexed: bool | None = None
    approved: dict[str, float] | None = None

    @property
    def weights(self) -> Weights:
        return Weights(**self.approved or {})


class Features(NamedTuple):
    number: int
    run: int
    position: int
    said_at: float
    size: int
    latin: bool
    kind: Kind | None
    importance: float | None


async def shelf(known: Knowledge) -> Shelf:
    return next(iter(await known.db.tuples(Shelf, _SHELF, known.bind())), Shelf())


async def features(known: Knowledge, first: int, end: int) -> list[Features]:
    return await known.db.tuples(Features, _PASSAGES, [known.cortex, first, end], binary=True)


async def backdated(known: Knowledge) -> list[int]:
    return await known.db.column(_BACKDATED, known.bind(moment=known.valid_at))
