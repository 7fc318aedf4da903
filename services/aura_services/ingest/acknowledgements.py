"""Takes signals out of the queue once they are in the log.

NATS syncs its disk for each acknowledgement, which halves the rate at which the queue takes signals in.
So an unbroken run at the head of the queue is removed with one request instead.
"""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress

import nats
from nats.aio.msg import Msg

from aura.log.broker import Broker
from aura.log.layout import SIGNALS

GATHER_SECONDS = 0.1
MIN_RUN_SIGNALS = 16
REQUEST_SECONDS = 2


class Acknowledgements:
    def __init__(self, queue: Broker) -> None:
        self._client = queue.client
        self._done: dict[int, Msg] = {}
        self.alarm = asyncio.Event()

    def add(self, done: Iterable[tuple[int, Msg]]) -> None:
        """Each with its sequence. One that is forgotten in a crash is delivered again, and counts once."""
        self._done.update(done)
        self.alarm.set()

    async def step(self) -> None:
        if self._done:
            await asyncio.sleep(GATHER_SECONDS)
            await self.send()

    async def send(self) -> None:
        done, self._done, removed_below = self._done, {}, 0
        if len(done) >= MIN_RUN_SIGNALS:
            with suppress(nats.errors.Error, TimeoutError, KeyError):
                removed_below = await self._remove_run(done)
        for sequence, message in done.items():
            if sequence >= removed_below:
                await message.ack()

    async def _remove_run(self, done: dict[int, Msg]) -> int:
        """Only signals that this replica has itself put in the log are ever removed."""
        info = await self._client.request(f"$JS.API.STREAM.INFO.{SIGNALS}", b"", REQUEST_SECONDS)
        first = end = json.loads(info.data)["state"]["first_seq"]
        while end in done:
            end += 1
        if end - first < MIN_RUN_SIGNALS:
            return 0
        asked = json.dumps({"seq": end}).encode()
        reply = await self._client.request(f"$JS.API.STREAM.PURGE.{SIGNALS}", asked, REQUEST_SECONDS)
        return int(end) if json.loads(reply.data)["success"] else 0
