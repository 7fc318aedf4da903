"""Excel 97–2003 and older workbooks."""

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
from xlrd.biffh import XLRDError

from aura.errors import Invalid
from aura.files.findings import Source
from aura.files.sheets import PASSWORD, Font, Row, Sheet, Style, text_of

_SHIFTS = {1: 1, 2: -1}
_FILTER_NAME = "_FilterDatabase"


def sheets(source: Source) -> Iterator[Sheet]:
    data = source.whole()

    def opened(encoding: str | None) -> Any:
        # 1C leaves flaws in the container that Excel does not mind.
        return xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            encoding_override=encoding,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )

    try:
        book = opened(None)
    except XLRDError as error:
        if "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data:
            raise Invalid(PASSWORD) from None
        raise
    doubts = []
    if book.biff_version < 80 and (source.options.encoding or book.codepage is None):  # before Unicode
        book = opened(source.options.encoding or "cp1251")
        if not source.options.encoding:
            doubts = [
                "its encoding is not stated, and was taken for cp1251; if it reads wrong, give --encoding"
            ]
    fonts = [Font(bool(each.struck_out), _SHIFTS.get(each.escapement, 0)) for each in book.font_list]
    styles = [
        Style(
            getattr(book.format_map.get(each.format_key), "format_str", None) or "General",
            fonts[each.font_index] if each.font_index < len(fonts) else Font(),
        )
        for each in book.xf_list
    ]
    for number in range(book.nsheets):
        sheet = book.sheet_by_index(number)
        hidden = {column for column, each in sheet.colinfo_map.items() if each.hidden or not each.width}
        rows = _rows(sheet, styles, fonts, _filtered(book, number))
        yield Sheet(sheet.name, rows, bool(sheet.visibility), hidden, bool(book.datemode), doubts)
        book.unload_sheet(number)


def _filtered(book: Any, sheet: int) -> range:
    """The rows under the sheet's filter. xlrd does not show whether the filter is what hides them."""
    name = book.name_and_scope_map.get((_FILTER_NAME.lower(), sheet))
    if name is None or not name.result or name.result.kind != xlrd.oREF:
        return range(0)
    _, _, top, bottom, _, _ = name.result.value[0].coords
    return range(top + 1, bottom)


def _rows(sheet: Any, styles: list[Style], fonts: list[Font], filtered: range) -> Iterator[Row]:
    merges = defaultdict[int, dict[int, tuple[int, int]]](dict)
    for top, bottom, left, right in sheet.merged_cells:
        merges[top][left] = right - 1, bottom
    comments = defaultdict[int, dict[int, str]](dict)
    for (index, column), note in sheet.cell_note_map.items():
        comments[index][column] = note.text
    for index in range(max(sheet.nrows, max(comments, default=-1) + 1)):
        is_hidden = bool(getattr(sheet.rowinfo_map.get(index), "hidden", False))
        row = Row(index + 1, is_hidden, is_hidden and index in filtered)
        row.merges, row.comments = merges.get(index, {}), comments.get(index, {})
        for column, cell in enumerate(sheet.row(index) if index < sheet.nrows else ()):
            if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            style, value = styles[cell.xf_index] if cell.xf_index < len(styles) else Style(), cell.value
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                row.put_number(column, value, style, bool(sheet.book.datemode))
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                row.put_fault(column, f"holds {xlrd.error_text_from_code.get(value, 'an error')}")
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                row.put_plain(column, str(bool(value)).lower(), style)
            elif runs := sheet.rich_text_runlist_map.get((index, column)):
                starts = [
                    (0, style.font),
                    *((start, fonts[font]) for start, font in runs),
                    (len(value), Font()),
                ]
                row.put_text(
                    column, text_of((value[a:b], font) for (a, font), (b, _) in pairwise(starts)), style
                )
            else:
                row.put_plain(column, value, style)
        yield row
