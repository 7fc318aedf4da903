"""The files that were taken in, and where in one a thing was said."""

from bisect import bisect_right
from typing import Any

from aura.api import File, Page, Place
from aura.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.refusals import OPEN

_FILES = f"""
SELECT id, name, size, sha256, sent_by, position, key IS NULL AS erased,
       (SELECT recorded_at FROM commits WHERE position = f.position) AS recorded_at,
       (SELECT count(*) FROM signals s JOIN refusals r ON r.signal = s.id WHERE s.file = f.id
           AND {OPEN}) AS refused
FROM files f WHERE cortex = %(cortex)s AND position <= %(position)s
"""


def place_of(stored: dict[str, Any] | None, offset: int | None) -> Place | None:
    if stored is None:
        return None
    page = bisect_right(stored["pages"], offset) if "pages" in stored and offset is not None else None
    return Place.model_validate(stored | {"page": page})


async def files(known: Knowledge, part: Slice) -> Page[File]:
    sql = f"{_FILES} ORDER BY position, id OFFSET %(offset)s LIMIT %(limit)s"
    return part.page(await known.db.all(File, sql, known.bind(**part.bind())), known.position)


async def require_file(known: Knowledge, id: str) -> None:
    if not await known.db.value("SELECT 1 FROM files WHERE id = %s AND cortex = %s", [id, known.cortex]):
        raise NotFound(f"there is no file {id[:80]!a} in cortex {known.cortex}; `aura files` lists them")


async def original(known: Knowledge, id: str) -> tuple[str, str, list[str]]:
    """Its name, key and parts."""
    await require_file(known, id)
    found = await known.db.rows("SELECT name, key, parts FROM files WHERE id = %s", [id])
    if found[0][1] is None:
        raise NotFound(f"the original of {id} was destroyed, because something in it was erased")
    return found[0]
