"""XLSX: each visible sheet is a table, and each cell reads as its number format shows it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import date, time
from decimal import Decimal
from functools import cache, lru_cache
from itertools import repeat
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import column_index_from_string

from aura.files.archives import require_bounded
from aura.files.cells import Exact
from aura.files.findings import FileNotice, Findings, Format, Source
from aura.files.tables import Grid, Line, tables

_NEVER_CALCULATED = re.compile(rb"(</f>|<f [^>]*/>)(<v ?/>|<v></v>)?</c>")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_LITERAL = re.compile(r'\[\$([^\]]*)\]|\[[^\]]*\]|"([^"]*)"|\\(.)|[_*].|([$€£₽])')
_CURRENCY = re.compile(r"[$€£₽¥₸₴]|руб|р\.|\b[A-Z]{3}\b")
_DOLLARS = {"$-C09": "AUD", "$-1009": "CAD", "$-1409": "NZD", "$-409": "USD", "$-en-US": "USD"}
_EXCEL_DIGITS = 15

Merged = dict[int, set[tuple[int, int]]]  # first row → columns and last rows


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    number, style = (
        Decimal(f"{value:.{_EXCEL_DIGITS}g}" if isinstance(value, float) else value),
        cell.number_format,
    )
    if re.fullmatch("00+", style) and number == int(number):
        return str(int(number)).zfill(len(style))
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return Exact(f"{number.scaleb(2):f}%")
    return Exact(f"{number:f} {_currency_of(style)}".strip())


@lru_cache(maxsize=1000)
def _currency_of(style: str) -> str:
    """All the words that the format adds, since "тыс. руб." is not "руб."."""
    style, words = style.partition(";")[0], ""
    for marked, *plain in _LITERAL.findall(style):
        words += _DOLLARS.get(marked, marked) if marked.startswith("$") else marked.partition("-")[0]
        words += "".join(plain)
    if re.search(r"[0#],(?![0#])", _LITERAL.sub("", style)):  # it only shows the number in thousands
        words = re.sub(r"тыс\.?|млн\.?|\b[KkMm]\b", "", words)
    return words.strip() if _CURRENCY.search(words) else ""


def _lines(sheet: Any, formulas: Any, merged: Merged) -> Iterator[Line]:
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()  # some programs state a wrong size
    above: dict[int, tuple[int, str]] = {}  # a merged cell speaks for each of its rows
    written = formulas.iter_rows() if formulas else repeat(())
    for number, (row, as_written) in enumerate(zip(sheet.iter_rows(), written, strict=False), 1):
        faults = [f"cell {each.coordinate} holds {each.value}" for each in row if each.data_type == "e"]
        faults += [
            f"cell {formula.coordinate} has a formula with no result; open the file in Excel and save it"
            for cell, formula in zip(row, as_written, strict=False)
            if formula.data_type == "f" and cell.value is None and cell.data_type == "n"
        ]
        cells = [_shown(each) for each in row]
        above = {column: (last, text) for column, (last, text) in above.items() if last >= number}
        for column, (_, text) in above.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        above |= {
            column: (last, cells[column]) for column, last in merged.get(number, ()) if column < len(cells)
        }
        yield Line(number, cells, next(iter(faults), None))


def _scanned(package: ZipFile, sheet: Any) -> tuple[bool, Merged]:
    """What openpyxl does not tell while it streams: whether a formula lacks its result, and merged cells."""
    uncalculated, merged, tail = False, Merged(), b""
    with package.open(sheet._worksheet_path) as file:
        while block := file.read(2**20):
            uncalculated = uncalculated or bool(_NEVER_CALCULATED.search(tail + block))
            for column, first, last in _MERGED.findall(tail + block):
                merged.setdefault(int(first), set()).add(
                    (column_index_from_string(column.decode()) - 1, int(last))
                )
            tail = block[-200:]
    return uncalculated, merged


def workbook(source: Source) -> Findings:
    yield Format("XLSX")
    warnings.filterwarnings("ignore", module="openpyxl")
    with ZipFile(source.path) as package, ExitStack() as stack:
        require_bounded(package.infolist())

        @cache
        def opened(values: bool) -> Any:
            file = stack.enter_context(source.path.open("rb"))
            return stack.enter_context(closing(load_workbook(file, read_only=True, data_only=values)))

        grids = []
        for sheet in opened(True).worksheets:
            if sheet.sheet_state == "visible":
                uncalculated, merged = _scanned(package, sheet)
                lines = _lines(sheet, opened(False)[sheet.title] if uncalculated else None, merged)
                grids.append(Grid(source.at(sheet=sheet.title), lines, "row"))
            else:
                yield FileNotice(source.at(sheet=sheet.title), "skipped: the sheet is hidden")
        yield from tables(source, grids)
