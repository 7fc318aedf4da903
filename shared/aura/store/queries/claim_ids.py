"""Finds claims by what has happened to them, and gives only their ids."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from aura.domain.events.reality import ClaimAsserted
from aura.domain.knowledge.periods import FOREVER
from aura.store.knowledge import Knowledge
from aura.store.reality import RETRACTED, Matter

# What a model may not say again, now that a person or an origin has corrected it.
_CORRECTED = """
WITH lost AS (
    SELECT loser AS id, made_by IN ('person', 'correction') AS by_person FROM decisions
    WHERE slot = ANY(%(slots)s::bigint[]) AND made_by <> 'model' AND position <= %(position)s
    UNION
    SELECT id, true FROM claims WHERE slot = ANY(%(slots)s::bigint[]) AND retracted <= %(position)s
    AND withdrawn IS NULL
)
SELECT c.id FROM lost JOIN claims c USING (id) LEFT JOIN signals s ON s.id = c.signal
WHERE c.valid_from < %(end)s AND c.valid_to > %(start)s AND (
    -- the same words, read again in the same signal or in a copy of the file
    s.id = %(signal)s AND (c.span_start < %(span_end)s AND c.span_end > %(span_start)s
                           OR c.value_hash = %(value)s OR c.valid_from = %(start)s)
    OR s.text = (SELECT text FROM signals WHERE id = %(signal)s) AND s.id <> %(signal)s
    -- the same value, inferred
    OR %(signal)s::text IS NULL AND by_person AND c.value_hash = %(value)s)
UNION ALL
-- the same value from the same words, under another name
SELECT c.id FROM claims c JOIN decisions ON loser = c.id AND made_by = 'correction'
WHERE c.signal = %(signal)s AND c.span_start < %(span_end)s AND c.span_end > %(span_start)s
  AND c.value_hash = %(value)s AND decisions.position <= %(position)s
LIMIT 1
"""


async def latest(known: Knowledge, most: int) -> list[str]:
    return await known.db.column(
        """SELECT id FROM claims WHERE cortex = %(cortex)s AND position <= %(position)s
           AND content IS NOT NULL AND mode <> 'echo'
           ORDER BY position DESC, ordinal DESC LIMIT %(most)s""",
        known.bind(most=most),
    )


async def latest_about(known: Knowledge, mentions: Sequence[str], most: int) -> list[str]:
    return await known.db.column(
        """SELECT c.id FROM slots s JOIN claims c USING (slot) WHERE mention = ANY(%s)
           AND c.position + 0 <= %s AND content IS NOT NULL
           ORDER BY c.position DESC, ordinal DESC LIMIT %s""",
        [list(mentions), known.position, most],
    )


async def first_about(known: Knowledge, mentions: Sequence[str]) -> list[str]:
    """One for each mention."""
    return await known.db.column(
        """SELECT DISTINCT ON (mention) c.id FROM slots JOIN claims c USING (slot)
           WHERE mention = ANY(%s) AND content IS NOT NULL ORDER BY mention, c.position, ordinal""",
        [list(mentions)],
    )


async def not_rechecked(known: Knowledge, before: datetime) -> list[str]:
    """Claims that were stated before then and still hold, the latest 200."""
    return await known.db.column(
        """SELECT id FROM claims c
           WHERE cortex = %(cortex)s AND position <= %(position)s AND stated_at < %(before)s
           AND valid_to > %(now)s AND mode = 'stated' AND content IS NOT NULL AND NOT EXISTS (
               SELECT FROM links JOIN items ON items.id = dependent WHERE premise = c.id AND kind = 'recheck')
           ORDER BY stated_at DESC, id LIMIT 200""",
        known.bind(before=before, now=known.valid_at),
    )


async def quoting(known: Knowledge, signal: str, start: int, end: int) -> list[str]:
    return await known.db.column(
        """SELECT id FROM claims WHERE signal = %s AND span_start < %s AND span_end > %s
           AND position + 0 <= %s LIMIT 20""",
        [signal, end, start, known.position],
    )


async def built_on(known: Knowledge, claims: Iterable[str]) -> list[str]:
    """Those of them that something rests on."""
    sql = "SELECT DISTINCT premise FROM links WHERE premise = ANY(%s) AND position <= %s"
    return await known.db.column(sql, [list(claims), known.position])


async def overruled_among(known: Knowledge, claims: Iterable[str]) -> set[str]:
    sql = "SELECT loser FROM decisions WHERE loser = ANY(%s) AND position <= %s"
    return set(await known.db.column(sql, [list(claims), known.position]))


async def any_chosen_by_a_person(known: Knowledge, claims: Iterable[str]) -> bool:
    sql = "SELECT 1 FROM decisions WHERE winner = ANY(%s) AND made_by IN ('person', 'correction') LIMIT 1"
    return await known.db.exists(sql, [list(claims)])


async def corrected_twin(known: Knowledge, matter: Matter, claim: ClaimAsserted) -> str | None:
    """An earlier claim that said the same as this new one, and that has been corrected or retracted."""
    span = claim.span or (0, 0)
    corrected: str | None = await known.db.value(
        _CORRECTED,
        {
            "position": known.position,
            "slots": matter.slots,
            "start": claim.valid_from,
            "end": claim.valid_to or FOREVER,
            "signal": claim.signal,
            "span_start": span[0],
            "span_end": span[1],
            "value": next(iter(claim.readings.values())),
        },
    )
    return corrected


async def correction_of(known: Knowledge, claims: Iterable[str]) -> str | None:
    """A person's correction of one of these claims, unless it was retracted or erased."""
    found: str | None = await known.db.value(
        f"""SELECT c.id FROM decisions d JOIN claims c ON c.id = winner
            WHERE loser = ANY(%(ids)s) AND made_by = 'correction' AND d.position <= %(position)s
            AND NOT {RETRACTED} AND content IS NOT NULL LIMIT 1""",
        known.bind(ids=list(claims)),
    )
    return found


async def stated_at(known: Knowledge, claims: Iterable[str]) -> dict[str, datetime]:
    return await known.db.mapping(
        str, datetime, "SELECT id, stated_at FROM claims WHERE id = ANY(%s)", [list(claims)]
    )


async def corrected_by(known: Knowledge, claims: Iterable[str]) -> list[str]:
    """The claims that these corrections replaced, however many corrections ago."""
    return await known.db.column(
        """WITH RECURSIVE wrong(id) AS (
               SELECT loser FROM decisions WHERE winner = ANY(%s) AND made_by = 'correction'
               UNION SELECT loser FROM wrong JOIN decisions ON winner = wrong.id AND made_by = 'correction')
           SELECT id FROM wrong ORDER BY id""",
        [list(claims)],
    )
