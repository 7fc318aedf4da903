import asyncio
from contextlib import ExitStack
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request

from aura.api import Hits, Ranking, Tuning, Written
from aura.commands import tuning
from aura.domain.inputs import Identifier, Input, Note
from aura.domain.ranking import CHANNELS
from aura.errors import Invalid
from aura.search.hit_details import detailed
from aura.search.search import MAX_QUERY_CHARACTERS
from aura.search.search import search as find
from aura_services.gateway.requests import CORTEX, Known, Operator, Reader, Route
from aura_services.gateway.routes.signals import Why

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["recall"])

MOST_HITS = 200
_OPTIONAL = (*CHANNELS, "reranker")


class Mark(Input):
    query: Note
    hit: Identifier
    useful: bool = True


async def _head_start(request: Request, caller: Reader) -> None:
    """The model takes longer than all the rest, so it starts before the standpoint is known."""
    embedder, asked = caller.core.aids.embedder.loaded, request.query_params
    wanted = asked.get("q") and "vector" not in asked.get("without", "")
    # A read has a task of its own, and FastAPI would end a dependency that yields in another one.
    if embedder and wanted and (read := asyncio.current_task()):
        expecting = ExitStack()
        expecting.enter_context(embedder.expecting(asked["q"][:MAX_QUERY_CHARACTERS]))
        read.add_done_callback(lambda _: expecting.close())


@router.get("/search", dependencies=[Depends(_head_start)])
async def search(
    known: Known,
    q: Annotated[str, Query(min_length=1)],
    k: Annotated[
        int | None, Query(ge=1, le=MOST_HITS, description="Default: 10, or as many as fit the budget.")
    ] = None,
    kind: Literal["passage", "claim"] | None = None,
    budget: Annotated[int | None, Query(ge=1, description="The most tokens in the hits' texts.")] = None,
    without: Annotated[str, Query(description=f"Any of {', '.join(_OPTIONAL)}, with commas between.")] = "",
) -> Hits:
    left_out = without.replace(",", " ").split()
    if unknown := [each for each in left_out if each not in _OPTIONAL]:
        raise Invalid(f"without: {unknown[0][:40]!a} is none of {', '.join(_OPTIONAL)}")
    hits = await find(known, q, k or (MOST_HITS if budget else 10), kind, without=left_out, budget=budget)
    return await detailed(known, q[:MAX_QUERY_CHARACTERS], hits)


@router.post("/marks")
async def mark(caller: Operator, body: Mark) -> Written:
    """Say whether a hit was of use for a query. Tuning learns from it."""
    return await tuning.mark(caller.core, caller.cortex, body.query, body.hit, body.useful, caller.name)


@router.get("/weights")
async def weights(caller: Reader) -> Ranking:
    return await tuning.ranking(caller.core, caller.cortex)


@router.post("/weights/tune")
async def tune(caller: Operator) -> Tuning:
    """Fit weights, and propose them if they do better on later history. They apply once approved."""
    return await tuning.tune(caller.core, caller.cortex, caller.name)


@router.post("/weights/rollback")
async def roll_back(caller: Operator, body: Why) -> Written:
    return await tuning.roll_back(caller.core, caller.cortex, body.reason, caller.name)


@router.post("/weights/{id}/approve")
async def approve(caller: Operator, id: str) -> Written:
    return await tuning.approve(caller.core, caller.cortex, id, caller.name)
