"""The files that were taken in, and where in one a thing was said."""

from bisect import bisect_right
from typing import Any, NamedTuple

from aura.api import Counted, Failure, File, Notice, Place
from aura.errors import NotFound
from aura.language.spelling import folded
from aura.store.knowledge import Knowledge
from aura.store.queries.paging import Slice
from aura.store.queries.refusals import OPEN

# Whether the lines of signal `s` are those of its file. A row's or a payment's text is composed.
IS_TEXT_FILE = """s.location ->> 'line' IS NOT NULL AND starts_with(s.name, 'file-')
    AND coalesce(s.location ->> 'part', s.location ->> 'name') !~* '[.](jsonl?|ndjson)$'"""

_FILES = f"""
SELECT id, coalesce(i.name, f.name) AS name, size, sha256, sent_by, f.position, key IS NULL AS erased,
       (SELECT recorded_at FROM commits WHERE (cortex, position) = (f.cortex, f.position)) AS recorded_at,
       (SELECT count(*) FROM signals s JOIN refusals r ON r.signal = s.id WHERE s.file = f.id
           AND {OPEN}) AS refused,
       CASE WHEN undone <= %(position)s THEN 'undone'
            WHEN i.file IS NULL AND EXISTS (SELECT FROM file_reads WHERE file = f.id) THEN 'read'
            WHEN i.file IS NULL THEN 'partial'
            WHEN ended IS NULL OR ended > %(position)s THEN 'unfinished'
            WHEN coalesce(failures, 0) = 0 THEN 'read'
            WHEN new + known > 0 THEN 'partial' ELSE 'failed' END AS state,
       greatest(1, (SELECT count(DISTINCT file) FROM imports
                    WHERE series = i.series AND position <= i.position)) AS version,
       format, coalesce(new, 0) AS new, coalesce(known, 0) AS known, coalesce(claims, 0) AS claims,
       coalesce(failures, 0) AS failures,
       jsonb_path_query_array(coalesce(failed, '[]'), %(listed)s::jsonpath) AS failed,
       jsonb_path_query_array(coalesce(notices, '[]'), %(listed)s::jsonpath) AS notices,
       unread.waiting, unread.parked
FROM files f
LEFT JOIN LATERAL (SELECT * FROM imports WHERE file = f.id AND position <= %(position)s
                   ORDER BY position DESC LIMIT 1) i ON true,
jsonb_to_record(CASE WHEN ended <= %(position)s THEN counts || coalesce(outcome, '{{}}') ELSE '{{}}' END)
    AS r(new int, known int, claims int, failures int, format text, failed jsonb, notices jsonb),
LATERAL (SELECT count(*) FILTER (WHERE (b.parked <= %(position)s) IS NOT TRUE) AS waiting,
                count(*) FILTER (WHERE b.parked <= %(position)s) AS parked
         FROM signals s JOIN inbox b ON b.id = s.id
         WHERE s.file = f.id AND b.position <= %(position)s AND (b.done <= %(position)s) IS NOT TRUE) unread
WHERE f.cortex = %(cortex)s AND f.position <= %(position)s
"""
_FIRST_LISTED, _ALL_LISTED = "$[0 to 99]", "$[*]"  # of a file's failures and notices
_NAMED = """(%(name)s = '' OR EXISTS (SELECT FROM imports WHERE file = f.id
    AND strpos(translate(lower(name), 'ё', 'е'), %(name)s) > 0))"""


class StoredOriginal(NamedTuple):
    name: str
    key: str
    parts: list[str]


def place_of(stored: dict[str, Any] | None, offset: int | None, lines_above: int) -> Place | None:
    """Of a quote that starts at `offset` in its signal."""
    if stored is None:
        return None
    page = bisect_right(stored["pages"], offset) if "pages" in stored and offset is not None else None
    line = stored["line"] + lines_above if "line" in stored else None
    return Place.model_validate(
        stored | {"line": line, "page": page, "ocr": page in stored.get("ocr_pages", ())}
    )


async def count(known: Knowledge, name: str = "") -> int:
    sql = f"SELECT count(*) FROM files f WHERE cortex = %(cortex)s AND position <= %(position)s AND {_NAMED}"
    return int(await known.db.value(sql, known.bind(name=folded(name.strip()))))


async def files(known: Knowledge, part: Slice, latest_first: bool = False, name: str = "") -> Counted[File]:
    order = f"ORDER BY f.position {'DESC' * latest_first}, id OFFSET %(offset)s LIMIT %(limit)s"
    bound = known.bind(listed=_FIRST_LISTED, name=folded(name.strip()), **part.bind())
    found = await known.db.all(File, f"{_FILES} AND {_NAMED} {order}", bound)
    return part.counted(found, known.position, await count(known, name))


async def require_file(known: Knowledge, id: str) -> None:
    if not await known.db.value("SELECT 1 FROM files WHERE id = %s AND cortex = %s", [id, known.cortex]):
        raise NotFound(f"there is no file {id[:80]!a} in cortex {known.cortex}; `aura files` lists them")


async def file(known: Knowledge, id: str, listed: str = _FIRST_LISTED) -> File:
    await require_file(known, id)
    if not (
        found := await known.db.first(File, f"{_FILES} AND id = %(id)s", known.bind(id=id, listed=listed))
    ):
        raise NotFound(f"file {id} came later than that")
    return found


async def failures(known: Knowledge, id: str, part: Slice) -> Counted[Failure]:
    recorded = (await file(known, id, _ALL_LISTED)).failed
    return part.counted(recorded[part.offset :], known.position, len(recorded))


async def notices(known: Knowledge, id: str, part: Slice) -> Counted[Notice]:
    recorded = (await file(known, id, _ALL_LISTED)).notices
    return part.counted(recorded[part.offset :], known.position, len(recorded))


async def original(known: Knowledge, id: str) -> StoredOriginal:
    await require_file(known, id)
    sql = "SELECT name, key, parts FROM files WHERE id = %s AND key IS NOT NULL"
    if not (found := await known.db.first(StoredOriginal, sql, [id])):
        raise NotFound(f"the original of {id} was destroyed, because something in it was erased")
    return found
