"""authorizer: holds each proposed action against the policy and its premises. Only its key can authorize."""

import asyncio
from datetime import timedelta
from typing import Any

from aura.commands.actions import judged, take
from aura.core import Core
from aura.domain.actions import PENDING
from aura.domain.events.actions import ActionAuthorized, ActionAwaitingApproval, ActionExpired, ActionStep
from aura.domain.events.base import Reason
from aura.store.queries import actions
from aura_services.runtime import Service

NAME = "authorizer"
AT_ONCE = 16
RECHECK_SECONDS = 60  # time alone can shake a premise, when a successor's date arrives

# An action is looked at again when its cortex has changed, or when it has expired.
_PENDING = """
SELECT cortex || ' ' || id, (SELECT max(position) FROM commits
WHERE cortex = a.cortex), coalesce(expires_at <= %s, false)
FROM actions a WHERE state IN ('proposed', 'awaiting_approval', 'authorized') ORDER BY position
"""


class Authorizer:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._looked: dict[str, tuple[int, float]] = {}

    async def find(self) -> list[str]:
        rows = await self._core.db.rows(_PENDING, [self._core.now()])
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
        core, (cortex, action_id) = self._core, thing.split()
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
            self._looked[thing] = known.position, asyncio.get_running_loop().time()
            return False
        else:
            decision: dict[str, Any] = {
                "id": action_id,
                "by": NAME,
                "digest": action.digest,
                "policy_version": charter.policy_version,
                "rules": verdict.rules,
                "expires_at": core.now()
                + timedelta(seconds=charter.operations[action.operation].approval_seconds),
                "content": Reason(reason=verdict.reason),
            }
            step = (
                ActionAuthorized(**decision)
                if verdict.answer == "allow"
                else ActionAwaitingApproval(**decision)
            )
        await take(core, cortex, step, seen=known.position)
        return True


async def main(service: Service) -> None:
    authorizer = Authorizer(service.core)
    await service.share_out("authorize", "actions", authorizer.find, authorizer.decide, AT_ONCE)
