"""ingest: moves signals from `aura.signals.<cortex>` into the log."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from glob import escape

from nats.aio.msg import Msg

from aura.commands.intake import Checked, Intake
from aura.core import Core
from aura.domain.access import ANY
from aura.domain.errors import AuraError, Invalid, NotFound
from aura.domain.events.reality import RejectedContent, SignalRejected
from aura.domain.inputs import read_json, validated
from aura.domain.intake import Arrival
from aura.domain.names import DEFAULT_CORTEX, is_plain, plain
from aura.domain.periods import INSTANT
from aura.domain.signals import SIGNAL
from aura.domain.text import clean
from aura.log.layout import INGEST_CONSUMER, SIGNALS
from aura.log.streams import INGEST_ACK_SECONDS
from aura_services.runtime import Service, report

BATCH = 500
_CITES = re.compile(rb'"(supersedes|premises)"\s*:\s*\[\s*"')


def _name_of(message: Msg) -> str:
    """The same on every delivery, which is what makes a redelivery harmless."""
    return f"nats-{message.metadata.sequence.stream}-{message.metadata.timestamp:%Y%m%d%H%M%S%f}"


def _arrival(message: Msg) -> tuple[Arrival, tuple[str, ...]]:
    signal = validated(SIGNAL, read_json(message.data))
    # A NATS user who may publish only to `aura.signals.<cortex>.<origin>` can speak only for that origin.
    pinned = ".".join(message.subject.split(".")[3:])
    if pinned and not signal.origin:
        signal = signal.model_copy(update={"origin": clean(pinned)})
    arrival = Arrival(signal, signal.id or _name_of(message), "nats", message.metadata.timestamp)
    return arrival, (escape(pinned) or ANY,)


def _rejection(core: Core, cortex: str, message: Msg, refusal: AuraError) -> SignalRejected:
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


async def _take_in(core: Core, intake: Intake, cortex: str, messages: Sequence[Msg]) -> None:
    refused: list[tuple[Msg, AuraError]] = []
    parsed: list[tuple[Msg, Arrival, tuple[str, ...]]] = []
    try:
        await core.charter(plain(cortex))
    except (Invalid, NotFound) as refusal:
        refused, messages = [(message, refusal) for message in messages], []
    for message in messages:
        try:
            arrival, origins = _arrival(message)
        except Invalid as refusal:
            refused.append((message, refusal))
            continue
        if parsed and arrival.received_at <= parsed[-1][1].received_at:
            arrival = arrival._replace(received_at=parsed[-1][1].received_at + INSTANT)
        parsed.append((message, arrival, origins))
    if parsed:
        results = await intake.check(cortex, [each[1] for each in parsed], [each[2] for each in parsed])
        refused += [
            (each[0], result)
            for each, result in zip(parsed, results, strict=True)
            if isinstance(result, AuraError)
        ]
        await intake.append(cortex, [result for result in results if isinstance(result, Checked)])
    if refused:
        # A name that no cortex can have has no subject in the log, so `default` keeps the record.
        keeper = cortex if is_plain(cortex) else DEFAULT_CORTEX
        await core.writer.append_shared(keeper, [[_rejection(core, keeper, *each)] for each in refused])


class Lanes:
    """Each lane is one cortex's messages, in order. The consumer's limit on unacknowledged ones bounds them.

    Signals that cite claims have to wait for the projections, so they get a lane of their own.
    """

    def __init__(self, core: Core) -> None:
        self._core = core
        self._intake = Intake(core)
        self._held: dict[tuple[str, bool], list[Msg]] = {}
        self.workers: set[asyncio.Task[None]] = set()

    def add(self, message: Msg) -> None:
        lane = message.subject.split(".")[2], _CITES.search(message.data) is not None
        if lane not in self._held:
            self._held[lane] = []
            self.workers.add(worker := asyncio.create_task(self._drain(lane)))
            worker.add_done_callback(self.workers.discard)
        self._held[lane].append(message)

    async def _drain(self, lane: tuple[str, bool]) -> None:
        """Acknowledges only what is in the log. Anything else is delivered again."""
        held = self._held[lane]
        try:
            while batch := held[:BATCH]:
                await _take_in(self._core, self._intake, lane[0], batch)
                for message in batch:
                    await message.ack()
                del held[: len(batch)]
        except Exception as error:
            report("ingest failed", error, cortex=lane[0])
        finally:
            del self._held[lane]

    async def keep(self) -> None:
        for message in [message for held in self._held.values() for message in held]:
            await message.in_progress()


async def main(service: Service) -> None:
    lanes = Lanes(service.core)
    subscription = await service.core.broker.jetstream.pull_subscribe_bind(INGEST_CONSUMER, SIGNALS)

    async def fetch() -> bool:
        with suppress(TimeoutError):
            # Asking for one returns as soon as there is one; asking for many would wait to fill the batch.
            messages = await subscription.fetch(1, timeout=1)
            if waiting := min(messages[0].metadata.num_pending if messages else 0, BATCH):
                with suppress(TimeoutError):
                    messages += await subscription.fetch(waiting, timeout=0.5)
            for message in messages:
                lanes.add(message)
        return True

    await asyncio.gather(
        service.repeat("ingest", fetch),
        service.repeat("keep", lanes.keep, every_seconds=INGEST_ACK_SECONDS / 3),
    )
    await asyncio.gather(*lanes.workers)
