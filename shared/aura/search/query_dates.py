"""The dates in a query, and the periods that they mean."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aura.domain.knowledge.periods import Period, joined
from aura.language.dates import parse_deadline, parse_moment
from aura.language.references import find_references
from aura.language.spans import find_dates
from aura.language.spans.span import blanked

_AHEAD = re.compile(r"\b(will|shall|due|next|upcoming|буд[еу]т|предсто\w+|следующ\w+)\b", re.IGNORECASE)
_THROUGH = re.compile(r"\W*(to|until|till|through|по|до)\W*|\s*[-–—]\s*", re.IGNORECASE)
_BETWEEN = re.compile(r"\b(between|между)\s*$", re.IGNORECASE)


class AskedDates(NamedTuple):
    days: list[str]
    periods: list[Period]
    spellings: list[str]


def looks_ahead(query: str) -> bool:
    return bool(_AHEAD.search(query))


def dates_in(query: str, now: datetime, zone: ZoneInfo) -> AskedDates:
    """A date with no year is the last such one, unless the query looks ahead. One in a name is none."""
    query = blanked(query, [(span.start, span.end) for span, _ in find_references(query)])
    found, periods = find_dates(query, now, zone, past=not looks_ahead(query)), list[Period]()
    for place, (span, day) in enumerate(found):
        start, end = parse_moment(day.text, zone)[0], parse_deadline(day.text, zone) + timedelta(seconds=1)
        before = found[place - 1][0]
        link = query[before.end : span.start]
        between = link.strip().lower() in ("and", "и") and _BETWEEN.search(query[: before.start])
        if place and (between or _THROUGH.fullmatch(link)):
            start = min(start, periods[-1].start)
        periods.append(Period(start, end))
    return AskedDates(
        sorted({day.text for _, day in found}), joined(periods), [span.text for span, _ in found]
    )
