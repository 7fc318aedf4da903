from fastapi import APIRouter

from aura.commands import actions as commands
from aura.domain import answers
from aura.domain.actions import State
from aura.domain.answers import Page, Written
from aura.domain.inputs import Identifier, Input
from aura.domain.proposals import ActionRequest
from aura.store.queries import actions
from aura_services.gateway.requests import CORTEX, Agent, Known, Operator, Part, Route
from aura_services.gateway.routes.signals import Why

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["actions"])


class Approval(Input):
    digest: Identifier


@router.post("/actions")
async def propose(caller: Agent, body: ActionRequest) -> Written:
    return await commands.propose(caller.core, caller.cortex, body, caller.name)


@router.get("/actions")
async def list_actions(known: Known, part: Part, state: State | None = None) -> Page[answers.Action]:
    return await actions.actions(known, state, part)


@router.get("/actions/{id}")
async def action(known: Known, id: str) -> answers.Action:
    return await actions.action(known, id)


@router.post("/actions/{id}/approve")
async def approve(caller: Operator, id: str, body: Approval) -> Written:
    return await commands.approve(caller.core, caller.cortex, id, body.digest, caller.name)


@router.post("/actions/{id}/reject")
async def reject(caller: Operator, id: str, body: Why) -> Written:
    return await commands.reject(caller.core, caller.cortex, id, body.reason, caller.name)
