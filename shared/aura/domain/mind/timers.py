"""What time alone sets off: due items, and reflection."""

from datetime import datetime
from typing import NamedTuple


class DueTimer(NamedTuple):
    cortex: str
    item: str
    set_by_model: bool
    last_fired: datetime | None  # of any timer of the cortex
    min_wake_seconds: float


class Rest(NamedTuple):
    """Of a cortex that has nothing waiting."""

    cortex: str
    last_signal: datetime
    reflected_since: bool
    reflections_today: int
    daily_reflections: int
    reflect_after_seconds: float


def may_fire(timer: DueTimer, now: datetime) -> bool:
    """A model's timers keep the minimum interval from the last one that fired, however it staggers them."""
    if not timer.set_by_model or timer.last_fired is None:
        return True
    return (now - timer.last_fired).total_seconds() >= timer.min_wake_seconds


def should_reflect(rest: Rest, now: datetime) -> bool:
    quiet = (now - rest.last_signal).total_seconds() >= rest.reflect_after_seconds
    return quiet and not rest.reflected_since and rest.reflections_today < rest.daily_reflections
