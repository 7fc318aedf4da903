"""What does not fit in one message, in chunks, addressed by hash.

NATS's own object store is not used, because whoever may write to it may also purge it.
"""

import hashlib

from aura.log.broker import Broker
from aura.log.envelope import Unreadable
from aura.log.layout import OBJECTS

CHUNK_BYTES = 512 * 1024


async def put_object(broker: Broker, data: bytes) -> str:
    name = hashlib.sha256(data).hexdigest()
    for number, start in enumerate(range(0, len(data), CHUNK_BYTES)):
        await broker.publish(f"aura.objects.{name}.{number}", data[start : start + CHUNK_BYTES], after=0)
    return name


async def get_object(broker: Broker, name: str) -> bytes:
    chunks, digest = list[bytes](), hashlib.sha256()
    while digest.hexdigest() != name:
        chunk = await broker.next(OBJECTS, f"aura.objects.{name}.{len(chunks)}")
        if chunk is None:
            raise Unreadable(f"object {name} is missing from the object store, or does not match its hash")
        chunks.append(chunk.data)
        digest.update(chunk.data)
    return b"".join(chunks)
