"""Proposing an action, a person's word on it, and the checks that stand before its effect."""

from datetime import datetime

from aura.commands.citations import cited, sources_of
from aura.core import Core
from aura.domain import answers, policy
from aura.domain.actions import digest_of, step_name
from aura.domain.answers import Written
from aura.domain.arguments import check_arguments
from aura.domain.charter import Charter
from aura.domain.errors import Invalid
from aura.domain.events.actions import (
    ActionApproved,
    ActionContent,
    ActionDenied,
    ActionProposed,
    ActionRejected,
    ActionStale,
    ActionStep,
)
from aura.domain.events.base import FACTS, Reason
from aura.domain.events.reality import SignalReceived
from aura.domain.intake import Arrival, body_digest, recorded
from aura.domain.names import RESERVED_ORIGINS, Namer, fresh_id
from aura.domain.proposals import ActionRequest
from aura.domain.signals import Signal
from aura.domain.standing import flags
from aura.store.knowledge import Knowledge
from aura.store.queries import actions


def proposed(request: ActionRequest, by: str, seen: int, charter: Charter, namer: Namer) -> ActionProposed:
    operation = charter.operations.get(request.operation)
    if operation is None:
        declared = ", ".join(charter.operations) or "none"
        raise Invalid(f"operation: {request.operation!r} is not declared; the declared ones are: {declared}")
    check_arguments(request.arguments, operation.arguments_schema)
    return ActionProposed(
        id=fresh_id("act"),
        operation=request.operation,
        digest=digest_of(request.operation, operation, request.arguments, namer),
        by=by,
        seen=seen,
        premises=tuple(dict.fromkeys(request.premises)),
        content=ActionContent(arguments=request.arguments, reason=request.reason),
    )


async def propose(core: Core, cortex: str, request: ActionRequest, by: str) -> Written:
    known = await core.latest(cortex)
    sources = sources_of(await cited(known, request.premises, "premises"))
    event = proposed(request, by, known.position, await core.charter(cortex), known.namer)
    return Written(
        id=event.id,
        position=await core.writer.append(cortex, FACTS, [event.model_copy(update={"sources": sources})]),
    )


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
    await actions.action(await core.latest(cortex), action_id)
    return Written(
        id=action_id,
        position=await take(core, cortex, ActionRejected(id=action_id, by=by, content=Reason(reason=reason))),
    )


async def take(core: Core, cortex: str, step: ActionStep, seen: int | None = None) -> int:
    return await core.actions.change(cortex, step.id, lambda machine: machine.take(step), seen)


async def judged(
    known: Knowledge, charter: Charter, action: answers.Action, approved: bool, by: str
) -> ActionStep | policy.Verdict:
    """The step that ends the action if it may not go on; otherwise what the policy says."""
    if cause := await _staleness(known, charter, action):
        return ActionStale(id=action.id, by=by, content=Reason(reason=cause))
    disputed = "premise_disputed" in action.flags
    request = policy.Request(
        action.proposed_by, action.operation, known.cortex, action.arguments or {}, disputed
    )
    verdict = policy.decide(charter.cedar, request, approved)
    if verdict.answer == "deny":
        return ActionDenied(
            id=action.id,
            by=by,
            digest=action.digest,
            policy_version=charter.policy_version,
            rules=verdict.rules,
            content=Reason(reason=verdict.reason),
        )
    return verdict


async def _staleness(known: Knowledge, charter: Charter, action: answers.Action) -> str | None:
    operation = charter.operations.get(action.operation)
    if action.arguments is None:
        return "a signal that it rests on was erased"
    if (
        operation is None
        or digest_of(action.operation, operation, action.arguments, known.namer) != action.digest
    ):
        return "its operation was declared anew, with another receiver"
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


async def outcome_signal(
    core: Core, cortex: str, operation: str, step: ActionStep, reply: str = ""
) -> SignalReceived:
    """Tells only what the world answered. The arguments are the cortex's own words, and so no evidence."""
    state, namer = step_name(step), core.namer(cortex)
    text = (
        f"The action {operation} {'has an unknown outcome' if state == 'unknown' else state}: "
        f"{step.content and step.content.reason}."
    )
    signal = Signal(origin=f"{RESERVED_ORIGINS}action:{operation}", text=f"{text}\n\n{reply}".strip())
    arrival = Arrival(signal, f"{RESERVED_ORIGINS}{step.id}:{state}", step.by, core.now())
    received, _ = recorded(arrival, body_digest(signal, namer), await core.charter(cortex), namer)
    return received.model_copy(update={"action": step.id})
