"""authorizer: holds each proposed action against the policy and its premises. Only its key can authorize."""

import asyncio
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from aura import tracing
from aura.commands.actions import judged, take
from aura.commands.limits import over_a_limit, reserve
from aura.core import Core
from aura.domain.actions.states import PENDING
from aura.domain.events.actions import (
    ActionAuthorized,
    ActionAwaitingApproval,
    ActionDenied,
    ActionExpired,
    ActionStep,
)
from aura.domain.events.base import Reason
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
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def find(self) -> list[str]:
        pending = await actions.pending(self._core.db, self._core.now())
        rows = [(f"{each.cortex} {each.id}", each.touched, each.expired) for each in pending]
        now = asyncio.get_running_loop().time()
        self._looked = {
            thing: self._looked[thing]
            for thing, position, expired in rows
            if thing in self._looked
            and not expired
            and self._looked[thing][0] >= position
            and self._looked[thing][1] > now - RECHECK_SECONDS
        }
        return [thing for thing, _, _ in rows if thing not in self._looked]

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
        approved = machine.approved_digest == action.digest
        verdict = await judged(known, charter, action, approved, NAME)
        step: ActionStep
        if isinstance(verdict, ActionStep):
            step = verdict
        elif machine.expired(core.now()) and not (approved and machine.state == "awaiting_approval"):
            step = ActionExpired(
                id=action_id, by=NAME, content=Reason(reason=f"it was {machine.state} for too long")
            )
        elif machine.state == "authorized" or (verdict.answer == "ask" and machine.state != "proposed"):
            self._looked[f"{cortex} {action_id}"] = known.position, asyncio.get_running_loop().time()
            return False
        else:
            decision: dict[str, Any] = {
                "id": action_id,
                "by": NAME,
                "digest": action.digest,
                "policy_version": charter.policy_version,
                "rules": verdict.rules,
                "content": Reason(reason=verdict.reason),
            }
            expires_at = core.now() + timedelta(seconds=charter.operations[action.operation].approval_seconds)
            if verdict.answer == "ask":
                step = ActionAwaitingApproval(**decision, expires_at=expires_at)
            elif cause := await over_a_limit(known, charter, action):
                step = ActionDenied(**decision | {"content": Reason(reason=cause), "rules": ("(a limit)",)})
            else:
                if await reserve(core, known, charter, action):
                    fault_point("after_reserved")
                step = ActionAuthorized(**decision, expires_at=expires_at)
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
