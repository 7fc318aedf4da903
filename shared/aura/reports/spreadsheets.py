"""The register as a CSV or XLSX file. Text stays text, whatever it begins with."""

import csv
import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

from aura import api
from aura.domain.knowledge.claim_text import value_text
from aura.errors import TooLarge

Format = Literal["csv", "xlsx"]
Field = str | Decimal | date | None

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
MAX_SHEET_ROWS = 1_048_575
MAX_CELL_CHARACTERS = 32_767
EXACT_DIGITS = 15  # that a spreadsheet keeps of a number

# Also after a separator, since a spreadsheet may split the line at another one than was written.
_FORMULA = re.compile(r"(^|[;,\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def headers(table: api.Register, sums: Sequence[str] | None, group_by: str | None) -> list[str]:
    if sums is not None:
        totals = [each for name in sums for each in (name, f"{name} currency")]
        own = [
            group_by or "group",
            "key status",
            "count",
            *totals,
            "left out: disputed",
            "left out: unknown",
            "unconfirmed",
        ]
    else:
        own = ["subject"]
        for column in table.columns:
            own += [
                column.name,
                *[f"{column.name} currency"] * (column.type == "money"),
                f"{column.name} status",
            ]
    return [*own, "valid at", "known at"]


def _field(value: Any, kind: str) -> Field:
    if value is None:
        return None
    if kind == "number" and re.fullmatch(r"-?\d+(\.\d+)?", str(value)):
        return Decimal(value)
    if kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        return date.fromisoformat(value)
    return value_text(value)


def _money(value: Any) -> list[Field]:
    return (
        [Decimal(value["amount"]), value["currency"]]
        if isinstance(value, dict)
        else [_field(value, "number"), None]
    )


def _cell(cell: api.Cell, kind: str) -> list[Field]:
    """A disputed cell is text that holds every side, so that no formula adds it up."""
    doubts = (flag.replace("_", " ") for side in (*cell.values, *cell.denied) for flag in side.flags)
    status = ", ".join(dict.fromkeys([cell.status, *["unconfirmed"] * cell.unconfirmed, *doubts]))
    if cell.status == "held" and len(cell.values) == 1 and not cell.denied:
        value = cell.values[0].value
        return [*(_money(value) if kind == "money" else [_field(value, kind)]), status]
    sides = [
        *(value_text(each.value) for each in cell.values),
        *(f"not {value_text(e.value)}" for e in cell.denied),
    ]
    return [
        (" vs " if cell.status == "disputed" else "; ").join(sides) or None,
        *[None] * (kind == "money"),
        status,
    ]


def _group(group: api.Group) -> Iterator[list[Field]]:
    """A further line for each further currency."""
    for line in range(max([1, *map(len, group.sums.values())])):
        amounts = [
            e for sums in group.sums.values() for e in _money(sums[line] if line < len(sums) else None)
        ]
        count, *left_out = (
            None if line else Decimal(n)
            for n in (group.count, group.disputed, group.unknown, group.unconfirmed)
        )
        yield [_field(group.key, "text"), group.key_status, count, *amounts, *left_out]


def lines(table: api.Register, zone: ZoneInfo) -> Iterator[list[Field]]:
    times = [each.astimezone(zone).isoformat(" ", "seconds") for each in (table.valid_at, table.known_at)]
    for item in table.items:
        if isinstance(item, api.Group):
            yield from ([*line, *times] for line in _group(item))
        else:
            cells = (each for column in table.columns for each in _cell(item.cells[column.name], column.type))
            yield [item.subject, *cells, *times]


class CsvFile:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8-sig", newline="")
        self._writer = csv.writer(self._file)

    def write(self, rows: Sequence[Sequence[Field]]) -> None:
        self._writer.writerows(map(self._text, row) for row in rows)

    @staticmethod
    def _text(field: Field) -> object:
        return (
            _FORMULA.sub(r"\1'", field)
            if isinstance(field, str)
            else f"{field:f}"
            if isinstance(field, Decimal)
            else field
        )

    def close(self) -> None:
        self._file.close()


class XlsxFile:
    def __init__(self, path: Path) -> None:
        import xlsxwriter  # slow to load, and seldom needed

        self._book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent)})
        self._sheet, self._row = self._book.add_worksheet("Register"), 0
        self._bold, self._day = (
            self._book.add_format({"bold": True}),
            self._book.add_format({"num_format": "yyyy-mm-dd"}),
        )
        self._sheet.freeze_panes(1, 1)
        self._sheet.set_column(0, 200, 18)

    def write(self, rows: Sequence[Sequence[Field]]) -> None:
        for row in rows:
            if self._row > MAX_SHEET_ROWS:
                raise TooLarge(f"format: a sheet holds {MAX_SHEET_ROWS:,} rows; ask for csv")
            for column, field in enumerate(row):
                self._put(column, field)
            self._row += 1

    def _put(self, column: int, field: Field) -> None:
        if isinstance(field, Decimal) and len(field.normalize().as_tuple().digits) <= EXACT_DIGITS:
            self._sheet.write_number(self._row, column, field)
        elif isinstance(field, date) and field.year > 1900:
            self._sheet.write_datetime(self._row, column, field, self._day)
        elif field is not None:
            if len(text := f"{field:f}" if isinstance(field, Decimal) else str(field)) > MAX_CELL_CHARACTERS:
                raise TooLarge(f"format: a cell holds {MAX_CELL_CHARACTERS:,} characters; ask for csv")
            self._sheet.write_string(self._row, column, text, None if self._row else self._bold)

    def close(self) -> None:
        self._book.close()
