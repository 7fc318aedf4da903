"""projector: folds the log into PostgreSQL, then publishes and seals behind it."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from aura.commands.sealing import seal
from aura.core import Core
from aura.errors import Conflict, Unavailable
from aura.log.layout import LOG, PARTITIONS, partition_of, partition_subjects
from aura.store.errors import DatabaseDown
from aura.store.projection import Projection
from aura.store.queries import journal, stalls
from aura.store.replays import Replay, drop_abandoned
from aura.store.schema import is_current, prepare_tables
from aura_services.projector.embedding import CORTEXES_AT_ONCE, Embedding
from aura_services.projector.outbound import Outbound
from aura_services.runtime.service import Service, report

STOPPED_RETRY_SECONDS = 10
TIDY_SECONDS = 5
# A run has a cost of its own, about that of twenty signals. So while writes keep coming, let more gather.
BUSY_EVENTS, GATHER_SECONDS = 16, 0.04
PARTITIONS_AT_ONCE = 5  # each holds a connection of the pool for as long as its run takes


class Projector:
    """Each partition has its own loop, so that a flooded or stopped one holds up no other."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._projection = Projection(core.db, core.broker, core.reader, core.keys)
        self._places = asyncio.Semaphore(PARTITIONS_AT_ONCE)
        self._heads: dict[int, int] = {}
        self._heads_as_of = 0
        self._resting: dict[int, float] = {}
        self.alarms = [asyncio.Event() for _ in range(PARTITIONS)]
        self.outbound = Outbound(core)

    def logged(self, cortex: str) -> None:
        self.alarms[partition_of(cortex)].set()

    async def sweep(self) -> None:
        """Finds what no hint announced, and tables that have been dropped or rolled back."""
        core = self._core
        try:
            checkpoints = await journal.checkpoints(core.db)
        except Unavailable:
            await prepare_tables(core.db, core.broker)
            checkpoints = {}
        end = await core.broker.end_of(LOG)
        if end != self._heads_as_of:
            for partition in range(PARTITIONS):
                head = await core.broker.last(LOG, partition_subjects(partition))
                self._heads[partition] = head.position if head else 0
            self._heads_as_of = end
        for partition, position in self._heads.items():
            if position > checkpoints.get(partition, 0):
                self.alarms[partition].set()

    async def advance(self, partition: int) -> bool:
        if self._resting.get(partition, 0) > time.monotonic():
            return False
        try:
            async with self._places:
                advance = await self._projection.advance(partition)
        except (Unavailable, DatabaseDown):
            raise
        except Exception as fault:
            report("partition stopped", fault, partition=partition)
            self._resting[partition] = time.monotonic() + STOPPED_RETRY_SECONDS
            return False
        if advance:
            self.outbound.alarm.set()
            for cortex in advance.cortexes:
                await self._core.hints.send("folded", cortex)
            for cortex in advance.batch.waking:
                await self._core.hints.send("inbox", cortex)
            for cortex in advance.batch.acting:
                await self._core.hints.send("actions", cortex)
            if advance.at_end and advance.events >= BUSY_EVENTS:
                await asyncio.sleep(GATHER_SECONDS)
        return advance is not None and not advance.at_end


async def upgrade(core: Core) -> None:
    """Replaces tables that an older version wrote. They serve, and are kept up, until the replay is done."""
    if not await is_current(core.db):
        async with Replay.open(core.conninfo, core.broker, core.reader) as replay:
            with suppress(Conflict):  # another replica is at it
                await replay.rebuild(unless_current=True)


async def main(service: Service) -> None:
    core, projector = service.core, Projector(service.core)
    await prepare_tables(core.db, core.broker)
    await core.hints.subscribe("logged")
    seconds, embedding = service.settings.seal_seconds, Embedding(core)
    service.stalls.append(lambda: stalls.of_the_fold(core.db, core.broker, service.settings.stall_seconds))
    with core.hints.listening("logged", projector.logged):
        await asyncio.gather(
            *(
                service.repeat(f"fold {partition}", partial(projector.advance, partition), alarm, 3600)
                for partition, alarm in enumerate(projector.alarms)
            ),
            service.share_out("embed", "folded", embedding.behind, embedding.advance, CORTEXES_AT_ONCE),
            service.repeat("sweep", projector.sweep),
            service.repeat("tidy", lambda: drop_abandoned(core.db), every_seconds=TIDY_SECONDS),
            service.repeat("upgrade", lambda: upgrade(core), every_seconds=TIDY_SECONDS),
            service.repeat("outbound", projector.outbound.step, projector.outbound.alarm),
            service.repeat("seal", lambda: seal(core, seconds), every_seconds=min(seconds, 60)),
        )
