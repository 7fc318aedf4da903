"""authorizer: holds each proposed action against the policy and its premises. Only its key can authorize."""

import asyncio
from weakref import WeakValueDictionary

from aura import tracing
from aura.commands.actions import facts_about, take
from aura.commands.limits import reserve
from aura.core import Core
from aura.domain.actions.authorization import authorize
from aura.domain.actions.states import PENDING
from aura.domain.events.actions import (
    ActionAuthorized,
)
from aura.store.queries import actions, stalls
from aura.store.queries.signals import traces_of
from aura_services.runtime.fault_points import fault_point
from aura_services.runtime.service import Service

NAME = "authorizer"
AT_ONCE = 16
RECHECK_SECONDS = 60  # time alone can shake a premise, when a successor's date arrives


class Authorizer:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._looked: dict[str, tuple[int, float]] = {}  # at which position, and when
        self._turn_after, self._turn_began = "", 0.0
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def find(self) -> list[str]:
        pending = await actions.pending(self._core.db, self._core.now(), self._turn_after)
        recent = asyncio.get_running_loop().time() - RECHECK_SECONDS
        self._looked = {thing: look for thing, look in self._looked.items() if look[1] > recent}
        due = {
            thing: each
            for each in pending
            for thing in [f"{each.cortex} {each.id}"]
            if each.expired or self._looked.get(thing, (-1,))[0] < each.touched
        }
        # The turn moves on once each action in it has been looked at, or has had time to be.
        if not any(each.in_turn for each in due.values()) or self._turn_began < recent:
            turn = [each.id for each in pending if each.in_turn]
            self._turn_after = max(turn) if len(turn) == actions.MOST_POLLED else ""
            self._turn_began = recent + RECHECK_SECONDS
        return list(due)

    async def decide(self, thing: str) -> bool:
        cortex, action_id = thing.split()
        if not (await self._core.charter(cortex)).limits:
            return await self._decide(cortex, action_id)
        # Decided side by side, all but one would lose the race for the limit and start again.
        async with self._turns.setdefault(cortex, asyncio.Lock()):
            return await self._decide(cortex, action_id)

    async def _decide(self, cortex: str, action_id: str) -> bool:
        core = self._core
        known = await core.latest(cortex)
        machine = await core.actions.load(cortex, action_id)
        if machine.state not in PENDING:
            return False
        action, charter = await actions.action(known, action_id), await core.charter(cortex)
        step = authorize(await facts_about(known, charter, machine, action), core.now(), NAME)
        if step is None:
            self._looked[f"{cortex} {action_id}"] = known.position, asyncio.get_running_loop().time()
            return False
        if isinstance(step, ActionAuthorized):
            if await reserve(core, known, charter, action):
                fault_point("after_reserved")
            fault_point("before_authorized")
        with tracing.span("authorize", await traces_of(known, [action_id]), action=action_id, step=step.name):
            await take(core, cortex, step, seen=known.position)
        if isinstance(step, ActionAuthorized):
            fault_point("after_authorized")
        return True


async def main(service: Service) -> None:
    authorizer = Authorizer(service.core)
    service.stalls.append(lambda: stalls.of_the_authorizer(service.core.db, service.settings.stall_seconds))
    await service.share_out("authorize", "actions", authorizer.find, authorizer.decide, AT_ONCE)
