"""Replays the log into tables beside the live ones: to take their place, or to be compared with them."""

import asyncio
import secrets
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from decimal import Decimal
from typing import NamedTuple

import psycopg

from aura.errors import Conflict
from aura.log.broker import Broker
from aura.log.layout import LOG, PARTITIONS
from aura.log.reader import Reader
from aura.store import vectors
from aura.store.database import SCHEMA, Database
from aura.store.projection import Projection
from aura.store.replay_workers import Part, Reach, Worker, processes
from aura.store.schema import SWAP_LOCK, create_tables, is_current, is_readable, refuse_newer

NEXT_SCHEMA = f"{SCHEMA}_next"
_OLD_SCHEMA = f"{SCHEMA}_old"
_REPLAY_LOCK = "hashtextextended('replay', 0)"
_DROP = f"DROP SCHEMA IF EXISTS {NEXT_SCHEMA}, {_OLD_SCHEMA} CASCADE"
COMPARISONS = 3

_NOT_FROM_THE_LOG = ("checkpoints", "spaces", "vectors", "cell_runs")
# A replay gives no number to a passage that was erased, and finds its hints in other batches.
_COMPARED = {
    "passages": "SELECT to_jsonb(p) - 'number' FROM {table} p",
    "postings": "SELECT term, sum(length(numbers)) FROM {table} GROUP BY term",
    "shelves": "SELECT cortex, claims FROM {table} WHERE claims > 0",
    "slots": "SELECT to_jsonb(s) - 'mixed' - 'origin' FROM {table} s",
    "content_keys": "SELECT signal, position, unnest(keys) FROM {table}",
}


class _TableSum(NamedTuple):
    rows: int
    checksum: Decimal | None


async def drop_abandoned(db: Database) -> None:
    """A killed replay leaves tables that no erasure would reach."""
    if await db.value("SELECT 1 FROM pg_namespace WHERE nspname = ANY(%s)", [[NEXT_SCHEMA, _OLD_SCHEMA]]):
        async with db.transaction() as alone:
            if await alone.value(f"SELECT pg_try_advisory_xact_lock({_REPLAY_LOCK})"):
                await alone.run(_DROP)


class Replay:
    def __init__(self, db: Database, broker: Broker, reader: Reader, conninfo: str) -> None:
        """`db` must be one session on NEXT_SCHEMA."""
        self._db, self._broker = db, broker
        self._projection = Projection(db, broker, reader, reader.keys)
        self._reach = Reach(broker.again, reader.root_key, conninfo)
        self.commits = 0

    @classmethod
    @asynccontextmanager
    async def open(
        cls, conninfo: Callable[[str], str], broker: Broker, reader: Reader
    ) -> AsyncIterator["Replay"]:
        """`conninfo` gives the connection string for a schema."""
        async with Database.session(conninfo(NEXT_SCHEMA)) as db:
            yield cls(db, broker, reader, conninfo(NEXT_SCHEMA))

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        await self._db.run("SET synchronous_commit = off; SET lock_timeout = '10s'")
        try:
            await self._db.run(f"SELECT pg_advisory_lock({_REPLAY_LOCK})")
        except psycopg.errors.LockNotAvailable:
            raise Conflict("another rebuild or verification is running") from None
        await self._db.run("RESET lock_timeout")
        try:
            yield
        finally:
            with suppress(psycopg.OperationalError):
                await self._db.run(f"{_DROP}; SELECT pg_advisory_unlock_all()")

    async def _fold(self, ends: Mapping[int, int] | None = None) -> None:
        ends = ends or dict.fromkeys(range(PARTITIONS), await self._broker.end_of(LOG))
        parts = [Part(*each) for each in ends.items()]
        # A process takes a second to start, so short partitions are done here.
        short = [part for part in parts if await self._projection.is_near(*part)]
        waiting = deque(part for part in parts if part not in short)
        workers = [Worker(self._reach, waiting) for _ in range(min(processes(), len(waiting)) - 1)]
        running = [asyncio.create_task(each.run()) for each in workers]
        try:
            for part in short:
                await self._fold_part(part)
            while waiting:
                await self._fold_part(waiting.popleft())
            await asyncio.gather(*(task for task, each in zip(running, workers, strict=True) if each.part))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        for worker in workers:
            self.commits += worker.commits
            if worker.part:
                await self._fold_part(worker.part)

    async def _fold_part(self, part: Part) -> None:
        async for advance in self._projection.replay(*part):
            self.commits += advance.messages

    async def rebuild(self, unless_current: bool = False) -> None:
        db = self._db
        async with self._alone():
            if await is_current(db, SCHEMA) and unless_current:
                return
            await create_tables(db, self._broker, NEXT_SCHEMA)
            await self._fold()
            await self._fold()  # what came meanwhile, before the live fold has to wait
            if await is_readable(db):
                await vectors.carry_over(db, SCHEMA)
            await db.run(f"SELECT pg_advisory_lock({SWAP_LOCK})")
            await refuse_newer(db)
            await self._fold()
            await db.run(
                f"""SET synchronous_commit = on;
                    DROP SCHEMA IF EXISTS {_OLD_SCHEMA} CASCADE; CREATE SCHEMA IF NOT EXISTS {SCHEMA};
                    ALTER SCHEMA {SCHEMA} RENAME TO {_OLD_SCHEMA};
                    ALTER SCHEMA {NEXT_SCHEMA} RENAME TO {SCHEMA}"""
            )
            await db.run(f"SELECT pg_advisory_unlock({SWAP_LOCK})")

    async def differences(self) -> list[str]:
        """How the live tables differ from a replay up to their own checkpoints."""
        db, salt = self._db, secrets.token_hex(16)
        if not await is_current(db, SCHEMA):
            return ["the projections are missing, or are still being upgraded; wait, or run `aura rebuild`"]
        async with self._alone():
            for _ in range(COMPARISONS):
                await create_tables(db, self._broker, NEXT_SCHEMA)
                async with db.transaction():
                    await db.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                    ends = await db.mapping(int, int, f"SELECT partition, position FROM {SCHEMA}.checkpoints")
                    erasures, live = await self._erasures(), await self._sums(SCHEMA, salt)
                await self._fold(ends)
                replayed = await self._sums(NEXT_SCHEMA, salt)
                # An erasure meanwhile takes from the replay what the live tables still had.
                if live == replayed or erasures == await self._erasures():
                    break
        return [
            f"the table {table} differs from a replay: it has {live[table].rows} rows, "
            f"and the replay {rows}; run `aura rebuild`"
            for table, (rows, total) in replayed.items()
            if live[table] != (rows, total)
        ]

    async def _erasures(self) -> int:
        return int(await self._db.value(f"SELECT count(*) FROM {SCHEMA}.commits WHERE topic = 'erasures'"))

    async def _sums(self, schema: str, salt: str) -> dict[str, _TableSum]:
        tables = await self._db.column("SELECT tablename FROM pg_tables WHERE schemaname = %s", [NEXT_SCHEMA])
        sums = {}
        for table in sorted(set(tables) - set(_NOT_FROM_THE_LOG)):
            rows = _COMPARED.get(table, "SELECT * FROM {table}").format(table=f"{schema}.{table}")
            (sums[table],) = await self._db.tuples(
                _TableSum,
                f"SELECT count(*), sum(('x' || left(md5(%s || r::text), 15))::bit(60)::bigint) "
                f"FROM ({rows}) r",
                [salt],
            )
        return sums
