"""Finds the dates that count from the day of speaking: "завтра", "in two weeks", "on Friday"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from aura.language.calendar_words import ORDINAL, WEEKDAYS
from aura.language.dates import Day, day_of
from aura.language.numerals import CARDINALS, ORDINAL_DAYS, spelled_number
from aura.language.spelling import any_of

Found = tuple[int, int, Day | None]

_NEAR_DAYS = {
    **{"позавчера": -2, "вчера": -1, "сегодня": 0, "завтра": 1, "послезавтра": 2},
    **{"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1},
    **{"day before yesterday": -2, "day after tomorrow": 2},
}
_DAYS = {
    **dict.fromkeys(("day", "days", "день", "дня", "дней", "сутки", "суток"), 1),
    **dict.fromkeys(("week", "weeks", "неделю", "недели", "недель"), 7),
}
_MONTHS = {
    **dict.fromkeys(("month", "months", "месяц", "месяца", "месяцев", "месяце"), 1),
    **dict.fromkeys(("year", "years", "год", "года", "лет", "году"), 12),
    "полгода": 6,
}
_WHICH = r"next|last|this|coming|(?:следующ|будущ|прошл|текущ|ближайш|эт)[а-я]{1,3}"
_NUMERAL = rf"{any_of(CARDINALS)}\b"

_NEAR = re.compile(rf"\b{any_of(_NEAR_DAYS)}\b")
_COUNTED = re.compile(
    r"(?<![0-9][-–.,])\b(?:(?P<ahead>через|in)\s{1,8})?"
    rf"(?:(?P<count>[0-9]{{1,4}}|an?|{_NUMERAL}(?:[- ]{_NUMERAL}){{0,3}})(?: \([^()]{{1,40}}\))?"
    r"\s{1,8})?"
    rf"(?:календарных |calendar )?(?P<unit>{any_of(_DAYS | _MONTHS)})\b"
    r"(?:\s{1,8}(?P<ago>ago|(?:тому )?назад)\b|\s{1,8}(?P<now>from (?:now|today))\b)?"
)
# "Через 3 дня после подписания" counts from something else.
_OTHER_START = re.compile(
    r"\s{1,8}(?:after|before|from|of|following|and a half|or"
    r"|после|до|от|со? (?:дня|даты|момента|половиной))\b|-"
)
_VAGUE = re.compile(
    rf"(?:[0-9]|несколько|пару|много|полтора|полторы|тысячи?|once|раз|{any_of(_DAYS | _MONTHS)}(?: and| и)?)"
    r"\s{1,8}\Z"
)
_OFFSET = re.compile(
    rf"(?<![0-9][-–.,])\b(?:(?:через|за) )?(?P<count>[0-9]{{1,4}}|an?|{_NUMERAL}(?:[- ]{_NUMERAL}){{0,3}})"
    rf"(?: \([^()]{{1,40}}\))? (?P<working>business |working |рабочих )?(?:calendar |календарных )?"
    rf"(?P<unit>{any_of(_DAYS | _MONTHS)}) (?:(?P<back>before|prior to|до)|after|following|после|from) \Z"
)
_PERIOD = re.compile(
    rf"(?:\b(?P<day>[0-3]?[0-9]|{any_of(ORDINAL_DAYS)}){ORDINAL}?(?: day| числа)?(?: of)? )?"
    rf"(?<!\bthe )\b(?P<which>{_WHICH})\s{{1,8}}(?P<unit>month|year|месяц[ае]?|год[ау]?)\b(?! of\b)"
)
_WEEK = rf"(?:на )?(?:{_WHICH}) (?:week|недел[еи])"
_WEEKDAY = re.compile(
    rf"\b(?:(?P<week_before>{_WEEK}),? )?"
    r"(?:(?P<word>on|by|until|till|before|since|from|во?|до|ко?|со?|на)\s{1,8})?"
    rf"(?:(?P<which>{_WHICH})\s{{1,8}})?(?P<name>{any_of(WEEKDAYS)})\b(?:,? (?P<week_after>{_WEEK})\b)?"
)
# The blank is a date that was written out: "on Friday, 20 March".
_DATE_BESIDE = re.compile(
    rf"[\s,(]{{1,4}}(?:the )?\0|\s(?:of|after|before|после|перед)\b|,? the (?:[0-9]|{any_of(ORDINAL_DAYS)})"
    r"| [0-3]?[0-9](?:[!?]|\.?\Z)"
)
# "Monday two weeks from now" and "three weeks after Easter on Friday" name a week, and then a day in it.
_WEEKDAY_BEFORE = re.compile(rf"\b{any_of(WEEKDAYS)},? \Z")
_WEEKDAY_AFTER = re.compile(rf",? on {any_of(WEEKDAYS)}\b")
_COUNT_BEFORE = re.compile(r"\b(?:week|month|year)s? (?:after|before|from) \w+,? \Z")
_CLAUSE_BORDER = re.compile(r"[.!?;,]|\n\n| (?:and|but|и|а|но) ")
_PAST = re.compile(
    r"\b(?:was|were|had|did|paid|sent|met|made|came|went|got|left|took|gave|wrote|spoke|[a-z]{2,20}[^e\W]ed"
    r"|был[аио]?|[а-я]{2,20}(?:[^и\W][ая]|[иыу])л(?:[аио]|ся|[аио]сь)?|[а-я]{1,20}(?:шел|шл[аио]|ели))\b"
)
_FUTURE = re.compile(
    r"\b(?:will|shall|ll|must|should|would|is|are|be|due|please|(?:agreed|promised|planned|decided|asked) to"
    r"|буд[а-я]{1,3}|[а-я]{3,20}(?:[аеияу]ть|[ие]м|[иеюя]т)(?:ся)?)\b"
)


def relative_dates(text: str, today: date) -> Iterator[Found]:
    """From a folded text whose written dates are blanked. Finds may overlap."""
    for found in _COUNTED.finditer(text):
        if found["ahead"] or found["ago"] or found["now"]:
            yield *found.span(), _counted(found, today)
    for found in _NEAR.finditer(text):
        yield *found.span(), _days_on(today, _NEAR_DAYS[found[0]])
    for found in _PERIOD.finditer(text):
        months = _MONTHS[found["unit"]]
        year, month = _months_on(today, _direction(found["which"]) * months)
        day = (ORDINAL_DAYS.get(found["day"]) or int(found["day"])) if found["day"] and months == 1 else None
        start = found.start() if day else found.start("which")
        yield start, found.end(), day_of(year, month if months == 1 else None, day)
    for found in _WEEKDAY.finditer(text):
        yield *found.span(), _weekday(found, today)


def counted_from(text: str, start: int, end: int, anchor: Day) -> Found | None:
    """The "two days after" that stands before a date, with that date. The text is folded."""
    start += len("from ") * text.startswith("from ", start)  # the span of a weekday holds its preposition
    found = _OFFSET.search(text, max(0, start - 100), start)
    if not found:
        return None
    count = _count(found["count"])
    unsure = found["working"] or _WEEKDAY_BEFORE.search(text, max(0, found.start() - 15), found.start())
    if count is None or unsure or anchor.precision != "day":
        return found.start(), end, None
    return found.start(), end, _shifted(anchor.first, -count if found["back"] else count, found["unit"])


def _count(word: str | None) -> int | None:
    return 1 if word is None or word in ("a", "an") else int(word) if word.isdigit() else spelled_number(word)


def _shifted(start: date, count: int, unit: str) -> Day | None:
    if unit in _DAYS:
        return _days_on(start, count * _DAYS[unit])
    year, month = _months_on(start, count * _MONTHS[unit])
    return day_of(year, month) and day_of(year, month, min(start.day, monthrange(year, month)[1]))


def _counted(found: re.Match[str], today: date) -> Day | None:
    text, word, unit = found.string, found["count"], found["unit"]
    if _WEEKDAY_AFTER.match(text, found.end()) or _WEEKDAY_BEFORE.search(
        text, max(0, found.start() - 15), found.start()
    ):
        return None
    if not word and unit not in ("день", "сутки", "неделю", "месяц", "год", "полгода"):
        return None
    if not found["ahead"] and _VAGUE.search(text, max(0, found.start() - 20), found.start()):
        return None
    if (count := _count(word)) is None:
        return None
    if found["ago"]:
        count = -count
    elif not found["now"] and (_OTHER_START.match(text, found.end()) or _in_the_past(found)):
        return None
    if found["ago"] and unit in _MONTHS:  # Nobody means a day by "two years ago".
        year, month = _months_on(today, count * _MONTHS[unit])
        return day_of(year, None if _MONTHS[unit] == 12 else month)
    return _shifted(today, count, unit)


def _weekday(found: re.Match[str], today: date) -> Day | None:
    text, which, week = found.string, found["which"], found["week_before"] or found["week_after"]
    if _DATE_BESIDE.match(text, found.end()) or "\0" in text[max(0, found.start() - 3) : found.start()]:
        return None
    if _COUNT_BEFORE.search(text, max(0, found.start() - 40), found.start()):
        return None
    in_this_week = WEEKDAYS[found["name"]] - today.weekday()
    coming, past = in_this_week % 7 or 7, -(-in_this_week % 7 or 7)
    if week:
        return _days_on(today, in_this_week + 7 * _direction(week.removeprefix("на ")))
    # Speakers of English disagree on which day "next Friday" is.
    if which == "next" or not (which or found["word"]) or text.endswith("the ", 0, found.start()):
        return None
    if which and _direction(which):
        return _days_on(today, in_this_week + 7 if _direction(which) > 0 else past)
    if which and which.startswith(("this", "эт")) and not in_this_week:
        return _days_on(today, 0)
    looks_back = found["word"] in ("on", "в", "во", "с", "со", None) and _in_the_past(found)
    return _days_on(today, past if looks_back or found["word"] == "since" else coming)


def _in_the_past(found: re.Match[str]) -> bool:
    before = _CLAUSE_BORDER.split(found.string[max(0, found.start() - 80) : found.start()])[-1]
    after = _CLAUSE_BORDER.split(found.string[found.end() : found.end() + 80])[0]
    clause = f"{before} {after}"
    return _PAST.search(clause) is not None and _FUTURE.search(clause) is None


def _direction(which: str) -> int:
    return 1 if which.startswith(("next", "следующ", "будущ")) else -which.startswith(("last", "прошл"))


def _days_on(today: date, days: int) -> Day | None:
    ordinal = today.toordinal() + days
    if not 1 <= ordinal <= date.max.toordinal():
        return None
    then = date.fromordinal(ordinal)
    return day_of(then.year, then.month, then.day)


def _months_on(today: date, months: int) -> tuple[int, int]:
    year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
    return year, month + 1
