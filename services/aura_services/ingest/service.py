"""ingest: moves signals from `aura.signals.<cortex>` into the log."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from nats.aio.msg import Msg

from aura.commands.intake import Intake
from aura.core import Core
from aura.log.broker import Stored
from aura.log.layout import INGEST_CONSUMER, SIGNALS
from aura.log.streams import INGEST_ACK_SECONDS
from aura.store.queries import stalls
from aura_services.ingest.acknowledgements import Acknowledgements
from aura_services.ingest.consumer import QueuedSignal, take_in
from aura_services.ingest.fairness import EVERY_SECONDS, Overtaking
from aura_services.ingest.queue_cleanup import sweep
from aura_services.runtime.service import Service, report

BATCH = 500
_SHORT_REPLY_TOKENS = 9
_EPOCH = datetime.fromtimestamp(0, UTC)
_CITES = re.compile(rb'"(supersedes|premises)"\s*:\s*\[\s*"')


def _input(message: Msg) -> QueuedSignal:
    # The time is part of a signal's name, so it must be the one that a read out of turn gives.
    # That one is cut to microseconds, and the library's `metadata.timestamp` is rounded.
    tokens = message.reply.split(".")
    at = 7 if len(tokens) == _SHORT_REPLY_TOKENS else Msg.Ack.Timestamp
    sequence, nanoseconds = int(tokens[at - 2]), int(tokens[at])
    time = _EPOCH + timedelta(microseconds=nanoseconds // 1000)
    stored = Stored(sequence, message.subject, time, message.data)
    return QueuedSignal(stored, (message.headers or {}).get("traceparent"))


class Lanes:
    """Each lane is one cortex's messages, in order. The consumer's limit on unacknowledged ones bounds them.

    Signals that cite claims have to wait for the projections, so they get a lane of their own.
    """

    def __init__(self, core: Core, intake: Intake, acknowledgements: Acknowledgements) -> None:
        self._acknowledgements = acknowledgements
        self._core = core
        self._intake = intake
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
                signals = [_input(each) for each in batch]
                await take_in(self._core, self._intake, lane[0], signals)
                self._acknowledgements.add(
                    zip((each.stored.position for each in signals), batch, strict=True)
                )
                del held[: len(batch)]
        except Exception as error:
            report("ingest failed", error, cortex=lane[0])
        finally:
            del self._held[lane]

    async def keep(self) -> None:
        for message in [message for held in self._held.values() for message in held]:
            await message.in_progress()


async def main(service: Service) -> None:
    intake, queue = Intake(service.core), await service.core.broker.holding(SIGNALS)
    acknowledgements = Acknowledgements(queue)
    lanes, overtaking = Lanes(service.core, intake, acknowledgements), Overtaking(service.core, queue, intake)
    service.stalls.append(lambda: stalls.of_ingest(service.core.broker, service.settings.stall_seconds))
    subscription = await queue.jetstream.pull_subscribe_bind(INGEST_CONSUMER, SIGNALS)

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
        service.repeat("acknowledge", acknowledgements.step, acknowledgements.alarm),
        service.repeat("overtake", overtaking.step, every_seconds=EVERY_SECONDS),
        service.repeat("sweep", lambda: sweep(service.core, queue, intake), every_seconds=INGEST_ACK_SECONDS),
        service.repeat("keep", lanes.keep, every_seconds=INGEST_ACK_SECONDS / 3),
    )
    await asyncio.gather(*lanes.workers)
    await acknowledgements.send()
