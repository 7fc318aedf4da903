"""Documents' frames, and the readings that ticks have made of signals."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from aura.domain.events.documents import DocumentRead
from aura.domain.events.reality import ClaimContent
from aura.domain.knowledge.amendments import Term
from aura.domain.knowledge.frames import MIN_DOCUMENT_CHARACTERS, is_document, is_spoken
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.values import parse_value
from aura.store.knowledge import Knowledge
from aura.store.reality import RETRACTED
from aura.store.stored_json import StoredClaimContent

_LATEST = """
SELECT signal AS id, tick, mention AS about, origin, stated_at, frame AS content FROM documents d
WHERE {} AND frame IS NOT NULL AND position = (
    SELECT max(position) FROM documents WHERE signal = d.signal AND position <= %(position)s)
AND NOT EXISTS (SELECT FROM undone_signals u WHERE u.signal = d.signal AND u.position <= %(position)s)
ORDER BY position
"""
# When the signal was last put in line.
_QUEUED = "(SELECT max(position) FROM inbox WHERE about = s.id AND position <= %(position)s)"


@dataclass(frozen=True, slots=True)
class StoredText:
    id: str
    name: str
    origin: str
    text: str
    speaker: str | None
    thread: str | None
    thread_id: str | None
    occurred_at: datetime
    received_at: datetime
    sent_by: str
    echo: bool


@dataclass(frozen=True, slots=True)
class ReadingRow:
    """A claim that a tick or a person read in a signal, and that is neither retracted nor erased."""

    id: str
    signal: str
    position: int
    mention: str
    predicate: str
    value_hash: str
    origin_hash: str
    stated_at: datetime
    valid_from: datetime
    valid_to: datetime
    negated: bool
    mode: str
    span_start: int
    span_end: int
    revises: str | None
    provisional: bool
    settled: bool  # a person confirmed it or decided for it, or it has been corrected
    content: StoredClaimContent

    @property
    def term(self) -> Term:
        said = ClaimContent.model_validate(self.content)
        return Term(
            self.id,
            self.signal,
            self.span_start,
            self.span_end,
            next(iter(said.clauses), None),
            said.predicate,
            parse_value(said.value, said.type),
            Period(self.valid_from, self.valid_to),
            self.origin_hash,
            self.stated_at,
            self.mode == "inferred",
        )


class DecidedPair(NamedTuple):
    winner: str
    loser: str


class _SignalOpening(NamedTuple):
    id: str
    text: str
    speaker: str | None
    part: str | None


class _Rereading(NamedTuple):
    queued: int
    accepted: list[str]  # by the ticks that have read it since
    refused: list[str | None]  # the predicates of their refusals


async def stored_text(known: Knowledge, signal: str | None) -> StoredText | None:
    found = await known.db.all(
        StoredText,
        """SELECT id, name, origin, text, speaker, thread, thread_id, occurred_at, received_at, sent_by, echo
           FROM signals s WHERE id = %s AND text <> ''
           AND NOT EXISTS (SELECT FROM undone_signals WHERE signal = s.id)""",
        [signal],
    )
    return next(iter(found), None)


async def _documents(known: Knowledge, which: str, ids: Iterable[str]) -> dict[str, DocumentRead]:
    rows = await known.db.all(DocumentRead, _LATEST.format(which), known.bind(ids=list(ids)))
    return {row.id: row for row in rows}


async def of_signals(known: Knowledge, signals: Iterable[str]) -> dict[str, DocumentRead]:
    return await _documents(known, "signal = ANY(%(ids)s)", signals)


async def about(known: Knowledge, mentions: Iterable[str]) -> dict[str, DocumentRead]:
    """A contract and its addenda."""
    return await _documents(known, "about = ANY(%(ids)s)", mentions)


async def earlier_versions(known: Knowledge, signal: str, origin: str, day: datetime) -> int:
    """How many documents of this origin and date came before this one."""
    count: int = await known.db.value(
        """SELECT count(DISTINCT d.signal) FROM documents d JOIN signals s ON s.id = d.signal
           WHERE d.origin = %(origin)s AND stated_at >= %(day)s AND stated_at < %(day)s + interval '1 second'
           AND d.position <= %(position)s
           AND s.received_at < (SELECT received_at FROM signals WHERE id = %(signal)s)""",
        known.bind(origin=origin, day=day, signal=signal),
    )
    return count


async def unframed(known: Knowledge, signals: Sequence[str]) -> set[str]:
    """Those of the waiting signals that are documents, and whose frame has yet to be asked for."""
    rows = await known.db.tuples(
        _SignalOpening,
        f"""SELECT id, left(text, %(length)s), speaker, location ->> 'part'
            FROM signals s WHERE id = ANY(%(ids)s) AND action IS NULL AND text <> '' AND NOT EXISTS (
                SELECT FROM links l JOIN ticks t ON t.id = l.dependent
                WHERE l.premise = s.id AND t.prompt = 'document' AND l.position BETWEEN {_QUEUED}
                    AND %(position)s)""",
        known.bind(ids=list(signals), length=MIN_DOCUMENT_CHARACTERS),
    )
    return {
        signal for signal, opening, speaker, part in rows if is_document(opening, is_spoken(speaker, part))
    }


async def readings_of(known: Knowledge, signals: Iterable[str]) -> list[ReadingRow]:
    return await known.db.all(
        ReadingRow,
        f"""SELECT c.id, signal, c.position, mention, predicate, value_hash, origin_hash, stated_at,
                  valid_from, valid_to, negated, c.mode, span_start, span_end, revises, provisional, content,
                  confirmed IS NOT NULL OR EXISTS (
                      SELECT FROM decisions
                      WHERE winner = c.id AND made_by = 'person' OR loser = c.id AND made_by <> 'model'
                  ) AS settled
           FROM claims c JOIN slots USING (slot)
           WHERE signal = ANY(%(ids)s) AND (tick IS NOT NULL OR provisional AND confirmed IS NOT NULL)
           AND c.position + 0 <= %(position)s AND NOT {RETRACTED} AND content IS NOT NULL
           ORDER BY c.position, ordinal""",
        known.bind(ids=list(signals)),
    )


async def outdated_readings(
    known: Knowledge, signal: str, read_to: int, failed: Collection[str | None]
) -> list[str]:
    """Once a signal has been read anew to its end: its earlier readings that no tick has made again.

    A refusal is no such silence. `failed` has the predicates of this tick's, and None for one that names
    none.
    """
    rows = await known.db.tuples(
        _Rereading,
        f"""SELECT i.position, ARRAY(
                SELECT unnest(accepted) FROM links l JOIN ticks t ON t.id = l.dependent
                WHERE l.premise = s.id AND l.position >= i.position),
                ARRAY(SELECT predicate FROM refusals WHERE signal = s.id AND position > i.position)
            FROM signals s JOIN inbox i ON i.about = s.id AND i.position = {_QUEUED}
            WHERE s.id = %(id)s AND s.length <= %(end)s AND i.first_cursor = 0 AND i.position > s.position""",
        known.bind(id=signal, end=read_to),
    )
    return [
        each.id
        for queued, again, refused in rows
        for each in await readings_of(known, [signal])
        if each.position < queued
        and each.id not in again
        and not (each.settled or each.revises)
        and {None, each.predicate}.isdisjoint([*failed, *refused])
    ]


async def is_withdrawn(known: Knowledge, claim: str) -> bool:
    sql = "SELECT 1 FROM claims WHERE id = %(id)s AND withdrawn AND retracted <= %(position)s"
    return bool(await known.db.value(sql, known.bind(id=claim)))


async def decided_against(known: Knowledge, losers: Iterable[str]) -> set[DecidedPair]:
    return set(
        await known.db.tuples(
            DecidedPair, "SELECT winner, loser FROM decisions WHERE loser = ANY(%s)", [list(losers)]
        )
    )


async def texts_of_file(known: Knowledge, file: str) -> list[str]:
    """The signals of a file that are prose, and not a table's rows."""
    return await known.db.column(
        """SELECT id FROM signals s WHERE cortex = %(cortex)s AND text <> '' AND NOT echo AND id IN (
               SELECT id FROM signals WHERE file = %(file)s UNION SELECT signal FROM repeats
                   WHERE file = %(file)s)
           AND NOT EXISTS (SELECT FROM claims WHERE signal = s.id AND tick IS NULL) ORDER BY position,
               received_at""",
        known.bind(file=file),
    )
