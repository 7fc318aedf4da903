"""Past ticks."""

from typing import NamedTuple

from aura.api import Page, Tick
from aura.domain.events.mind import ViewRecord
from aura.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.stored_json import StoredModelCall

_TICKS = """
SELECT t.id, position, recorded_at, model, prompt, view, usage, accepted, refusals, reply
FROM ticks t JOIN commits USING (cortex, position) WHERE t.cortex = %(cortex)s AND position <= %(position)s
"""


async def tick(known: Knowledge, tick_id: str) -> Tick:
    found = await known.db.all(Tick, f"{_TICKS} AND t.id = %(id)s", known.bind(id=tick_id))
    if not found:
        raise NotFound(f"there is no tick {tick_id[:80]!a} in cortex {known.cortex}")
    return found[0]


async def ticks(known: Knowledge, part: Slice, latest_first: bool = False) -> Page[Tick]:
    sql = f"{_TICKS} ORDER BY position {'DESC' * latest_first} OFFSET %(offset)s LIMIT %(limit)s"
    return part.page(await known.db.all(Tick, sql, known.bind(**part.bind())), known.position)


async def last_tick(known: Knowledge) -> Tick | None:
    return next(
        iter(await known.db.all(Tick, f"{_TICKS} ORDER BY t.position DESC LIMIT 1", known.bind())), None
    )


async def last_tick_id(known: Knowledge) -> str | None:
    sql = """SELECT id FROM ticks WHERE cortex = %(cortex)s AND position <= %(position)s
             ORDER BY position DESC LIMIT 1"""
    return next(iter(await known.db.column(sql, known.bind())), None)


async def tick_ids_after(known: Knowledge, since: int) -> list[str]:
    sql = """SELECT id FROM ticks WHERE cortex = %(cortex)s AND position > %(since)s
             AND position <= %(position)s ORDER BY position"""
    return await known.db.column(sql, known.bind(since=since))


async def calls_of(known: Knowledge, tick_id: str) -> list[StoredModelCall] | None:
    """None once they are erased."""
    calls: list[StoredModelCall] | None = await known.db.value(
        "SELECT calls FROM ticks WHERE id = %s", [tick_id]
    )
    return calls


class PastTick(NamedTuple):
    id: str
    position: int
    model: str
    prompt: str
    stored_view: object
    erased: bool

    @property
    def view(self) -> ViewRecord:
        return ViewRecord.model_validate(self.stored_view)


async def ticks_after(known: Knowledge, since: int, last: int) -> list[PastTick]:
    """The last so many, oldest first."""
    latest = await known.db.all(
        PastTick,
        """SELECT id, position, model, prompt, view AS stored_view, reply IS NULL AS erased FROM ticks
           WHERE cortex = %s AND position > %s ORDER BY position DESC LIMIT %s""",
        [known.cortex, since, last],
    )
    return latest[::-1]
