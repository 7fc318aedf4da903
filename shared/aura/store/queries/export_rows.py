"""What an export needs from the projections: which commits count, and what has been erased."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from aura.domain.events import Event
from aura.store.knowledge import Knowledge
from aura.store.queries.files import StoredOriginal


class ChainLink(NamedTuple):
    position: int
    recorded_at: datetime
    chain: str


async def links_after(known: Knowledge, after: int, most: int) -> list[ChainLink]:
    return await known.db.tuples(
        ChainLink,
        """SELECT position, recorded_at, chain FROM commits WHERE cortex = %(cortex)s
           AND position > %(after)s AND position <= %(position)s ORDER BY position LIMIT %(most)s""",
        known.bind(after=after, most=most),
    )


async def less_erased(known: Knowledge, events: Sequence[Event]) -> list[Event]:
    """A process may still hold a key that the store has destroyed."""
    sources = list({source for each in events if each.content for source in each.sources})
    erased = set(await known.db.column("SELECT signal FROM erasures WHERE signal = ANY(%s)", [sources]))
    return [
        each if erased.isdisjoint(each.sources) else each.model_copy(update={"content": None})
        for each in events
    ]


async def original_if_kept(known: Knowledge, file: str) -> StoredOriginal | None:
    return await known.db.first(
        StoredOriginal, "SELECT name, key, parts FROM files WHERE id = %s AND key IS NOT NULL", [file]
    )
