"""Says how long the model will take over what waits to be read."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aura import Cortex, CortexError
from aura.domain.mind.backlog import USUAL_TICK_TOKENS, days_to_read
from aura.domain.mind.budgets import DailyUse


def days_of_reading(cortex: Cortex, ticks: int, stored: bool) -> int | None:
    """For an import of so many ticks. None if there are none, or if the token may not read the budget."""
    if not ticks:
        return None
    try:
        settings = cortex.describe().settings
    except CortexError:
        return None
    today, cost = (
        DailyUse(cortex.name, 0, 0, settings["daily_ticks"], settings["daily_tokens"]),
        USUAL_TICK_TOKENS,
    )
    with suppress(CortexError):  # only a token for the whole installation sees what has been spent
        for own in (each for each in cortex.status().cortexes if each.name == cortex.name):
            if stored and own.reading:  # it counts the texts that waited already too
                return own.reading.days
            today = today._replace(ticks=own.ticks_today, tokens=own.tokens_today)
            cost = own.tokens // own.ticks if own.ticks else cost
    return days_to_read(ticks, cost, today)


def spread_over(days: int | None) -> str:
    return (
        f"The daily budget will spread the reading over about {days} days. To finish sooner, raise "
        "--daily-ticks and --daily-tokens with `aura cortex set`."
    )


def progress_line(reading: Mapping[str, Any]) -> str:
    line, seconds, days = (
        f"read {reading['read']} of {reading['total']}",
        reading["seconds_left"],
        reading["days"],
    )
    if days is None:
        return f"{line}; the daily budget allows no tick"
    if reading["waits_for_budget"]:
        line += "; the rest waits until midnight UTC"
    if days > 1:
        return f"{line}. {spread_over(days)}"
    return line if seconds is None else f"{line}; about {_duration(seconds)} left"


def _duration(seconds: int) -> str:
    if seconds < 120:
        return f"{seconds} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{round(seconds / 3600)} h"
