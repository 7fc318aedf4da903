from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import Response

from aura import api
from aura.api import Page
from aura.commands.standpoint import position_at
from aura.domain.signals import Mode
from aura.messages.translation import Language
from aura.reports import dossier as dossiers
from aura.store.queries import (
    beliefs,
    changes,
    claims,
    contradictions,
    entities,
    graph,
    history,
    provenance,
    timelines,
)
from aura.store.queries.entity_search import entities_called
from aura.store.queries.suggestions import suggestions as look_alikes
from aura_services.gateway.requests import CORTEX, AskedMoment, AskedPart, Known, Part, Reader, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["knowledge"])

Subject = Annotated[
    str, Query(min_length=1, description="A name, an outside id as `inn:0123456789`, or an entity's id.")
]
Predicate = Annotated[str, Query(min_length=1)]
Depth = Annotated[int, Query(ge=1, le=8)]


@router.get("/belief")
async def belief(
    known: Known, part: AskedPart, subject: Subject, predicate: Predicate, mode: Mode = "stated"
) -> api.Belief:
    """All of its values, unless `limit` asks for a page of them."""
    return await beliefs.belief(known, subject, predicate, mode, part)


@router.get("/timeline")
async def timeline(
    known: Known,
    part: Part,
    moment: AskedMoment,
    subject: Subject,
    predicate: Predicate,
    mode: Mode = "stated",
    by_value: Annotated[bool, Query(description="An item for each value; items may then overlap.")] = False,
) -> Page[api.Stretch]:
    """All of valid time or, with `valid_at`, the stretch that holds it."""
    if not (matter := await beliefs.matter_named(known, subject, predicate, mode)):
        return Page(items=[])
    if by_value:
        return await timelines.values(known, matter, part, moment)
    return await (
        timelines.stretch_at(known, matter, moment) if moment else timelines.timeline(known, matter, part)
    )


@router.get("/history")
async def histories(
    known: Known, part: Part, subject: Subject, predicate: str | None = None
) -> Page[api.History]:
    """Both times at once: each predicate's timeline as it stood after each change in what was known."""
    return await history.histories(known, subject, predicate, part)


@router.get("/claims/{id}")
async def claim(known: Known, id: str) -> api.Claim:
    return await claims.claim(known, id)


@router.get("/contradictions")
async def list_contradictions(
    known: Known,
    part: Part,
    moment: AskedMoment,
    state: Literal["open", "resolved", "lapsed"] | None = None,
    subject: str | None = None,
) -> Page[api.Contradiction]:
    entity = await entities.find(known, subject) if subject else None
    mentions = entity.members if entity else () if subject else None
    return await contradictions.contradictions(known, part, state, moment, mentions)


@router.get("/contradictions/{id}")
async def contradiction(known: Known, id: str) -> api.Contradiction:
    return await contradictions.contradiction(known, id)


@router.get("/changes")
async def list_changes(
    caller: Reader,
    known: Known,
    part: Part,
    moment: AskedMoment,
    since: str = "0",
    subject: str | None = None,
) -> Page[api.Change]:
    """What was learnt, corrected or disputed after `since` and by `known_at`."""
    after = await position_at(caller.core, caller.cortex, since, "since")
    return await changes.changes(
        known, after, part, (await entities.require(known, subject)).members if subject else None, moment
    )


@router.get("/entities")
async def list_entities(
    known: Known,
    part: Part,
    name: Annotated[str, Query(description="Words of it, or parts of them. The best match is first.")] = "",
) -> Page[api.EntityName]:
    if name := name.strip():
        return await entities_called(known, part, name)
    return await entities.entities(known, part)


@router.get("/entity")
async def entity(known: Known, part: AskedPart, subject: Subject) -> api.Entity:
    """With all of its beliefs' values, unless `limit` asks for a page of them."""
    return await beliefs.entity(known, subject, part)


@router.get("/suggestions")
async def suggestions(known: Known, part: Part) -> Page[api.Suggestion]:
    """Entities whose names look alike. Only a person merges them."""
    return await look_alikes(known, part)


@router.get("/graph")
async def neighbours(known: Known, part: AskedPart, subject: Subject, depth: Depth = 1) -> api.Graph:
    """Up to 500 entities or, with `limit`, a page of the entity's own edges."""
    return await (
        graph.edges(known, subject, depth, part) if part else graph.neighbours(known, subject, depth)
    )


@router.get("/path")
async def path(known: Known, subject: Subject, to: Subject, depth: Depth = 6) -> api.Graph:
    return await graph.path(known, subject, to, depth)


@router.get("/why/{id:text}")
async def why(known: Known, id: str) -> api.Provenance:
    return await provenance.why(known, id)


@router.get("/impact/{id:text}")
async def impact(known: Known, id: str) -> api.Provenance:
    return await provenance.impact(known, id)


@router.get("/dossier", response_class=Response)
async def dossier(
    known: Known, subject: Subject, format: dossiers.Format = "html", language: Language = "en"
) -> Response:
    text = dossiers.rendered(await dossiers.gathered(known, subject), format, language)
    headers = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return Response(text, media_type=f"text/{format}", headers=headers)
