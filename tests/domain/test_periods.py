from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from aura.language.periods import find_periods

NOW = datetime(2026, 11, 18, 12, tzinfo=UTC)


def periods(question, past=True):
    return [
        f"{first or ''}..{last or ''}"
        for _, (first, last) in find_periods(question, NOW, ZoneInfo("UTC"), past)
    ]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Which leases end next quarter?", "2027-01-01..2027-03-31"),
        ("Что истекает в следующем квартале?", "2027-01-01..2027-03-31"),
        ("ending in Q2 2027", "2027-04-01..2027-06-30"),
        ("во втором квартале следующего года", "2027-04-01..2027-06-30"),
        ("в первом полугодии 2027 года", "2027-01-01..2027-06-30"),
        ("Who has not paid for March?", "2026-03-01..2026-03-31"),
        ("Кто не заплатил за май 2025 года?", "2025-05-01..2025-05-31"),
        ("What changed this week?", "2026-11-16..2026-11-22"),
        ("Что изменилось за неделю?", "2026-11-11..2026-11-18"),
        ("in the next 90 days", "2026-11-18..2027-02-16"),
        ("за последние 2 месяца", "2026-09-18..2026-11-18"),
        ("the rent in 2026", "2026-01-01..2026-12-31"),
        ("before 2027", "..2026-12-31"),
        ("после 1 марта 2027", "2027-03-02.."),
        ("до конца 2027 года", "..2027-12-31"),
        ("by the end of the year", "2026-11-18..2026-12-31"),
        ("from March to May 2025", "2025-03-01..2025-05-31"),
        ("on 15 January 2026", "2026-01-15..2026-01-15"),
    ],
)
def test_a_question_names_a_period(question, wanted):
    assert periods(question) == [wanted]


@pytest.mark.parametrize(
    "question",
    [
        "Какая аренда по договору 17/25 от 01.02.2026?",
        "rent above 2000",
        "in 2000 EUR lots",
        "May I see Lease L-2024-07?",
    ],
)
def test_a_name_or_an_amount_is_no_period(question):
    assert periods(question) == []


def test_a_month_with_no_year_is_the_coming_one_when_looking_ahead():
    assert periods("Which end in March?", past=False) == ["2027-03-01..2027-03-31"]
