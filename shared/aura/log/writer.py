"""Appends commits. Writes that commute share a commit, and so an fsync."""

import asyncio
import secrets
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.events import Event
from aura.domain.events.base import FACTS, TRUST
from aura.log.broker import Broker
from aura.log.envelope import encode_event, event_list, framed
from aura.log.hints import Hints
from aura.log.keys import ContentKeys
from aura.log.layout import subject_of
from aura.log.objects import put_object
from aura.log.signing import Signer
from aura.log.trust import Trust

# The server sends a stored message back in base64, which must still fit its default 1 MiB.
MAX_INLINE_BYTES = 640 * 1024
JOINED_BYTES = MAX_INLINE_BYTES // 8


class Guard(NamedTuple):
    follows: int = 0  # the position of the last commit on the subject
    tail: int = 0  # the sequence of the last message on it, which may be one that was quarantined


class _Waiting(NamedTuple):
    events: bytes
    position: asyncio.Future[int]


class Writer:
    def __init__(self, broker: Broker, keys: ContentKeys, hints: Hints, signer: Signer, trust: Trust) -> None:
        self._broker = broker
        self._keys = keys
        self._hints = hints
        self._signer = signer
        self._trust = trust
        self._waiting: dict[str, deque[_Waiting]] = {}
        self._flushes: set[asyncio.Task[None]] = set()

    async def append(
        self, cortex: str, topic: str, events: Sequence[Event], guard: Guard | None = None
    ) -> int:
        """One commit of its own. Raises Overtaken if the guarded subject has moved on."""
        return await self._publish(cortex, topic, await self._encode(cortex, [events]), guard)

    async def append_shared(self, cortex: str, units: Sequence[Sequence[Event]]) -> list[int]:
        """A position for each unit. A unit is never split, and the units keep their order."""
        loop = asyncio.get_running_loop()
        joined: list[list[bytes]] = []  # neighbours that fit one commit wait as one
        size = MAX_INLINE_BYTES
        for events in await self._encode(cortex, units):
            if (size := size + len(events) + 1) > JOINED_BYTES:
                joined.append([])
                size = len(events)
            joined[-1].append(events)
        waiting = [_Waiting(b",".join(each), loop.create_future()) for each in joined]
        if cortex not in self._waiting:
            self._waiting[cortex] = deque()
            flush = asyncio.create_task(self._flush(cortex))
            self._flushes.add(flush)
            flush.add_done_callback(self._flushes.discard)
        self._waiting[cortex] += waiting
        positions = await asyncio.gather(*(each.position for each in waiting))
        return [position for position, each in zip(positions, joined, strict=True) for _ in each]

    async def _encode(self, cortex: str, units: Sequence[Sequence[Event]]) -> list[bytes]:
        keys = iter(await self._keys.take(sum(e.content is not None for unit in units for e in unit)))
        return [
            b",".join(encode_event(e, cortex, None if e.content is None else next(keys)) for e in unit)
            for unit in units
        ]

    async def _flush(self, cortex: str) -> None:
        queue = self._waiting[cortex]
        while queue:
            group = [queue.popleft()]
            size = len(group[0].events)
            while queue and (size := size + len(queue[0].events) + 1) < MAX_INLINE_BYTES:
                group.append(queue.popleft())
            try:
                position = await self._publish(cortex, FACTS, [each.events for each in group], None)
            except Exception as error:
                # Those behind fail too: a later signal must not pass an earlier one.
                for each in (*group, *queue):
                    if not each.position.done():
                        each.position.set_exception(error)
                break
            for each in group:
                if not each.position.done():
                    each.position.set_result(position)
        del self._waiting[cortex]

    async def _publish(self, cortex: str, topic: str, events: Sequence[bytes], guard: Guard | None) -> int:
        await self._trust.require_open(cortex)
        subject, commit_id, listed = subject_of(cortex, topic), secrets.token_hex(12), event_list(events)
        body = listed if len(listed) <= MAX_INLINE_BYTES + 2 else await put_object(self._broker, listed)
        data = framed(self._signer, subject, commit_id, guard.follows if guard else None, body)
        sequence = await self._broker.publish(subject, data, commit_id, guard.tail if guard else None)
        await self._hints.send("logged", cortex)
        # A move may have closed the cortex a moment before. Then the commit is void.
        if topic != TRUST:
            self._trust.passed(sequence)
        await self._trust.read(sequence)
        if not (stay := self._trust.stays.at(cortex, sequence)).takes(sequence):
            raise stay.refusal(cortex)
        return sequence + stay.shift
