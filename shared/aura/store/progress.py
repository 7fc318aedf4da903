"""Waiting for the projections to reach a position."""

import asyncio
from typing import NamedTuple

from aura.deadlines import off_the_clock
from aura.errors import Invalid, Unavailable
from aura.log.broker import Broker
from aura.log.hints import Hints, woken
from aura.log.layout import LOG, partition_of
from aura.log.reader import Reader
from aura.store.database import Database

WAIT_SECONDS = 120
POLL_SECONDS = 0.25


class _Checkpoint(NamedTuple):
    position: int
    floor: int
    stopped: str | None


class Progress:
    def __init__(self, db: Database, broker: Broker, reader: Reader, hints: Hints) -> None:
        self._db = db
        self._broker = broker
        self._reader = reader
        self._hints = hints

    async def reach(self, cortex: str, position: int) -> None:
        """Wait for a position."""
        reached, floor, _ = await self._checkpoint(cortex)
        sequence = self._reader.trust.stays.now(cortex).sequence_for(position)
        if reached >= max(sequence, floor):
            return
        if sequence > await self._broker.end_of(LOG):
            raise Invalid(f"position {position} is past the end of the log")
        # The position may be another cortex's, which this partition will never pass.
        await self.wait(cortex, min(position, await self._reader.head(cortex)))

    async def _checkpoint(self, cortex: str) -> _Checkpoint:
        sql = "SELECT position, floor, stopped FROM checkpoints WHERE partition = %s"
        (checkpoint,) = await self._db.tuples(_Checkpoint, sql, [partition_of(cortex)])
        return checkpoint

    async def news(self, cortex: str, since: int, seconds: float) -> None:
        """Wait a while for anything of the cortex's after a position."""
        alarm, sql = asyncio.Event(), "SELECT 1 FROM journal WHERE cortex = %s AND position > %s LIMIT 1"
        deadline = asyncio.get_running_loop().time() + seconds
        with self._hints.listening("folded", lambda folded: alarm.set() if folded == cortex else None):
            while (
                not await self._db.value(sql, [cortex, since])
                and asyncio.get_running_loop().time() < deadline
            ):
                with off_the_clock():
                    await woken(alarm, 4 * POLL_SECONDS)

    async def wait(self, cortex: str, position: int, seconds: float = WAIT_SECONDS) -> None:
        """As `reach`, for a position that is known to be the cortex's own."""
        sequence = self._reader.trust.stays.now(cortex).sequence_for(position)
        await self.wait_for_sequence(cortex, sequence, seconds)

    async def wait_for_sequence(self, cortex: str, sequence: int, seconds: float = WAIT_SECONDS) -> None:
        loop, alarm = asyncio.get_running_loop(), asyncio.Event()
        deadline = loop.time() + seconds
        with self._hints.listening("folded", lambda folded: alarm.set() if folded == cortex else None):
            while True:
                try:
                    reached, floor, stopped = await self._checkpoint(cortex)
                except Unavailable:
                    if loop.time() > deadline:
                        raise
                else:
                    if reached >= max(sequence, floor):
                        return
                    if stopped:
                        raise Unavailable(f"the projector has stopped on this cortex's partition: {stopped}")
                    if loop.time() > deadline:
                        raise Unavailable(
                            f"the projections are at position {reached} and did not reach "
                            f"{max(sequence, floor)} "
                            f"in {seconds:g} s; is the projector running?"
                        )
                with off_the_clock():
                    await woken(alarm, POLL_SECONDS)
