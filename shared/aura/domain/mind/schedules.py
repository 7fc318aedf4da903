"""When an obligation falls due: by a rule that repeats, or counted from a date that the cortex believes."""

import re
from datetime import date, datetime, time
from functools import lru_cache
from itertools import islice, takewhile

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrule, rrulestr

from aura.errors import Invalid, TooLarge
from aura.language.durations import Duration
from aura.language.spelling import quoted

MAX_OCCURRENCES = 5000  # of one obligation, at one read

_FREQUENCY = re.compile(r"(^|;)FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)(;|$)")
_PART = (
    r"(FREQ|WKST|UNTIL|BY(MONTH|MONTHDAY|YEARDAY|WEEKNO|DAY|SETPOS))=[\w,+-]+|(COUNT|INTERVAL)=[1-9]\d{0,3}"
)
_RULE = re.compile(rf"({_PART})(;({_PART}))*", re.ASCII)
# A rule with no occurrence is searched to the year 9999, so it is tried from just before that.
_LAST_CYCLE = 9972


def _rule(repeat: str, start: date) -> rrule:
    text = repeat.strip().upper().removeprefix("RRULE:").rstrip(";")
    if not (_RULE.fullmatch(text) and _FREQUENCY.search(text)):
        raise ValueError("it must repeat daily, weekly, monthly or yearly, and name no time of day")
    if "COUNT=" in text and "UNTIL=" in text:
        raise ValueError("it has both COUNT and UNTIL")
    rule = rrulestr(text, dtstart=datetime.combine(start, time()), ignoretz=True)
    assert isinstance(rule, rrule)
    return rule


def check_rule(repeat: str, start: date) -> None:
    try:
        late = datetime.combine(start.replace(year=_LAST_CYCLE), time())
        if not next(iter(_rule(repeat, start).replace(dtstart=late, count=None, until=None)), None):
            raise ValueError("no day fits it")
    except (ValueError, IndexError, OverflowError) as error:
        advice = "Write it like FREQ=MONTHLY;BYMONTHDAY=5"
        raise Invalid(f"repeat: {quoted(repeat)} is no usable RFC 5545 rule: {error}. {advice}") from None


@lru_cache(maxsize=2000)
def days_of(repeat: str, start: date, last: date) -> tuple[date, ...]:
    days = takewhile(lambda day: day <= last, map(datetime.date, _rule(repeat, start)))
    if len(found := tuple(islice(days, MAX_OCCURRENCES + 1))) > MAX_OCCURRENCES:
        raise TooLarge(f"until: {repeat} from {start} falls due over {MAX_OCCURRENCES:,} times by then")
    return found


def monthly_on(day: int) -> str:
    """In a shorter month, on its last day."""
    if day <= 28:
        return f"FREQ=MONTHLY;BYMONTHDAY={day}"
    return f"FREQ=MONTHLY;BYMONTHDAY={','.join(map(str, range(28, day + 1)))};BYSETPOS=-1"


def shifted(day: date, length: Duration, forwards: bool) -> date:
    """Business days are Monday to Friday; no holidays are known."""
    count, unit, sign = length.smallest.count, length.smallest.unit, 1 if forwards else -1
    if unit == "hour":
        raise Invalid("a deadline is counted in days, weeks, months or years")
    if unit != "business day":
        return day + (
            relativedelta(months=sign * count) if unit == "month" else relativedelta(days=sign * count)
        )
    while count:
        day += relativedelta(days=sign)
        count -= day.weekday() < 5
    return day
