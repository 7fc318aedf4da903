"""How much a cortex may think in a day."""

from typing import NamedTuple


class DailyUse(NamedTuple):
    cortex: str
    ticks: int
    tokens: int
    daily_ticks: int
    daily_tokens: int


def over_budget(today: DailyUse) -> str | None:
    """Why the cortex may not tick again today, if it may not."""
    if today.ticks >= today.daily_ticks:
        return f"its budget of {today.daily_ticks} daily_ticks is spent until midnight UTC"
    if today.tokens >= today.daily_tokens:
        return f"its budget of {today.daily_tokens} daily_tokens is spent until midnight UTC"
    return None
