from typing import Annotated, Literal

from fastapi import APIRouter, Body, Request
from pydantic import SkipValidation

from aura import api
from aura.api import Page, Receipt, Written
from aura.commands import erasing, ticks
from aura.domain.inputs import Input, Note
from aura.domain.signals import SignalInput
from aura.store.queries import signals
from aura_services.gateway.requests import CORTEX, Eraser, Known, Operator, Part, Producer, Route
from aura_services.gateway.signal_requests import accept

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["signals"])


class Why(Input):
    reason: Note


@router.post("/signals")
async def send(
    request: Request,
    caller: Producer,
    body: Annotated[SkipValidation[SignalInput | list[SignalInput]], Body()],
) -> Receipt | list[Receipt]:
    """One signal, or a list of up to 1,000. If any is refused, none is stored."""
    intake, cause = request.app.state.intake, request.headers.get("traceparent")
    return await accept(caller.core, intake, caller.cortex, caller.token, body, cause)


@router.get("/signals")
async def list_signals(
    known: Known,
    part: Part,
    status: Literal["stored", "waiting", "interpreted", "parked", "erased"] | None = None,
) -> Page[api.Signal]:
    return await signals.signals(known, status, part)


@router.get("/rejections")
async def list_rejections(known: Known, part: Part) -> Page[api.Rejection]:
    """Input from NATS that was refused, as it came, with the cause."""
    return await signals.rejections(known, part)


@router.get("/signals/{id:text}")
async def get_signal(known: Known, id: str) -> api.Signal:
    return await signals.signal(known, id)


@router.post("/signals/{id:text}/erase")
async def erase(caller: Eraser, id: str, body: Why) -> Written:
    return await erasing.erase(caller.core, caller.cortex, id, body.reason, caller.name)


@router.post("/signals/{id:text}/retry")
async def retry(caller: Operator, id: str) -> Written:
    """Put a parked signal back in line, or have any signal's text read again."""
    return await ticks.retry(caller.core, caller.cortex, id, caller.name)
