"""The audit journal by partition, for the outbound streams."""

from typing import NamedTuple

from aura.api import AuditEntry
from aura.store.database import Database

_UNPUBLISHED = """
SELECT position - shift AS sequence, position, recorded_at, cortex, name, items FROM journal
WHERE partition = %(partition)s AND position - shift = ANY(ARRAY(
    SELECT DISTINCT position - shift FROM journal WHERE partition = %(partition)s
    AND position - shift > %(after)s ORDER BY 1 LIMIT %(most)s))
ORDER BY 1, ordinal
"""


class Unpublished(AuditEntry):
    sequence: int


class PartitionState(NamedTuple):
    partition: int
    position: int
    stopped: str | None  # why the projector has stopped on it


async def checkpoints(db: Database) -> dict[int, int]:
    """How far each partition has been folded."""
    return await db.mapping(int, int, "SELECT partition, position FROM checkpoints")


async def ends(db: Database) -> dict[int, int]:
    """The last sequence in each partition's journal."""
    last = "SELECT coalesce(max(position - shift), 0) FROM journal WHERE partition = c.partition"
    return await db.mapping(int, int, f"SELECT partition, ({last}) FROM checkpoints c")


async def entries_after(db: Database, partition: int, after: int, commits: int) -> list[Unpublished]:
    return await db.all(Unpublished, _UNPUBLISHED, {"partition": partition, "after": after, "most": commits})
