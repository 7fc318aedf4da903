"""Proposing an action, a person's word on it, and the checks that stand before its effect."""

from datetime import datetime
from typing import Any, Literal

from aura import api, tracing
from aura.adapters import Outcome
from aura.adapters.registry import require_supported
from aura.api import Written
from aura.commands import enclosures
from aura.commands.citations import cited, sources_of
from aura.commands.limits import over_a_limit
from aura.core import Core
from aura.domain.actions import policy
from aura.domain.actions.arguments import check_arguments, with_numbers_as
from aura.domain.actions.authorization import Facts
from aura.domain.actions.states import ActionLifecycle, digest_of
from aura.domain.charter import CharterState
from aura.domain.events.actions import (
    ActionApproved,
    ActionContent,
    ActionFailed,
    ActionProposed,
    ActionRejected,
    ActionStep,
    ActionSucceeded,
    ActionUnknown,
)
from aura.domain.events.base import FACTS, Reason
from aura.domain.intake import Arrival, body_digest, recorded
from aura.domain.knowledge.claim_status import flags
from aura.domain.mind.proposals import ActionRequest
from aura.domain.names import RESERVED_ORIGINS, Namer, fresh_id
from aura.domain.signals import SignalInput
from aura.errors import Invalid
from aura.store.knowledge import Knowledge
from aura.store.queries import actions
from aura.store.queries.signals import traces_of

_OUTCOMES = {"succeeded": ActionSucceeded, "failed": ActionFailed, "unknown": ActionUnknown}


def proposed(
    request: ActionRequest, by: str, seen: int, charter: CharterState, namer: Namer
) -> ActionProposed:
    operation = charter.operations.get(request.operation)
    if operation is None:
        declared = ", ".join(charter.operations) or "none"
        raise Invalid(f"operation: {request.operation!r} is not declared; the declared ones are: {declared}")
    arguments = with_numbers_as(float, request.arguments)
    check_arguments(arguments, operation.arguments_schema)
    require_supported(operation, arguments)
    return ActionProposed(
        id=fresh_id("act"),
        operation=request.operation,
        digest=digest_of(request.operation, operation, arguments, namer),
        by=by,
        seen=seen,
        trace=tracing.current(),
        premises=tuple(dict.fromkeys(request.premises)),
        content=ActionContent(arguments=arguments, reason=request.reason),
    )


async def _checked(core: Core, cortex: str, request: ActionRequest, by: str) -> ActionProposed:
    known, charter = await core.latest(cortex), await core.charter(cortex)
    sources = sources_of(await cited(known, request.premises, "premises"))
    with tracing.span("propose", await traces_of(known, sources), cortex=cortex):
        event = proposed(request, by, known.position, charter, known.namer)
    await enclosures.locate(known, charter.operations[request.operation].adapter, request.arguments)
    return event.model_copy(update={"sources": sources})


async def propose(core: Core, cortex: str, request: ActionRequest, by: str) -> Written:
    event = await _checked(core, cortex, request, by)
    return Written(id=event.id, position=await core.writer.append(cortex, FACTS, [event]))


async def revise(
    core: Core, cortex: str, action_id: str, arguments: dict[str, Any], reason: str, by: str
) -> Written:
    """The old action is rejected first, so that a race or a crash never leaves both to run."""
    known = await core.latest(cortex)
    old = await actions.action(known, action_id)
    request = ActionRequest(
        operation=old.operation, arguments=arguments, reason=reason, premises=old.premises
    )
    event = await _checked(core, cortex, request, by)
    if event.digest == old.digest:
        raise Invalid("arguments: are the ones that the action has already")
    # The new arguments keep some of the old, so whatever erases those must erase these.
    sources = tuple(sorted({*event.sources, *await actions.sources_of(known, action_id)}))
    rejection = ActionRejected(
        id=action_id, by=by, replaced_by=event.id, content=Reason(reason=reason), sources=sources
    )
    await core.actions.change(
        cortex, action_id, lambda machine: machine.reject(rejection, saw_approval=False)
    )
    position = await core.writer.append(cortex, FACTS, [event.model_copy(update={"sources": sources})])
    return Written(id=event.id, position=position)


async def approve(core: Core, cortex: str, action_id: str, digest: str, by: str) -> Written:
    action = await actions.action(await core.latest(cortex), action_id)
    approval = ActionApproved(id=action_id, by=by, digest=digest)
    position = await core.actions.change(
        cortex,
        action_id,
        lambda machine: machine.approve(approval, action.digest, action.proposed_by, core.now()),
    )
    return Written(id=action_id, position=position)


async def reject(core: Core, cortex: str, action_id: str, reason: str, by: str) -> Written:
    action = await actions.action(await core.latest(cortex), action_id)
    saw_approval = any(step.event == ActionApproved.name for step in action.steps)
    rejection = ActionRejected(id=action_id, by=by, content=Reason(reason=reason))
    position = await core.actions.change(
        cortex, action_id, lambda machine: machine.reject(rejection, saw_approval)
    )
    return Written(id=action_id, position=position)


async def take(core: Core, cortex: str, step: ActionStep, seen: int | None = None) -> int:
    return await core.actions.change(cortex, step.id, lambda machine: machine.take(step), seen)


def _request(cortex: str, action: api.Action) -> policy.Request:
    disputed = "premise_disputed" in action.flags
    return policy.Request(
        action.proposed_by,
        action.operation,
        cortex,
        action.arguments or {},
        disputed,
        action.premises_confirmed,
    )


async def facts_about(
    known: Knowledge, charter: CharterState, machine: ActionLifecycle, action: api.Action
) -> Facts:
    """`machine` comes from the log's own signatures, so the projections cannot authorize anything."""
    approved, operation = machine.approved_digest == action.digest, charter.operations.get(action.operation)
    return Facts(
        id=action.id,
        digest=action.digest,
        action=machine,
        stale=await _staleness(known, charter, action),
        verdict=policy.decide(charter.cedar, _request(known.cortex, action), approved),
        policy_version=charter.policy_version,
        over_limit=await over_a_limit(known, charter, action),
        approval_seconds=operation.approval_seconds if operation else 0,
    )


async def _staleness(known: Knowledge, charter: CharterState, action: api.Action) -> str | None:
    operation = charter.operations.get(action.operation)
    if action.arguments is None:
        return "a signal that it rests on was erased"
    if (
        operation is None
        or digest_of(action.operation, operation, action.arguments, known.namer) != action.digest
    ):
        return "its operation was declared anew, with other settings"
    try:
        check_arguments(action.arguments, operation.arguments_schema)
    except Invalid:
        return "its arguments no longer fit the operation's schema"
    try:
        require_supported(operation, action.arguments)
        await enclosures.locate(known, operation.adapter, action.arguments)
    except Invalid as refusal:
        return refusal.detail
    proposed_at: datetime = await known.recorded_at(action.position)
    seen, made = known.as_of(action.seen, proposed_at), known.as_of(action.position, proposed_at)
    premises = await known.foundations(action.premises)
    older = await seen.placed(premises) if premises else {}
    for premise in premises:
        # An action may knowingly rest on a troubled claim. What makes it stale is a trouble that is new.
        accepted = {
            each
            for each in await (seen if premise in older else made).troubles_of(premise)
            if each.flag != "erased"
        }
        if new := flags(await known.troubles_of(premise) - accepted):
            return f"its premise {premise} has since been {' and '.join(new)}"
    return None


async def conclude(
    core: Core,
    cortex: str,
    action: api.Action,
    outcome: Outcome,
    by: str,
    seen: int | None = None,
    settling: bool = False,
) -> int:
    """Record the outcome, and the signal that takes it to the next tick, in one commit.

    The signal tells only what the world answered: the arguments are the cortex's own words, and no evidence.
    """
    step = _OUTCOMES[outcome.state](id=action.id, by=by, content=Reason(reason=outcome.summary))
    ending = "has an unknown outcome" if outcome.state == "unknown" else outcome.state
    text = (
        f"The action {action.operation} {ending}: {outcome.summary.rstrip('.')}.\n\n{outcome.reply}".strip()
    )
    told: dict[str, SignalInput] = {
        outcome.state: SignalInput(origin=f"{RESERVED_ORIGINS}action:{action.operation}", text=text)
    }
    if page := outcome._document:
        written = page.written_at and page.written_at.isoformat()
        told["page"] = SignalInput(
            origin=page.origin, text=page.text, occurred_at=written, metadata=page.metadata
        )
    charter, namer, signals = await core.charter(cortex), core.namer(cortex), []
    for name, signal in told.items():
        arrival = Arrival(
            signal, f"{RESERVED_ORIGINS}{action.id}:{name}", by, core.now(), trace=tracing.current()
        )
        signals.append(
            recorded(arrival, body_digest(signal, namer), charter, namer)[0].model_copy(
                update={"action": action.id}
            )
        )

    def finish(machine: ActionLifecycle) -> None:
        (machine.settle if settling else machine.take)(step)
        for signal in signals:
            machine.record(signal)

    return await core.actions.change(cortex, action.id, finish, seen)


async def settle(
    core: Core, cortex: str, action_id: str, state: Literal["succeeded", "failed"], reason: str, by: str
) -> Written:
    action = await actions.action(await core.latest(cortex), action_id)
    return Written(
        id=action_id, position=await conclude(core, cortex, action, Outcome(state, reason), by, settling=True)
    )


async def trials(core: Core, cortex: str, cedar: str, last: int) -> list[api.Trial]:
    """A draft against the latest actions, beside the policy that was in force when each was proposed."""
    policy.check(cedar)
    known = await core.latest(cortex)
    found = []
    for action_id, position, in_force in await actions.with_their_policies(known, last):
        action = await actions.action(known.as_of(position, await known.recorded_at(position)), action_id)
        was, would = (
            policy.decide(each, _request(cortex, action), approved=False) for each in (in_force or "", cedar)
        )
        found.append(
            api.Trial(
                id=action.id,
                operation=action.operation,
                was=was.answer,
                would=would.answer,
                rules=list(would.rules),
                reason=would.reason,
            )
        )
    return found
