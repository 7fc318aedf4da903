"""Stretches of days in a question: "next quarter", "в марте", "in the next 90 days", "before 2027"."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from aura.language.calendar_words import ENGLISH_MONTHS, RUSSIAN_MONTHS, YEAR_WORD
from aura.language.durations import find_durations
from aura.language.references import find_references
from aura.language.spans import Span, find_dates, find_money
from aura.language.spans.span import blanked
from aura.language.spelling import any_of, folded

DAY = timedelta(days=1)
_MONTHS = ENGLISH_MONTHS | RUSSIAN_MONTHS
_LENGTHS = {"year": 12, "half": 6, "quarter": 3, "month": 1}
_UNIT = (
    r"(?:(?P<week>week|недел\w+)|(?P<month>month|месяц\w*)|(?P<quarter>quarter|квартал\w*)"
    r"|(?P<half>полугоди\w+)|(?P<year>year|год\w*))\b"
)
_NEXT, _LAST = r"next|coming|следующ\w+|будущ\w+", r"last|previous|прошл\w+|предыдущ\w+|минувш\w+"
_WHICH = rf"(?:(?P<next>{_NEXT})|(?P<last>{_LAST})|this|current|эт(?:от|ом|ой|у|ого)|текущ\w+|нынешн\w+)"
_OF_YEAR = rf"(?:,?(?: of)? (?:(?P<number>(?:19|20)\d\d)(?: ?{YEAR_WORD})?|{_WHICH} (?:year|года)))?"
_ORDINALS = (
    "first|1st|перв\\w+|i|1",
    "second|2nd|втор\\w+|ii|2",
    "third|3rd|трет\\w+|iii|3",
    "fourth|4th|четверт\\w+|iv|4",
)
_NTH = "|".join(f"(?P<n{number}>{words})" for number, words in enumerate(_ORDINALS, 1))
_PART = re.compile(
    rf"\b(?:q(?P<q>[1-4])|(?:{_NTH})(?:-?[а-я]{{1,2}})? "
    rf"(?:quarter|квартал\w*|кв\b\.?|(?P<half>half|полугоди\w+|половин\w+))){_OF_YEAR}"
)
_MONTH = re.compile(rf"(?<!\d )(?<!\dth )\b(?P<name>{any_of(_MONTHS)})\b(?! \d{{1,2}}(?!\d)){_OF_YEAR}")
_RELATIVE = re.compile(rf"\b{_WHICH} {_UNIT}")
_YEAR = re.compile(rf"(?<![\w/.,-])(?:19|20)\d\d(?![\w/-]|[.,]\d)(?: ?{YEAR_WORD})?")
_YEAR_FOLLOWS = re.compile(
    r"\b(in|of|during|for|before|after|since|by|until|from|and|between|в|за|на|до|после|с|по|конца|начала) $"
)
_AHEAD = re.compile(r"\b(next|coming|within|ближайш\w+|следующ\w+|в течение) $")
_BEHIND = re.compile(r"\b(last|past|последн\w+|прошедш\w+) $")
_ROLLING = re.compile(rf"\b(?:(?P<ahead>within a|ближайш\w+|в течение)|past|последн\w+|за) {_UNIT}")
_TO_THE_END = re.compile(rf"\b(?:(?:by|before|until) the end of the|до конца) {_UNIT}")
_OPEN = re.compile(
    r"\b(?:(?P<by>(?:by|until|before) the end of|no later than|до конца|к концу|не позднее|не позже"
    r"|by|until|по)"
    r"|(?P<before>before|earlier than|до|раньше|ранее)"
    r"|(?P<after>after|later than|после|позже|позднее)|since|начиная с|с начала|с) $"
)
_THROUGH = re.compile(r" (to|until|till|through|and|по|до|и) | ?[-–—] ?")
_FROM = re.compile(r"\b(between|from|между|с) $")


class Days(NamedTuple):
    """Both ends are inside. Either may be open."""

    first: date | None
    last: date | None


def _months(year: int, month: int, count: int) -> Days:
    first = date(year, 1, 1) + relativedelta(months=month - 1)
    return Days(first, first + relativedelta(months=count) - DAY)


def _step(match: re.Match[str]) -> int:
    named = match.groupdict()
    return 1 if named.get("next") else -1 if named.get("last") else 0


def _unit(match: re.Match[str], today: date, step: int) -> Days:
    if match["week"]:
        monday = today + timedelta(days=7 * step - today.weekday())
        return Days(monday, monday + 6 * DAY)
    count = next(count for name, count in _LENGTHS.items() if match[name])
    return _months(today.year, (today.month - 1) // count * count + 1 + step * count, count)


def _in_its_year(match: re.Match[str], month: int, count: int, today: date, past: bool) -> Days:
    """With no year, the last that has begun or the first that has not ended."""
    if match["number"] or match[0].endswith(("year", "года")):
        return _months(int(match["number"] or today.year + _step(match)), month, count)
    first, last = days = _months(today.year, month, count)
    assert first and last
    return (
        _months(today.year - 1, month, count)
        if past and first > today
        else _months(today.year + 1, month, count)
        if not past and last < today
        else days
    )


def _rolling(today: date, length: relativedelta, ahead: bool) -> Days:
    return Days(today, today + length) if ahead else Days(today - length, today)


def _stretches(
    text: str, plain: str, now: datetime, zone: ZoneInfo, past: bool
) -> Iterator[tuple[int, int, Days]]:
    """Where two overlap, the one that comes first here counts."""
    today = now.astimezone(zone).date()
    for span, duration in find_durations(text):
        ahead, length = _AHEAD.search(plain, 0, span.start), duration.smallest
        if (word := ahead or _BEHIND.search(plain, 0, span.start)) and length.unit in ("day", "month"):
            months = length.count * (length.unit == "month")
            yield (
                word.start(),
                span.end,
                _rolling(today, relativedelta(months=months, days=length.count - months), bool(ahead)),
            )
    for each in _TO_THE_END.finditer(plain):
        yield *each.span(), Days(today, _unit(each, today, 0).last)
    for each in _PART.finditer(plain):
        number, count = (
            int(each["q"] or next(n for n in range(1, 5) if each[f"n{n}"])),
            6 if each["half"] else 3,
        )
        yield *each.span(), _in_its_year(each, (number - 1) * count + 1, count, today, past)
    for each in _MONTH.finditer(plain):
        if each["name"] != "may" or (each.start() and text[each.start()] == "M"):
            yield *each.span(), _in_its_year(each, _MONTHS[each["name"]], 1, today, past)
    for each in _RELATIVE.finditer(plain):
        yield *each.span(), _unit(each, today, _step(each))
    for each in _ROLLING.finditer(plain):
        months = next((count for name, count in _LENGTHS.items() if each[name]), 0)
        yield (
            *each.span(),
            _rolling(today, relativedelta(months=months, weeks=not months), bool(each["ahead"])),
        )
    for span, day in find_dates(text, now, zone, past):
        months = {"day": 0, "month": 1, "year": 12}[day.precision]
        yield (
            span.start,
            span.end,
            _months(day.first.year, day.first.month, months) if months else Days(day.first, day.first),
        )
    for each in _YEAR.finditer(blanked(plain, [(span.start, span.end) for span, _ in find_money(text)])):
        if len(each[0]) > 4 or _YEAR_FOLLOWS.search(plain, 0, each.start()):
            yield *each.span(), _months(int(each[0][:4]), 1, 12)


def find_periods(question: str, now: datetime, zone: ZoneInfo, past: bool) -> list[tuple[Span, Days]]:
    """In the order of the text. A date in a document's name is part of that name, and is left out."""
    text = blanked(question, [(span.start, span.end) for span, _ in find_references(question)])
    plain, apart = folded(text), list[tuple[int, int, Days]]()
    for start, end, days in _stretches(text, plain, now, zone, past):
        if all(end <= other_start or other_end <= start for other_start, other_end, _ in apart):
            apart.append((start, end, days))
    found, waiting = [], sorted(apart, key=lambda each: each[0])
    while waiting:
        start, end, (first, last) = waiting.pop(0)
        link = waiting and _THROUGH.fullmatch(plain, end, waiting[0][0])
        if (
            link
            and (_FROM.search(plain, 0, start) or link[1] not in ("and", "и"))
            and first
            and (last := waiting[0][2].last)
        ):
            end = waiting.pop(0)[1]
            while first > last:  # "from March to May 2025"
                first -= relativedelta(years=1)
        elif (word := _OPEN.search(plain, 0, start)) and first and last:
            start = word.start()
            first, last = (
                (None, last)
                if word["by"]
                else (None, first - DAY)
                if word["before"]
                else (last + DAY, None)
                if word["after"]
                else (first, None)
            )
        found.append((Span.of(question, start, end), Days(first, last)))
    return found
