"""The messages of a thread, and the notes that stand in for them."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.store.knowledge import Knowledge
from aura.store.queries.signals import signal_id

_UNREPLACED = """NOT EXISTS (
    SELECT FROM links JOIN items note ON note.id = dependent
    WHERE premise = s.id AND relation = 'replaces' AND links.position <= %(position)s
    AND note.text IS NOT NULL
    AND (coalesce(note.closed > %(position)s, true) OR note.outcome = 'replaced'))"""


class Replaceable(NamedTuple):
    id: str
    thread_id: str | None
    sources: list[str]


async def notes(known: Knowledge, thread: str) -> list[str]:
    return await known.db.column(
        """SELECT id FROM items WHERE thread = %(thread)s AND position <= %(position)s
               AND coalesce(closed > %(position)s, true) ORDER BY position DESC, id LIMIT 10""",
        known.bind(thread=thread),
    )


async def messages_before(known: Knowledge, thread: str, first: str | None, most: int) -> list[str]:
    """Those that no note stands in for, the newest first. A parked one would sink each later tick too."""
    return await known.db.column(
        f"""SELECT id FROM (
                    SELECT * FROM signals WHERE thread_id = %(thread)s AND text <> ''
                    AND position <= coalesce((SELECT position FROM signals
                    WHERE id = %(first)s), %(position)s)
                    AND received_at < coalesce((SELECT received_at FROM signals
                    WHERE id = %(first)s), 'infinity')
                    ORDER BY position DESC, received_at DESC LIMIT 200) s
                WHERE NOT EXISTS (SELECT FROM inbox WHERE id = s.id AND parked <= %(position)s)
                AND {_UNREPLACED} ORDER BY position DESC, received_at DESC LIMIT %(most)s""",
        known.bind(thread=thread, first=first, most=most),
    )


async def longest(known: Knowledge, least: int) -> list[str]:
    """The one thread with the most messages that no note stands in for, if it has at least so many."""
    return await known.db.column(
        f"""SELECT thread_id FROM signals s WHERE cortex = %(cortex)s AND position <= %(position)s
            AND thread_id IS NOT NULL AND text <> '' AND {_UNREPLACED}
            GROUP BY 1 HAVING count(*) >= %(long)s ORDER BY count(*) DESC, 1 LIMIT 1""",
        known.bind(long=least),
    )


async def among(known: Knowledge, signals: Sequence[str], threads: Sequence[str]) -> list[str]:
    sql = "SELECT id FROM signals WHERE id = ANY(%s) AND thread_id = ANY(%s)"
    return await known.db.column(sql, [list(signals), list(threads)])


async def replaceable(known: Knowledge, cited_id: str) -> Replaceable | None:
    """A signal or an open note, which a new note may stand in for."""
    return await known.db.first(
        Replaceable,
        """SELECT id, thread_id, ARRAY[id] AS sources FROM signals
               WHERE id = %(signal)s AND name IS NOT NULL
               UNION ALL
               SELECT id, thread, sources FROM items
               WHERE id = %(id)s AND cortex = %(cortex)s AND kind = 'note'
               AND position <= %(position)s AND coalesce(closed > %(position)s, true) AND text IS NOT NULL""",
        known.bind(signal=await signal_id(known, cited_id), id=cited_id),
    )
