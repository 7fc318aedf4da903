"""Who did what to a thing, and why."""

from collections.abc import Iterable

from aura.api import Remark
from aura.store.knowledge import Knowledge


async def remarks_on(known: Knowledge, things: Iterable[str]) -> list[Remark]:
    return await known.db.all(
        Remark,
        """SELECT event, position, recorded_at, by, reason, details FROM remarks r
           JOIN commits USING (position)
           WHERE about = ANY(%(things)s) AND r.cortex || '' = %(cortex)s AND position <= %(position)s
           ORDER BY position, event""",
        known.bind(things=list(things)),
    )
