"""Pairs of mentions whose names look alike. A name is compared only with its alphabetical neighbours."""

from collections.abc import Collection

from aura.store.database import Database
from aura.store.fold.batch import listed

LEAST_SIMILARITY = 0.5
NEIGHBOURS = 8  # on each side
MOST_PAIRS = 4  # for each mention

_NEAR = f"""(
    SELECT id, likeness FROM mentions WHERE block = m.block AND cortex = m.cortex
    AND (likeness, id) {{side}} (m.likeness, m.id) AND (position + 0, id) < (m.position, m.id)
    ORDER BY likeness {{order}}, id {{order}} LIMIT {NEIGHBOURS})"""

_PAIR = f"""
INSERT INTO look_alikes (mention, earlier, cortex, position, similarity)
SELECT m.id, best.id, m.cortex, m.position, best.similarity FROM unnest(%s::text[]) own(id),
LATERAL (SELECT * FROM mentions WHERE id = own.id OFFSET 0) m, LATERAL (
    SELECT id, CASE WHEN likeness = m.likeness THEN 1 ELSE similarity(likeness, m.likeness) END AS similarity
    FROM ({_NEAR.format(side="<", order="DESC")} UNION ALL {_NEAR.format(side=">", order="")}) near
    ORDER BY 2 DESC, 1 LIMIT {MOST_PAIRS}) best
WHERE best.similarity >= {LEAST_SIMILARITY}
"""


async def pair(db: Database, mentions: Collection[str]) -> None:
    if mentions:
        await db.run(_PAIR, [listed(mentions)])


async def in_blocks_of(db: Database, mentions: Collection[str]) -> set[str]:
    """Those whose pairs may change when these gain or lose a name."""
    sql = """SELECT m.id FROM (SELECT DISTINCT block, cortex FROM mentions WHERE id = ANY(%s)) own
             JOIN mentions m USING (block, cortex)"""
    return set(await db.column(sql, [list(mentions)]))


async def pair_again(db: Database, mentions: Collection[str]) -> None:
    await db.run("DELETE FROM look_alikes WHERE mention = ANY(%s)", [list(mentions)])
    await pair(db, mentions)
