"""Finds the dates that a text writes out, with or without their year."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from aura.errors import Invalid
from aura.language.calendar_words import GENITIVE_MONTHS, MONTHS, ORDINAL, SHORT_MONTHS, YEAR_WORD
from aura.language.currencies import FAMILIAR, NAMES, SIGNS
from aura.language.dates import parse_day
from aura.language.numerals import ORDINAL_DAYS, SCALES
from aura.language.spans.span import blanked
from aura.language.spelling import any_of, folded


def _on_first_use(pattern: str) -> Callable[[], re.Pattern[str]]:
    """For one that takes so long to compile that every command would start later."""
    return cache(lambda: re.compile(pattern))


# Four digits before one of these are a quantity. "On 1 March 2026 employees get" keeps such nouns out.
_COUNTED = (
    "percent km kg m sq metres meters miles tons tonnes"
    " штук шт единиц человек раз случаях часов дней км кг м кв метров метрах тонн процентов"
)
_COUNTED_NOUN = re.compile(r" (?:units|items|pieces|people|persons|cases|times|words|pages|hours|days)\b")
_GAP = r"\s{1,40}+"
_ANY_GAP = r"\s{0,40}+"
# "From 1 March 2100 EUR" has an amount where a year could be; "1 March 2026 EUR 500" has not.
_UNIT = (
    rf"{_ANY_GAP}(?:%|{any_of([*SCALES, *NAMES, *_COUNTED.split()])}\b"
    rf"|(?:{any_of(FAMILIAR)}\b|{any_of(SIGNS)})(?! ?[0-9]))"
)
_OPEN = r"(?<![\w$€£№#])(?<![0-9][-.,/:])"
_CLOSE = rf"(?![0-9]|[.,/:][0-9]|{_UNIT})"
_YEAR_END = rf"(?:{_ANY_GAP}{YEAR_WORD}|(?!\w))"
_DAY = r"[0-3]?[0-9]"
_SPELLED_DAY = rf"{any_of(ORDINAL_DAYS)}\b"
_NAME = rf"(?P<name>{any_of(MONTHS)})(?![^\W\d])"
_YEAR = (
    rf"(?:(?:\.?(?:{_ANY_GAP},)?{_ANY_GAP}(?:(?:of|in){_GAP})?|[-/])(?P<year>[0-9]{{4}}){_CLOSE}{_YEAR_END}"
    rf"|{_GAP}(?:of{_GAP})?(?P<shift>next|last|this|следующего|будущего|прошлого|этого|текущего)"
    rf"{_GAP}(?:year|года)"
    rf"|(?P<short_year>(?:-| ['’])[0-9]{{2}}\b(?!{ORDINAL}?{_GAP}{any_of(MONTHS)}\b)"
    rf"|,? (?:(?:seven|eigh|nine)teen|twenty|two thousand) [a-z]"
    rf"|(?: of)? [0-9]{{2}}(?: ?{YEAR_WORD}|(?=[.,;)]?(?:\n|\Z)|[.,;)] ))))?"
)
_NUMERIC = re.compile(
    r"(?<![\w№#])(?<![0-9][.,/])(?P<date>[0-9]{4}([-./])[0-9]{1,2}\2[0-9]{1,2}"
    r"|[0-9]{1,2}([-./])[0-9]{1,2}\3(?:[0-9]{4}|[0-9]{2}))(?![0-9]|[./][0-9])"
    rf"(?:t[0-9:]{{5,8}}(?:\.[0-9]{{1,9}})?(?:z|[-+][0-9:]{{2,5}})?|{_ANY_GAP}{YEAR_WORD})?"
)
_DAY_FIRST = _on_first_use(
    rf"(?<![\w$€£№#])(?<![0-9][.,/:])[«\"“„]?(?P<day>{_DAY}|{_SPELLED_DAY}(?= day of| of| [а-я]))"
    rf"[»\"”“]?(?P<ordinal> ?{ORDINAL}\b)?"
    rf"(?:{_GAP}(?:day{_GAP})?of{_GAP}|{_ANY_GAP}|[-/]){_NAME}{_YEAR}"
)
_MONTH_FIRST = _on_first_use(
    rf"\b{_NAME}(?:(?<=[a-z])(?:\.?{_ANY_GAP}(?:the{_GAP})?|-(?=[0-9]+-[0-9]{{4}}))"
    rf"(?P<day>{_DAY}|{_SPELLED_DAY}(?=,? [0-9]{{4}}))(?P<ordinal>{ORDINAL})?\b(?:(?=,[0-9]{{4}}\b)|{_CLOSE})"
    rf"(?:(?: ?[-–—] ?| (?:to|through|and) )(?P<last>{_DAY})(?:{ORDINAL})?\b{_CLOSE}"
    rf"(?! {any_of(MONTHS)}\b))?)?{_YEAR}"
)
_YEAR_FIRST = re.compile(rf"{_OPEN}(?P<year>[0-9]{{4}})([-/]){_NAME}\2(?P<day>{_DAY})\b")
_YEARS = _on_first_use(
    rf"{_OPEN}(?P<year>[12][0-9]{{3}})(?:-?(?:го|ом|м|й)\b)?"
    rf"(?:(?:{_ANY_GAP}гг?\.)?(?: ?[-–—] ?|{_GAP}(?:to|until|till|through|and|по|до|и){_GAP})"
    rf"(?P<last>[0-9]{{4}})(?![0-9]))?+(?![-–][0-9]){_CLOSE}(?:{_ANY_GAP}(?P<word>{YEAR_WORD})|(?!\w))"
)
_YEAR_AND_MONTH = _on_first_use(
    rf"{_OPEN}(?:(?:19|20)[0-9]{{2}}-[01][0-9]|[01][0-9][./](?:19|20)[0-9]{{2}})(?![-\w]){_CLOSE}"
)
_PREPOSITION = re.compile(
    r"\b(?:in|since|from|until|till|by|for|during|before|after|through|between|early|late|mid|year"
    r"|as of|end of"
    rf"|в|с|со|до|по|к|за|на|после|между|начал[аеоу]|кон(?:ец|ца|це|цу)|середин[аеуы])(?:{_GAP}|-)\Z"
)
# "For 2000" and "по 2000" are more often prices.
_BEFORE_A_YEAR = re.compile(
    r"\b(?:in|since|from|until|till|by|during|before|after|through|between|early|late|mid|year|as of|end of"
    rf"|в|с|к|после|между)(?:{_GAP}|-)\Z"
)
_THROUGH = r"(?:to|until|till|through|and|по|до|и)"
_LINK = re.compile(rf"\.?(?:{_ANY_GAP}[-–—,]{_ANY_GAP}|{_GAP}{_THROUGH}{_GAP}(?:the{_GAP})?)")
_FIRST_DAY = re.compile(
    rf"(?:\b(?P<opener>с|со|между|from|between){_GAP}(?:the )?)?{_OPEN}"
    rf"(?P<whole>[«\"]?(?P<day>{_DAY})(?:\.(?P<month>[01][0-9]))?[»\"]?{ORDINAL}?)"
    rf"(?:[-–—]| и |(?(opener)(?: [-–—] |{_GAP}{_THROUGH}{_GAP}(?:the )?)|(?!)))\Z"
)
_VERB = re.compile(r" (?:be|not|have|also|only|i|we|you|he|she|they)\b")
_BEFORE_A_MONTH = re.compile(rf"\b(?:on|in|by|from|since|until){_GAP}\Z")
_CAPITALISED = re.compile(r" [A-ZА-Я][a-zа-я]")
_SHIFTS = {"next": 1, "следующего": 1, "будущего": 1, "last": -1, "прошлого": -1}


@dataclass(slots=True)
class WrittenDate:
    start: int
    end: int
    year: int | None = None
    month: int | None = None
    day: int | None = None
    # Years from the time of speaking: "1 February next year".
    shift: int | None = None
    # An ambiguous or impossible date is no date, and its digits are no numbers either.
    readable: bool = True
    # A month's name alone counts only after a preposition or in a range.
    sure: bool = True


def written_dates(text: str) -> list[WrittenDate]:
    rest = folded(text)
    found: list[WrittenDate] = []
    for finder in (_numeric, _day_first, _month_first, _years):
        more = list(finder(rest, text))
        rest = blanked(rest, ((date.start, date.end) for date in more if date.sure))
        found += more
    found.sort(key=lambda date: date.start)
    _share_years(found, folded(text))
    return [date for date in found if date.sure]


def _numeric(rest: str, text: str) -> Iterator[WrittenDate]:
    for found in _NUMERIC.finditer(rest):
        date = _parsed(found["date"], *found.span())
        # "45-67-89" is a telephone, not a misspelt date.
        if date.readable or found[3] != "-" or len(found["date"]) > 8:
            yield from _with_first_day(date, rest)
    for found in _YEAR_FIRST.finditer(rest):
        yield WrittenDate(*found.span(), int(found["year"]), MONTHS[found["name"]], int(found["day"]))
    for found in _YEAR_AND_MONTH().finditer(rest):
        if _after(_PREPOSITION, rest, found.start()) and (date := _parsed(found[0], *found.span())).readable:
            yield date


def _parsed(spelling: str, start: int, end: int) -> WrittenDate:
    try:
        day = parse_day(spelling)
    except Invalid:
        return WrittenDate(start, end, readable=False)
    first = day.first
    return WrittenDate(start, end, first.year, first.month, first.day if day.precision == "day" else None)


def _day_first(rest: str, text: str) -> Iterator[WrittenDate]:
    for found in _DAY_FIRST().finditer(rest):
        name = found["name"]
        declined = name.isascii() or name in GENITIVE_MONTHS or name in SHORT_MONTHS
        # In "Lease 17 March 20, 2026" the day comes after the month.
        later = _MONTH_FIRST().match(rest, found.start("name"))
        if declined and _is_month(found, text) and not (later and later["day"] and later["year"]):
            yield from _with_first_day(_named(found), rest)


def _month_first(rest: str, text: str) -> Iterator[WrittenDate]:
    for found in _MONTH_FIRST().finditer(rest):
        if not _is_month(found, text):
            continue
        date, start = _named(found), found.start()
        dated = found["year"] or found["shift"] or found["ordinal"]
        # "In March 20 people left", "в марте 5000 заявок": a month, and then a count.
        counted = found["day"] and not dated and rest.endswith("in ", 0, start)
        if counted or (not found["day"] and date.year and not 1000 <= date.year < 3000):
            date = WrittenDate(start, found.end("name"), month=date.month)
        elif found["last"]:
            last = WrittenDate(
                found.start("last"), date.end, date.year, date.month, int(found["last"]), date.shift
            )
            date.end = found.end("ordinal" if found["ordinal"] else "day")
            yield last
        if date.day is None and date.year is None and date.shift is None:
            date.sure = found["name"] not in SHORT_MONTHS and _after(_PREPOSITION, rest, start)
            # "К Марте" is a person, and so is the one in "from April Smith".
            capital = date.end if found["name"].isascii() else start - 1
            if _CAPITALISED.match(text, max(capital, 0)) and not rest.endswith("in ", 0, start):
                continue
        yield date


def _is_month(found: re.Match[str], text: str) -> bool:
    """Tells the months from the verbs "may", "march" and "mar"."""
    if found["name"] not in ("may", "march", "mar") or found["ordinal"]:
        return True
    if found["year"] and (found["day"] or found["name"] != "may"):
        return True
    if text[found.start("name")] != "M":
        return _after(_PREPOSITION, found.string, found.start()) and bool(found["year"] or not found["day"])
    verb = found["name"] == "may" and _VERB.match(found.string, found.end("name"))
    return not verb or _after(_BEFORE_A_MONTH, found.string, found.start())


def _named(found: re.Match[str]) -> WrittenDate:
    return WrittenDate(
        *found.span(),
        year=int(found["year"]) if found["year"] else None,
        month=MONTHS[found["name"]],
        day=(ORDINAL_DAYS.get(found["day"]) or int(found["day"])) if found["day"] else None,
        shift=_SHIFTS.get(found["shift"], 0) if found["shift"] else None,
        readable=not found["short_year"],
    )


def _with_first_day(last: WrittenDate, rest: str) -> Iterator[WrittenDate]:
    """The date, after the bare day that opens its range, as in "с 1 по 15 марта"."""
    found = last.day and _FIRST_DAY.search(rest, max(0, last.start - 40), last.start)
    if found and last.day:
        day = int(found["day"])
        if found["month"]:
            yield WrittenDate(
                *found.span("whole"), month=int(found["month"]), day=day, readable=last.readable
            )
        elif day < last.day:
            yield WrittenDate(*found.span("whole"), last.year, last.month, day, last.shift, last.readable)
    yield last


def _years(rest: str, text: str) -> Iterator[WrittenDate]:
    for found in _YEARS().finditer(rest):
        years = [int(found[part]) for part in ("year", "last") if found[part]]
        named = found["word"] not in (None, "г")  # "2000 г" is a weight
        likely = all(1800 <= year < 2100 for year in years) and _after(_BEFORE_A_YEAR, rest, found.start())
        if years == sorted(years) and (named or (likely and not _COUNTED_NOUN.match(rest, found.end()))):
            if found["last"]:
                yield WrittenDate(*found.span("year"), years[0])
            yield WrittenDate(found.start("last" if found["last"] else "year"), found.end(), years[-1])


def _share_years(dates: list[WrittenDate], text: str) -> None:
    """In "с 20 декабря по 15 января 2026" and its like, one year serves both ends."""
    linked = [
        (first, last)
        for first, last in pairwise(dates)
        if first.month and last.month and _LINK.fullmatch(text, first.end, last.start)
    ]
    for first, last in reversed(linked):
        if first.year is None and first.shift is None:
            first.readable &= last.readable
            if last.year is not None:
                first.year, first.sure = last.year - _crosses_new_year(first, last), True
            elif last.shift is not None:
                first.shift, first.sure = last.shift - _crosses_new_year(first, last), True
    for first, last in linked:
        if "," in text[first.end : last.start]:  # A list ends with its year; it does not begin with it.
            continue
        last.sure |= first.sure and first.day is None
        if last.year is None and last.shift is None and first.year is not None:
            last.year = first.year + _crosses_new_year(first, last)


def _crosses_new_year(first: WrittenDate, last: WrittenDate) -> bool:
    return (first.month or 0, first.day or 1) > (last.month or 0, last.day or 31)


def _after(words: re.Pattern[str], text: str, start: int) -> bool:
    return words.search(text, max(0, start - 20), start) is not None
