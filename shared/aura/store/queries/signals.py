"""Signals, and the input that was refused."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aura import tracing
from aura.api import Page, Rejection, Signal
from aura.domain.knowledge.origins import origin_label
from aura.errors import NotFound
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.refusals import OPEN

# Of the signal `s`.
READING_STATE = """
    SELECT position, CASE WHEN state = 'undone' AND done <= %(position)s THEN 'stored'
                          WHEN parked <= %(position)s THEN 'parked'
                          WHEN done <= %(position)s THEN 'interpreted' ELSE 'waiting' END AS status
    FROM inbox WHERE about = s.id AND position <= %(position)s ORDER BY position DESC LIMIT 1"""
_NO_CAUSE = "its worker stopped at each try; see its log"
_SIGNALS = f"""
SELECT coalesce(s.name, %(asked)s, s.id) AS id, s.position, s.occurred_at, s.sent_by, s.origin, s.thread,
       s.speaker, s.text, s.metadata, s.location AS place,
       (SELECT recorded_at FROM commits WHERE (cortex, position) = (s.cortex, s.position)) AS recorded_at,
       CASE WHEN s.name IS NULL THEN 'erased' ELSE coalesce(i.status, 'stored') END AS status,
       ARRAY(SELECT id FROM claims WHERE signal = s.id AND position + 0 <= %(position)s
             AND content IS NOT NULL ORDER BY position, ordinal) AS claims,
       (SELECT count(*) FROM refusals r WHERE signal = s.id AND {OPEN}) AS refused,
       (SELECT frame - 'spans' - 'origin' FROM documents WHERE signal = s.id AND position <= %(position)s
        ORDER BY position DESC LIMIT 1) AS document,
       coalesce((SELECT reason FROM remarks
                 WHERE about = s.id AND event = 'tick.failed' AND i.status <> 'interpreted'
                   AND position BETWEEN i.position AND %(position)s ORDER BY position DESC LIMIT 1),
                CASE WHEN i.status = 'parked' THEN '{_NO_CAUSE}' END) AS cause
FROM signals s LEFT JOIN LATERAL ({READING_STATE}) i ON true
WHERE s.position <= %(position)s AND
"""


class EarlierMessage(NamedTuple):
    id: str
    opening: str


class SignalSender(NamedTuple):
    id: str
    origin: str
    sent_by: str


async def signal_id(known: Knowledge, name: str) -> str | None:
    """A signal goes by the id that its sender gave it, and by the opaque one in the audit stream."""
    found: str | None = await known.db.value(
        """SELECT id FROM signals WHERE id = ANY(ARRAY[%(hashed)s, %(name)s]) AND cortex || '' = %(cortex)s
           AND position <= %(position)s ORDER BY id = %(name)s LIMIT 1""",
        known.bind(hashed=known.namer.signal(name), name=name),
    )
    return found


async def require_signal(known: Knowledge, name: str) -> str:
    found = await signal_id(known, name)
    if found is None:
        raise NotFound(f"there is no signal {name[:200]!r} in cortex {known.cortex}")
    return found


async def signal(known: Knowledge, name: str) -> Signal:
    found = await require_signal(known, name)
    rows = await known.db.all(Signal, f"{_SIGNALS} s.id = %(id)s", known.bind(id=found, asked=name))
    return _labelled(rows[0])


def _labelled(found: Signal) -> Signal:
    found.origin_label = found.origin and origin_label(
        found.origin, found.speaker, found.place, found.sent_by
    )
    return found


async def signals(known: Knowledge, status: str | None, part: Slice) -> Page[Signal]:
    rows = await known.db.all(
        Signal,
        f"""SELECT * FROM ({_SIGNALS} s.cortex = %(cortex)s ORDER BY s.position, s.received_at, s.id) each
            WHERE status = coalesce(%(status)s, status) OFFSET %(offset)s LIMIT %(limit)s""",
        known.bind(asked=None, status=status, **part.bind()),
    )
    return part.page(list(map(_labelled, rows)), known.position)


async def earlier_in_thread(known: Knowledge, signal: str, thread: str, most: int) -> list[EarlierMessage]:
    """The ids and the beginnings of the messages before this one, the latest first."""
    return await known.db.tuples(
        EarlierMessage,
        """SELECT id, left(text, 2000) FROM signals s, (SELECT position, received_at FROM signals
            WHERE id = %(id)s) own
           WHERE thread_id = %(thread)s AND text <> '' AND s.position <= own.position
               AND s.received_at < own.received_at
           ORDER BY s.position DESC, s.received_at DESC LIMIT %(most)s""",
        {"id": signal, "thread": thread, "most": most},
    )


async def senders(known: Knowledge, ids: Iterable[str]) -> list[SignalSender]:
    """The origin and the sender of each of these signals."""
    return await known.db.tuples(
        SignalSender,
        "SELECT id, origin, sent_by FROM signals WHERE id = ANY(%s) AND origin IS NOT NULL",
        [list(ids)],
    )


async def rejections(known: Knowledge, part: Slice) -> Page[Rejection]:
    rows = await known.db.all(
        Rejection,
        """SELECT id, position, cause, detail, body FROM rejections WHERE cortex = %(cortex)s
           AND position <= %(position)s ORDER BY position, id OFFSET %(offset)s LIMIT %(limit)s""",
        known.bind(**part.bind()),
    )
    return part.page(rows, known.position)


async def traces_of(known: Knowledge, ids: Iterable[str]) -> list[str]:
    """Of these signals or actions, the latest first."""
    if not tracing.is_on():
        return []
    return await known.db.column(
        """SELECT trace FROM (SELECT trace, position FROM signals WHERE id = ANY(%(ids)s)
                              UNION SELECT trace, position FROM actions WHERE id = ANY(%(ids)s)) caused
           ORDER BY position DESC LIMIT 32""",
        {"ids": list(ids)},
    )


class FirstCopy(NamedTuple):
    id: str
    digest: str
    position: int


async def first_copies(db: Database, ids: Sequence[str]) -> list[FirstCopy]:
    return await db.all(FirstCopy, "SELECT id, digest, position FROM signals WHERE id = ANY(%s)", [list(ids)])
