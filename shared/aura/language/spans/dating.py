"""Settles the dates of a text against the time when it was said."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from aura.language.dates import Day, day_of
from aura.language.spans.relative_dates import counted_from, relative_dates
from aura.language.spans.span import Span, blanked
from aura.language.spans.written_dates import WrittenDate, written_dates
from aura.language.spelling import folded


def find_dates(text: str, said: datetime, zone: ZoneInfo, past: bool = False) -> list[tuple[Span, Day]]:
    """The dates in the order of the text. Ambiguous ones are left out.

    One with no year is the nearest such date or, with `past`, the last that has begun.
    """
    today = _local_day(said, zone)
    written = written_dates(text)
    found = [(one.start, one.end, _settled(one, today, past)) for one in written]
    plain = folded(text)
    # The day of "three years from 1 April 2024" is a date in its own right, and so is the day counted to.
    beside = [each for start, end, day in found if day and (each := counted_from(plain, start, end, day))]
    rest = blanked(plain, ((one.start, one.end) for one in written))
    for start, end, day in relative_dates(rest, today):
        found.append((day and counted_from(plain, start, end, day)) or (start, end, day))
    dates: list[tuple[Span, Day]] = []
    done = 0
    for start, end, day in sorted(found, key=lambda one: (one[0], -one[1])):
        if start >= done:
            done = end
            if day:
                dates.append((Span.of(text, start, end), day))
    dates += [(Span.of(text, start, end), day) for start, end, day in beside if day]
    return sorted(dates, key=lambda each: each[0].end)


def find_full_dates(text: str) -> list[tuple[Span, Day]]:
    """Only the dates that are written with their year, and so mean the same whenever they were said."""
    found = (one for one in written_dates(text) if one.readable and one.year is not None)
    days = ((one, day_of(one.year or 0, one.month, one.day)) for one in found)
    return [(Span.of(text, one.start, one.end), day) for one, day in days if day]


def _local_day(said: datetime, zone: ZoneInfo) -> date:
    if said.utcoffset() is None:  # `astimezone` would take it in the server's zone.
        return said.date()
    try:
        return said.astimezone(zone).date()
    except OverflowError:
        return said.date()


def _settled(written: WrittenDate, today: date, past: bool) -> Day | None:
    if not written.readable:
        return None
    if written.year is not None:
        return day_of(written.year, written.month, written.day)
    if written.shift is not None:
        return day_of(today.year + written.shift, written.month, written.day)
    # 29 February may be years away. The later year comes first, and so wins a tie.
    reach = 4 if (written.month, written.day) == (2, 29) else 1
    years = range(today.year + reach, today.year - reach - 1, -1)
    days = [day for year in years if (day := day_of(year, written.month, written.day))]
    days = [day for day in days if not past or day.first <= today]
    origin = today if written.day else today.replace(day=1)
    return min(days, key=lambda day: abs(day.first - origin), default=None)
