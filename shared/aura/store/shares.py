"""Divides the pool's connections among the cortexes that are being read."""

import asyncio
from collections import Counter


class Shares:
    """A cortex gets another connection while it holds fewer than are free.

    So the first busy cortex takes half of the pool, the next half of the rest, and a newcomer finds one free.
    """

    def __init__(self, connections: int) -> None:
        self._free = connections
        self._held = Counter[str]()
        self._waiting: list[tuple[str, asyncio.Future[None]]] = []

    def _try(self, cortex: str) -> bool:
        if granted := self._held[cortex] < self._free:
            self._held[cortex] += 1
            self._free -= 1
        return granted

    async def take(self, cortex: str) -> None:
        if self._try(cortex):
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append((cortex, turn))
        try:
            await turn
        except asyncio.CancelledError:
            if turn.cancelled():
                self._waiting = [each for each in self._waiting if each[1] is not turn]
            else:
                self.give_back(cortex)
            raise

    def give_back(self, cortex: str) -> None:
        self._held -= Counter([cortex])
        self._free += 1
        for waiter, turn in sorted(self._waiting, key=lambda each: self._held[each[0]]):
            if not turn.done() and self._try(waiter):
                turn.set_result(None)
        self._waiting = [each for each in self._waiting if not each[1].done()]
