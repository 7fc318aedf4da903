"""Lengths of time: "three (3) years", "45 (сорок пять) календарных дней", "P6M"."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from aura.errors import Invalid
from aura.language.numerals import CARDINALS, spelled_number
from aura.language.spans.span import Span, blanked
from aura.language.spans.written_dates import written_dates
from aura.language.spelling import any_of, folded, quoted, tidied

Unit = Literal["hour", "business day", "day", "week", "month", "year"]

_ADVICE = "Write it like 45 days, 10 business days, 6 months or 3 года."
_WORDS: dict[Unit, str] = {
    "hour": "hour hours час часа часов",
    "day": "day days день дня дней сутки суток",
    "week": "week weeks неделя неделю недели недель",
    "month": "month months месяц месяца месяцев мес",
    "year": "year years год года лет",
}
_UNITS = {word: unit for unit, words in _WORDS.items() for word in words.split()}
_ISO_UNITS: dict[str, Unit] = {"d": "day", "w": "week", "m": "month", "y": "year"}
_ISO = re.compile(r"p([0-9]{1,4})([dwmy])")
_NUMERAL = rf"{any_of(CARDINALS)}\b"
_DURATION = re.compile(
    rf"(?<![0-9][.,/])(?<!\w)(?:(?P<words>{_NUMERAL}(?:(?:[- ]| and ){_NUMERAL}| hundred){{0,4}})"
    r"(?:\s{0,8}\((?P<again>[0-9]{1,4})\))?|\(?(?P<digits>[0-9]{1,4})\)?(?:-?(?:х|ти|ми)\b)?(?:\s{0,8}\([^()]{1,40}\))?)"
    r"(?:\s{0,8}|-)(?:(?:full|consecutive|calendar|календарн\w+|полн\w+)\s{1,8})?"
    r"(?P<business>(?:business|working|banking|рабоч\w+|банковск\w+)\s{1,8})?"
    rf"(?P<unit>{any_of(_UNITS)})\b(?!\s{{1,8}}of\s{{1,8}}(?:each|every|the month)\b)"
)


@dataclass(frozen=True, slots=True)
class Duration:
    count: int
    unit: Unit

    @property
    def text(self) -> str:
        return f"{self.count} {self.unit}{'' if self.count == 1 else 's'}"

    @property
    def smallest(self) -> "Duration":
        """In the unit in which equal lengths are equal. A month is no number of days."""
        if self.unit == "year":
            return Duration(12 * self.count, "month")
        return Duration(7 * self.count, "day") if self.unit == "week" else self

    def last_day(self, first: date) -> date:
        """Of a term that begins on `first`: three years from 1 April 2024 end on 31 March 2027."""
        count, unit = self.smallest.count, self.smallest.unit
        if unit not in ("day", "month") or not count:
            raise Invalid(f"the last day of a term of {self.text} cannot be computed")
        try:
            beyond = first + (relativedelta(months=count) if unit == "month" else relativedelta(days=count))
        except (ValueError, OverflowError):
            raise Invalid(f"a term of {self.text} from {first} ends outside the calendar") from None
        # A month from 31 January has no 31st to end before, and runs to the end of February.
        return beyond if unit == "month" and beyond.day < first.day else beyond - timedelta(days=1)


def find_durations(text: str) -> list[tuple[Span, Duration]]:
    """One whose words and digits disagree, as in "thirty (60) days", is left out."""
    rest = blanked(folded(text), ((each.start, each.end) for each in written_dates(text)))
    found = ((match, _duration(match)) for match in _DURATION.finditer(rest))
    return [(Span.of(text, *match.span()), duration) for match, duration in found if duration]


def parse_duration(raw: object) -> Duration:
    text = tidied(raw, "a length of time", _ADVICE).rstrip(".")
    if iso := _ISO.fullmatch(text):
        return Duration(int(iso[1]), _ISO_UNITS[iso[2]])
    if (match := _DURATION.fullmatch(text)) and (duration := _duration(match)):
        return duration
    raise Invalid(f"{quoted(raw)} is not a whole number of days, weeks, months or years. {_ADVICE}")


def _duration(match: re.Match[str]) -> Duration | None:
    count = int(match["digits"]) if match["digits"] else spelled_number(match["words"])
    if count is None or (match["again"] and int(match["again"]) != count):
        return None
    unit = _UNITS[match["unit"]]
    return Duration(count, "business day" if match["business"] and unit == "day" else unit)
