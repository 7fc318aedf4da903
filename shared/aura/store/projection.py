"""Moves a partition's projections forward, and rebuilds them all from the log."""

from collections.abc import Callable
from contextlib import aclosing
from typing import NamedTuple

import psycopg

from aura.domain.errors import Conflict, Unavailable
from aura.log.broker import Broker
from aura.log.envelope import NoCommit, Unreadable
from aura.log.keys import ContentKeys
from aura.log.layout import LOG, PARTITIONS, partition_subjects
from aura.log.reader import Reader
from aura.store import vectors
from aura.store.database import SCHEMA, Database
from aura.store.fold.batch import Batch
from aura.store.fold.commits import Fold, Opened
from aura.store.schema import create_tables, is_current

RUN_COMMITS = 200
RUN_BYTES = 4 * 2**20
NEXT_SCHEMA = f"{SCHEMA}_next"
_SWAP_LOCK = "hashtextextended('swap', 0)"


class Advance(NamedTuple):
    position: int
    messages: int
    cortexes: set[str]
    batch: Batch


class Projection:
    def __init__(self, db: Database, broker: Broker, reader: Reader, keys: ContentKeys) -> None:
        self._db = db
        self._broker = broker
        self._reader = reader
        self._keys = keys

    async def advance(self, partition: int, live: bool = True) -> Advance | None:
        """Apply the next run of commits with its checkpoint. None if there is none, or a replica is on it."""
        try:
            return await self._advance(partition, live)
        except (Unavailable, psycopg.OperationalError):
            raise
        except Exception as fault:
            cause = (
                fault.detail
                if isinstance(fault, Unreadable)
                else f"{type(fault).__name__} in the fold; see its log"
            )
            await self._db.run("UPDATE checkpoints SET stopped = %s WHERE partition = %s", [cause, partition])
            raise

    async def _advance(self, partition: int, live: bool) -> Advance | None:
        async with self._db.transaction() as db:
            if live:
                # A commit lost with the server is folded again from the log, so it need not wait for the
                # disk.
                await db.run(
                    f"SET LOCAL synchronous_commit = off; SELECT pg_advisory_xact_lock_shared({_SWAP_LOCK})"
                )
            after = await db.value(
                "SELECT position FROM checkpoints WHERE partition = %s FOR UPDATE SKIP LOCKED", [partition]
            )
            run = [] if after is None else await self._read(partition, after)
            if not run:
                return None
            fold, position = Fold(db), run[-1][0].position
            await fold.apply(run)
            # Before the checkpoint, so that a reader who sees an erasure knows that its keys are gone.
            await self._keys.destroy(fold.batch.doomed_keys)
            await db.run(
                "UPDATE checkpoints SET position = %s, stopped = NULL WHERE partition = %s",
                [position, partition],
            )
        cortexes = {stored.subject.split(".")[3] for stored, _ in run if stored.subject.count(".") > 3}
        return Advance(position, len(run), cortexes, fold.batch)

    async def _read(self, partition: int, after: int) -> list[Opened]:
        run: list[Opened] = []
        size = 0
        async with aclosing(self._broker.scan(LOG, partition_subjects(partition), after)) as messages:
            async for stored in messages:
                try:
                    commit = await self._reader.open(stored)
                    run.append((stored, commit))
                    size += max(len(stored.data), 500 * len(commit.entries))
                except NoCommit as cause:
                    run.append((stored, cause))
                except Unreadable as fault:
                    if run:
                        break
                    raise Unreadable(
                        f"the commit at position {stored.position} cannot be applied: {fault}"
                    ) from None
                if len(run) >= RUN_COMMITS or size >= RUN_BYTES:
                    break
        return run

    async def rebuild(self, progress: Callable[[int], object]) -> None:
        """Replay into new tables beside the old, then swap. `db` must be one session on NEXT_SCHEMA."""
        if not await self._db.value("SELECT pg_try_advisory_lock(hashtextextended('rebuild', 0))"):
            raise Conflict("another rebuild is running")
        await create_tables(self._db, self._broker, NEXT_SCHEMA)
        try:
            await self._catch_up(progress)
            if await is_current(self._db, SCHEMA):
                await vectors.carry_over(self._db, SCHEMA)
            await self._db.run(f"SELECT pg_advisory_lock({_SWAP_LOCK})")
            await self._catch_up(progress)
        except Unreadable:
            await self._db.run(f"DROP SCHEMA {NEXT_SCHEMA} CASCADE")
            raise
        async with self._db.transaction() as db:
            await db.run(f"DROP SCHEMA IF EXISTS {SCHEMA}_old CASCADE; CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
            await db.run(
                f"ALTER SCHEMA {SCHEMA} RENAME TO {SCHEMA}_old; ALTER SCHEMA {NEXT_SCHEMA} RENAME TO {SCHEMA}"
            )
        await self._db.run(f"SELECT pg_advisory_unlock({_SWAP_LOCK})")
        await self._db.run(f"DROP SCHEMA {SCHEMA}_old CASCADE")

    async def _catch_up(self, progress: Callable[[int], object]) -> None:
        end = await self._broker.end_of(LOG)
        for partition in range(PARTITIONS):
            while advance := await self.advance(partition, live=False):
                progress(advance.messages)
                if advance.position >= end:
                    break
