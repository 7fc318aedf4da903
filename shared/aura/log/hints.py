"""Nudges over core NATS that cut latency. Each may be lost: every listener also polls."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import nats
from nats.aio.msg import Msg

from aura.log.broker import Broker

Kind = Literal["logged", "folded", "inbox", "actions", "mailboxes", "channels"]


async def woken(alarm: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await alarm.wait()
    alarm.clear()


class Hints:
    def __init__(self, broker: Broker) -> None:
        self._client = broker.client
        self._subscribed: set[Kind] = set()
        self._listeners: dict[Kind, set[Callable[[str], object]]] = defaultdict(set)

    async def subscribe(self, *kinds: Kind) -> None:
        for kind in set(kinds) - self._subscribed:
            self._subscribed.add(kind)
            await self._client.subscribe(f"aura.hint.{kind}", cb=self._receive)

    async def send(self, kind: Kind, cortex: str) -> None:
        with suppress(nats.errors.Error):
            await self._client.publish(f"aura.hint.{kind}", cortex.encode())

    @contextmanager
    def listening(self, kind: Kind, listener: Callable[[str], object]) -> Iterator[None]:
        self._listeners[kind].add(listener)
        try:
            yield
        finally:
            self._listeners[kind].discard(listener)

    async def _receive(self, message: Msg) -> None:
        for kind, listeners in list(self._listeners.items()):
            if message.subject.endswith(kind):
                for listener in list(listeners):
                    listener(message.data.decode(errors="replace"))
