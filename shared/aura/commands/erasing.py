"""Erasure. The projector destroys the keys as it applies the events."""

from collections.abc import Sequence

from aura.core import Core
from aura.domain.answers import Written
from aura.domain.events.base import ERASURES, Reason
from aura.domain.events.reality import SignalErased
from aura.store.queries import signals

# A receiver's answer may repeat the arguments that are about to go, and a file holds its signals' text.
_REACH = """
WITH RECURSIVE doomed(id) AS (
    SELECT unnest(%(ids)s::text[]) UNION SELECT id FROM signals WHERE file = ANY(%(ids)s)
    UNION
    SELECT dependent FROM doomed JOIN actions a ON a.sources @> ARRAY[doomed.id]
    JOIN links ON premise = a.id AND relation = 'outcome_of')
SELECT id FROM (
    SELECT id FROM doomed
    UNION SELECT file FROM doomed JOIN signals USING (id) WHERE file IS NOT NULL
    UNION SELECT file FROM doomed JOIN repeats ON signal = id) reached
WHERE NOT EXISTS (SELECT FROM erasures WHERE signal = id) ORDER BY id
"""


async def erase(core: Core, cortex: str, name: str, reason: str, by: str) -> Written:
    """Erase a signal, a rejected input, or a file with the signals that it brought."""
    known = await core.latest(cortex)
    other = await known.db.value(
        """SELECT id FROM rejections WHERE id = %(id)s AND cortex = %(cortex)s
           UNION SELECT id FROM files WHERE id = %(id)s AND cortex = %(cortex)s""",
        known.bind(id=name),
    )
    doomed = other or await signals.require_signal(known, name)
    if reached := await known.db.column(_REACH, {"ids": [doomed]}):
        return Written(id=name, position=await destroy(core, cortex, reached, reason, by))
    return Written(
        id=name, position=await known.db.value("SELECT position FROM erasures WHERE signal = %s", [doomed])
    )


async def destroy(core: Core, cortex: str, sources: Sequence[str], reason: str, by: str) -> int:
    events = [SignalErased(id=each, by=by, content=Reason(reason=reason)) for each in sources]
    return await core.writer.append(cortex, ERASURES, events)
