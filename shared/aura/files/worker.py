"""Reads files in a process of its own, so that no file can stall or swamp the one that asked.

Each message, in either direction, is a pickle behind its length. An empty list ends a file's findings.
None asks for Tesseract; the answer is its path, or why there is none.
"""

import logging
import os
import pickle
import resource
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, cast

from aura.errors import Unavailable
from aura.files.dispatch import read
from aura.files.findings import Finding, FoundSignal, Rows

MAX_MEMORY_BYTES = 4 * 2**30
LENGTH_BYTES = 8
BATCH_WEIGHT = 1000  # a signal or a claim weighs 1, and so do 1,000 characters


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


def _weight(found: Finding) -> float:
    if isinstance(found, Rows):
        return sum(map(_weight, found.items))
    if isinstance(found, FoundSignal):
        claims = found.signal.get("claims")
        return max(
            len(claims) if isinstance(claims, list) else 1, len(str(found.signal.get("text"))) / 1000, 1
        )
    return 1


def _serve(requests: BinaryIO, answers: BinaryIO) -> None:
    def send(batch: list[Finding] | None) -> None:
        answers.write(framed(batch))
        answers.flush()

    def receive() -> Any:
        length = int.from_bytes(requests.read(LENGTH_BYTES))
        return pickle.loads(requests.read(length)) if length else None

    @cache
    def asked_for_tesseract() -> Path | str:
        send(None)
        return cast(Path | str, receive())

    def tesseract() -> Path:
        if isinstance(answer := asked_for_tesseract(), str):
            raise Unavailable(answer)
        return answer

    while source := receive():
        asked_for_tesseract.cache_clear()
        batch, weight, due = list[Finding](), 0.0, time.monotonic() + 1
        for found in read(replace(source, tesseract=tesseract)):
            batch.append(found)
            if (weight := weight + _weight(found)) >= BATCH_WEIGHT or time.monotonic() > due:
                send(batch)
                batch, weight, due = [], 0, time.monotonic() + 1
        if batch:
            send(batch)
        send([])


if __name__ == "__main__":
    logging.disable()  # the libraries quote the files, and an erasure cannot reach a log
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with suppress(BrokenPipeError, KeyboardInterrupt), os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        _serve(sys.stdin.buffer, pipe)
