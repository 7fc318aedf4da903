from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.errors import Invalid
from aura.language.dates import Day, parse_day, parse_moment

MOSCOW = ZoneInfo("Europe/Moscow")


@pytest.mark.parametrize(
    "raw",
    [
        *(
            "2026-03-20",
            "20.03.2026",
            "20.03.2026г.",
            "20/03/2026",
            "03/20/2026",
            "2026/03/20",
            "20-Mar-2026",
        ),
        *("20 марта 2026 г.", "«20» марта 2026 года", "March 20, 2026", "20th of March 2026"),
        "Friday, 20 March 2026",
    ],
)
def test_a_day_is_read_in_either_language(raw):
    assert parse_day(raw) == Day(date(2026, 3, 20), "day")


@pytest.mark.parametrize(
    ("raw", "text"),
    [("март 2026", "2026-03"), ("03.2026", "2026-03"), ("2026", "2026"), ("2026 год", "2026")],
)
def test_a_date_keeps_its_precision(raw, text):
    assert parse_day(raw).text == text


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("03/04/2026", "ambiguous.*2026-03-04 or 2026-04-03"),
        ("03.04.26", "ambiguous"),
        ("03.25.2026", "not in the calendar"),
        ("2026-02-30", "not in the calendar"),
        ("2026-00", "not in the calendar"),
        ("Monday, 20 March 2026", "weekday"),
        ("20 March", "four-digit year"),
        ("2026-W12-5", "not a date"),
        ("0000", "outside the years"),
        ("9999-12-31", "outside the years"),
        ("２０２６", "not a date"),
    ],
)
def test_a_doubtful_date_is_refused_with_the_cause(raw, cause):
    with pytest.raises(Invalid, match=cause):
        parse_day(raw)


@pytest.mark.parametrize(
    ("raw", "moment", "precision"),
    [
        ("2026-03-20T09:00:00Z", "2026-03-20T09:00", "instant"),
        ("2026-03-20t09:00:00.5+01:00", "2026-03-20T08:00:00.5", "instant"),
        ("2026-03-20 09:00", "2026-03-20T06:00", "instant"),
        ("20.03.2026 9:15", "2026-03-20T06:15", "instant"),
        ("20 марта 2026", "2026-03-19T21:00", "day"),
        ("2026", "2025-12-31T21:00", "year"),
    ],
)
def test_a_moment_without_an_offset_is_in_the_zone(raw, moment, precision):
    found = parse_moment(raw, MOSCOW)
    assert found == (datetime.fromisoformat(moment + "Z"), precision)
    assert found[0].tzinfo is UTC


@pytest.mark.parametrize("raw", ["2026-03-29T02:30", "2026-10-25T02:30"])
def test_a_time_that_a_clock_change_skips_or_repeats_needs_its_offset(raw):
    with pytest.raises(Invalid, match="Add its offset"):
        parse_moment(raw, ZoneInfo("Europe/Berlin"))


def test_a_day_with_no_midnight_starts_at_its_first_moment():
    zone = ZoneInfo("America/Sao_Paulo")
    assert parse_moment("2018-11-04", zone)[0].astimezone(zone).isoformat() == "2018-11-04T01:00:00-02:00"


@pytest.mark.parametrize(
    "raw",
    [
        "9999-12-31T23:59-12:00",
        "0001-01-01T00:00+14:00",
        "2026-03-20T25:00",
        "2026-03-20T09:00+25:00",
        "9:00",
    ],
)
def test_a_moment_off_the_calendar_is_refused(raw):
    with pytest.raises(Invalid):
        parse_moment(raw, MOSCOW)


@settings(derandomize=True, deadline=None)
@given(st.dates(date(2, 1, 1), date(9998, 12, 31)))
def test_the_text_of_a_date_reads_back_the_same(first):
    for day in (Day(first, "day"), Day(first.replace(day=1), "month"), Day(date(first.year, 1, 1), "year")):
        assert parse_day(day.text) == day
