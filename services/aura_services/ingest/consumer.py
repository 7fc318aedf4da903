"""Turns NATS messages into signals in the log, or into the record of their refusal."""

import json
from collections.abc import Sequence
from contextlib import suppress
from glob import escape
from typing import NamedTuple

from aura import tracing
from aura.commands.intake import Checked, Intake
from aura.core import Core
from aura.domain.access import ANY
from aura.domain.events.reality import RejectedContent, SignalRejected
from aura.domain.inputs import read_json, validated
from aura.domain.intake import Arrival
from aura.domain.knowledge.periods import INSTANT
from aura.domain.names import DEFAULT_CORTEX, is_plain, plain
from aura.domain.signals import SIGNAL
from aura.domain.stays import Gone
from aura.errors import AuraError, Invalid, NotFound
from aura.language.text import clean
from aura.log.broker import Stored

_DIGITS = str.maketrans("", "", "-T:.")


class QueuedSignal(NamedTuple):
    stored: Stored
    trace: str | None = None


def _name_of(message: Stored) -> str:
    """The same on every delivery, which is what makes a redelivery harmless."""
    return f"nats-{message.position}-{message.time.isoformat('T', 'microseconds')[:26].translate(_DIGITS)}"


def _arrival(cortex: str, message: Stored, cause: str | None) -> tuple[Arrival, tuple[str, ...]]:
    with tracing.span("signal", [cause], cortex=cortex):
        signal, trace = validated(SIGNAL, read_json(message.data)), tracing.current()
    # A NATS user who may publish only to `aura.signals.<cortex>.<origin>` can speak only for that origin.
    pinned = ".".join(message.subject.split(".")[3:])
    if pinned and not signal.origin:
        signal = signal.model_copy(update={"origin": clean(pinned)})
    arrival = Arrival(signal, signal.id or _name_of(message), "nats", message.time, trace=trace)
    return arrival, (escape(pinned) if pinned else ANY,)


def _rejection(core: Core, cortex: str, message: Stored, refusal: AuraError) -> SignalRejected:
    namer = core.namer(cortex)
    own_id = namer.id("rej", _name_of(message))
    sources = [own_id]
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        sources.append(namer.signal(str(json.loads(message.data)["id"])))
    return SignalRejected(
        id=own_id,
        cause=str(refusal.extra.get("cause", refusal.detail)),
        content=RejectedContent(
            detail=clean(refusal.detail), body=clean(message.data.decode(errors="backslashreplace"))
        ),
        sources=tuple(sources),
    )


async def take_in(
    core: Core, intake: Intake, cortex: str, messages: Sequence[QueuedSignal], out_of_turn: bool = False
) -> None:
    """A message may also be taken `out_of_turn`, but only in its turn is a refusal recorded."""
    refused: list[tuple[Stored, AuraError]] = []
    parsed: list[tuple[Stored, Arrival, tuple[str, ...]]] = []
    # A name that no cortex can have has no subject in the log, so `default` keeps the record.
    keeper = cortex if is_plain(cortex) else DEFAULT_CORTEX
    try:
        charter = await core.charter(plain(cortex))
    except (Invalid, NotFound) as refusal:
        refused, messages = [(message, refusal) for message, _ in messages], []
        keeper = DEFAULT_CORTEX if isinstance(refusal, Gone) else keeper
    for message, trace in messages:
        try:
            arrival, origins = _arrival(cortex, message, trace)
        except Invalid as refusal:
            refused.append((message, refusal))
            continue
        if parsed and arrival.received_at <= parsed[-1][1].received_at:
            arrival = arrival._replace(received_at=parsed[-1][1].received_at + INSTANT)
        parsed.append((message, arrival, origins))
    if parsed:
        results = await intake.check(
            cortex, [each[1] for each in parsed], [each[2] for each in parsed], charter
        )
        refused += [
            (each[0], result)
            for each, result in zip(parsed, results, strict=True)
            if isinstance(result, AuraError)
        ]
        await intake.append(cortex, [result for result in results if isinstance(result, Checked)])
    if refused and not out_of_turn:
        await core.reader.head(keeper)  # for its key, if it has just moved in
        await core.writer.append_shared(keeper, [[_rejection(core, keeper, *each)] for each in refused])
