"""The audit journal by partition, for the outbound streams."""

from aura.api import AuditEntry
from aura.store.database import Database

_UNPUBLISHED = """
SELECT position, recorded_at, cortex, name, items FROM journal
WHERE partition = %(partition)s AND position = ANY(ARRAY(
    SELECT DISTINCT position FROM journal WHERE partition = %(partition)s AND position > %(after)s
    ORDER BY position LIMIT %(most)s))
ORDER BY position, ordinal
"""


async def checkpoints(db: Database) -> dict[int, int]:
    """How far each partition has been folded."""
    return dict(await db.rows("SELECT partition, position FROM checkpoints"))


async def ends(db: Database) -> dict[int, int]:
    """The last position in each partition's journal."""
    last = "SELECT coalesce(max(position), 0) FROM journal WHERE partition = c.partition"
    return dict(await db.rows(f"SELECT partition, ({last}) FROM checkpoints c"))


async def entries_after(db: Database, partition: int, after: int, commits: int) -> list[AuditEntry]:
    return await db.all(AuditEntry, _UNPUBLISHED, {"partition": partition, "after": after, "most": commits})
