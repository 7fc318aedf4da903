"""Which cortexes have written on a topic of the log."""

from aura.store.database import Database


async def cortexes_with(db: Database, topic: str) -> list[str]:
    return await db.column("SELECT DISTINCT cortex FROM commits WHERE topic = %s ORDER BY 1", [topic])
