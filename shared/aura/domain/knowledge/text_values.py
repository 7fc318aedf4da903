"""The typed values that a stretch of a document holds: what a model may point at, and what an edit swaps."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aura.domain.knowledge.values import ValueType
from aura.language.durations import find_durations
from aura.language.numbers import decimal_text
from aura.language.outline import Row, TextTable
from aura.language.references import without_codes
from aura.language.spans import Span, find_full_dates, find_money, find_numbers
from aura.language.spans.quantities import find_ordinals, unit_in
from aura.language.spans.span import blanked

PARSED_TYPES: tuple[ValueType, ...] = ("money", "number", "date", "duration")

CLAUSE_REFERENCE = re.compile(
    r"\b(?:(?:под)?пункт\w{0,3}|пп?\.|п\.п\.|стать\w{1,2}|ст\.|раздел\w{0,3}|(?:sub-?)?clauses?|sections?|articles?"
    r"|paragraphs?)\s{0,3}(?P<number>[0-9]{1,3}(?:\.[0-9]{1,3})*(?:\([a-zа-я]\))?)"
    r"(?P<more>(?:\.?(?:(?:,| и| and| to| through| по) | ?[-–—] ?)[0-9]{1,3}(?:\.[0-9]{1,3})+(?![0-9])"
    r"|(?<![.][0-9])(?:[-–]| и | and )[0-9]{1,2}(?![0-9]|[.,][0-9]))*)",
    re.I,
)
_OWN_NUMBER = re.compile(
    r"\A[\s#*«\"“]*[0-9]{1,3}(?:(?:\.[0-9]{1,3})*[.)]|(?:\.[0-9]{1,3})+(?= [A-ZА-Я]))\**\s"
)


class FoundValue(NamedTuple):
    span: Span
    value: str  # in a form that `parse_value` reads


def values_in(text: str, value_type: ValueType) -> list[FoundValue]:
    match value_type:
        case "money":
            return [FoundValue(span, money.text) for span, money in find_money(text)]
        case "date":
            return [FoundValue(span, day.text) for span, day in find_full_dates(text)]
        case "duration":
            return [FoundValue(span, duration.text) for span, duration in find_durations(text)]
        case "number":
            labels = (each.span() for form in (CLAUSE_REFERENCE, _OWN_NUMBER) for each in form.finditer(text))
            rest = blanked(without_codes(text), labels)
            return [
                FoundValue(span, decimal_text(each))
                for span, each in (*find_numbers(rest), *find_ordinals(rest))
            ]
    return []


def cell_values(table: TextTable, row: Row, column: int, value_type: ValueType) -> Iterator[FoundValue]:
    """A bare number takes the currency of its column's header, or of its row's label."""
    cell = row.cells[column]
    found = values_in(cell.text, value_type)
    for each in found:
        yield FoundValue(
            Span(cell.start + each.span.start, cell.start + each.span.end, each.span.text), each.value
        )
    if value_type == "money" and not found:
        labels = (table.header.cells[column], *row.cells[:1][:column])
        if unit := next(
            filter(None, (unit_in(each.text) for each in labels if not find_money(each.text))), None
        ):
            priced = f"{cell.text} {unit}"
            yield from (
                FoundValue(cell, each.value)
                for each in values_in(priced, "money")
                if each.span.text == priced
            )
