"""Excel's binary workbooks, of which the library shows only values and merged cells."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, time

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from aura.files.findings import Source
from aura.files.number_formats import shown_moment
from aura.files.sheets import Row, Sheet, Style

VALUES_ONLY = (
    "only its values can be read: hidden and struck-out cells count, 7% reads as 0.07, and currencies, "
    "comments and errors are lost. To have those read, save it as .xlsx"
)


def sheets(source: Source) -> Iterator[Sheet]:
    source.require_modest()
    with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for each in book.sheets_metadata:
            if each.typ == SheetTypeEnum.WorkSheet:
                is_hidden = each.visible != SheetVisibleEnum.Visible
                yield Sheet(
                    each.name, () if is_hidden else _rows(book.get_sheet_by_name(each.name)), is_hidden
                )


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    merges = defaultdict[int, dict[int, tuple[int, int]]](dict)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        merges[top + 1][left] = right, bottom + 1
    for number, values in enumerate(sheet.to_python(skip_empty_area=False), 1):
        row = Row(number, merges=merges.get(number, {}))
        for column, value in enumerate(values):
            if isinstance(value, bool):
                row.put(column, str(value).lower())
            elif isinstance(value, int | float):
                row.put_number(column, value, Style())
            else:
                row.put(column, shown_moment(value) if isinstance(value, date | time) else str(value))
        yield row
