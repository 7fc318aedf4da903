"""Work that waits and does not move."""

from datetime import UTC, datetime, timedelta

from aura.log.broker import Broker
from aura.log.layout import LOG, SIGNALS, partition_subjects
from aura.log.streams import ingest_ack_floor
from aura.store.database import Database
from aura.store.queries.journal import PartitionState


async def of_the_fold(db: Database, broker: Broker, seconds: float) -> list[str]:
    stalls, long_ago = [], datetime.now(UTC) - timedelta(seconds=seconds)
    sql = "SELECT partition, position, stopped FROM checkpoints WHERE stopped IS NOT NULL OR moved_at < %s"
    for partition, position, stopped in await db.tuples(PartitionState, sql, [long_ago]):
        if stopped:
            stalls.append(f"the projector has stopped on partition {partition}")
        elif (due := await broker.next(LOG, partition_subjects(partition), position)) and due.time < long_ago:
            stalls.append(f"the projector has not moved on partition {partition} for {seconds:g} s")
    return stalls


async def of_ingest(broker: Broker, seconds: float) -> list[str]:
    queue = await broker.holding(SIGNALS)
    oldest = await queue.next(SIGNALS, "aura.signals.>")
    floor = await ingest_ack_floor(queue)
    times = [datetime.fromisoformat(floor["last_active"])] if "last_active" in floor else []
    if oldest and max([oldest.time, *times]) < datetime.now(UTC) - timedelta(seconds=seconds):
        return [f"ingest has taken no waiting signal for {seconds:g} s"]
    return []


async def of_the_authorizer(db: Database, seconds: float) -> list[str]:
    undecided = await db.value(
        """SELECT 1 FROM actions JOIN commits USING (cortex, position)
           WHERE state = 'proposed' AND recorded_at < now() - make_interval(secs => %(seconds)s)
           AND NOT EXISTS (
               SELECT FROM (SELECT DISTINCT cortex FROM cortexes) c, LATERAL (
                   SELECT * FROM commits WHERE cortex = c.cortex
                   AND recorded_at > now() - make_interval(secs => %(seconds)s)
                   ORDER BY recorded_at DESC LIMIT 10000) latest
               WHERE topic LIKE 'act%%')
           LIMIT 1""",
        {"seconds": seconds},
    )
    return [f"the authorizer has decided no waiting action for {seconds:g} s"] if undecided else []
