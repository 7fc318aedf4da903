"""The processes that read files for the gateway."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

from aura.errors import Unavailable
from aura.files.findings import Finding, ReadFailure, Source
from aura.files.worker import LENGTH_BYTES, framed
from aura_services.embedded.programs import tesseract

FILES_AT_ONCE = 4
SILENCE_SECONDS = 600
IDLE_SECONDS = 60


def _end(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()


def _tesseract() -> Path | str:
    """Fetched here, since a reader has neither the proxy settings nor the cache's place."""
    try:
        return tesseract()
    except Unavailable as error:
        return error.detail


class Readers:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(FILES_AT_ONCE)
        self._idle: dict[Process, asyncio.TimerHandle] = {}

    async def _worker(self) -> Process:
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.returncode is None:
                return worker
        # None of the gateway's environment, which says where its secrets are.
        env = {
            "PYTHONPATH": ":".join(filter(None, sys.path)),
            "PATH": os.environ.get("PATH", os.defpath),  # for LibreOffice
            "TMPDIR": gettempdir(),
            "OPENBLAS_NUM_THREADS": "1",
        }
        return await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "aura.files.worker", stdin=PIPE, stdout=PIPE, env=env, limit=2**20
        )

    def _retire(self, worker: Process) -> None:
        del self._idle[worker]
        _end(worker)

    async def read(self, source: Source) -> AsyncGenerator[list[Finding], None]:
        async with self._places:
            worker = await self._worker()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(framed(source))
                while True:
                    async with asyncio.timeout(SILENCE_SECONDS):
                        length = int.from_bytes(await worker.stdout.readexactly(LENGTH_BYTES))
                        batch = pickle.loads(await worker.stdout.readexactly(length))
                    if batch is None:
                        worker.stdin.write(framed(await asyncio.to_thread(_tesseract)))
                    elif batch:
                        yield batch
                    else:
                        break
                self._idle[worker] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, worker)
            except TimeoutError:
                yield [ReadFailure({}, f"its reader found nothing for {SILENCE_SECONDS} s, and was stopped")]
            except asyncio.IncompleteReadError:
                yield [
                    ReadFailure({}, "its reader died; the file may be damaged, or too large for the memory")
                ]
            finally:
                if worker not in self._idle:
                    _end(worker)
