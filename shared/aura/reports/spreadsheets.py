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
from aura.messages.translation import Language
from aura.reports.local_forms import date_in, value_in, words_of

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


def _word(language: Language, english: str) -> str:
    return str(words_of(language)["sheet_words"].get(english, english))


def headers(
    table: api.Register, sums: Sequence[str] | None, group_by: str | None, language: Language
) -> list[str]:
    def column(name: str, pattern: str = "{}") -> str:
        return _word(language, pattern).format(words_of(language)["facts"].get(name, name))

    if sums is not None:
        totals = [each for name in sums for each in (column(name), column(name, "{} currency"))]
        own = [
            column(group_by) if group_by else _word(language, "group"),
            *(_word(language, each) for each in ("key status", "count")),
            *totals,
            *(_word(language, each) for each in ("left out: disputed", "left out: unknown", "unconfirmed")),
        ]
    else:
        own = [_word(language, "subject")]
        for each in table.columns:
            own += [
                column(each.name),
                *[column(each.name, "{} currency")] * (each.type == "money"),
                column(each.name, "{} status"),
            ]
    return [*own, _word(language, "valid at"), _word(language, "known at")]


def _text(value: Any, kind: str, language: Language) -> str:
    return value_text(value) if language == "en" else value_in(language, value, kind)


def _field(value: Any, kind: str, language: Language = "en") -> Field:
    if value is None:
        return None
    if kind == "number" and re.fullmatch(r"-?\d+(\.\d+)?", str(value)):
        return Decimal(value)
    if kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        return date.fromisoformat(value)
    return _text(value, kind, language)


def _money(value: Any) -> list[Field]:
    return (
        [Decimal(value["amount"]), value["currency"]]
        if isinstance(value, dict)
        else [_field(value, "number"), None]
    )


def _cell(cell: api.Cell, kind: str, language: Language) -> list[Field]:
    """A disputed cell is text that holds every side, so that no formula adds it up."""
    doubts = (flag.replace("_", " ") for side in (*cell.values, *cell.denied) for flag in side.flags)
    marks = dict.fromkeys([cell.status, *["unconfirmed"] * cell.unconfirmed, *doubts])
    status = ", ".join(_word(language, each) for each in marks)
    if cell.status == "held" and len(cell.values) == 1 and not cell.denied:
        value = cell.values[0].value
        return [*(_money(value) if kind == "money" else [_field(value, kind, language)]), status]
    sides = [
        *(_text(each.value, kind, language) for each in cell.values),
        *(f"{_word(language, 'not')} {_text(e.value, kind, language)}" for e in cell.denied),
    ]
    return [
        (_word(language, " vs ") if cell.status == "disputed" else "; ").join(sides) or None,
        *[None] * (kind == "money"),
        status,
    ]


def _group(group: api.Group, language: Language) -> Iterator[list[Field]]:
    """A further line for each further currency."""
    for line in range(max([1, *map(len, group.sums.values())])):
        amounts = [
            e for sums in group.sums.values() for e in _money(sums[line] if line < len(sums) else None)
        ]
        count, *left_out = (
            None if line else Decimal(n)
            for n in (group.count, group.disputed, group.unknown, group.unconfirmed)
        )
        yield [
            _field(group.key, "text", language),
            _word(language, group.key_status),
            count,
            *amounts,
            *left_out,
        ]


def lines(table: api.Register, zone: ZoneInfo, language: Language) -> Iterator[list[Field]]:
    times = [each.astimezone(zone).isoformat(" ", "seconds") for each in (table.valid_at, table.known_at)]
    times = [date_in(language, each[:10]) + each[10:] for each in times]
    for item in table.items:
        if isinstance(item, api.Group):
            yield from ([*line, *times] for line in _group(item, language))
        else:
            cells = (
                each
                for column in table.columns
                for each in _cell(item.cells[column.name], column.type, language)
            )
            yield [item.subject, *cells, *times]


class CsvFile:
    """In Russian it has what Excel expects there: semicolons and decimal commas."""

    def __init__(self, path: Path, language: Language) -> None:
        self._language = language
        self._file = path.open("w", encoding="utf-8-sig", newline="")
        self._writer = csv.writer(self._file, delimiter=";" if language == "ru" else ",")

    def write(self, rows: Sequence[Sequence[Field]]) -> None:
        self._writer.writerows(map(self._text, row) for row in rows)

    def _text(self, field: Field) -> str | None:
        if isinstance(field, Decimal):
            return f"{field:f}".replace(".", "," if self._language == "ru" else ".")
        if isinstance(field, date):
            return date_in(self._language, field.isoformat())
        return field and _FORMULA.sub(r"\1'", field)

    def close(self) -> None:
        self._file.close()


class XlsxFile:
    def __init__(self, path: Path, language: Language) -> None:
        import xlsxwriter  # slow to load, and seldom needed

        self._book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": str(path.parent)})
        self._sheet, self._row = self._book.add_worksheet(_word(language, "Register")), 0
        self._bold, self._day = (
            self._book.add_format({"bold": True}),
            self._book.add_format({"num_format": _word(language, "yyyy-mm-dd")}),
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
