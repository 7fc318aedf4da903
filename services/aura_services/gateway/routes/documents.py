from typing import Annotated

from fastapi import APIRouter, Query

from aura.api import Counted, DocumentSummary, Review, Written
from aura.commands import facts
from aura.store.queries import reviews
from aura_services.gateway.requests import CORTEX, Known, Operator, Part, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["review"])


@router.get("/documents")
async def list_documents(
    known: Known,
    part: Part,
    unchecked: Annotated[bool, Query(description="Only those with unconfirmed or refused readings.")] = False,
    file: Annotated[str | None, Query(description="All the texts of this file.")] = None,
    name: Annotated[str, Query(max_length=200, description="Words of its title or file name.")] = "",
) -> Counted[DocumentSummary]:
    return await reviews.summaries(known, reviews.DocumentFilter(unchecked, file, name), part)


@router.get("/documents/{id:text}")
async def review(known: Known, part: Part, id: str) -> Review:
    """A signal's text, with a page of the facts read from it."""
    return await reviews.review(known, id, part)


@router.post("/documents/{id:text}/facts")
async def add_fact(caller: Operator, id: str, body: facts.FactRequest) -> Written:
    """Record what a quote from this text says. It counts as confirmed."""
    return await facts.add(caller.core, caller.cortex, id, body, caller.token)
