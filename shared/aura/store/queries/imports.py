"""What an import asks about earlier ones."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from aura.domain.events.files import TableExported
from aura.domain.files import RememberedTable
from aura.store.database import Database

MAX_REMEMBERED_TABLES = 500

# A person's correction supersedes, and is not the table's word.
_SAID = """
SELECT n - 1 AS place, readings, valid_from, valid_to, signal, id
FROM unnest(%(slots)s::bigint[], %(starts)s::timestamptz[]) WITH ORDINALITY asked(slot, start, n), LATERAL (
    SELECT * FROM claims WHERE slot = asked.slot AND origin_hash = %(origin)s AND stated_at <= %(at)s
    AND supersedes IS NULL AND NOT negated
    AND NOT EXISTS (SELECT FROM undone_signals u WHERE u.signal = claims.signal OFFSET 0) AND {}) said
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


async def remembered_tables(db: Database, cortex: str) -> list[RememberedTable]:
    """The latest first. An import that was undone may have had the wrong day order or decimal mark."""
    found = await db.column(
        """SELECT CASE WHEN undone THEN mapping #- '{map,date_order}' #- '{map,decimal}' ELSE mapping END
           FROM (SELECT DISTINCT ON (columns) * FROM mappings WHERE cortex = %s AND mapping IS NOT NULL
                 ORDER BY columns, undone, position DESC) latest ORDER BY position DESC LIMIT %s""",
        [cortex, MAX_REMEMBERED_TABLES],
    )
    return [RememberedTable.model_validate(each) for each in found]


async def addresses_of(db: Database, cortex: str, name: str) -> list[str]:
    """Up to two of those under which files of this name came."""
    return await db.column(
        "SELECT DISTINCT address FROM imports WHERE cortex = %s AND name = %s LIMIT 2", [cortex, name]
    )


async def undone_among(db: Database, signals: Iterable[str]) -> set[str]:
    return set(await db.column("SELECT signal FROM undone_signals WHERE signal = ANY(%s)", [list(signals)]))


async def signals_held(db: Database, file: str) -> dict[str, bool]:
    """Those that the file brought or repeats and that are not undone, and whether another file holds each."""
    return await db.mapping(
        str,
        bool,
        """SELECT s.id, s.file IS NULL OR EXISTS (
               SELECT FROM (SELECT s.file UNION ALL SELECT file FROM repeats WHERE signal = s.id) other(file)
               WHERE other.file <> %(file)s AND (
                   SELECT undone FROM imports WHERE file = other.file ORDER BY position DESC LIMIT 1) IS NULL)
           FROM (SELECT id FROM signals WHERE file = %(file)s
                 UNION SELECT signal FROM repeats WHERE file = %(file)s) held JOIN signals s USING (id)
           WHERE NOT EXISTS (SELECT FROM undone_signals WHERE signal = s.id)""",
        {"file": file},
    )


async def claims_in_force(db: Database, signals: Sequence[str]) -> dict[str, str]:
    """Each with its signal. Among them are those that an addendum made by editing one."""
    return await db.mapping(
        str,
        str,
        """WITH own AS (SELECT * FROM claims WHERE signal = ANY(%(signals)s))
           SELECT id, signal FROM (
               SELECT * FROM own UNION ALL
               SELECT c.* FROM own JOIN claims c ON c.slot = own.slot AND c.revises = own.id
               WHERE own.tick IS NOT NULL) found
           WHERE retracted IS NULL AND erased IS NULL""",
        {"signals": list(signals)},
    )


async def last_failures(db: Database, file: str) -> int | None:
    """Of the file's last import that ran to its end; None if none has."""
    failures: int | None = await db.value(
        """SELECT coalesce((counts ->> 'failures')::int, 0) FROM imports
           WHERE file = %s AND ended IS NOT NULL ORDER BY position DESC LIMIT 1""",
        [file],
    )
    return failures
