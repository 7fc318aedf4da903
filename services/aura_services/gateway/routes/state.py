from typing import Annotated, Literal

from fastapi import APIRouter, Body
from pydantic import Field, SkipValidation

from aura import api
from aura.api import Counted, Page, Written
from aura.commands import items as commands
from aura.commands.standpoint import position_at
from aura.domain.inputs import Input, Moment
from aura.domain.mind.items import ItemKind
from aura.domain.mind.proposals import Closing, ItemProposal, read_proposal
from aura.errors import Invalid
from aura.store.queries import items
from aura.store.register import due
from aura_services.gateway.requests import CORTEX, Known, Operator, Part, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["working state"])


class Acceptance(Input):
    start: Moment | None = Field(default=None, alias="from")


@router.get("/state")
async def state(known: Known) -> api.WorkingState:
    return await items.state(known)


@router.get("/state/diff")
async def difference(caller: Reader, known: Known, since: str) -> api.StateChange:
    """What changed after `since` and by `known_at`."""
    return await items.difference(known, await position_at(caller.core, caller.cortex, since, "since"))


@router.get("/items")
async def list_items(
    known: Known,
    part: Part,
    kind: ItemKind | None = None,
    state: Literal["proposed", "open", "closed"] | None = None,
    group: Literal["obligations", "goals", "questions", "predictions", "notes"] | None = None,
    order: items.Order = "oldest",
) -> Counted[api.Item]:
    return await items.items(known, items.ItemFilter(kind, state, group), part, order)


@router.get("/items/{id}")
async def item(known: Known, id: str) -> api.Item | api.Occurrence:
    return await due.item(known, id)


@router.get("/calibration")
async def calibration(known: Known) -> Page[api.Calibration]:
    return await items.scores(known)


@router.post("/items")
async def add(caller: Operator, body: Annotated[SkipValidation[ItemProposal], Body()]) -> Written:
    proposal = read_proposal(body)
    if not isinstance(proposal, ItemProposal):
        raise Invalid(f"kind: {proposal.kind} is not an item of working state")
    return await commands.add(caller.core, caller.cortex, proposal, caller.name)


@router.post("/items/{id}/close")
async def close(caller: Operator, id: str, body: Closing) -> Written:
    return await commands.close(caller.core, caller.cortex, id, body, caller.name)


@router.post("/items/{id}/accept")
async def accept(caller: Operator, id: str, body: Acceptance | None = None) -> Written:
    return await commands.accept(caller.core, caller.cortex, id, caller.name, body.start if body else None)
