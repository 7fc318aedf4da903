"""action-adapters: carries out what the authorizer signed, and returns each outcome as a signal."""

import asyncio
from contextlib import suppress

import httpx
from nats.aio.msg import Msg
from nats.errors import NoRespondersError

from aura.commands.actions import judged, outcome_signal, take
from aura.core import Core
from aura.domain import answers
from aura.domain.actions import Action
from aura.domain.events.actions import (
    ActionFailed,
    ActionStale,
    ActionStarted,
    ActionStep,
    ActionSucceeded,
    ActionUnknown,
)
from aura.domain.events.base import Reason
from aura.domain.events.charter import Operation
from aura.store.queries import actions
from aura_services.action_adapters import webhook
from aura_services.action_adapters.outcome import Outcome
from aura_services.runtime import Service

NAME = "action-adapters"
AT_ONCE = 32
MOST_TRIES = 4
MOST_STARTS = 5
FIRST_PAUSE_SECONDS = 0.5

_STEPS = {"succeeded": ActionSucceeded, "failed": ActionFailed, "unknown": ActionUnknown}


class Adapters:
    def __init__(self, core: Core, client: httpx.AsyncClient) -> None:
        self._core = core
        self._client = client

    async def find(self) -> list[str]:
        return await self._core.db.column(
            "SELECT cortex || ' ' || id FROM actions WHERE state IN ('authorized', 'started') "
            "ORDER BY position"
        )

    async def carry_out(self, thing: str) -> bool:
        """A lock can be lost with PostgreSQL while its holder lives, so the holder also answers on NATS."""
        client, subject = self._core.broker.client, f"aura.hint.working.{thing.split()[1]}"
        with suppress(NoRespondersError):
            await client.request(subject, b"", timeout=2)
            return False

        async def answer(message: Msg) -> None:
            await message.respond(b"")

        presence = await client.subscribe(subject, cb=answer)
        try:
            return await self._carry_out(*thing.split())
        finally:
            await presence.unsubscribe()

    async def _carry_out(self, cortex: str, action_id: str) -> bool:
        core = self._core
        known = await core.latest(cortex)
        machine = await core.actions.load(cortex, action_id)
        resumed = machine.state == "started"
        if not resumed and (machine.state != "authorized" or machine.expired(core.now())):
            return False
        action, charter = await actions.action(known, action_id), await core.charter(cortex)
        operation = charter.operations[action.operation]
        verdict = await judged(known, charter, action, machine.approved_digest == action.digest, NAME)
        halt = verdict if isinstance(verdict, ActionStep) else None
        if not isinstance(verdict, ActionStep) and (
            verdict.answer != "allow" or machine.authorized_digest != action.digest
        ):
            halt = ActionStale(
                id=action_id, by=NAME, content=Reason(reason="its authorization no longer covers it")
            )
        if resumed and (halt or not operation.idempotent or machine.attempts >= MOST_STARTS):
            lost = Outcome("unknown", "the adapter stopped after it began, and it is not safe to try again")
            await self._record(cortex, action, lost, seen=known.position)
        elif halt:
            await take(core, cortex, halt, seen=known.position)
        else:
            await take(core, cortex, ActionStarted(id=action_id, by=NAME), seen=known.position)
            await self._record(cortex, action, await self._effect(cortex, action, operation, unsure=resumed))
        return True

    async def _effect(
        self, cortex: str, action: answers.Action, operation: Operation, unsure: bool
    ) -> Outcome:
        for tried in range(1, MOST_TRIES + 1):
            outcome = await webhook.post(self._client, cortex, action, operation)
            unsure |= outcome.state == "unknown"
            if not outcome.passing or (unsure and not operation.idempotent) or tried == MOST_TRIES:
                break
            await asyncio.sleep(FIRST_PAUSE_SECONDS * 2 ** (tried - 1))
        # A later refusal does not show that an earlier, unanswered try had no effect.
        return outcome._replace(state="unknown") if unsure and outcome.state == "failed" else outcome

    async def _record(
        self, cortex: str, action: answers.Action, outcome: Outcome, seen: int | None = None
    ) -> None:
        core = self._core
        step = _STEPS[outcome.state](id=action.id, by=NAME, content=Reason(reason=outcome.summary))
        signal = await outcome_signal(core, cortex, action.operation, step, outcome.reply)

        def finish(machine: Action) -> None:
            machine.take(step)
            machine.record(signal)

        await core.actions.change(cortex, action.id, finish, seen)


async def main(service: Service) -> None:
    async with httpx.AsyncClient(timeout=httpx.Timeout(None, connect=10)) as client:
        adapters = Adapters(service.core, client)
        await service.share_out("effect", "actions", adapters.find, adapters.carry_out, AT_ONCE)
