"""Parts of signals' texts."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from aura.domain.events.mind import Delivery
from aura.store.knowledge import Knowledge


class Said(NamedTuple):
    who: str
    occurred_at: datetime
    text: str


class SignalHeading(NamedTuple):
    name: str
    origin: str
    speaker: str | None
    occurred_at: datetime


class QuoteStart(NamedTuple):
    signal: str | None
    start: int


class SignalStretch(NamedTuple):
    signal: str
    name: str
    origin: str
    speaker: str | None
    thread: str | None
    thread_id: str | None
    action: str | None
    occurred_at: datetime
    length: int
    opening: str
    text: str


class PassageRow(NamedTuple):
    number: int
    id: str
    signal: str
    text: str
    speaker: str
    said_at: datetime


async def said(known: Knowledge, signal: str, start: int | None, most: int) -> Said | None:
    """The passage that starts there or, with no start, the first `most` characters."""
    return await known.db.first(
        Said,
        """SELECT coalesce(speaker, origin) AS who, occurred_at,
                  CASE WHEN %(start)s::int IS NULL THEN left(text, %(most)s)
                  ELSE (SELECT text FROM passages WHERE signal = id AND start = %(start)s) END AS text
           FROM signals WHERE id = %(signal)s AND text IS NOT NULL""",
        {"signal": signal, "start": start, "most": most},
    )


async def heading(known: Knowledge, signal: str) -> SignalHeading:
    (found,) = await known.db.all(
        SignalHeading, "SELECT name, origin, speaker, occurred_at FROM signals WHERE id = %s", [signal]
    )
    return found


async def stretch(known: Knowledge, delivery: Delivery) -> SignalStretch | None:
    return await known.db.first(
        SignalStretch,
        """SELECT id AS signal, name, origin, speaker, thread, thread_id, action,
                  coalesce((SELECT stated_at FROM documents WHERE signal = id AND position <= %(position)s
                            ORDER BY position DESC LIMIT 1), occurred_at) AS occurred_at, length,
                  left(text, 120) AS opening, substr(text, %(start)s + 1, %(end)s - %(start)s) AS text
           FROM signals WHERE id = %(id)s AND text IS NOT NULL""",
        known.bind(**delivery.model_dump()),
    )


async def quoted_by(known: Knowledge, claim: str) -> QuoteStart | None:
    sql = "SELECT signal, coalesce(span_start, 0) AS start FROM claims WHERE id = %s"
    return await known.db.first(QuoteStart, sql, [claim])


async def starts_from(known: Knowledge, signal: str | None, offset: int, most: int) -> list[int]:
    """Of the passage that holds the offset, and those after it."""
    return await known.db.column(
        """(SELECT start FROM passages WHERE signal = %(signal)s
            ORDER BY start > %(offset)s, abs(start - %(offset)s) LIMIT 1)
           UNION ALL
           (SELECT start FROM passages WHERE signal = %(signal)s AND start > %(offset)s
            ORDER BY start LIMIT %(more)s)""",
        {"signal": signal, "offset": offset, "more": most - 1},
    )


async def numbered(known: Knowledge, numbers: Sequence[int]) -> dict[int, PassageRow]:
    if not numbers:
        return {}
    found = await known.db.all(
        PassageRow,
        """SELECT number, signal || ':' || start AS id, s.name AS signal, p.text, p.speaker, said_at
           FROM passages p, LATERAL (SELECT name FROM signals WHERE id = p.signal OFFSET 0) s
           WHERE p.cortex = %s AND number = ANY(%s::int[])""",
        [known.cortex, list(numbers)],
    )
    return {each.number: each for each in found}


async def signals_with(known: Knowledge, passage: str) -> list[str]:
    """The passage's signal, or none if there is no such passage."""
    signal, _, start = passage.partition(":")
    sql = "SELECT signal FROM passages WHERE signal = %s AND start::text = %s AND cortex = %s"
    return await known.db.column(sql, [signal, start, known.cortex])
