"""Dates in digits, whose order is settled for a whole file or column and never guessed."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from aura.domain.files import DateOrder
from aura.errors import Invalid
from aura.language.spelling import quoted

_DIGITS = re.compile(r"(\d{4}|\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)\.?", re.ASCII)
_CLOCK = re.compile(r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d))?(?:\s*([ap])\.?\s?m\.?)?", re.ASCII | re.IGNORECASE)
_IN_NAME = re.compile(r"(?<!\d)(?:(20\d\d)([-_.]?)(\d\d)\2(\d\d)|(\d\d)\.(\d\d)\.(20\d\d))(?!\d)", re.ASCII)
_LAST_SHORT_YEAR = 68  # of this century, as in POSIX
_DAY_NUMBER = re.compile(r"[1-7]\d{4}([.,]\d+)?", re.ASCII)  # from 1927 to 2119


def full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year <= _LAST_SHORT_YEAR else 1900)


class Digits(NamedTuple):
    first: str
    mark: str
    second: str
    third: str
    rest: str

    @classmethod
    def of(cls, text: str) -> "Digits | None":
        found = _DIGITS.match(text)
        if not found or len(found[1]) + len(found[4]) > 6 or (len(found[4]) == 1 and len(found[1]) < 4):
            return None
        return cls(found[1], found[2], found[3], found[4], text[found.end() :])

    def read(self, order: DateOrder) -> date | None:
        parts = dict(zip("ymd" if len(self.first) == 4 else order, self[:1] + self[2:4], strict=True))
        try:
            return date(full_year(parts["y"]), int(parts["m"]), int(parts["d"]))
        except ValueError:
            return None

    def readings(self) -> dict[DateOrder, date]:
        short = self.mark == "-" and len(self.first) == len(self.third) == 2
        orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd") if short else ("dmy", "mdy")
        return {order: day for order in orders if (day := self.read(order))}


class DayOrder:
    """Is shown every date, and then says which order fits them all."""

    def __init__(self) -> None:
        self.fitting: set[DateOrder] = {"dmy", "mdy", "ymd"}
        self._doubt: tuple[int, str] | None = None
        self._dotted = True  # 03.04.2026 is written only where the day comes first

    def see(self, digits: Digits, text: str, line: int) -> None:
        if len(digits.first) == 4 or not (readings := digits.readings()):
            return
        self.fitting &= readings.keys()
        if len(set(readings.values())) > 1:
            self._doubt = self._doubt or (line, text)
            self._dotted &= digits.mark == "." and len(digits.third) == 4

    def settled(
        self, unit: str, elsewhere: set[DateOrder] | None = None, earlier: DateOrder | None = None
    ) -> DateOrder | None:
        """None where no date depends on it. `elsewhere` is what fits the rest of the file, and `earlier` is
        the order of its last export.
        """
        if self._doubt is None:
            return None
        for fitting in (self.fitting, self.fitting & (elsewhere or set())):
            if len(fitting) == 1:
                return min(fitting)
        if earlier in self.fitting:
            return earlier
        if self._dotted and self.fitting:
            return "dmy"
        line, text = self._doubt
        why = "nothing in the file settles it" if self.fitting else "the file has dates in both orders"
        raise Invalid(
            f"the date {quoted(text)} in {unit} {line} is ambiguous: the day or the month may come first, "
            f"and {why}. Give --date-order dmy, mdy or ymd"
        )


def day_of(digits: Digits, order: DateOrder | None) -> date | None:
    return digits.read(order) if order else next(iter(digits.readings().values()), None)


def numbered_day(text: str, from_1904: bool) -> datetime | None:
    """Excel keeps a date as a count of days, which shows once its cell has lost its format."""
    if not _DAY_NUMBER.fullmatch(text):
        return None
    start = datetime.combine(date(1904, 1, 1) if from_1904 else date(1899, 12, 30), time())
    return start + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))


def clock_of(text: str) -> time | None:
    if not (found := _CLOCK.fullmatch(" ".join(text.split()))):
        return None
    hour, minute, second = (int(each or 0) for each in found.groups()[:3])
    if found[4] and hour <= 12:
        hour = hour % 12 + 12 * (found[4].lower() == "p")
    return time(hour, minute, second) if hour < 24 and minute < 60 and second < 60 else None


def date_in_name(name: str) -> str | None:
    """The one date in a file's name, unless it is still to come."""
    if len(found := _IN_NAME.findall(name)) != 1:
        return None
    year, _, month, day, *dotted = found[0]
    try:
        named = date(*map(int, (year, month, day) if year else dotted[::-1]))
    except ValueError:
        return None
    return named.isoformat() if named <= datetime.now(UTC).date() else None
