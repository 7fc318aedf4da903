"""Takes in the body of `POST /signals`."""

from typing import Any

from aura import tracing
from aura.api import Receipt
from aura.commands.intake import Checked, Intake
from aura.core import Core
from aura.domain.events.installation import TokenIssued
from aura.domain.inputs import validated
from aura.domain.intake import Arrival
from aura.domain.names import fresh_id
from aura.domain.signals import MAX_SIGNALS_IN_LIST, SIGNAL
from aura.errors import AuraError, Invalid


def _of_one(error: AuraError, index: int) -> AuraError:
    return type(error)(
        f"signal [{index}]: {error.detail.rstrip('.')}. None of the list was stored.",
        index=index,
        signal_detail=error.detail,
    )


def _arrival(core: Core, cortex: str, token: TokenIssued, raw: Any, cause: str | None) -> Arrival:
    signal = validated(SIGNAL, raw)
    with tracing.span("signal", [cause], cortex=cortex):
        name, trace = signal.id or fresh_id("http"), tracing.current()
    return Arrival(signal, name, token.principal, core.now(), trace=trace, is_new=not signal.id)


async def accept(
    core: Core, intake: Intake, cortex: str, token: TokenIssued, body: Any, cause: str | None
) -> Receipt | list[Receipt]:
    if not isinstance(body, list):
        return await intake.accept(cortex, _arrival(core, cortex, token, body, cause), token.origins)
    if len(body) > MAX_SIGNALS_IN_LIST:
        raise Invalid(f"a list holds at most {MAX_SIGNALS_IN_LIST:,} signals, and this one has {len(body):,}")
    arrivals, checked = [], list[Checked]()
    for index, raw in enumerate(body):
        try:
            arrivals.append(_arrival(core, cortex, token, raw, cause))
        except Invalid as error:
            raise _of_one(error, index) from None
    for index, result in enumerate(await intake.check(cortex, arrivals, [token.origins] * len(body))):
        if isinstance(result, AuraError):
            raise _of_one(result, index)
        checked.append(result)
    return await intake.append(cortex, checked, whole=True)
