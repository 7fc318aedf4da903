"""A mapping fitted to one table's columns: it turns a row into claims."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from aura.domain.files import ColumnMap, DecimalMark, TableMap
from aura.domain.inputs import at_field
from aura.domain.knowledge.values import ValueType
from aura.errors import Invalid
from aura.files.cells import Cells, is_blank
from aura.files.findings import FoundColumn, Source
from aura.language.currencies import CODES
from aura.language.dates import parse_deadline
from aura.language.spelling import quoted
from aura.language.text import normal

_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+E\+\d+")


class _Mapped(NamedTuple):
    place: int
    given: ColumnMap
    ids: dict[str, int]
    currency: int | None  # the column that names it


class Fitted:
    def __init__(self, source: Source, given: TableMap, headers: list[str]) -> None:
        self._source, self._given, self.headers = source, given, headers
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
        self._cells = {place: Cells(headers[place]) for place in watched if place is not None}
        self.columns: list[FoundColumn] = []

    def _place(self, name: str) -> int:
        places = [place for place, each in enumerate(self.headers) if normal(each) == normal(name)]
        if len(places) > 1:
            raise Invalid(f"two columns are named {quoted(name)}; rename one")
        if not places:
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

    def settle(self, repeats: bool, usual: DecimalMark | None, unit: str) -> None:
        """After every row was seen. With `repeats`, the table is a list of many values for each subject."""
        for place, given, ids, _ in self._mapped:
            header = self.headers[place]
            predicate = given.predicate or header.lower()
            asked: ValueType | None = given.type or ("money" if given.currency else "entity" if ids else None)
            declared = self._source.types.get(normal(predicate))
            if asked and declared and asked != declared:
                raise Invalid(f"the map reads {predicate} as {asked}, but it is declared as {declared}")
            kind = asked or declared or self._cells[place].likely_type()
            cardinality = given.cardinality or ("many" if repeats else "one")
            self.columns.append(FoundColumn(header, predicate, kind, cardinality, given.description))
        kinds = {each.place: column.type for each, column in zip(self._mapped, self.columns, strict=True)}
        dates = [cells for place, cells in self._cells.items() if kinds.get(place, "date") == "date"]
        figures = [cells for place, cells in self._cells.items() if kinds.get(place) in ("number", "money")]
        options = self._source.options
        for cells in dates:
            cells.settle_dates(self._given.date_order or options.date_order, dates, unit)
        for cells in figures:
            cells.settle_numbers(self._given.decimal or options.decimal, figures, usual, unit)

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
        said = {place: f"{self.headers[place]}: {row[place]}" for place in self._shown if row[place]}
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
