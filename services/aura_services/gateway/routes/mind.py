from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from aura import api
from aura.api import Page, Written
from aura.commands import ticks
from aura.domain.inputs import Input, Json, Name, Text
from aura.domain.mind.proposals import MAX_PROPOSALS
from aura.llm import experience as experiences
from aura.store.queries import mind, refusals, signals
from aura.view.builder import MIN_VIEW_TOKENS
from aura_services.gateway.requests import CORTEX, Agent, Known, Operator, Part, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["mind"])


class TickRequest(Input):
    view: Text
    proposals: list[Json] = Field(max_length=MAX_PROPOSALS)
    model: Name | None = None


@router.get("/view")
async def view(
    caller: Reader, known: Known, budget: Annotated[int, Query(ge=MIN_VIEW_TOKENS, le=1_000_000)] = 4000
) -> api.View:
    return await ticks.view_for_agent(known, budget, caller.token)


@router.post("/ticks")
async def commit_tick(caller: Agent, body: TickRequest) -> api.TickResult:
    model = body.model or caller.name
    return await ticks.commit_for_agent(
        caller.core, caller.cortex, body.view, body.proposals, model, caller.token
    )


@router.get("/ticks")
async def list_ticks(known: Known, part: Part, latest_first: bool = False) -> Page[api.Tick]:
    return await mind.ticks(known, part, latest_first)


@router.get("/ticks/{id}")
async def tick(known: Known, id: str) -> api.InspectedTick:
    """With its view, rendered again from the recorded ids."""
    return await ticks.inspected(known, await mind.tick(known, id))


@router.get("/experience")
async def experience(known: Known, part: Part) -> Page[api.Experience]:
    return await experiences.experience(known, part)


@router.post("/reflect")
async def reflect(caller: Operator) -> Written:
    """Have a reflection tick now, whatever the cortex's settings."""
    return await ticks.reflect(caller.core, caller.cortex, caller.name)


@router.get("/refusals")
async def list_refusals(known: Known, part: Part, signal: str | None = None) -> Page[api.RefusedReading]:
    """What a model tried to read in a signal and the gate refused, until it is mended or dismissed."""
    return await refusals.refusals(known, part, signal and await signals.require_signal(known, signal))


@router.post("/refusals/{id}/dismiss")
async def dismiss_refusal(caller: Operator, id: str) -> Written:
    return await ticks.dismiss(caller.core, caller.cortex, id, caller.name)
