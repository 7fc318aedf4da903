"""The audit journal by partition, for the outbound streams."""

from typing import NamedTuple

from aura.api import AuditEntry
from aura.store.database import Database

_UNPUBLISHED = """
SELECT position, recorded_at, cortex, name, items FROM journal
WHERE partition = %(partition)s AND position = ANY(ARRAY(
    SELECT DISTINCT position FROM journal WHERE partition = %(partition)s AND position > %(after)s
    ORDER BY position LIMIT %(most)s))
ORDER BY position, ordinal
"""


class PartitionState(NamedTuple):
    partition: int
    position: int
    stopped: str | None  # why the projector has stopped on it


async def checkpoints(db: Database) -> dict[int, int]:
    """How far each partition has been folded."""
    return await db.mapping(int, int, "SELECT partition, position FROM checkpoints")


async def ends(db: Database) -> dict[int, int]:
    """The last position in each partition's journal."""
    last = "SELECT coalesce(max(position), 0) FROM journal WHERE partition = c.partition"
    return await db.mapping(int, int, f"SELECT partition, ({last}) FROM checkpoints c")


async def entries_after(db: Database, partition: int, after: int, commits: int) -> list[AuditEntry]:
    return await db.all(AuditEntry, _UNPUBLISHED, {"partition": partition, "after": after, "most": commits})
