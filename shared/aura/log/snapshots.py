"""JetStream's own copies of a stream, which keep each message's position and time."""

import json
from typing import IO, Any

from aura.errors import Unavailable
from aura.log.broker import Broker

CHUNK_BYTES = 256 * 1024
QUIET_SECONDS = 120


async def copy_out(broker: Broker, stream: str, file: IO[bytes]) -> dict[str, Any]:
    """Returns the stream's `config` and `state`, which `copy_in` needs."""
    inbox = broker.client.new_inbox()
    chunks = await broker.client.subscribe(inbox)
    asked = {"deliver_subject": inbox, "no_consumers": True, "chunk_size": CHUNK_BYTES, "jsck": True}
    described = await broker.ask(f"STREAM.SNAPSHOT.{stream}", asked)
    while (chunk := await chunks.next_msg(QUIET_SECONDS)).data:
        file.write(chunk.data)
        if chunk.reply:
            await chunk.respond(b"")
    await chunks.unsubscribe()
    if chunk.headers and chunk.headers.get("Status", "204") != "204":
        raise Unavailable(f"NATS broke off its copy of {stream}: {chunk.headers}")
    return {part: described[part] for part in ("config", "state")}


async def copy_in(broker: Broker, described: dict[str, Any], replicas: int, file: IO[bytes]) -> None:
    config = {**described["config"], "num_replicas": replicas}
    opened = await broker.ask(f"STREAM.RESTORE.{config['name']}", {**described, "config": config})
    while True:
        chunk = file.read(CHUNK_BYTES)
        reply = await broker.client.request(opened["deliver_subject"], chunk, QUIET_SECONDS)
        if reply.data if chunk else "error" in json.loads(reply.data):
            raise Unavailable(f"NATS refused the copy of {config['name']}: {reply.data.decode()}")
        if not chunk:
            return
