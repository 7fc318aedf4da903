"""The object store, for what does not fit in one message. Objects are addressed by hash."""

import hashlib

from nats.js.errors import NotFoundError

from aura.log.broker import Broker, patiently
from aura.log.envelope import Unreadable
from aura.log.layout import OBJECTS


async def put_object(broker: Broker, data: bytes) -> str:
    name = hashlib.sha256(data).hexdigest()

    async def put() -> None:
        await (await broker.jetstream.object_store(OBJECTS)).put(name, data)

    await patiently(put)
    return name


async def get_object(broker: Broker, name: str) -> bytes:
    async def get() -> bytes:
        return (await (await broker.jetstream.object_store(OBJECTS)).get(name)).data or b""

    try:
        data = await patiently(get)
    except NotFoundError:
        raise Unreadable(f"object {name} is missing from the object store") from None
    if hashlib.sha256(data).hexdigest() != name:
        raise Unreadable(f"object {name} does not match its hash")
    return data
