from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from aura.commands import ticks
from aura.domain import answers
from aura.domain.answers import Page
from aura.domain.events.mind import ItemKind
from aura.domain.inputs import Input, Json, Name, Text
from aura.domain.proposals import MAX_PROPOSALS
from aura.recall.view import SMALLEST_BUDGET
from aura.store.queries import mind
from aura_services.gateway.requests import CORTEX, Agent, Known, Part, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["mind"])


class TickRequest(Input):
    view: Text
    proposals: list[Json] = Field(max_length=MAX_PROPOSALS)
    model: Name | None = None


@router.get("/view")
async def view(
    known: Known, budget: Annotated[int, Query(ge=SMALLEST_BUDGET, le=1_000_000)] = 4000
) -> answers.View:
    return await ticks.view_for_agent(known, budget)


@router.post("/ticks")
async def commit_tick(caller: Agent, body: TickRequest) -> answers.TickResult:
    model = body.model or caller.name
    return await ticks.commit_for_agent(
        caller.core, caller.cortex, body.view, body.proposals, model, caller.name
    )


@router.get("/ticks")
async def list_ticks(known: Known, part: Part) -> Page[answers.Tick]:
    return await mind.ticks(known, part)


@router.get("/ticks/{id}")
async def tick(known: Known, id: str) -> answers.Tick:
    return await mind.tick(known, id)


@router.get("/items")
async def items(
    known: Known, part: Part, kind: ItemKind | None = None, state: Literal["open", "closed"] | None = None
) -> Page[answers.Item]:
    return await mind.items(known, kind, state, part)
