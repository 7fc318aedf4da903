"""Holds a bulk load to the projector's pace, so that it builds no queue in front of other cortexes."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from aura.errors import Unavailable
from aura.store.progress import Progress

BULK_EVENTS = 100  # a smaller write never waits
MOST_AHEAD_EVENTS = 6000
PATIENCE_SECONDS = 3  # then the write goes in anyway: the projector may be down


class Pace:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._ahead: dict[str, deque[tuple[int, int]]] = {}  # positions, and their events
        self._turns = WeakValueDictionary[str, asyncio.Lock]()

    async def write(self, cortex: str, events: int, append: Callable[[], Awaitable[list[int]]]) -> list[int]:
        if events < BULK_EVENTS:
            return await append()
        async with self._turns.setdefault(cortex, asyncio.Lock()):
            ahead = self._ahead.setdefault(cortex, deque())
            while sum(count for _, count in ahead) > MOST_AHEAD_EVENTS:
                try:
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await self._progress.wait(cortex, ahead.popleft()[0])
                except (TimeoutError, Unavailable):
                    ahead.clear()
            positions = await append()
            ahead.append((positions[-1], events))
        return positions
