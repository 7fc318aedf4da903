"""The period of each row in a table of amounts by date."""

import re
from collections.abc import Iterator

from aura.domain.knowledge.gate import day_after
from aura.errors import Invalid
from aura.language.dates import Day
from aura.language.outline import Row, TextTable
from aura.language.spans import find_full_dates
from aura.language.spelling import quoted

_FIRST = re.compile(r"(?:from|since|со?)\b|.*(?:start|commenc|effective|period|начал|период)", re.I)
_LAST = re.compile(r"(?:to|until|till|through|по|до)\b|.*(?:\bend|expir|окончани|конец)", re.I)


def row_periods(table: TextTable) -> Iterator[tuple[Row, dict[str, str]]]:
    """A row with no date, such as a total, is left out. One with only an end follows the row before it."""
    previous_end = None
    for row in table.rows:
        first, last = _bounds(table, row)
        start, end = first.text if first else previous_end, day_after(last).isoformat() if last else None
        if first or last:
            yield row, {field: day for field, day in (("valid_from", start), ("valid_to", end)) if day}
            previous_end = end


def _bounds(table: TextTable, row: Row) -> tuple[Day | None, Day | None]:
    first = last = None
    others = []
    for label, cell in zip(table.header.cells, row.cells, strict=False):
        days = find_full_dates(cell.text)
        if len(days) > 1:
            return days[0][1], days[1][1]
        for span, day in days:
            words = cell.text[: span.start].strip()
            if _LAST.match(words) or (not words and _LAST.match(label.text)):
                last = last or day
            elif _FIRST.match(words or label.text) and (words or day.precision == "day"):
                first = first or day
            else:
                others.append(day)
    if first or not others:
        return first, last
    whole = [each for each in others if each.precision != "day"]  # "March 2026" is a period by itself
    if len(whole or others) > 1:
        raise Invalid(f"which dates of the row {quoted(row.span.text)} are its period could not be told.")
    return (whole or others)[0], last or next(iter(whole), None)
