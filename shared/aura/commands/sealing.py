"""Signs each cortex's hash chain from time to time, which fixes the order of all that came before."""

from contextlib import suppress
from datetime import timedelta

from aura.core import Core
from aura.domain.events.base import SEALS
from aura.domain.events.installation import ChainSealed
from aura.domain.stays import Gone, Moving
from aura.log.layout import LOG, PARTITIONS, address_of, partition_subjects, subject_of
from aura.log.seals import KeptSeals, kept_seals
from aura.store.queries import commits


async def seal(core: Core, seconds: float) -> None:
    """Seal each cortex that has a commit unsealed for this long."""
    async with core.locks.holding("seal"):
        before = core.now() - timedelta(seconds=seconds)
        await core.reader.trust.read_all()
        for cortex, position, chain in await commits.unsealed(core.db, before):
            # During a replay the projections are behind seals that the log already has.
            last = await core.broker.last(LOG, subject_of(cortex, SEALS))
            stay = await core.reader.trust.stay(cortex)
            if stay.is_open and (last is None or last.position <= stay.sequence_for(position)):
                with suppress(Moving, Gone):
                    await core.writer.append(cortex, SEALS, [ChainSealed(position=position, chain=chain)])


async def seal_now(core: Core) -> KeptSeals:
    """Seals that cover all that was written before the call."""
    await _caught_up(core)
    await seal(core, 0)
    await _caught_up(core)
    return await kept_seals(core.broker, core.reader, await commits.latest_seals(core.db))


async def _caught_up(core: Core) -> None:
    for partition in range(PARTITIONS):
        if head := await core.broker.last(LOG, partition_subjects(partition)):
            address = address_of(head.subject)
            if address:
                await core.progress.wait_for_sequence(address.cortex, head.position)
