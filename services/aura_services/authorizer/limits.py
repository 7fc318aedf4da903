"""Takes an action's share of each limit that covers it, before it is authorized."""

from datetime import timedelta

from aura.core import Core
from aura.domain.answers import Action
from aura.domain.charter import Charter
from aura.domain.events.actions import LimitReserved
from aura.domain.events.base import LIMITS
from aura.store.knowledge import Knowledge
from aura_services.faults import fault_point

# One that has yet to start counts in every period, since it may start in any.
_OTHERS = """
SELECT arguments FROM actions WHERE cortex = %(cortex)s AND id <> %(id)s
  AND (operation = ANY(%(operations)s) OR cardinality(%(operations)s::text[]) = 0)
  AND (state IN ('authorized', 'started') OR reserved AND state IN ('proposed', 'awaiting_approval')
       OR state IN ('succeeded', 'unknown') AND started_at > %(since)s)
"""


async def reserve(core: Core, known: Knowledge, charter: Charter, action: Action) -> str | None:
    """Why it does not fit, if it does not. Raises Overtaken if another reserved since `known`."""
    limits = [limit for limit in charter.limits if limit.covers(action.operation)]
    for limit in limits:
        since = known.valid_at - timedelta(seconds=limit.period_seconds)
        others = await known.db.column(
            _OTHERS, known.bind(id=action.id, operations=limit.operations, since=since)
        )
        if cause := limit.passed_by(action.arguments or {}, others):
            return cause
    if limits:
        await core.allowances.change(
            known.cortex, LIMITS, lambda machine: machine.record(LimitReserved(id=action.id)), known.position
        )
        fault_point("after_reserved")
    return None
