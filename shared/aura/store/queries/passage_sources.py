"""Where passages come from, and whether what was read in them is disputed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from aura.store.knowledge import Knowledge
from aura.store.queries.files import IS_TEXT_FILE

_SOURCES = f"""
SELECT asked.id, p.start, s.origin, s.sent_by, s.location,
       CASE WHEN {IS_TEXT_FILE} THEN p.start - length(replace(left(s.text, p.start), chr(10), ''))
       END AS lines_above,
       EXISTS (SELECT FROM disputes
               WHERE opened <= %(position)s AND coalesce(closed > %(position)s, true) AND claims && ARRAY(
                   SELECT id FROM claims WHERE signal = p.signal AND (span_start IS NULL
                       OR (span_start < p.start + length(p.text) AND span_end > p.start)))
              ) AS disputed
FROM unnest(%(ids)s::text[]) asked(id),
     LATERAL (SELECT * FROM passages WHERE signal = split_part(asked.id, ':', 1)
              AND start = split_part(asked.id, ':', 2)::int OFFSET 0) p,
     LATERAL (SELECT * FROM signals WHERE id = p.signal AND origin IS NOT NULL OFFSET 0) s
"""


class PassageSource(NamedTuple):
    id: str
    start: int
    origin: str
    sent_by: str
    location: dict[str, Any] | None
    lines_above: int | None  # in a text file
    disputed: bool  # a claim that quotes it is in an open contradiction


async def passage_sources(known: Knowledge, ids: Sequence[str]) -> dict[str, PassageSource]:
    rows = await known.db.all(PassageSource, _SOURCES, known.bind(ids=list(ids))) if ids else []
    return {each.id: each for each in rows}
