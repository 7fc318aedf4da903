"""Holds an action against the limits that cover it, and takes its share of them."""

from datetime import timedelta

from aura.api import Action
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events.actions import LimitReserved, Share
from aura.domain.events.base import LIMITS
from aura.store.knowledge import Knowledge
from aura.store.queries import actions


async def over_a_limit(known: Knowledge, charter: CharterState, action: Action) -> str | None:
    for limit in (each for each in charter.limits if each.covers(action.operation)):
        since = known.valid_at - timedelta(seconds=limit.period_seconds)
        others = await actions.counted_arguments(known, action.id, limit.operations, since)
        if cause := limit.passed_by(action.arguments or {}, others):
            return cause
    return None


async def reserve(core: Core, known: Knowledge, charter: CharterState, action: Action) -> bool:
    """False where no limit covers it. Raises Overtaken if another action has reserved since `known`."""
    if limits := [limit for limit in charter.limits if limit.covers(action.operation)]:
        amounts = {each.argument: (action.arguments or {})[each.argument] for each in limits if each.argument}
        reserved = LimitReserved(id=action.id, content=Share(amounts=amounts))
        await core.allowances.change(
            known.cortex, LIMITS, lambda machine: machine.record(reserved), known.position
        )
    return bool(limits)
