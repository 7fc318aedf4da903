from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from aura import api
from aura.api import Page, Written
from aura.commands import actions, charter, tokens
from aura.commands.standpoint import standpoint
from aura.domain.access import TokenRequest, reaches, rights_of
from aura.domain.actions.limits import Limit
from aura.domain.charter import OperationDeclaration, PredicateDeclaration, SettingsChange, Vocabulary
from aura.domain.inputs import Input, Text
from aura.store.queries import status
from aura.store.queries.overview import overview
from aura.store.queries.status import cortex_names
from aura_services.gateway.requests import (
    CORTEX,
    Admin,
    Anyone,
    InstallationAdmin,
    InstallationReader,
    Known,
    Operator,
    Reader,
    Route,
)
from aura_services.gateway.troubles import troubles

router = APIRouter(route_class=Route, tags=["administration"])


class Limits(Input):
    limits: list[Limit] = Field(max_length=100)


class Policy(Input):
    cedar: Annotated[Text, Field(max_length=200_000)]


@router.put(CORTEX)
async def configure(caller: Admin, body: SettingsChange) -> Written:
    """Create a cortex, or change the settings given."""
    return await charter.configure(caller.core, caller.cortex, body, caller.name)


@router.get(CORTEX)
async def describe(caller: Reader) -> api.Charter:
    return await charter.described(caller.core, caller.cortex)


@router.get(CORTEX + "/overview")
async def get_overview(request: Request, known: Known) -> api.Overview:
    """How much waits for a person. Its `status` is always that of the present."""
    return await overview(known, request.app.state.settings.model != "none")


@router.put(CORTEX + "/predicates/{name:text}")
async def declare_predicate(caller: Operator, name: str, body: PredicateDeclaration) -> Written:
    return await charter.declare_predicate(caller.core, caller.cortex, name, body, caller.name)


@router.post(CORTEX + "/predicates")
async def load_predicates(caller: Operator, body: Vocabulary) -> Written:
    """Declare a whole vocabulary in one commit."""
    return await charter.declare_vocabulary(caller.core, caller.cortex, body, caller.name)


@router.put(CORTEX + "/operations/{name}")
async def declare_operation(caller: Admin, name: str, body: OperationDeclaration) -> Written:
    return await charter.declare_operation(caller.core, caller.cortex, name, body, caller.name)


@router.put(CORTEX + "/policy")
async def set_policy(caller: Admin, body: Policy) -> api.PolicyWritten:
    return await charter.set_policy(caller.core, caller.cortex, body.cedar, caller.name)


@router.post(CORTEX + "/policy/test")
async def test_policy(
    caller: Operator, body: Policy, last: Annotated[int, Query(ge=1, le=10_000)] = 1000
) -> Page[api.Trial]:
    """What a draft would have decided on the latest actions. Nothing changes."""
    return Page(items=await actions.trials(caller.core, caller.cortex, body.cedar, last))


@router.put(CORTEX + "/limits")
async def set_limits(caller: Admin, body: Limits) -> Written:
    return await charter.set_limits(caller.core, caller.cortex, body.limits, caller.name)


@router.get(CORTEX + "/audit")
async def audit(
    caller: Reader,
    known: Known,
    since: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    commits: Annotated[int, Query(ge=1, le=1000)] = 20,
    wait: Annotated[int, Query(ge=0, le=60, description="Seconds to wait for one after `since`.")] = 0,
) -> Page[api.AuditEntry]:
    """The events of the commits after `since`, or of the latest ones."""
    if wait and since is not None and since >= known.position:
        await caller.core.progress.news(caller.cortex, since, wait)
        known = await standpoint(caller.core, caller.cortex)
    return await status.audit(known, since, commits)


@router.get("/v1/me")
async def whoami(caller: Anyone) -> api.Holder:
    names = await cortex_names(caller.core.db)
    reached = [name for name in names if reaches(caller.token, name)]
    return api.Holder(
        name=caller.name,
        role=caller.token.role,
        cortexes=reached,
        expires_at=caller.token.expires_at,
        rights=list(rights_of(caller.token)),
    )


@router.get("/v1/status")
async def get_status(request: Request, caller: InstallationReader) -> api.Status:
    now = await status.status(caller.core.db, caller.core.broker)
    now.troubles = await troubles(request.app.state.service, now)
    return now


@router.post("/v1/tokens")
async def issue_token(caller: InstallationAdmin, body: TokenRequest) -> api.Token:
    return await tokens.issue(caller.core, body, caller.name, issuer_expires_at=caller.token.expires_at)


@router.get("/v1/tokens")
async def list_tokens(caller: InstallationAdmin) -> Page[api.Token]:
    return Page(items=await tokens.live(caller.core))


@router.delete("/v1/tokens/{id}")
async def revoke_token(caller: InstallationAdmin, id: str) -> Written:
    return await tokens.revoke(caller.core, id, caller.name)
