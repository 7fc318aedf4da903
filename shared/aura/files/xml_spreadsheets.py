"""XML Spreadsheet 2003, which banks and accounting programs save under the name .xls."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from aura.files.number_formats import number_in, shown_iso
from aura.files.sheets import MAX_SHEET_COLUMNS, NO_RESULT, Font, Row, Sheet, Style, text_of
from aura.files.xml_stream import attributes, child, children, local, parsed

_NAMED_FORMATS = {
    **dict.fromkeys(("General Number", "Fixed", "Standard", "Scientific", "Currency", "Yes/No"), "General"),
    **dict.fromkeys(("General Date", "Long Date", "Medium Date", "Short Date"), "yyyy-mm-dd"),
    "Percent": "0%",
    "Euro Currency": '0" EUR"',
}
_SHIFTS = {"Superscript": 1, "Sup": 1, "Subscript": -1, "Sub": -1}


def sheets(text: str) -> Iterator[Sheet]:
    book = parsed(text.lstrip("\ufeff \r\n\t"))
    styles = _styles(book)
    from_1904 = child(child(book, "ExcelWorkbook"), "Date1904") is not None
    for sheet in children(book, "Worksheet"):
        table, options = child(sheet, "Table"), child(sheet, "WorksheetOptions")
        hidden, column_styles, column = set[int](), dict[int, str](), 0
        for own in map(attributes, children(table, "Column")):
            first = int(own.get("Index", column + 1)) - 1
            column = min(first + 1 + int(own.get("Span", 0)), MAX_SHEET_COLUMNS)
            hidden.update(range(first, column) if own.get("Hidden") == "1" else ())
            column_styles |= dict.fromkeys(range(first, column), own.get("StyleID", "Default"))
        is_hidden = any("Hidden" in (each.text or "") for each in children(options, "Visible"))
        rows = _rows(table, styles, column_styles, has_filter=child(options, "FilterOn") is not None)
        yield Sheet(attributes(sheet).get("Name", ""), rows, is_hidden, hidden, from_1904)


def _styles(book: Element) -> dict[str, Style]:
    styles: dict[str, Style] = {}
    for each in children(child(book, "Styles"), "Style"):
        style = styles.get(attributes(each).get("Parent", "Default"), Style())
        if written := attributes(child(each, "NumberFormat")).get("Format"):
            style = style._replace(number_format=_NAMED_FORMATS.get(written, written))
        if font := attributes(child(each, "Font")):
            shift = _SHIFTS.get(font.get("VerticalAlign", ""), 0)
            style = style._replace(font=Font(font.get("StrikeThrough") == "1", shift))
        styles[attributes(each).get("ID", "")] = style
    return styles


def _runs(element: Element, font: Font) -> Iterator[tuple[str, Font]]:
    yield element.text or "", font
    for each in element:
        name = local(each.tag)
        yield from _runs(each, Font(font.is_struck or name == "S", _SHIFTS.get(name, font.shift)))
        yield each.tail or "", font


def _rows(
    table: Element | None, styles: dict[str, Style], column_styles: dict[int, str], has_filter: bool
) -> Iterator[Row]:
    number = 0
    for element in children(table, "Row"):
        of_row, column = attributes(element), 0
        number, is_hidden = int(of_row.get("Index", number + 1)), of_row.get("Hidden") == "1"
        row = Row(number, is_hidden, is_hidden and has_filter)
        for cell in children(element, "Cell"):
            own = attributes(cell)
            column = int(own.get("Index", column + 1)) - 1
            across, down = int(own.get("MergeAcross", 0)), int(own.get("MergeDown", 0))
            if across or down:
                row.merges[column] = column + across, number + down
            name = own.get("StyleID") or of_row.get("StyleID") or column_styles.get(column, "Default")
            _put(row, column, cell, styles.get(name, Style()))
            column += across + 1
        yield row
        number += int(of_row.get("Span", 0))


def _put(row: Row, column: int, cell: Element, style: Style) -> None:
    if (comment := child(child(cell, "Comment"), "Data")) is not None:
        row.comments[column] = text_of(_runs(comment, Font())).seen
    if (data := child(cell, "Data")) is None:
        if "Formula" in attributes(cell):
            row.put_fault(column, NO_RESULT)
        return
    kind, value = attributes(data).get("Type"), (data.text or "").strip()
    if kind == "Number" and value:
        try:
            row.put_number(column, number_in(value), style)
        except ValueError:  # such as 1 250,50, from a program that writes the XML by hand
            row.put_plain(column, value, style)
    elif kind == "DateTime":
        row.put_plain(column, shown_iso(value).removeprefix("1899-12-31T"), style)
    elif kind == "Boolean":
        row.put_plain(column, str(value == "1").lower(), style)
    elif kind == "Error":
        row.put_fault(column, f"holds {value}")
    else:
        row.put_text(column, text_of(_runs(data, Font() if len(data) else style.font)), style)
