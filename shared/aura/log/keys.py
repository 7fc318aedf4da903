"""One key for each event's content, kept in blocks that can be rewritten without a key."""

import asyncio
import hmac
import os
import secrets
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping

from aura.log.broker import Broker, Overtaken, Stored
from aura.log.layout import KEYS

KEY_BYTES = 32
SMALLEST_BLOCK = 256
LARGEST_BLOCK = 8192
CACHED_BLOCKS = 64
_TAG_BYTES = 32
_DESTROYED = bytes(KEY_BYTES)


def _subject(block: str) -> str:
    return f"aura.keys.block.{block}"


def _place(reference: str) -> tuple[str, slice]:
    block, _, slot = reference.partition(":")
    return block, slice(int(slot) * KEY_BYTES, (int(slot) + 1) * KEY_BYTES)


class ContentKeys:
    def __init__(self, broker: Broker, secret: bytes) -> None:
        self._broker = broker
        self._secret = secret
        self._reserved: list[tuple[str, bytes]] = []
        self._next_block = SMALLEST_BLOCK
        self._reserving = asyncio.Lock()
        self._blocks: OrderedDict[str, bytes] = OrderedDict()

    async def take(self, count: int) -> list[tuple[str, bytes]]:
        """Unused keys with their references, already durable."""
        async with self._reserving:
            while len(self._reserved) < count:
                block, material = secrets.token_hex(8), os.urandom(self._next_block * KEY_BYTES)
                await self._broker.publish(_subject(block), self.tagged(_subject(block), material), after=0)
                self._reserved += [
                    (f"{block}:{slot}", material[slot * KEY_BYTES : (slot + 1) * KEY_BYTES])
                    for slot in range(self._next_block)
                ]
                self._next_block = min(2 * self._next_block, LARGEST_BLOCK)
            taken, self._reserved[:count] = self._reserved[:count], []
        return taken

    def at_hand(self, reference: str) -> bytes | None:
        """As `find`, from the blocks that have been read already."""
        block, place = _place(reference)
        key = self._blocks.get(block, b"")[place]
        return key if len(key) == KEY_BYTES and key != _DESTROYED else None

    def forget(self) -> None:
        self._blocks = OrderedDict()  # a new one, since a read that is under way will add to the old

    async def find(self, reference: str) -> bytes | None:
        (block, place), blocks = _place(reference), self._blocks
        material = blocks.get(block)
        if material is None:
            genuine = self._genuine([each async for each in self._broker.scan(KEYS, _subject(block))])
            if not genuine:
                return None
            material = blocks[block] = genuine[-1].data[:-_TAG_BYTES]
            if len(blocks) > CACHED_BLOCKS:
                blocks.popitem(last=False)
        key = material[place]
        return key if len(key) == KEY_BYTES and key != _DESTROYED else None

    async def destroy(self, references: Iterable[str]) -> None:
        """Safe to repeat, and to resume after a crash at any point."""
        await self.put(dict.fromkeys(references, _DESTROYED))

    async def put(self, keys: Mapping[str, bytes]) -> None:
        """Writes keys to their places, and leaves the rest of each block as it is."""
        places = defaultdict(list)
        for reference, key in keys.items():
            block, place = _place(reference)
            places[block].append((place, key))
        for block, changes in places.items():
            while not await self._rewrite(_subject(block), changes):
                continue
            self._blocks.pop(block, None)

    def tagged(self, subject: str, material: bytes) -> bytes:
        return material + hmac.digest(self._secret, subject.encode() + material, "sha256")

    def untagged(self, stored: Stored) -> bytes | None:
        """A service can have a reply sent to any subject, so a message proves nothing without its tag."""
        body = stored.data[:-_TAG_BYTES]
        return body if hmac.compare_digest(stored.data, self.tagged(stored.subject, body)) else None

    def _genuine(self, versions: list[Stored]) -> list[Stored]:
        return [each for each in versions if self.untagged(each)]

    async def _rewrite(self, subject: str, changes: list[tuple[slice, bytes]]) -> bool:
        stored = [each async for each in self._broker.scan(KEYS, subject)]
        versions = self._genuine(stored)
        material = bytearray(versions[-1].data[:-_TAG_BYTES] if versions else b"")
        for place, key in changes:
            if place.stop <= len(material) or key != _DESTROYED:
                material += bytes(max(0, place.stop - len(material)))
                material[place] = key
        if not material:
            return True
        rewritten = self.tagged(subject, bytes(material))
        if versions and rewritten == versions[-1].data:
            versions.pop()
        else:
            try:
                await self._broker.publish(subject, rewritten, after=stored[-1].position if stored else 0)
            except Overtaken:
                return False
        for version in versions:
            await self._broker.delete(KEYS, version.position)
        return True
