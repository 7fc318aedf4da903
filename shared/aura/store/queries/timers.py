"""Timers that are due, and cortexes that are at rest."""

from datetime import datetime

from aura.domain.mind.timers import DueTimer, Rest
from aura.store.database import Database

MAX_TIMERS = 500  # of one cortex, at one look

_SETTINGS = "(SELECT settings FROM cortexes WHERE cortex = c.cortex ORDER BY position DESC LIMIT 1)"

_DUE = f"""
SELECT c.cortex, id AS item, tick IS NOT NULL AS set_by_model,
       (SELECT recorded_at FROM remarks r JOIN commits USING (cortex, position)
        WHERE r.cortex = c.cortex AND event = 'wake.fired' ORDER BY position DESC LIMIT 1) AS last_fired,
       ({_SETTINGS} ->> 'min_wake_seconds')::float AS min_wake_seconds
FROM (SELECT cortex, id, tick, fires_at,
             row_number() OVER (PARTITION BY cortex ORDER BY tick IS NOT NULL, fires_at) AS turn
      FROM items WHERE closed IS NULL AND fires_at <= %(now)s
      AND cortex = coalesce(%(cortex)s, cortex)) c
WHERE turn <= {MAX_TIMERS} ORDER BY fires_at
"""

_RESTING = f"""
SELECT cortex, received_at AS last_signal,
       EXISTS (SELECT FROM remarks WHERE cortex = c.cortex AND event = 'reflection.due'
               AND position > newest.position) AS reflected_since,
       (SELECT count(*) FROM remarks r JOIN commits USING (cortex, position) WHERE r.cortex = c.cortex
        AND event = 'reflection.due' AND recorded_at >= current_date) AS reflections_today,
       (settings ->> 'daily_reflections')::int AS daily_reflections,
       (settings ->> 'reflect_after_seconds')::float AS reflect_after_seconds
FROM (SELECT DISTINCT cortex FROM cortexes WHERE (settings ->> 'daily_reflections')::int > 0) c,
LATERAL {_SETTINGS} latest,
LATERAL (SELECT position, received_at FROM signals WHERE cortex = c.cortex AND action IS NULL
         ORDER BY position DESC LIMIT 1) newest
WHERE cortex = coalesce(%(cortex)s, cortex)
AND NOT EXISTS (SELECT FROM inbox WHERE cortex = c.cortex AND state = 'waiting')
"""


async def due(db: Database, now: datetime, cortex: str | None = None) -> list[DueTimer]:
    return await db.all(DueTimer, _DUE, {"now": now, "cortex": cortex})


async def resting(db: Database, cortex: str | None = None) -> list[Rest]:
    """Those that have ever opted in to reflection."""
    return await db.all(Rest, _RESTING, {"cortex": cortex})
