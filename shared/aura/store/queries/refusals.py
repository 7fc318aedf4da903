"""The refusals that left something in a signal unread."""

from collections.abc import Iterable
from typing import NamedTuple

from aura.api import Page, RefusedReading
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice

OPEN = "r.position <= %(position)s AND coalesce(r.closed > %(position)s, true)"

_REFUSALS = f"""
SELECT r.id, r.position, r.tick, s.name AS signal, s.location AS place,
       coalesce(said ->> 'reason', 'its cause was erased') AS reason, said -> 'proposal' AS proposal
FROM refusals r JOIN signals s ON s.id = r.signal LEFT JOIN LATERAL (
    SELECT said FROM ticks, jsonb_array_elements(refusals) said
    WHERE id = r.tick AND (said ->> 'index')::int = r.index LIMIT 1) t ON true
WHERE r.cortex = %(cortex)s AND {OPEN} AND r.signal = coalesce(%(signal)s, r.signal)
    AND r.id = coalesce(%(id)s, r.id)
ORDER BY r.position, r.index OFFSET %(offset)s LIMIT %(limit)s
"""


class RefusedPredicate(NamedTuple):
    signal: str
    predicate: str | None


async def refusals(
    known: Knowledge, part: Slice, signal: str | None = None, id: str | None = None
) -> Page[RefusedReading]:
    rows = await known.db.all(RefusedReading, _REFUSALS, known.bind(signal=signal, id=id, **part.bind()))
    return part.page(rows, known.position)


async def raised_before(known: Knowledge, signals: Iterable[str]) -> set[RefusedPredicate]:
    """Each signal and predicate that a refusal has named since the signal was last read."""
    rows = await known.db.tuples(
        RefusedPredicate,
        """SELECT signal, predicate FROM refusals r WHERE signal = ANY(%s)
           AND position > (SELECT coalesce(max(position), 0) FROM inbox WHERE about = r.signal)""",
        [list(signals)],
    )
    return set(rows)
