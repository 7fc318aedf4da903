"""What an import asks about earlier ones."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from aura.domain.events.files import TableExported
from aura.store.database import Database

# A person's correction supersedes, and is not the table's word.
_SAID = """
SELECT n - 1 AS place, readings, valid_from, valid_to, signal, id
FROM unnest(%(slots)s::bigint[], %(starts)s::timestamptz[]) WITH ORDINALITY asked(slot, start, n), LATERAL (
    SELECT * FROM claims WHERE slot = asked.slot AND origin_hash = %(origin)s AND stated_at <= %(at)s
    AND supersedes IS NULL AND NOT negated AND {}) said
"""
_ON_THE_DAY = "valid_from = start"
_IN_FORCE = "(NOT undated OR valid_to > %(at)s)"
_LAST = " ORDER BY valid_from DESC, stated_at DESC FETCH FIRST ROW WITH TIES"


class Original(NamedTuple):
    id: str
    size: int
    key: str
    parts: list[str]


class CellClaim(NamedTuple):
    place: int  # among the cells that were asked about
    readings: dict[str, str]
    valid_from: datetime
    valid_to: datetime
    signal: str | None
    id: str


async def items_read(db: Database, ways: Sequence[str]) -> int:
    """How many items a file gave, if it has been read whole in one of these ways."""
    return await db.value("SELECT items FROM file_reads WHERE way = ANY(%s)", [list(ways)]) or 0


async def is_stored(db: Database, file: str) -> bool:
    return await db.exists("SELECT 1 FROM files WHERE id = %s", [file])


async def unnoted_repeats(db: Database, file: str, signals: Iterable[str]) -> list[str]:
    """The signals that are not yet known to be in this file."""
    return await db.column(
        """SELECT signal FROM unnest(%(ids)s::text[]) asked(signal)
               WHERE (SELECT file FROM signals WHERE id = asked.signal) IS DISTINCT FROM %(file)s
               AND NOT EXISTS (
                   SELECT FROM repeats WHERE signal = asked.signal AND file = %(file)s OFFSET 0)""",
        {"ids": sorted(signals), "file": file},
    )


async def repeats_an_erased_signal(db: Database, file: str) -> bool:
    return await db.exists(
        """SELECT 1 FROM erasures e JOIN repeats USING (signal) WHERE file = %(file)s
               AND NOT EXISTS (SELECT FROM erasures WHERE signal = %(file)s) LIMIT 1""",
        {"file": file},
    )


async def searchable_originals(db: Database, cortex: str, without: Sequence[str]) -> list[Original]:
    """The smallest first."""
    return await db.all(
        Original,
        """SELECT id, size, key, parts FROM files WHERE cortex = %s AND key IS NOT NULL
           AND id <> ALL(%s::text[]) AND name NOT ILIKE '%%.pdf' ORDER BY size, id""",
        [cortex, list(without)],
    )


async def similar_exports(db: Database, cortex: str, columns: str, series: str) -> list[TableExported]:
    return await db.all(
        TableExported,
        """SELECT id, at, "table", columns, series, origin, part, file_name, path FROM exports
           WHERE cortex = %(cortex)s AND "table" IN (SELECT "table" FROM exports
               WHERE cortex = %(cortex)s AND (columns = %(columns)s OR series = %(series)s)) ORDER BY at""",
        {"cortex": cortex, "columns": columns, "series": series},
    )


async def cell_claims(
    db: Database,
    export: TableExported,
    cells: Sequence[tuple[int, datetime | None]],
    on_the_day: bool,
    many: bool,
) -> list[CellClaim]:
    """What the export's origin has said of each slot: from the same start, or else still in force."""
    return await db.all(
        CellClaim,
        _SAID.format((_ON_THE_DAY if on_the_day else _IN_FORCE) + _LAST * (not many)),
        {
            "slots": [slot for slot, _ in cells],
            "starts": [start for _, start in cells],
            "origin": export.origin,
            "at": export.at,
        },
    )
