from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Request
from pydantic import SkipValidation

from aura import api, tracing
from aura.api import Page, Receipt, Written
from aura.commands import erasing, ticks
from aura.commands.intake import Checked, Intake
from aura.domain.inputs import Input, Note, validated
from aura.domain.intake import Arrival
from aura.domain.names import fresh_id
from aura.domain.signals import MAX_SIGNALS_IN_LIST, SIGNAL, SignalInput
from aura.errors import AuraError, Invalid
from aura.store.queries import signals
from aura_services.gateway.requests import CORTEX, Eraser, Known, Operator, Part, Producer, Route

router = APIRouter(prefix=CORTEX, route_class=Route, tags=["signals"])


class Why(Input):
    reason: Note


def _of_one(error: AuraError, index: int, listed: bool) -> AuraError:
    return (
        type(error)(
            f"signal [{index}]: {error.detail.rstrip('.')}. None of the list was stored.",
            index=index,
            signal_detail=error.detail,
        )
        if listed
        else error
    )


@router.post("/signals")
async def send(
    request: Request,
    caller: Producer,
    body: Annotated[SkipValidation[SignalInput | list[SignalInput]], Body()],
) -> Receipt | list[Receipt]:
    """One signal, or a list of up to 1,000. If any is refused, none is stored."""
    listed = isinstance(body, list)
    sent: list[Any] = body if isinstance(body, list) else [body]
    if len(sent) > MAX_SIGNALS_IN_LIST:
        raise Invalid(f"a list holds at most {MAX_SIGNALS_IN_LIST:,} signals, and this one has {len(sent):,}")
    arrivals, checked, cause = [], list[Checked](), request.headers.get("traceparent")
    for index, raw in enumerate(sent):
        try:
            signal = validated(SIGNAL, raw)
        except Invalid as error:
            raise _of_one(error, index, listed) from None
        with tracing.span("signal", [cause], cortex=caller.cortex):
            name = signal.id or fresh_id("http")
            arrivals.append(Arrival(signal, name, caller.name, caller.core.now(), trace=tracing.current()))
    intake: Intake = request.app.state.intake
    for index, result in enumerate(
        await intake.check(caller.cortex, arrivals, [caller.token.origins] * len(sent))
    ):
        if isinstance(result, AuraError):
            raise _of_one(result, index, listed)
        checked.append(result)
    receipts = await intake.append(caller.cortex, checked, whole=True)
    return receipts if listed else receipts[0]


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
