"""How the installation is doing, and its audit journal."""

from aura.api import AuditEntry, CortexStatus, Page, Status
from aura.domain.mind.budgets import over_budget
from aura.log.broker import Broker
from aura.log.layout import LOG, MARKS, SIGNALS, partition_subjects, published_mark
from aura.store.database import Database
from aura.store.knowledge import Knowledge
from aura.store.queries.backlog import progress
from aura.store.queries.inbox import daily_use
from aura.store.queries.journal import PartitionState

_CORTEXES = """
SELECT c.cortex AS name, (SELECT max(position) FROM commits WHERE cortex = c.cortex) AS position,
       (SELECT count(*) FROM inbox WHERE cortex = c.cortex AND state = 'waiting') AS waiting,
       (SELECT count(*) FROM inbox WHERE cortex = c.cortex AND state = 'parked') AS parked,
       (SELECT count(*) FROM refusals WHERE cortex = c.cortex AND closed IS NULL) AS refused,
       (SELECT coalesce(sum(ticks), 0) FROM spending WHERE cortex = c.cortex) AS ticks,
       (SELECT coalesce(sum(tokens), 0) FROM spending WHERE cortex = c.cortex) AS tokens,
       EXISTS (SELECT FROM pauses WHERE cortex = c.cortex) AS effects_paused,
       coalesce(today.ticks, 0) AS ticks_today, coalesce(today.tokens, 0) AS tokens_today,
       (
           SELECT CASE WHEN details ->> 'blame' = 'endpoint' THEN reason END FROM remarks
           WHERE cortex = c.cortex AND event = 'tick.failed'
           AND position > (SELECT coalesce(max(position), 0) FROM ticks WHERE cortex = c.cortex)
           ORDER BY position DESC LIMIT 1) AS paused
FROM (SELECT DISTINCT cortex FROM cortexes WHERE cortex = coalesce(%(cortex)s, cortex)) c
LEFT JOIN spending today ON today.cortex = c.cortex AND day = current_date ORDER BY c.cortex
"""


async def cortex_statuses(db: Database, only: str | None = None) -> list[CortexStatus]:
    cortexes = await db.all(CortexStatus, _CORTEXES, {"cortex": only})
    today = await daily_use(db, [each.name for each in cortexes])
    for each in cortexes:
        each.paused = over_budget(today[each.name]) or each.paused
        each.reading = await progress(db, today[each.name]) if each.waiting > 1 else None
    return cortexes


async def status(db: Database, broker: Broker) -> Status:
    lag, unpublished, stopped = 0, 0, {}
    checkpoints = await db.tuples(PartitionState, "SELECT partition, position, stopped FROM checkpoints")
    for partition, position, fault in checkpoints:
        head = await broker.last(LOG, partition_subjects(partition))
        lag = max(lag, head.position - position if head else 0)
        mark = await broker.last(MARKS, published_mark(partition))
        unpublished += await db.value(
            "SELECT count(*) FROM journal WHERE partition = %s AND position - shift > %s",
            [partition, int(mark.data) if mark and mark.data.isdigit() else 0],
        )
        if fault:
            stopped[partition] = fault
    cortexes = await cortex_statuses(db)
    unread = (await (await broker.holding(SIGNALS)).ask(f"STREAM.INFO.{SIGNALS}"))["state"]["messages"]
    backlog = {
        "ingest": unread,
        "outbound": unpublished,
        "waiting": sum(each.waiting for each in cortexes),
        "parked": sum(each.parked for each in cortexes),
        "actions": await db.value(
            "SELECT count(*) FROM actions "
            "WHERE state IN ('proposed', 'awaiting_approval', 'authorized', 'started')"
        ),
    }
    return Status(
        lag=lag,
        backlog=backlog,
        spending={
            "ticks": sum(each.ticks for each in cortexes),
            "tokens": sum(each.tokens for each in cortexes),
        },
        quarantined=await db.value("SELECT count(*) FROM quarantine"),
        stopped=stopped,
        cortexes=cortexes,
    )


async def audit(known: Knowledge, since: int | None, commits: int) -> Page[AuditEntry]:
    """Whole commits after a position or, with none, the latest. `next` is the position to go on from."""
    entries = await known.db.all(
        AuditEntry,
        f"""SELECT position, recorded_at, cortex, name, items FROM journal
            WHERE cortex = %(cortex)s AND position = ANY(ARRAY(
                SELECT DISTINCT position FROM journal WHERE cortex = %(cortex)s AND position > %(since)s
                AND position <= %(position)s ORDER BY position {"DESC" if since is None else ""}
                LIMIT %(commits)s))
            ORDER BY position, ordinal""",
        known.bind(since=since or 0, commits=commits),
    )
    return Page(items=entries, next=str(entries[-1].position) if entries else None)


async def cortex_names(db: Database) -> list[str]:
    return await db.column("SELECT DISTINCT cortex FROM cortexes ORDER BY 1")
