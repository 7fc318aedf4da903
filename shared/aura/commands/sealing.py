"""Signs each cortex's hash chain from time to time, which fixes the order of all that came before."""

from datetime import timedelta

from aura.core import Core
from aura.domain.events.base import SEALS
from aura.domain.events.installation import ChainSealed
from aura.domain.names import INSTALLATION
from aura.log.layout import LOG, PARTITIONS, address_of, partition_subjects, subject_of
from aura.log.seals import KeptSeals, kept_seals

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


async def seal(core: Core, seconds: float) -> None:
    """Seal each cortex that has a commit unsealed for this long."""
    async with core.locks.holding("seal"):
        asked = {
            "installation": INSTALLATION,
            "seals": SEALS,
            "before": core.now() - timedelta(seconds=seconds),
        }
        for cortex, position, chain in await core.db.rows(_UNSEALED, asked):
            # During a replay the projections are behind seals that the log already has.
            last = await core.broker.last(LOG, subject_of(cortex, SEALS))
            if last is None or last.position <= position:
                await core.writer.append(cortex, SEALS, [ChainSealed(position=position, chain=chain)])


async def seal_now(core: Core) -> KeptSeals:
    """Seals that cover all that was written before the call."""
    await _caught_up(core)
    await seal(core, 0)
    await _caught_up(core)
    latest = "SELECT cortex, max(position) FROM commits WHERE topic = %s GROUP BY cortex ORDER BY cortex"
    return await kept_seals(core.broker, core.root_key, await core.db.rows(latest, [SEALS]))


async def _caught_up(core: Core) -> None:
    for partition in range(PARTITIONS):
        if head := await core.broker.last(LOG, partition_subjects(partition)):
            address = address_of(head.subject)
            if address:
                await core.progress.wait(address.cortex, head.position)
