"""What time alone sets off: due items, and reflection. Both are read from the projections, so they last."""

from aura.commands.ticks import reflect
from aura.core import Core
from aura.domain.events.base import MIND
from aura.domain.events.mind import WakeFired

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


class Timers:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def find(self) -> list[str]:
        return await self._core.db.column(
            f"SELECT cortex FROM ({_DUE}) due UNION {_RESTED}", {"now": self._core.now()}
        )

    async def fire(self, cortex: str) -> bool:
        known = await self._core.latest(cortex)
        here = known.bind(now=known.valid_at)
        due = await known.db.rows(f"{_DUE} AND cortex = %(cortex)s ORDER BY fires_at LIMIT 500", here)
        if fired := [WakeFired(id=item) for _, item in due]:
            await self._core.minds.change(cortex, MIND, lambda mind: mind.note(*fired), known.position)
        elif await known.db.value(f"{_RESTED} AND cortex = %(cortex)s", here):
            await reflect(self._core, cortex, "tick-runner", known.position)
        return bool(fired)
