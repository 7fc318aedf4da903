"""Claims for search to rank: those that are in force in one of some periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aura.domain.knowledge.periods import Period
from aura.store.knowledge import Knowledge
from aura.store.reality import RETRACTED

MOST_CLAIMS = 24  # of one entity, in each direction

_FOUND = """
SELECT c.id, c.number, s.mention, s.predicate, s.mode, c.object, c.stated_at, c.valid_from, c.valid_to,
       c.value_hash || c.negated AS value,
       coalesce((SELECT kind FROM predicates WHERE id = s.predicate AND position <= %(position)s
                 ORDER BY position DESC LIMIT 1), g.kind) AS kind, g.importance,
       (SELECT number FROM passages WHERE signal = c.signal AND start <= coalesce(c.span_start, 0)
        ORDER BY start DESC LIMIT 1) AS passage,
       NOT c.negated AND NOT EXISTS (SELECT FROM claims WHERE slot = c.slot AND id <> c.id) AS alone
FROM ({claims}) c, LATERAL (SELECT * FROM slots WHERE slot = c.slot OFFSET 0) s
LEFT JOIN LATERAL (SELECT * FROM signals WHERE id = c.signal OFFSET 0) g ON true
"""

# In force at the valid time, or in a period that the query asks about.
_IN_FORCE = f"""c.position <= %(position)s AND NOT {RETRACTED}
AND c.content IS NOT NULL AND c.mode <> 'echo' AND EXISTS (
    SELECT FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) asked(since, until)
    WHERE c.valid_from < until AND c.valid_to > since)"""

_LATEST_CLAIM = """SELECT number FROM claims WHERE cortex = %(cortex)s AND position <= %(position)s
ORDER BY position DESC, ordinal DESC LIMIT 1"""

_NUMBERED = f"""SELECT c.* FROM unnest(%(numbers)b::int[]) asked(number), LATERAL (
    SELECT * FROM claims c WHERE cortex = %(cortex)s AND number = asked.number AND {_IN_FORCE} OFFSET 0) c
LIMIT %(most)s"""

_QUOTING = f"""SELECT c.* FROM passages p, LATERAL (
    SELECT * FROM claims c WHERE signal = p.signal AND {_IN_FORCE}
    AND coalesce(span_start, 0) BETWEEN p.start AND p.start + length(p.text) ORDER BY number LIMIT 10) c
WHERE p.cortex = %(cortex)s AND p.number = ANY(%(numbers)s::int[])"""

_AROUND = f"""
SELECT c.* FROM unnest(%(mentions)s::text[]) own(mention), LATERAL (
    (SELECT c.* FROM (SELECT slot FROM slots WHERE mention = own.mention OFFSET 0) s, LATERAL (
         SELECT * FROM claims c WHERE slot = s.slot AND {_IN_FORCE}
         ORDER BY valid_from DESC, number DESC LIMIT {MOST_CLAIMS}) c
     ORDER BY object IS NULL, valid_from DESC, number DESC LIMIT {MOST_CLAIMS})
    UNION ALL
    (SELECT * FROM claims c WHERE object = own.mention AND {_IN_FORCE}
     ORDER BY number DESC LIMIT {MOST_CLAIMS})
) c"""


@dataclass(frozen=True, slots=True)
class FoundClaim:
    id: str
    number: int
    mention: str
    predicate: str
    mode: str
    object: str | None
    value: str
    stated_at: datetime
    valid_from: datetime
    valid_to: datetime
    kind: str | None
    importance: float | None
    passage: int | None  # the one that holds its quote
    alone: bool  # in its slot


async def _find(
    known: Knowledge, windows: Sequence[Period], claims: str, **parameters: object
) -> list[FoundClaim]:
    times = {"starts": [each.start for each in windows], "ends": [each.end for each in windows]}
    return await known.db.all(FoundClaim, _FOUND.format(claims=claims), known.bind(**times, **parameters))


async def numbered(
    known: Knowledge, windows: Sequence[Period], numbers: list[int], most: int
) -> list[FoundClaim]:
    return await _find(known, windows, _NUMBERED, numbers=numbers, most=most)


async def quoting(known: Knowledge, windows: Sequence[Period], passages: list[int]) -> list[FoundClaim]:
    return await _find(known, windows, _QUOTING, numbers=passages)


async def around(known: Knowledge, windows: Sequence[Period], mentions: list[str]) -> list[FoundClaim]:
    """Those that have one of the mentions as subject or as value."""
    return await _find(known, windows, _AROUND, mentions=mentions)


async def last_number(known: Knowledge) -> int | None:
    number: int | None = await known.db.value(_LATEST_CLAIM, known.bind())
    return number
