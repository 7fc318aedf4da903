"""What time alone sets off: due items, and reflection."""

from datetime import datetime

from aura.store.database import Database
from aura.store.knowledge import Knowledge

MOST_FIRED = 500  # in one commit

_SETTINGS = "(SELECT settings FROM cortexes WHERE cortex = c.cortex ORDER BY position DESC LIMIT 1)"

# A model's timers keep the minimum interval from the last one that fired, however it staggers them.
_DUE = f"""
SELECT cortex, id FROM items c WHERE closed IS NULL AND fires_at <= %(now)s AND (tick IS NULL OR coalesce(
    (SELECT recorded_at FROM remarks r JOIN commits USING (position)
     WHERE r.cortex = c.cortex AND event = 'wake.fired' ORDER BY position DESC LIMIT 1)
    + make_interval(secs => ({_SETTINGS} ->> 'min_wake_seconds')::float) <= %(now)s, true))
"""

# Opted in, within its budget, quiet for long enough, and with a signal that it has not reflected on.
_RESTED = f"""
SELECT cortex FROM (SELECT DISTINCT cortex FROM cortexes WHERE (settings ->> 'daily_reflections')::int > 0) c,
LATERAL {_SETTINGS} latest,
LATERAL (SELECT position, received_at FROM signals WHERE cortex = c.cortex AND action IS NULL
         ORDER BY position DESC LIMIT 1) newest
WHERE received_at + make_interval(secs => (settings ->> 'reflect_after_seconds')::float) <= %(now)s
  AND NOT EXISTS (SELECT FROM inbox WHERE cortex = c.cortex AND state = 'waiting')
  AND NOT EXISTS (SELECT FROM remarks
  WHERE cortex = c.cortex AND event = 'reflection.due' AND position > newest.position)
  AND (settings ->> 'daily_reflections')::int > (
      SELECT count(*) FROM remarks r JOIN commits USING (position)
      WHERE r.cortex = c.cortex AND event = 'reflection.due' AND recorded_at >= current_date)
"""


async def cortexes_due(db: Database, now: datetime) -> list[str]:
    return await db.column(f"SELECT cortex FROM ({_DUE}) due UNION {_RESTED}", {"now": now})


async def due_items(known: Knowledge) -> list[str]:
    due = f"{_DUE} AND cortex = %(cortex)s ORDER BY fires_at LIMIT {MOST_FIRED}"
    return [item for _, item in await known.db.rows(due, known.bind(now=known.valid_at))]


async def is_time_to_reflect(known: Knowledge) -> bool:
    return await known.db.exists(f"{_RESTED} AND cortex = %(cortex)s", known.bind(now=known.valid_at))
