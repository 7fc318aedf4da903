"""Past ticks, and the items of working state."""

from collections.abc import Iterable

from aura.domain.answers import Item, Page, Tick
from aura.domain.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice

_TICKS = """
SELECT t.id, position, recorded_at, model, view, usage, accepted, refusals, reply
FROM ticks t JOIN commits USING (position) WHERE t.cortex = %(cortex)s AND position <= %(position)s
"""
_ITEMS = """
SELECT * FROM (
    SELECT id, kind, text, due, premises, by, tick, position,
           CASE WHEN closed <= %(position)s THEN 'closed' ELSE 'open' END AS state
    FROM items WHERE cortex = %(cortex)s AND position <= %(position)s) each
"""


async def tick(known: Knowledge, tick_id: str) -> Tick:
    found = await known.db.all(Tick, f"{_TICKS} AND t.id = %(id)s", known.bind(id=tick_id))
    if not found:
        raise NotFound(f"there is no tick {tick_id[:80]!a} in cortex {known.cortex}")
    return found[0]


async def ticks(known: Knowledge, part: Slice) -> Page[Tick]:
    sql = f"{_TICKS} ORDER BY position OFFSET %(offset)s LIMIT %(limit)s"
    return part.page(await known.db.all(Tick, sql, known.bind(**part.bind())), known.position)


async def last_tick(known: Knowledge) -> Tick | None:
    return next(
        iter(await known.db.all(Tick, f"{_TICKS} ORDER BY t.position DESC LIMIT 1", known.bind())), None
    )


async def _flagged(known: Knowledge, found: list[Item]) -> list[Item]:
    for item in found:
        item.flags = await known.premise_flags(item.premises)
    return found


async def items_by_id(known: Knowledge, ids: Iterable[str]) -> dict[str, Item]:
    found = await known.db.all(Item, f"{_ITEMS} WHERE id = ANY(%(ids)s)", known.bind(ids=list(ids)))
    return {item.id: item for item in await _flagged(known, found)}


async def items(known: Knowledge, kind: str | None, state: str | None, part: Slice) -> Page[Item]:
    found = await known.db.all(
        Item,
        f"""{_ITEMS} WHERE kind = coalesce(%(kind)s, kind) AND state = coalesce(%(state)s, state)
            ORDER BY position, id OFFSET %(offset)s LIMIT %(limit)s""",
        known.bind(kind=kind, state=state, **part.bind()),
    )
    return part.page(await _flagged(known, found), known.position)
