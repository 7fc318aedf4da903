"""Runs a read against a clock. Code beneath it finds the read through the context, without an argument."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any, TypeVar

from aura.errors import Unavailable

LOOK_SECONDS = 0.1  # between looks at the clock, and at whether the caller is still there

T = TypeVar("T")


@dataclass
class _Clock:
    cortex: str | None
    seconds: float
    ends_at: float
    waits: int = 0


_CLOCK = ContextVar[_Clock | None]("clock", default=None)
_ABANDONED: set[asyncio.Task[Any]] = set()  # the loop keeps only weak references to tasks


def reading_cortex() -> str | None:
    clock = _CLOCK.get()
    return clock.cortex if clock else None


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For a wait that has a limit of its own."""
    clock, began = _CLOCK.get() or _Clock(None, 0, 0), time.monotonic()
    clock.waits += 1
    try:
        yield
    finally:
        clock.waits -= 1
        clock.ends_at += time.monotonic() - began


def restart_clock() -> None:
    """An export gets the whole time for each of its parts."""
    if clock := _CLOCK.get():
        clock.ends_at = time.monotonic() + clock.seconds


def _forget(task: asyncio.Task[Any]) -> None:
    _ABANDONED.discard(task)
    if not task.cancelled():
        task.exception()


async def within(
    seconds: float,
    read: Coroutine[Any, Any, T],
    cortex: str | None = None,
    is_unwanted: Callable[[], Awaitable[bool]] | None = None,
) -> T:
    """A late read is cancelled and not awaited, since a frozen server would not answer a cancellation."""
    clock, context = _Clock(cortex, seconds, time.monotonic() + seconds), copy_context()
    context.run(_CLOCK.set, clock)
    task = asyncio.create_task(read, context=context)
    try:
        while not (await asyncio.wait([task], timeout=LOOK_SECONDS))[0]:
            if is_unwanted and await is_unwanted():
                raise Unavailable("the client left before the answer was ready")
            if not clock.waits and time.monotonic() > clock.ends_at:
                raise Unavailable(
                    f"the read was stopped after {seconds:g} s: PostgreSQL or NATS is slow or not answering, "
                    "or the read asks for too much at once"
                )
        return task.result()
    finally:
        if task.cancel():
            _ABANDONED.add(task)
            task.add_done_callback(_forget)
