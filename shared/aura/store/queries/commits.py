"""Commits: their positions, their times and their hash chain."""

from datetime import datetime
from typing import NamedTuple

from aura.domain.events.base import SEALS
from aura.domain.names import INSTALLATION
from aura.log.layout import partition_of
from aura.store.database import Database
from aura.store.knowledge import Knowledge

# A seal needs no seal, so an idle log does not grow. A commit may slip in before one, and stay uncovered.
_UNSEALED = """
SELECT c.cortex, last.position, last.chain
FROM (SELECT cortex FROM cortexes UNION SELECT %(installation)s) c,
     LATERAL (SELECT * FROM commits WHERE cortex = c.cortex ORDER BY position DESC LIMIT 1) last
WHERE (SELECT recorded_at FROM commits WHERE cortex = c.cortex AND topic <> %(seals)s
       AND position > coalesce((
           SELECT (details ->> 'position')::bigint FROM remarks
           WHERE cortex = c.cortex AND event = 'chain.sealed' ORDER BY position DESC LIMIT 1), 0)
       ORDER BY position LIMIT 1) <= %(before)s
"""
# The journal too: the last thing to happen to a cortex may be a quarantine, which is no commit.
_LATEST = """
SELECT greatest(0, (SELECT max(position) FROM commits WHERE cortex = %(cortex)s),
                   (SELECT max(position) FROM journal WHERE cortex = %(cortex)s))
"""


class ChainEnd(NamedTuple):
    cortex: str
    position: int
    chain: str


class CommitRow(NamedTuple):
    position: int
    recorded_at: datetime
    chain: str


class SealSequence(NamedTuple):
    cortex: str
    sequence: int


class ZonePeriod(NamedTuple):
    zone: str
    until: datetime | None


async def unsealed(db: Database, before: datetime) -> list[ChainEnd]:
    """The chains that have had a commit unsealed since then."""
    return await db.all(ChainEnd, _UNSEALED, {"installation": INSTALLATION, "seals": SEALS, "before": before})


async def latest_seals(db: Database) -> list[SealSequence]:
    """Where each cortex's last seal is in the stream."""
    return await db.tuples(
        SealSequence,
        "SELECT cortex, max(position - shift) FROM commits WHERE topic = %s GROUP BY cortex ORDER BY cortex",
        [SEALS],
    )


class Reach(NamedTuple):
    checkpoint: int  # of the cortex's partition
    floor: int
    latest: int  # the cortex's own last position


async def reach(db: Database, cortex: str) -> Reach:
    sql = f"SELECT position, floor, ({_LATEST}) FROM checkpoints WHERE partition = %(partition)s"
    (found,) = await db.tuples(Reach, sql, {"cortex": cortex, "partition": partition_of(cortex)})
    return found


async def sequence_of(db: Database, cortex: str, position: int) -> int:
    sql = "SELECT position - shift FROM commits WHERE cortex = %s AND position = %s"
    return int(await db.value(sql, [cortex, position]))


async def any_before(db: Database, cortex: str, sequence: int) -> bool:
    """Whether the tables hold anything of the cortex's from earlier in the stream."""
    earlier = "WHERE cortex = %(cortex)s AND position - shift < %(sequence)s"
    sql = f"SELECT 1 FROM commits {earlier} UNION ALL SELECT 1 FROM journal {earlier} LIMIT 1"
    return await db.exists(sql, {"cortex": cortex, "sequence": sequence})


async def link_at(db: Database, cortex: str, position: int) -> str | None:
    sql = "SELECT chain FROM commits WHERE cortex = %s AND position = %s"
    link: str | None = await db.value(sql, [cortex, position])
    return link


async def latest_position(db: Database, cortex: str) -> int:
    return int(await db.value(_LATEST, {"cortex": cortex}))


async def any_after(db: Database, cortex: str, moment: datetime) -> bool:
    return await db.exists(
        "SELECT 1 FROM commits WHERE cortex = %s AND recorded_at > %s LIMIT 1", [cortex, moment]
    )


async def position_at(db: Database, cortex: str, moment: datetime) -> int:
    sql = "SELECT position FROM commits WHERE cortex = %s AND recorded_at <= %s ORDER BY recorded_at DESC"
    return await db.value(f"{sql} LIMIT 1", [cortex, moment]) or 0


async def last_commit(known: Knowledge) -> CommitRow:
    (last,) = await known.db.all(
        CommitRow,
        """SELECT position, recorded_at, chain FROM commits
           WHERE cortex = %(cortex)s AND position <= %(position)s ORDER BY position DESC LIMIT 1""",
        known.bind(),
    )
    return last


async def time_zones(db: Database, cortex: str) -> list[ZonePeriod]:
    return await db.all(
        ZonePeriod,
        """SELECT settings ->> 'timezone' AS zone, lead(recorded_at) OVER (ORDER BY position) AS until
           FROM cortexes c JOIN commits USING (cortex, position) WHERE c.cortex = %s ORDER BY position""",
        [cortex],
    )
