"""What waits to be put before the model."""

from collections.abc import Sequence

from aura.domain.mind.budgets import DailyUse
from aura.store.database import Database
from aura.store.knowledge import Knowledge

# One step down the index for each cortex, however long its queue.
_WAITING = """
WITH RECURSIVE waiting(cortex) AS (
    SELECT min(cortex) FROM inbox WHERE state = 'waiting'
    UNION ALL
    SELECT (SELECT min(cortex) FROM inbox WHERE state = 'waiting' AND cortex > waiting.cortex)
    FROM waiting WHERE cortex IS NOT NULL)
SELECT cortex FROM waiting c WHERE cortex IS NOT NULL
"""


async def cortexes_waiting(db: Database) -> list[str]:
    return await db.column(_WAITING)


async def daily_use(db: Database, cortexes: Sequence[str]) -> dict[str, DailyUse]:
    found = await db.all(
        DailyUse,
        """SELECT c.cortex, coalesce(ticks, 0) AS ticks, coalesce(tokens, 0) AS tokens,
                  (settings ->> 'daily_ticks')::bigint AS daily_ticks,
                  (settings ->> 'daily_tokens')::bigint AS daily_tokens
           FROM unnest(%s::text[]) c(cortex) CROSS JOIN LATERAL (
               SELECT settings FROM cortexes WHERE cortex = c.cortex ORDER BY position DESC LIMIT 1) latest
           LEFT JOIN spending s ON s.cortex = c.cortex AND day = current_date""",
        [list(cortexes)],
    )
    return {each.cortex: each for each in found}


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
