"""Creates the streams. Only the installation's root user may."""

import os
from contextlib import suppress
from functools import partial
from typing import Any

from nats.js.api import (
    AckPolicy,
    ConsumerConfig,
    RetentionPolicy,
    StorageType,
    StreamConfig,
)

from aura.errors import Unavailable
from aura.log import layout
from aura.log.broker import Broker, Overtaken, patiently

OUTBOUND_AGE_SECONDS = 30 * 86_400
INGEST_ACK_SECONDS = 10


def _configs() -> list[StreamConfig]:
    return [
        StreamConfig(name=layout.LOG, subjects=["aura.log.>"], deny_delete=True, deny_purge=True),
        StreamConfig(name=layout.OBJECTS, subjects=["aura.objects.>"], deny_delete=True, deny_purge=True),
        StreamConfig(name=layout.KEYS, subjects=["aura.keys.>"], deny_purge=True),
        StreamConfig(name=layout.MARKS, subjects=["aura.marks.>"], max_msgs_per_subject=1),
        StreamConfig(name=layout.SIGNALS, subjects=["aura.signals.>"], retention=RetentionPolicy.WORK_QUEUE),
        StreamConfig(name=layout.AUDIT, subjects=["aura.audit.>"], max_age=OUTBOUND_AGE_SECONDS),
        StreamConfig(name=layout.ACTIONS, subjects=["aura.actions.>"], max_age=OUTBOUND_AGE_SECONDS),
    ]


async def streams_of(broker: Broker) -> set[str]:
    return {str(each.config.name) for each in await patiently(broker.jetstream.streams_info)}


async def ingest_ack_floor(queue: Broker) -> Any:
    return (await queue.ask(f"CONSUMER.INFO.{layout.SIGNALS}.{layout.INGEST_CONSUMER}"))["ack_floor"]


async def create_streams(broker: Broker, replicas: int) -> None:
    version = broker.client.connected_server_version
    if (version.major, version.minor) < (2, 10):
        raise Unavailable(
            f"nats-server {version.major}.{version.minor} cannot sync each write; use 2.10 or newer"
        )
    for config in _configs():
        own = await broker.holding(str(config.name))
        if config.name not in await streams_of(own):
            await patiently(
                partial(own.jetstream.add_stream, config, storage=StorageType.FILE, num_replicas=replicas)
            )
    ingest = ConsumerConfig(
        durable_name=layout.INGEST_CONSUMER,
        ack_policy=AckPolicy.EXPLICIT,
        ack_wait=INGEST_ACK_SECONDS,
        max_ack_pending=5000,
    )
    queue = await broker.beside(layout.QUEUE)
    await patiently(lambda: queue.jetstream.add_consumer(layout.SIGNALS, ingest))
    # A new naming key over an old log would give every signal a second id.
    if await broker.end_of(layout.LOG) == 0:
        with suppress(Overtaken):
            await broker.publish(layout.NAMING_KEY, os.urandom(32), after=0)
