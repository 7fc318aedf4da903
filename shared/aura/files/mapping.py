"""A mapping fitted to one table's columns: it turns a row into claims."""

import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from aura.domain.files import ColumnMap, DateOrder, DecimalMark, TableMap
from aura.domain.inputs import at_field
from aura.domain.knowledge.values import ValueType
from aura.errors import Invalid
from aura.files.cells import Cells, is_blank, with_unit
from aura.files.findings import FoundColumn, Source
from aura.files.headers import Head
from aura.language.currencies import CODES
from aura.language.dates import parse_deadline
from aura.language.spelling import quoted
from aura.language.text import normal

_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+E\+\d+")
_Setting = TypeVar("_Setting", bound=str)


class _Mapped(NamedTuple):
    place: int
    given: ColumnMap
    ids: dict[str, int]
    currency: int | None  # the column that names it


class Fitted:
    def __init__(self, source: Source, given: TableMap, head: Head, from_1904: bool) -> None:
        headers = head.names
        self._source, self._given, self.headers, self._own_names = source, given, headers, head.own_names
        self._subject, self._ids = self._place(given.subject), self._places(given.ids)
        self._start = self._place(given.valid_from) if given.valid_from else None
        self._end = self._place(end) if (end := given.valid_to or given.last_day) else None
        framing = {self._subject, *self._ids.values(), self._start, self._end}
        others = {each: ColumnMap() for place, each in enumerate(headers) if each and place not in framing}
        self._mapped = [
            _Mapped(self._place(header), column, self._places(column.ids), self._currency(column.currency))
            for header, column in (given.columns or others).items()
        ]
        if not self._mapped:
            raise Invalid("the table has no column but its subject and dates, so it makes no claim")
        used = framing | {n for each in self._mapped for n in (each.place, each.currency, *each.ids.values())}
        self._shown = sorted((n for n in used if n is not None), key=lambda n: (n != self._subject, n))
        watched = [self._start, self._end, *(each.place for each in self._mapped)]
        self._cells = {
            place: Cells(headers[place], head.units[place], from_1904)
            for place in watched
            if place is not None
        }
        self.columns: list[FoundColumn] = []
        self._dates: list[Cells] = []
        self._figures: list[Cells] = []
        self._notes: list[str] = []

    def _place(self, name: str) -> int:
        places = [place for place, each in enumerate(self.headers) if normal(each) == normal(name)]
        if len(places) > 1:
            raise Invalid(f"two columns are named {quoted(name)}; rename one")
        if not places:  # under a header of several rows, the lowest will do if no other column has it
            places = [place for place, each in enumerate(self._own_names) if normal(each) == normal(name)]
        if len(places) != 1:
            raise Invalid(f"there is no column {quoted(name)}; the columns are {listed(self.headers)}")
        return places[0]

    def _places(self, ids: Mapping[str, str]) -> dict[str, int]:
        return {scheme: self._place(name) for scheme, name in ids.items()}

    def _currency(self, name: str | None) -> int | None:
        return None if name is None or name.lower() in CODES else self._place(name)

    def subject_of(self, row: list[str]) -> str:
        return row[self._subject]

    def see(self, row: list[str], line: int) -> tuple[str, str]:
        """Returns what tells the row's subject from others, and its start as written."""
        for place, cells in self._cells.items():
            cells.see(row[place], line)
        subject = "\t".join(normal(row[place]) for place in (self._subject, *self._ids.values()))
        return subject, "" if self._start is None else str(row[self._start])

    def settle(
        self, repeats: bool, usual: DecimalMark | None, unit: str, earlier: TableMap | None
    ) -> TableMap:
        """After every row was seen. With `repeats`, the table is a list of many values for each subject.
        Returns the map with all that was settled.
        """
        for place, given, ids, _ in self._mapped:
            header = self.headers[place]
            predicate = given.predicate or header.lower()
            asked: ValueType | None = given.type or ("money" if given.currency else "entity" if ids else None)
            declared = self._source.types.get(normal(predicate))
            if asked and declared and asked != declared:
                raise Invalid(f"the map reads {predicate} as {asked}, but it is declared as {declared}")
            kind = asked or declared or self._cells[place].likely_type()
            cardinality = given.cardinality or ("many" if repeats else "one")
            measure = self._cells[place].unit if kind == "number" else None
            description = given.description or (f"In {measure.base}" if measure and measure.base else None)
            self.columns.append(FoundColumn(header, predicate, kind, cardinality, description))
        kinds = {each.place: column.type for each, column in zip(self._mapped, self.columns, strict=True)}
        dates = [cells for place, cells in self._cells.items() if kinds.get(place, "date") == "date"]
        figures = [cells for place, cells in self._cells.items() if kinds.get(place) in ("number", "money")]
        self._dates, self._figures, options = dates, figures, self._source.options
        settled = {
            "origin": self._given.origin or options.origin,
            "date_order": self._settle_dates(unit, earlier.date_order if earlier else None),
            "decimal": self._settle_numbers(usual, unit, earlier.decimal if earlier else None),
        }
        return self._given.model_copy(update=settled)

    def _settle_dates(self, unit: str, earlier: DateOrder | None) -> DateOrder | None:
        given = self._given.date_order or self._source.options.date_order
        used = {
            order for each in self._dates if (order := each.settle_dates(given, self._dates, unit, earlier))
        }
        shown = {min(each.days.fitting) for each in self._dates if len(each.days.fitting) == 1}
        return given or self._kept("day order", "--date-order", earlier, shown, used)

    def _settle_numbers(
        self, usual: DecimalMark | None, unit: str, earlier: DecimalMark | None
    ) -> DecimalMark | None:
        given, columns = self._given.decimal or self._source.options.decimal, self._figures
        used = {
            mark for each in columns if (mark := each.settle_numbers(given, columns, usual, unit, earlier))
        }
        shown = {mark for each in columns for mark in each.marks}
        return given or self._kept("decimal mark", "--decimal", earlier, shown, used)

    def _kept(
        self, what: str, flag: str, earlier: _Setting | None, shown: set[_Setting], used: set[_Setting]
    ) -> _Setting | None:
        """What to remember for the next export. Nothing, if the columns differ."""
        if earlier and (other := (shown | used) - {earlier}):
            text = f"its {what} was {quoted(earlier)} before, but this file shows {quoted(min(other))}"
            self._notes.append(f"{text}, and was read so")
        elif earlier and used and not shown:
            text = f"the file leaves its {what} open, so it was read as before, with {quoted(earlier)}"
            self._notes.append(f"{text}. If that is wrong, give {flag}")
        found = shown | used
        return earlier if not found else min(found) if len(found) == 1 else None

    def notes(self) -> Iterator[str]:
        """What was settled in a way that the user should hear of."""
        yield from self._notes
        for cells in self._dates:
            if number := cells.day_number:
                example = f"{number} is {cells.moment(number)}"
                yield f"{cells.header}: numbers were read as Excel's day numbers, so {example}"
        for each, column in zip(self._mapped, self.columns, strict=True):
            if column.type == "money" and (power := self._cells[each.place].header_power):
                text = f"bare figures were multiplied by {10**power:,}, as its header says"
                yield f"{column.header}: {text}; those with a currency of their own were not"
        for cells in (*self._dates, *self._figures):
            if cells.marked:
                yield f"{cells.header}: {quoted(cells.marked)} was read as a value with a note's mark"

    def _said(self, row: list[str], place: int) -> str:
        unit = self._cells[place].unit if place in self._cells else None
        return f"{self.headers[place]}: {with_unit(row[place], unit)}"

    def _entity(self, row: list[str], place: int, ids: dict[str, int]) -> dict[str, Any]:
        known = {scheme: str(row[each]) for scheme, each in ids.items() if not is_blank(row[each])}
        if spoilt := next(filter(_ROUNDED_BY_EXCEL.fullmatch, known.values()), None):
            raise Invalid(f"the id {quoted(spoilt)} was rounded by a spreadsheet; export its column as text")
        return {"name": str(row[place]), "ids": known}

    def _moment(self, row: list[str], place: int | None) -> str | None:
        if place is None or is_blank(row[place]):
            return None
        with at_field(self.headers[place]):
            return self._cells[place].moment(row[place])

    def signal(self, row: list[str]) -> dict[str, Any]:
        if is_blank(row[self._subject]):
            raise Invalid(f"{self.headers[self._subject]}: is empty, so the row is about nothing")
        start, end = self._moment(row, self._start), self._moment(row, self._end)
        if self._start is not None and start is None:
            raise Invalid(f"{self.headers[self._start]}: is empty, and must say from when the row holds")
        if end and self._given.last_day and "T" not in end:
            zone = self._source.zone
            end = (parse_deadline(end, zone) + timedelta(seconds=1)).astimezone(zone).date().isoformat()
        said = {place: self._said(row, place) for place in self._shown if row[place]}
        about = {"subject": self._entity(row, self._subject, self._ids), "valid_from": start, "valid_to": end}
        claims = []
        for (place, given, ids, coin), column in zip(self._mapped, self.columns, strict=True):
            if is_blank(row[place]):
                continue
            with at_field(column.header):
                currency = given.currency if coin is None else row[coin]
                value = (
                    self._entity(row, place, ids)
                    if column.type == "entity"
                    else self._cells[place].value(row[place], column.type, currency)
                )
            claims.append({**about, "predicate": column.predicate, "value": value, "quote": said[place]})
        return {"text": "; ".join(said.values()), "claims": claims}


def listed(headers: list[str]) -> str:
    return ", ".join(quoted(each) for each in headers[:30] if each)
