"""action-adapters: carries out what the authorizer signed, and returns each outcome as a signal."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from nats.aio.msg import Msg
from nats.errors import NoRespondersError

from aura import api, tracing
from aura.adapters import Outcome
from aura.commands.actions import conclude, facts_about, take
from aura.core import Core
from aura.domain.actions import authorization
from aura.domain.actions.states import ActionLifecycle
from aura.domain.charter import CharterState
from aura.domain.events.actions import ActionStarted, ActionStep
from aura.domain.events.charter import Operation
from aura.log.layout import OUTSIDE
from aura.store.knowledge import Knowledge
from aura.store.queries import actions
from aura.store.queries.signals import traces_of
from aura_services.action_adapters.effects import perform
from aura_services.runtime.fault_points import fault_point
from aura_services.runtime.service import Service, through_outages

NAME = "action-adapters"
AT_ONCE = 32
MOST_STARTS = 5
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 300


async def _halt(
    known: Knowledge, charter: CharterState, machine: ActionLifecycle, action: api.Action
) -> ActionStep | None:
    return authorization.halt(await facts_about(known, charter, machine, action), NAME)


class Adapters:
    def __init__(self, core: Core, secrets: Path | None) -> None:
        self._core = core
        self._secrets = secrets

    async def find(self) -> list[str]:
        return [f"{each.cortex} {each.id}" for each in await actions.ready_to_run(self._core.db)]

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
        if charter.paused:
            return False
        operation, halt = charter.operations[action.operation], await _halt(known, charter, machine, action)
        if resumed and core.reader.trust.stays.now(cortex).came_along(action.steps[-1].position):
            elsewhere = Outcome("unknown", "it began in another installation, before the cortex was moved")
            await conclude(core, cortex, action, elsewhere, NAME, seen=known.position)
        elif resumed and (halt or not operation.idempotent or machine.attempts >= MOST_STARTS):
            lost = Outcome("unknown", "the adapter stopped after it began, and it is not safe to try again")
            await conclude(core, cortex, action, lost, NAME, seen=known.position)
        elif halt:
            await take(core, cortex, halt, seen=known.position)
        else:
            causes = await traces_of(known, [action_id])
            fault_point("before_started")
            await take(core, cortex, ActionStarted(id=action_id, by=NAME), seen=known.position)
            fault_point("after_started")
            with tracing.span("effect", causes, action=action_id, operation=action.operation):
                outcome = await self._effect(cortex, machine, action, operation, unsure=resumed)
                fault_point("after_effect")
                await through_outages(partial(conclude, core, cortex, action, outcome, NAME))
            fault_point("after_outcome")
        return True

    async def _effect(
        self, cortex: str, machine: ActionLifecycle, action: api.Action, operation: Operation, unsure: bool
    ) -> Outcome:
        for attempt in range(operation.max_tries):
            if attempt:
                await asyncio.sleep(min(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1), LONGEST_PAUSE_SECONDS))
            if cause := await through_outages(partial(self._stopped, cortex, machine, action, attempt > 0)):
                outcome = Outcome(
                    "failed", f"it was stopped before {'another try' if attempt else 'it went out'}: {cause}"
                )
                break
            outcome = await perform(self._core, self._secrets, cortex, action, operation)
            unsure |= outcome.state == "unknown"
            if not outcome.passing or (unsure and not operation.idempotent):
                break
        # A later refusal does not show that an earlier, unanswered try had no effect.
        return replace(outcome, state="unknown") if unsure and outcome.state == "failed" else outcome

    async def _stopped(
        self, cortex: str, machine: ActionLifecycle, action: api.Action, again: bool
    ) -> str | None:
        """The pause is read from the log before each try; policy and premises too, once time has passed."""
        known = await self._core.latest(cortex) if again else None
        charter = await self._core.charter(cortex)
        if again:  # a first try whose start is in the log is this installation's to make
            await self._core.reader.trust.require_open(cortex)
        if charter.paused:
            return "effects were paused"
        halt = known and await _halt(known, charter, machine, await actions.action(known, action.id))
        return halt.content.reason if halt and halt.content else None


async def main(service: Service) -> None:
    await service.core.broker.beside(OUTSIDE)  # now, so that no started action has to wait for it
    adapters = Adapters(service.core, service.settings.operation_secrets)
    await service.share_out("effect", "actions", adapters.find, adapters.carry_out, AT_ONCE)
