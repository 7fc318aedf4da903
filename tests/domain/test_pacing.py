"""Budgets, timers and repeats: what keeps a model from running away."""

from datetime import UTC, datetime, timedelta

import pytest

from aura.domain.actions.repeats import Twin, refuse_a_repeat
from aura.domain.mind.budgets import DailyUse, over_budget
from aura.domain.mind.timers import DueTimer, Rest, may_fire, should_reflect
from aura.errors import Conflict

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)


def ago(seconds):
    return NOW - timedelta(seconds=seconds)


def test_a_cortex_stops_at_either_budget():
    today = DailyUse("c", ticks=9, tokens=99, daily_ticks=10, daily_tokens=100)
    assert over_budget(today) is None
    assert "10 daily_ticks" in over_budget(today._replace(ticks=10))
    assert "100 daily_tokens" in over_budget(today._replace(tokens=100))


def test_only_a_models_timer_waits_for_the_minimum_interval():
    timer = DueTimer("c", "itm_1", set_by_model=True, last_fired=ago(59), min_wake_seconds=60)
    assert not may_fire(timer, NOW)
    for change in ({"last_fired": ago(60)}, {"last_fired": None}, {"set_by_model": False}):
        assert may_fire(timer._replace(**change), NOW)


def test_a_cortex_reflects_once_on_new_signals_after_a_quiet_time_and_within_its_budget():
    rest = Rest("c", ago(600), False, reflections_today=1, daily_reflections=2, reflect_after_seconds=600)
    assert should_reflect(rest, NOW)
    for change in ({"last_signal": ago(599)}, {"reflected_since": True}, {"reflections_today": 2}):
        assert not should_reflect(rest._replace(**change), NOW)


@pytest.mark.parametrize("twin", [Twin("started", False), Twin("unknown", False), Twin("succeeded", True)])
def test_an_action_is_not_repeated_while_under_way_or_in_answer_to_its_own_outcome(twin):
    refuse_a_repeat([Twin("succeeded", False)])
    with pytest.raises(Conflict, match=f"already {twin.step}"):
        refuse_a_repeat([Twin("failed", False), twin])
