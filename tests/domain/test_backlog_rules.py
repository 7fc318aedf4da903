"""What counts as news, and how many days a backlog takes."""

from datetime import UTC, datetime, timedelta

import pytest

from aura.domain.mind.backlog import IMPORTANT, NEW, ORDINARY, days_to_read, is_backlog, priority_of
from aura.domain.mind.budgets import DailyUse
from aura_services.cli.backlog import progress_line

NOW = datetime(2026, 3, 1, tzinfo=UTC)
UNSPENT = DailyUse("c", ticks=0, tokens=0, daily_ticks=2000, daily_tokens=5_000_000)


@pytest.mark.parametrize(
    ("importance", "days_old", "sent_together", "priority"),
    [
        (None, 0, 1, NEW),
        (0.5, 0, 10, NEW),
        (None, 0, 11, ORDINARY),
        (None, 2, 1, ORDINARY),
        (0.1, 0, 1, ORDINARY),
        (0.9, 400, 1000, IMPORTANT),
    ],
)
def test_news_is_important_or_recent_and_not_part_of_a_bulk_load(
    importance, days_old, sent_together, priority
):
    assert priority_of(importance, NOW - timedelta(days=days_old), NOW, sent_together) == priority


def test_a_few_short_texts_or_one_long_one_are_no_backlog():
    assert [is_backlog(10, 8000), is_backlog(1, 10**6), is_backlog(11, 11), is_backlog(2, 10**6)] == [
        False,
        False,
        True,
        True,
    ]


def test_the_tighter_budget_sets_the_days_and_a_tenth_is_left_for_news():
    assert [days_to_read(ticks, 5000, UNSPENT) for ticks in (900, 901, 1801)] == [1, 2, 3]
    assert [days_to_read(ticks, 100, UNSPENT) for ticks in (1800, 1801)] == [1, 2]
    assert days_to_read(1, 5000, UNSPENT._replace(ticks=1900)) == 2
    assert days_to_read(1, 5000, UNSPENT._replace(daily_ticks=0)) is None


def test_progress_is_told_in_words():
    reading = {"read": 40, "total": 900, "seconds_left": 600, "days": 1, "waits_for_budget": False}
    assert progress_line(reading) == "read 40 of 900; about 10 min left"
    assert "over about 3 days" in progress_line(reading | {"days": 3})
