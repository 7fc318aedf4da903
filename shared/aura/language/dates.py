"""Dates that keep their precision, and moments."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from aura.errors import Invalid
from aura.language.calendar_words import MONTHS, ORDINAL, WEEKDAYS, YEAR_WORD
from aura.language.spelling import any_of, quoted, tidied

Precision = Literal["day", "month", "year"]

# A year to spare at each end, so that no zone can push a moment off the calendar.
FIRST_YEAR, LAST_YEAR = 2, 9998

_ADVICE = "Write it like 2026-03-20, 20.03.2026, 20 March 2026, 2026-03 or 2026."
_TEXT_LENGTH = {"day": 10, "month": 7, "year": 4}
_YEAR = r"(?P<year>[0-9]{4})"
_MONTH = r"(?P<month>[0-9]{1,2})"
_DAY = rf"[«\"“„]?(?P<day>[0-9]{{1,2}})[»\"”“]?{ORDINAL}?"
_NAME = r"(?P<name>[a-zа-я]{3,9})\.?"
_FORMS = [
    re.compile(rf"{form}(?: ?{YEAR_WORD})?")
    for form in (
        rf"(?P<day>[0-9]{{1,2}})\.{_MONTH}\.{_YEAR}",
        rf"{_YEAR}(?:-(?P<month>[0-9]{{2}}))?",
        rf"{_YEAR}(?P<mark>[-./]){_MONTH}(?P=mark)(?P<day>[0-9]{{1,2}})",
        rf"(?P<either>[0-9]{{1,2}})(?P<mark>[-/])(?P<other>[0-9]{{1,2}})(?P=mark){_YEAR}",
        rf"(?P<month>[0-9]{{2}})[./]{_YEAR}",
        rf"(?:the )?{_DAY}(?: day)?(?: of)?[- ]?{_NAME},?[- ]?{_YEAR}",
        rf"{_NAME} (?:the )?{_DAY}(?:, ?| ){_YEAR}",
        rf"{_NAME}(?:,| of)?[- ]?{_YEAR}",
    )
]
_WEEKDAY = re.compile(rf"({any_of(WEEKDAYS)}),? ")
_SHORT_YEAR = re.compile(r"[0-9]{1,2}[-./][0-9]{1,2}[-./][0-9]{2}(?: ?г\.?)?")
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]{1,12})?)?(?:Z|[-+][0-9]{2}(?::?[0-5][0-9])?)?"
_ISO_MOMENT = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}[T ]{_TIME}")
_DAY_AND_TIME = re.compile(
    r"(?P<day>.+?)(?:,? (?:at |в )?|t)(?P<hour>[0-9]{1,2})(?P<rest>:[0-9:.,]+) ?"
    r"(?P<offset>z|utc|gmt|[-+][0-9:]+)?"
)


@dataclass(frozen=True, slots=True)
class Day:
    """A day, a month or a year, named by its first day."""

    first: date
    precision: Precision

    @property
    def text(self) -> str:
        return self.first.isoformat()[: _TEXT_LENGTH[self.precision]]

    def holds(self, other: "Day") -> bool:
        return other.text.startswith(self.text)


def day_of(year: int, month: int | None = None, day: int | None = None) -> Day | None:
    """The date, as precise as the parts given; None when the calendar has none such."""
    if not FIRST_YEAR <= year <= LAST_YEAR:
        return None
    try:
        first = date(year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    return Day(first, "year" if month is None else "month" if day is None else "day")


def parse_day(raw: str) -> Day:
    if isinstance(raw, str) and len(raw) == 10 and raw[4] == raw[7] == "-":
        try:
            first = date.fromisoformat(raw)
        except ValueError:
            return _read(raw)
        if FIRST_YEAR <= first.year <= LAST_YEAR:
            return Day(first, "day")
    return _read(raw)


def parse_moment(raw: str, zone: ZoneInfo) -> tuple[datetime, Literal["instant", "day", "month", "year"]]:
    """The moment in UTC, and how precisely it was given. A date means its first midnight in the zone."""
    if isinstance(raw, str) and ":" in raw:
        return _in_utc(_instant(raw, zone), raw), "instant"
    day = parse_day(raw)
    midnight = datetime(day.first.year, day.first.month, day.first.day, 0, 0, 0, 0, zone)
    return _in_utc(midnight, raw), day.precision


def parse_deadline(raw: str, zone: ZoneInfo) -> datetime:
    """As a moment, but "by 20 March" lasts to the end of that day,
    and "by March" to the end of that month.
    """
    moment, precision = parse_moment(raw, zone)
    if precision == "instant":
        return moment
    first = parse_day(raw).first
    beyond = first + timedelta(days={"day": 1, "month": 31, "year": 366}[precision])
    following = beyond if precision == "day" else beyond.replace(day=1)
    return datetime.combine(following, time(), zone).astimezone(UTC) - timedelta(seconds=1)


def _read(raw: str) -> Day:
    text = tidied(raw, "a date", _ADVICE)
    weekday = _WEEKDAY.match(text)
    start = weekday.end() if weekday else 0
    for form in _FORMS:
        if found := form.fullmatch(text, start):
            day = _from_parts(found.groupdict(), raw)
            if weekday and (day.precision, day.first.weekday()) != ("day", WEEKDAYS[weekday[1]]):
                raise Invalid(
                    f"{quoted(raw)} names a weekday that does not fit its date. Write only the date."
                )
            return day
    if _SHORT_YEAR.fullmatch(text):
        raise Invalid(f"{quoted(raw)} is ambiguous: a two-digit year leaves the order open. {_ADVICE}")
    raise Invalid(f"{quoted(raw)} is not a date with a four-digit year. {_ADVICE}")


def _from_parts(parts: dict[str, str], raw: str) -> Day:
    year = int(parts["year"])
    month, day = (int(parts[part]) if parts.get(part) else None for part in ("month", "day"))
    if "name" in parts and (month := MONTHS.get(parts["name"])) is None:
        raise Invalid(f"{quoted(raw)} has {quoted(parts['name'])}, which is no month. {_ADVICE}")
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if 0 < month < day <= 12:
            raise Invalid(
                f"{quoted(raw)} is ambiguous: either the day or the month may come first. "
                f"Write {year:04}-{month:02}-{day:02} or {year:04}-{day:02}-{month:02}."
            )
    if not FIRST_YEAR <= year <= LAST_YEAR:
        raise _out_of_range(raw)
    if found := day_of(year, month, day):
        return found
    raise Invalid(f"{quoted(raw)} is not in the calendar. {_ADVICE}")


def _instant(raw: str, zone: ZoneInfo) -> datetime:
    iso = raw if _ISO_MOMENT.fullmatch(raw) else _as_iso(raw)
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        raise _no_moment(raw) from None
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise _out_of_range(raw)
    if moment.tzinfo is not None:
        return moment
    if zone.utcoffset(moment) != zone.utcoffset(moment.replace(fold=1)):
        raise Invalid(
            f"{quoted(raw)} is ambiguous: a clock change in {zone} skips or repeats that time. "
            f"Add its offset, as in {moment.replace(tzinfo=zone).isoformat()}."
        )
    return moment.replace(tzinfo=zone)


def _as_iso(raw: str) -> str:
    found = _DAY_AND_TIME.fullmatch(tidied(raw, "a moment", _ADVICE))
    if not found:
        raise _no_moment(raw)
    offset = found["offset"] or ""
    day = parse_day(found["day"])
    iso = f"{day.text}T{found['hour'].zfill(2)}{found['rest']}{'Z' if offset.isalpha() else offset}"
    if not _ISO_MOMENT.fullmatch(iso):
        raise _no_moment(raw)
    return iso


def _in_utc(moment: datetime, raw: str) -> datetime:
    moment = moment.astimezone(UTC)
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise _out_of_range(raw)
    return moment


def _no_moment(raw: str) -> Invalid:
    return Invalid(f"{quoted(raw)} is not a real date and time. Write it like 2026-03-20T09:00:00+03:00.")


def _out_of_range(raw: str) -> Invalid:
    return Invalid(
        f"{quoted(raw)} is outside the years {FIRST_YEAR} to {LAST_YEAR}. For an open end, write null."
    )
