"""The register as known at a position: the stored rows, with those changed since worked out again."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic_core import to_json

from aura.errors import TooLarge, Unavailable
from aura.store import cells
from aura.store.cells import CELL, Cell
from aura.store.knowledge import Knowledge
from aura.store.schema import is_current

MAX_CHANGED_BELIEFS = 300_000

_CHANGED = """
SELECT DISTINCT predicate, entity FROM cell_runs, unnest(entities) entity
WHERE cortex = %(cortex)s AND position > %(position)s AND predicate = ANY(%(predicates)s)
AND (%(among)s::text[] IS NULL OR entity = ANY(%(among)s))
"""
_AS_THEN = f"""
changed AS MATERIALIZED ({_CHANGED}),
cells AS MATERIALIZED (
    SELECT {CELL} FROM cells c WHERE predicate = ANY(%(predicates)s)
    AND (%(among)s::text[] IS NULL OR entity = ANY(%(among)s))
    AND NOT EXISTS (SELECT FROM changed WHERE (predicate, entity) = (c.predicate, c.entity))
    UNION ALL SELECT {CELL} FROM json_populate_recordset(NULL::cells, %(then)s::json))"""


class _Changed(NamedTuple):
    predicate: str
    entity: str


@dataclass
class Snapshot:
    """`known` reads from one state of the tables, however the fold moves on."""

    known: Knowledge
    predicates: list[str]
    among: list[str] | None  # the entities, where only some are asked about
    then: str | None  # the rows that differ from the stored ones, as JSON

    def sql(self, select: str, *parts: str) -> str:
        """`parts` are named subqueries. Each may read `cells`."""
        named = [*[_AS_THEN] * (self.then is not None), *parts]
        return f"WITH {', '.join(named)} {select}" if named else select

    def bind(self, **more: Any) -> dict[str, Any]:
        return self.known.bind(
            predicates=self.predicates, among=self.among, then=self.then, at=self.known.valid_at, **more
        )

    async def rows(self, entities: Collection[str], now: bool = True) -> list[Cell]:
        """Of the snapshot's predicates: those that hold at its valid time, or else all."""
        holding = "AND valid_from <= %(at)s AND %(at)s < valid_to" * now
        select = f"""SELECT {CELL} FROM cells WHERE entity = ANY(%(entities)s)
                     AND predicate || '' = ANY(%(predicates)s) {holding}
                     ORDER BY valid_from, ordinal, claims"""
        return await self.known.db.tuples(Cell, self.sql(select), self.bind(entities=list(entities)))


@asynccontextmanager
async def snapshot(
    known: Knowledge, predicates: Collection[str], among: Collection[str] | None = None
) -> AsyncIterator[Snapshot]:
    async with known.db.transaction() as db:
        await db.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL work_mem = '64MB'")
        if not await is_current(db):
            raise Unavailable(
                "the register is being built after an upgrade; try again when `aura status` is clear"
            )
        own = Knowledge(db, known.cortex, known.position, known.namer, known.valid_at, known.zone, known.aids)
        found = Snapshot(own, list(predicates), None if among is None else list(among), None)
        if await db.exists(f"{_CHANGED.replace('DISTINCT', '')} LIMIT 1", found.bind()):
            found.then = await _as_then(found)
            await join_by_hashing(found)
        yield found


async def join_by_hashing(found: Snapshot) -> None:
    """For queries that read whole columns, so that their plan does not hang on fresh statistics."""
    await found.known.db.run("SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off")


async def _as_then(found: Snapshot) -> str:
    known, by_predicate, rows = found.known, defaultdict[str, list[str]](list), list[Cell]()
    changed = await known.db.tuples(
        _Changed,
        f"""SELECT * FROM ({_CHANGED}) c
            WHERE (SELECT position FROM mentions WHERE id = c.entity) <= %(position)s LIMIT %(most)s""",
        found.bind(most=MAX_CHANGED_BELIEFS + 1),
    )
    if len(changed) > MAX_CHANGED_BELIEFS:
        raise TooLarge(
            f"known_at: over {MAX_CHANGED_BELIEFS:,} of these beliefs changed since; ask for fewer columns"
        )
    for predicate, mention in changed:
        by_predicate[predicate].append(mention)
    entities = await known.entities({each.entity for each in changed})
    for predicate, mentions in by_predicate.items():
        worked_out = await cells.whole(known, predicate, {entities[each] for each in mentions})
        rows += [cell for each in worked_out.values() for cell in each or ()]
    return to_json([each._asdict() for each in rows]).decode()
