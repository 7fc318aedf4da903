"""Signs each cortex's hash chain from time to time, which fixes the order of all that came before."""

from datetime import timedelta

from aura.core import Core
from aura.domain.events.base import SEALS
from aura.domain.events.installation import ChainSealed
from aura.domain.names import INSTALLATION
from aura.log.layout import LOG, subject_of

# A cortex whose last commit is a seal needs none, so an idle log does not grow.
_UNSEALED = """
SELECT c.cortex, last.position, last.chain
FROM (SELECT cortex FROM cortexes UNION SELECT %(installation)s) c,
     LATERAL (SELECT * FROM commits WHERE cortex = c.cortex ORDER BY position DESC LIMIT 1) last
WHERE last.topic <> %(seals)s AND (
    SELECT recorded_at FROM commits WHERE cortex = c.cortex AND position > (
        SELECT coalesce(max(position), 0) FROM commits WHERE cortex = c.cortex AND topic = %(seals)s)
    ORDER BY position LIMIT 1) <= %(before)s
"""


async def seal(core: Core, seconds: float) -> None:
    async with core.locks.trying("seal") as mine:
        asked = {
            "installation": INSTALLATION,
            "seals": SEALS,
            "before": core.now() - timedelta(seconds=seconds),
        }
        for cortex, position, chain in await core.db.rows(_UNSEALED, asked) if mine else ():
            # During a replay the projections are behind seals that the log already has.
            last = await core.broker.last(LOG, subject_of(cortex, SEALS))
            if last is None or last.position < position:
                await core.writer.append(cortex, SEALS, [ChainSealed(position=position, chain=chain)])
