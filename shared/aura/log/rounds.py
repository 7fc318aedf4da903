"""Lets concurrent callers share one request, and still gives none an answer older than its question."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
Q = TypeVar("Q")
A = TypeVar("A")


class Rounds(Generic[K, Q, A]):
    """For each key one round runs at a time. Whoever asks meanwhile joins the next."""

    def __init__(self, work: Callable[[K, list[Q]], Awaitable[A]]) -> None:
        self._work = work
        self._waiting: dict[K, list[tuple[Q, asyncio.Future[A]]]] = {}
        self._running: dict[K, asyncio.Task[None]] = {}

    async def join(self, key: K, question: Q) -> A:
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, []).append((question, answer))
        if key not in self._running:
            self._running[key] = asyncio.create_task(self._run(key))
        return await answer

    async def _run(self, key: K) -> None:
        try:
            while callers := self._waiting.pop(key, None):
                try:
                    result = await self._work(key, [question for question, _ in callers])
                except Exception as error:
                    for answer in (each for _, each in callers if not each.done()):
                        answer.set_exception(error)
                else:
                    for answer in (each for _, each in callers if not each.done()):
                        answer.set_result(result)
        finally:
            del self._running[key]
