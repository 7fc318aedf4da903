"""Processes that replay partitions beside the one that rebuilds. Run as a module, it is one of them."""

import asyncio
import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from aura.log.broker import Broker
from aura.log.keys import ContentKeys
from aura.log.layout import KEYS, NAMING_KEY
from aura.log.reader import Reader
from aura.store.database import Database
from aura.store.projection import Projection

MAX_PROCESSES = 8


class Reach(NamedTuple):
    """It holds passwords, so it goes through a pipe."""

    connect: Callable[[], Awaitable[Broker]]
    root_key: str
    conninfo: str


class Part(NamedTuple):
    partition: int
    until: int


def processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_PROCESSES)


class Worker:
    def __init__(self, reach: Reach, waiting: deque[Part]) -> None:
        self._reach, self._waiting = reach, waiting
        self.part: Part | None = None  # taken, and not yet finished
        self.commits = 0

    async def run(self) -> None:
        """If its process fails, it returns with `part` still set, and the caller meets the cause itself."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(self._reach).hex().encode() + b"\n")
            while (done := (await process.stdout.readline()).strip()).isdigit():
                self.commits += int(done)
                self.part = self._waiting.popleft() if self._waiting else None
                if not self.part:
                    return
                process.stdin.write(b"%d %d\n" % self.part)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


async def _serve(answers: int) -> None:
    orders = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(orders), sys.stdin
    )
    reach: Reach = pickle.loads(bytes.fromhex((await orders.readline()).decode()))
    broker = await reach.connect()
    naming_key = await broker.next(KEYS, NAMING_KEY)
    assert naming_key
    reader = Reader(broker, ContentKeys(broker, naming_key.data), reach.root_key)
    async with Database.session(reach.conninfo) as db:
        await db.run("SET synchronous_commit = off")
        projection, commits = Projection(db, broker, reader, reader.keys), 0
        while True:
            os.write(answers, b"%d\n" % commits)
            if not (order := await orders.readline()):
                return
            commits = 0
            async for advance in projection.replay(*map(int, order.split())):
                commits += advance.messages
                if orders.at_eof():  # the rebuild was killed
                    return


if __name__ == "__main__":
    import uvloop

    descriptor, sys.stdout = sys.stdout.fileno(), sys.stderr
    gc.freeze()
    gc.set_threshold(20_000)
    uvloop.run(_serve(descriptor))
