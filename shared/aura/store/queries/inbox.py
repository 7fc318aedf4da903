"""What waits to be put before the model."""

from collections.abc import Sequence

from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries.status import OVER_BUDGET

# One step down the index for each cortex, however long its queue.
_WAITING = f"""
WITH RECURSIVE waiting(cortex) AS (
    SELECT min(cortex) FROM inbox WHERE state = 'waiting'
    UNION ALL
    SELECT (SELECT min(cortex) FROM inbox WHERE state = 'waiting' AND cortex > waiting.cortex)
    FROM waiting WHERE cortex IS NOT NULL)
SELECT cortex FROM waiting c WHERE cortex IS NOT NULL AND ({OVER_BUDGET}) IS NULL
"""


async def cortexes_to_tick(db: Database) -> list[str]:
    return await db.column(_WAITING)


async def is_over_budget(known: Knowledge) -> bool:
    return bool(
        await known.db.value(f"SELECT ({OVER_BUDGET}) FROM (SELECT %s::text) c(cortex)", [known.cortex])
    )


async def unread_count(known: Knowledge) -> int:
    count: int = await known.db.value(
        """SELECT count(*) FROM inbox
           WHERE cortex = %(cortex)s AND kind = 'signal' AND position <= %(position)s
           AND (done IS NULL OR done > %(position)s)""",
        known.bind(),
    )
    return count


async def unread_among(known: Knowledge, signals: Sequence[str]) -> list[str]:
    sql = "SELECT about FROM inbox WHERE about = ANY(%s) AND coalesce(done > %s, true)"
    return await known.db.column(sql, [list(signals), known.position])


async def is_parked_notice(known: Knowledge, id: str) -> bool:
    sql = "SELECT 1 FROM inbox WHERE id = %s AND cortex = %s AND kind <> 'signal' AND state = 'parked'"
    return await known.db.exists(sql, [id, known.cortex])
