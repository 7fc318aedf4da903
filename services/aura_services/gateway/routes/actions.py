from typing import Annotated, Literal

from fastapi import APIRouter, Query

from aura import api
from aura.api import Counted, Written
from aura.commands import actions as commands
from aura.commands import charter
from aura.domain.actions.states import State
from aura.domain.inputs import Identifier, Input, JsonObject
from aura.domain.mind.proposals import ActionRequest
from aura.store.queries import actions
from aura_services.gateway.requests import CORTEX, Agent, Known, Operator, Part, Route
from aura_services.gateway.routes.signals import Why

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["actions"])


class Settlement(Why):
    outcome: Literal["succeeded", "failed"]


class Approval(Input):
    digest: Identifier


class Revision(Why):
    arguments: JsonObject


@router.post("/actions")
async def propose(caller: Agent, body: ActionRequest) -> Written:
    return await commands.propose(caller.core, caller.cortex, body, caller.name)


@router.get("/actions")
async def list_actions(
    known: Known,
    part: Part,
    state: State | None = None,
    operation: str | None = None,
    q: Annotated[str, Query(max_length=200, description="In its reason, arguments or proposer.")] = "",
    latest_first: bool = False,
) -> Counted[api.Action]:
    return await actions.actions(known, actions.ActionFilter(state, operation, q), part, latest_first)


@router.get("/actions/{id}")
async def action(known: Known, id: str) -> api.Action:
    return await actions.action(known, id)


@router.post("/actions/{id}/approve")
async def approve(caller: Operator, id: str, body: Approval) -> Written:
    return await commands.approve(caller.core, caller.cortex, id, body.digest, caller.name)


@router.post("/actions/{id}/reject")
async def reject(caller: Operator, id: str, body: Why) -> Written:
    return await commands.reject(caller.core, caller.cortex, id, body.reason, caller.name)


@router.post("/actions/{id}/revise")
async def revise(caller: Operator, id: str, body: Revision) -> Written:
    """Reject it, and propose the same operation with other arguments. The reply has the new action's id."""
    return await commands.revise(caller.core, caller.cortex, id, body.arguments, body.reason, caller.name)


@router.post("/actions/{id}/settle")
async def settle(caller: Operator, id: str, body: Settlement) -> Written:
    """Say what came of an action whose outcome is unknown."""
    return await commands.settle(caller.core, caller.cortex, id, body.outcome, body.reason, caller.name)


@router.post("/pause")
async def pause(caller: Operator, body: Why) -> Written:
    """No effect begins after this returns. One already on its way is not called back."""
    return await charter.pause(caller.core, caller.cortex, body.reason, caller.name)


@router.post("/resume")
async def resume(caller: Operator) -> Written:
    return await charter.resume(caller.core, caller.cortex, caller.name)
