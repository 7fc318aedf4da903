"""Moves a partition's projections forward."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import NamedTuple

import psycopg

from aura.errors import Unavailable
from aura.log.broker import Broker, Stored
from aura.log.envelope import NoCommit, Unreadable
from aura.log.keys import ContentKeys
from aura.log.layout import LOG, address_of, partition_subjects
from aura.log.reader import LogCommit, Reader, TooLate
from aura.store.database import Database
from aura.store.fold.batch import Batch
from aura.store.fold.commits import Fold, Opened
from aura.store.schema import SWAP_LOCK, refuse_newer

RUN_COMMITS = 4000
RUN_EVENTS = 8000
RUN_BYTES = 4 * 2**20
SHORT_SHARE = 1 / 8  # of a run
EVENTS_IN_A_ROW = 64  # then the run that is being applied may send its next statement


Read = Callable[[int], Awaitable[tuple[list[Opened], bool]]]  # what follows a sequence


class Advance(NamedTuple):
    position: int
    messages: int
    events: int
    cortexes: set[str]
    batch: Batch
    at_end: bool


class Projection:
    def __init__(self, db: Database, broker: Broker, reader: Reader, keys: ContentKeys) -> None:
        self._db = db
        self._broker = broker
        self._reader = reader
        self._keys = keys

    async def advance(self, partition: int) -> Advance | None:
        """Apply the next run of commits with its checkpoint. None if there is none, or a replica is on it."""
        try:
            return await self._advance(partition, partial(self._read, partition), live=True)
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

    async def is_near(self, partition: int, until: int) -> bool:
        """Whether little is left to apply."""
        after = await self._db.value("SELECT position FROM checkpoints WHERE partition = %s", [partition])
        _, at_end = await self._fetch(partition, after, until, SHORT_SHARE)
        return at_end

    async def replay(self, partition: int, until: int) -> AsyncGenerator[Advance, None]:
        """For tables that nobody else writes. Each run is read while PostgreSQL stores the one before."""
        ahead: dict[int, asyncio.Task[tuple[list[Opened], bool]]] = {}

        async def read(after: int) -> tuple[list[Opened], bool]:
            run, at_end = await (ahead.pop(after) if after in ahead else self._read(partition, after, until))
            if not at_end:
                last = run[-1].stored.position
                ahead[last] = asyncio.create_task(self._read(partition, last, until))
            return run, at_end

        try:
            while advance := await self._advance(partition, read, live=False):
                yield advance
        finally:
            for task in ahead.values():
                task.cancel()
            await asyncio.gather(*ahead.values(), return_exceptions=True)

    async def _advance(self, partition: int, read: Read, live: bool) -> Advance | None:
        async with self._db.transaction() as db:
            if live:
                # What is lost with the server is folded again from the log, so it need not wait for the disk.
                await db.run(
                    "SELECT set_config('synchronous_commit', 'off', true), "
                    f"pg_advisory_xact_lock_shared({SWAP_LOCK})"
                )
            after = await db.value(
                f"SELECT position FROM checkpoints WHERE partition = %s FOR UPDATE {'SKIP LOCKED' * live}",
                [partition],
            )
            run, at_end = ([], True) if after is None else await read(after)
            if not run:
                return None
            await refuse_newer(db)
            fold, position = Fold(db), run[-1].stored.position
            await fold.apply(
                [each for each in run if not (each.stay.ended or isinstance(each.commit, TooLate))]
            )
            # Before the checkpoint, so that a reader who sees an erasure knows that its keys are gone.
            await self._keys.destroy(fold.batch.doomed_keys)
            await db.run(
                "UPDATE checkpoints SET position = %s, stopped = NULL, moved_at = now() WHERE partition = %s",
                [position, partition],
            )
        cortexes = {stored.subject.split(".")[3] for stored, *_ in run if stored.subject.count(".") > 3}
        events = sum(len(commit.entries) for _, commit, _ in run if isinstance(commit, LogCommit))
        return Advance(position, len(run), events, cortexes, fold.batch, at_end)

    async def _read(self, partition: int, after: int, until: int = 2**63) -> tuple[list[Opened], bool]:
        """A run, and whether the partition has no more."""
        messages, at_end = await self._fetch(partition, after, until)
        if messages:
            await self._reader.trust.read(messages[-1].position)
        run: list[Opened] = []
        events = paused_at = 0
        for stored in messages:
            address = address_of(stored.subject)
            stay = self._reader.trust.stays.at(address.cortex if address else "", stored.position)
            try:
                commit = await self._reader.open(stored)
                run.append(Opened(stored, commit, stay))
                events += len(commit.entries)
            except NoCommit as cause:
                run.append(Opened(stored, cause, stay))
            except Unreadable as fault:
                if run:
                    break
                raise Unreadable(
                    f"the commit at position {stored.position} cannot be applied: {fault}"
                ) from None
            if events >= RUN_EVENTS:
                break
            if events >= paused_at + EVENTS_IN_A_ROW:
                paused_at = events
                await asyncio.sleep(0)
        return run, at_end and len(run) == len(messages)

    async def _fetch(
        self, partition: int, after: int, until: int, share: float = 1
    ) -> tuple[list[Stored], bool]:
        messages: list[Stored] = []
        size = 0
        async with aclosing(self._broker.scan(LOG, partition_subjects(partition), after)) as scan:
            async for stored in scan:
                if stored.position > until:
                    break
                messages.append(stored)
                size += len(stored.data)
                if len(messages) >= RUN_COMMITS * share or size >= RUN_BYTES * share:
                    return messages, False
        return messages, True
