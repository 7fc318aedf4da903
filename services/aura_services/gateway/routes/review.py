from typing import Any

from fastapi import APIRouter
from pydantic import Field

from aura.api import NameDecision, Page, Written
from aura.commands import review
from aura.domain.inputs import Identifier, Input, Json, Moment, Name, Note
from aura.domain.mind.proposals import ContradictionReport
from aura.errors import Invalid
from aura.store.queries.name_decisions import name_decisions
from aura_services.gateway.requests import CORTEX, Agent, Known, Operator, Part, Route
from aura_services.gateway.routes.signals import Why

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["review"])


class Confirmation(Input):
    reason: Note | None = None


class Correction(Why):
    """What is left out stays as it is. A null `valid_to` takes the end away."""

    value: Json = None
    valid_from: Moment | None = None
    valid_to: Moment | None = None

    def changes(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.model_fields_set - {"reason"}}
        if not self.valid_from:
            given.pop("valid_from", None)
        if not given:
            raise Invalid("value: is required, unless `valid_from` or `valid_to` is given")
        return given


class Resolution(Why):
    claim: Identifier
    sides: list[Identifier] | None = Field(default=None, min_length=1, max_length=1000)


class Merge(Why):
    entities: list[Name] = Field(min_length=2, max_length=100)


class Distinction(Why):
    entities: list[Name] = Field(min_length=2, max_length=2)


@router.post("/claims/{id}/retract")
async def retract(caller: Operator, id: str, body: Why) -> Written:
    return await review.retract(caller.core, caller.cortex, id, body.reason, caller.name)


@router.post("/claims/{id}/reinstate")
async def reinstate(caller: Operator, id: str, body: Why) -> Written:
    return await review.reinstate(caller.core, caller.cortex, id, body.reason, caller.name)


@router.post("/claims/{id}/confirm")
async def confirm(caller: Operator, id: str, body: Confirmation | None = None) -> Written:
    return await review.confirm(caller.core, caller.cortex, id, body.reason if body else None, caller.name)


@router.post("/claims/{id}/correct")
async def correct(caller: Operator, id: str, body: Correction) -> Written:
    return await review.correct(caller.core, caller.cortex, id, body.changes(), body.reason, caller.name)


@router.post("/contradictions")
async def report(caller: Agent, body: ContradictionReport) -> Written:
    return await review.report(caller.core, caller.cortex, body, caller.name)


@router.post("/contradictions/{id}/resolve")
async def resolve(caller: Operator, id: str, body: Resolution) -> Written:
    return await review.resolve(
        caller.core, caller.cortex, id, body.claim, body.reason, caller.name, body.sides
    )


@router.post("/merges")
async def merge(caller: Operator, body: Merge) -> Written:
    return await review.merge(caller.core, caller.cortex, body.entities, body.reason, caller.name)


@router.post("/merges/{id}/undo")
async def unmerge(caller: Operator, id: str, body: Why) -> Written:
    return await review.unmerge(caller.core, caller.cortex, id, body.reason, caller.name)


@router.post("/distinctions")
async def distinguish(caller: Operator, body: Distinction) -> Written:
    """Record that two entities only look alike. A person can still merge them."""
    return await review.distinguish(caller.core, caller.cortex, body.entities, body.reason, caller.name)


@router.get("/name-decisions")
async def list_name_decisions(known: Known, part: Part) -> Page[NameDecision]:
    """People's merges and distinctions, the latest first."""
    return await name_decisions(known, part)
