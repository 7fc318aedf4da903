"""Waiting for the services to get something done."""

import time
from collections.abc import Callable
from typing import TypeVar

from aura import Cortex
from aura.domain import answers
from aura.domain.errors import Unavailable

T = TypeVar("T")

POLL_SECONDS = 0.2
READING_SECONDS = 600


def until(ready: Callable[[], T | None], what: str, seconds: float) -> T:
    deadline = time.monotonic() + seconds
    while not (found := ready()):
        if time.monotonic() > deadline:
            raise Unavailable(f"waited {seconds:g} s for {what}; `aura status` shows what is holding it up")
        time.sleep(POLL_SECONDS)
    return found


def interpreted(cortex: Cortex, signal: str) -> answers.Signal:
    """The signal once it no longer waits. Gives up at once when the model's endpoint is what is wrong."""

    def settled() -> answers.Signal | None:
        found = cortex.signal(signal)
        if found.status == "waiting" and found.cause and "; check " in found.cause:
            raise Unavailable(f"the signal is stored, and waits: {found.cause}")
        return None if found.status == "waiting" else found

    return until(settled, "the model to read the signal", READING_SECONDS)
