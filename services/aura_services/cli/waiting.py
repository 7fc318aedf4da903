"""Waiting for the services to get something done."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from aura import Cortex, api
from aura.errors import Unavailable
from aura_services.cli.options import safe

T = TypeVar("T")

POLL_SECONDS = 0.2
READING_SECONDS = 1800


def until(ready: Callable[[], T | None], what: str, seconds: float) -> T:
    deadline = time.monotonic() + seconds
    while not (found := ready()):
        if time.monotonic() > deadline:
            raise Unavailable(f"waited {seconds:g} s for {what}; `aura status` shows what is holding it up")
        time.sleep(POLL_SECONDS)
    return found


def interpreted(cortex: Cortex, signal: str) -> api.Signal:
    """The signal once it no longer waits. Tells of each failed try, and gives up if a setting is wrong."""
    told = set()

    def settled() -> api.Signal | None:
        found = cortex.signal(signal)
        if found.status != "waiting":
            return found
        if found.cause and "; check " in found.cause:
            raise Unavailable(f"the signal is stored, and waits: {found.cause}")
        if found.cause and found.cause not in told:
            told.add(found.cause)
            print(f"A try failed, and there will be another: {safe(found.cause)}", file=sys.stderr)
        return None

    return until(settled, "the model to read the signal", READING_SECONDS)
