"""The order in which waiting inputs are read, and how long a backlog will take."""

import math
from datetime import datetime, timedelta

from aura.domain.mind.budgets import DailyUse
from aura.domain.ranking import USUAL_IMPORTANCE

ORDINARY, NEW, NOTICE, IMPORTANT = range(4)
NEW_FOR = timedelta(days=1)
MAX_TEXTS_IN_NEWS = 10  # more that are sent together are a bulk load
MAX_INPUTS_IN_ORDER = 10  # more than this, or than these characters, are a backlog
MAX_CHARACTERS_IN_ORDER = 100_000
NEWS_SHARE = 0.1  # of a day's budget, which a backlog leaves alone
USUAL_TICK_TOKENS, USUAL_TICK_CHARACTERS = 5000, 5000  # until a cortex's own ticks can be measured


def priority_of(
    importance: float | None, occurred_at: datetime, received_at: datetime, sent_together: int
) -> int:
    if importance is not None and importance != USUAL_IMPORTANCE:
        return IMPORTANT if importance > USUAL_IMPORTANCE else ORDINARY
    return NEW if sent_together <= MAX_TEXTS_IN_NEWS and received_at - occurred_at < NEW_FOR else ORDINARY


def is_backlog(inputs: int, characters: int) -> bool:
    return inputs > MAX_INPUTS_IN_ORDER or (inputs > 1 and characters > MAX_CHARACTERS_IN_ORDER)


def backlog_share(today: DailyUse) -> DailyUse:
    return today._replace(
        daily_ticks=today.daily_ticks - int(today.daily_ticks * NEWS_SHARE),
        daily_tokens=today.daily_tokens - int(today.daily_tokens * NEWS_SHARE),
    )


def days_to_read(ticks: float, tokens_per_tick: float, today: DailyUse) -> int | None:
    """Today counts as one. None if the budget allows no tick on any day."""
    share, cost = backlog_share(today), max(tokens_per_tick, 1)
    if not (each_day := min(share.daily_ticks, math.ceil(share.daily_tokens / cost))):
        return None
    left_today = min(share.daily_ticks - share.ticks, math.ceil((share.daily_tokens - share.tokens) / cost))
    return 1 + math.ceil(max(0, ticks - max(0, left_today)) / each_day)
