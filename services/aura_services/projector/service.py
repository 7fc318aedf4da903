"""projector: folds the log into PostgreSQL, then publishes and seals behind it."""

import asyncio

import psycopg

from aura.domain.errors import Unavailable
from aura.log.layout import LOG, PARTITIONS, partition_of, partition_subjects
from aura.store.database import SCHEMA
from aura.store.projection import Projection
from aura.store.schema import create_tables
from aura_services.projector.outbound import Outbound
from aura_services.projector.seals import seal
from aura_services.runtime import POLL_SECONDS, Service, report

STOPPED_RETRY_SECONDS = 10


class Projector:
    def __init__(self, service: Service) -> None:
        core = self._core = service.core
        self._projection = Projection(core.db, core.broker, core.reader, core.keys)
        self._dirty: set[int] = set()
        self._resting: dict[int, float] = {}
        self._next_sweep = 0.0
        self._heads: dict[int, int] = {}
        self._heads_as_of = 0
        self.alarm = asyncio.Event()
        self.outbound = Outbound(core)

    def logged(self, cortex: str) -> None:
        self._dirty.add(partition_of(cortex))
        self.alarm.set()

    async def step(self) -> bool:
        """One run from each partition that is behind, so that a flooded one starves no other."""
        now = asyncio.get_running_loop().time()
        if now >= self._next_sweep:
            await self._sweep()
            self._next_sweep = now + POLL_SECONDS * 0.9
        for partition in sorted(self._dirty):
            self._dirty.discard(partition)
            if self._resting.get(partition, 0) <= now:
                await self._advance(partition, now)
        return bool(self._dirty)

    async def _sweep(self) -> None:
        """Finds what no hint announced, and tables that have been dropped or rolled back."""
        core = self._core
        try:
            checkpoints = dict(await core.db.rows("SELECT partition, position FROM checkpoints"))
        except Unavailable:
            await create_tables(core.db, core.broker, SCHEMA, unless_current=True)
            checkpoints = {}
        end = await core.broker.end_of(LOG)
        if end != self._heads_as_of:
            for partition in range(PARTITIONS):
                head = await core.broker.last(LOG, partition_subjects(partition))
                self._heads[partition] = head.position if head else 0
            self._heads_as_of = end
        self._dirty |= {
            partition for partition, head in self._heads.items() if head > checkpoints.get(partition, 0)
        }

    async def _advance(self, partition: int, now: float) -> None:
        try:
            advance = await self._projection.advance(partition)
        except (Unavailable, psycopg.OperationalError):
            self._dirty.add(partition)
            raise
        except Exception as fault:
            report("partition stopped", fault, partition=partition)
            self._resting[partition] = now + STOPPED_RETRY_SECONDS
            return
        self._resting.pop(partition, None)
        if advance:
            self._dirty.add(partition)
            self.outbound.alarm.set()
            for cortex in advance.cortexes:
                await self._core.hints.send("folded", cortex)
            for cortex in advance.batch.waking:
                await self._core.hints.send("inbox", cortex)
            for cortex in advance.batch.acting:
                await self._core.hints.send("actions", cortex)


async def main(service: Service) -> None:
    core, projector = service.core, Projector(service)
    await create_tables(core.db, core.broker, SCHEMA, unless_current=True)
    await core.hints.subscribe("logged")
    seconds = service.settings.seal_seconds
    with core.hints.listening("logged", projector.logged):
        await asyncio.gather(
            service.repeat("fold", projector.step, projector.alarm),
            service.repeat("outbound", projector.outbound.step, projector.outbound.alarm),
            service.repeat("seal", lambda: seal(core, seconds), every_seconds=min(seconds, 60)),
        )
