"""OpenDocument spreadsheets, streamed."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from aura.errors import Invalid
from aura.files.number_formats import number_in, shown_iso
from aura.files.sheets import (
    MAX_SHEET_COLUMNS,
    MAX_SHEET_ROWS,
    NO_RESULT,
    PASSWORD,
    Font,
    Row,
    Sheet,
    Style,
    Text,
    text_of,
)
from aura.files.xml_stream import attributes, child, children, local, streamed

_CONTAINERS = {
    *("document-content", "document-styles", "styles", "automatic-styles", "body", "spreadsheet", "table"),
    *("table-rows", "table-header-rows", "table-row-group"),
    *("table-columns", "table-header-columns", "table-column-group"),
}
_MAX_STYLE_DEPTH = 10
_MAX_SPACES = 100
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_OFFICE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class _Styles:
    def __init__(self) -> None:
        self._named: dict[str, Element] = {}
        self._cells: dict[str, Style] = {}

    def add(self, element: Element) -> None:
        if name := attributes(element).get("name"):
            self._named[name] = element

    def _lineage(self, name: str) -> list[Element]:
        """From the oldest parent down."""
        found: list[Element] = []
        while name in self._named and len(found) < _MAX_STYLE_DEPTH:
            found.insert(0, self._named[name])
            name = attributes(found[0]).get("parent-style-name", "")
        return found

    def hides_sheet(self, name: str) -> bool:
        return attributes(child(self._named.get(name), "table-properties")).get("display") == "false"

    def font(self, name: str, font: Font) -> Font:
        for each in self._lineage(name):
            own = attributes(child(each, "text-properties"))
            if strike := own.get("text-line-through-style") or own.get("text-line-through-type"):
                font = font._replace(is_struck=strike != "none")
            if position := own.get("text-position"):
                is_level = re.match(r"0(\.0+)?%", position)
                font = font._replace(shift=0 if is_level else -1 if position.startswith(("sub", "-")) else 1)
        return font

    def of_cell(self, name: str) -> Style:
        if name not in self._cells:
            formats = [
                found for each in self._lineage(name) if (found := attributes(each).get("data-style-name"))
            ]
            self._cells[name] = Style(
                self._format(formats[-1]) if formats else "General", self.font(name, Font())
            )
        return self._cells[name]

    def _format(self, name: str) -> str:
        """In Excel's notation, as far as it changes what a number means."""
        style = self._named.get(name)
        style = self._named.get(attributes(child(style, "map")).get("apply-style-name", ""), style)
        if style is None or local(style.tag) not in ("number-style", "currency-style"):
            return "General"
        written = ""
        for part in style:
            own = attributes(part)
            if local(part.tag) == "number":
                is_code = own.get("decimal-places", "0") == "0" and "grouping" not in own
                written += "0" * min(int(own.get("min-integer-digits", 1)), 50) if is_code else "#,##0.00"
                written += "," * ("display-factor" in own)
            elif local(part.tag) in ("text", "currency-symbol") and part.text:
                written += '"' + part.text.replace('"', "") + '"'
        return written or "General"

    def runs(self, element: Element, font: Font) -> Iterator[tuple[str, Font]]:
        yield element.text or "", font
        for each in element:
            name, own = local(each.tag), attributes(each)
            if name in _SPACES:
                yield _SPACES[name] * min(int(own.get("c", 1)), _MAX_SPACES), font
            elif name != "annotation":
                yield from self.runs(each, self.font(own.get("style-name", ""), font))
            yield each.tail or "", font

    def text(self, element: Element, font: Font) -> Text:
        lines = (
            chain([("\n" * bool(n), Font())], self.runs(each, font))
            for n, each in enumerate(children(element, "p"))
        )
        return text_of(each for each in chain.from_iterable(lines) if each[0])


def sheets(package: ZipFile) -> Iterator[Sheet]:
    names, styles = package.namelist(), _Styles()
    if "META-INF/manifest.xml" in names:
        with package.open("META-INF/manifest.xml") as file:
            if b"encryption-data" in file.read(2**20):
                raise Invalid(PASSWORD)
    if "styles.xml" in names:
        with package.open("styles.xml") as file:
            for _, each in streamed(file, _CONTAINERS):
                styles.add(each)
    from_1904 = False
    with package.open("content.xml") as file:
        for table, items in groupby(streamed(file, _CONTAINERS), lambda each: _table_among(each[0])):
            elements = (each for _, each in items)
            if table is None:
                for each in elements:
                    styles.add(each)
                    from_1904 |= attributes(child(each, "null-date")).get("date-value", "").startswith("1904")
                continue
            own = attributes(table)
            sheet = Sheet(
                own.get("name", ""), (), styles.hides_sheet(own.get("style-name", "")), from_1904=from_1904
            )
            sheet.rows = _rows(elements, styles, sheet)
            yield sheet


def _table_among(around: tuple[Element, ...]) -> Element | None:
    return next((each for each in around if local(each.tag) == "table"), None)


def _rows(elements: Iterable[Element], styles: _Styles, sheet: Sheet) -> Iterator[Row]:
    column_styles, number = list[str](), 1
    for element in elements:
        own = attributes(element)
        if local(element.tag) == "table-column":
            count = min(int(own.get("number-columns-repeated", 1)), MAX_SHEET_COLUMNS - len(column_styles))
            if own.get("visibility", "visible") != "visible":
                sheet.hidden_columns.update(range(len(column_styles), len(column_styles) + count))
            column_styles += [own.get("default-cell-style-name", "")] * count
        elif local(element.tag) == "table-row":
            count = int(own.get("number-rows-repeated", 1))
            for each in range(number, number + count):
                row = Row(each, own.get("visibility") == "collapse", own.get("visibility") == "filter")
                _fill(row, element, styles, column_styles)
                yield row
                if not row.cells:  # the empty rest of a sheet is one row, repeated
                    break
                if each > MAX_SHEET_ROWS:
                    raise Invalid(f"a sheet has over {MAX_SHEET_ROWS:,} rows; split it")
            number += count


def _fill(row: Row, element: Element, styles: _Styles, column_styles: list[str]) -> None:
    start, row_style = 0, attributes(element).get("default-cell-style-name")
    for cell in element:
        own = attributes(cell)
        columns = range(start, min(start + int(own.get("number-columns-repeated", 1)), MAX_SHEET_COLUMNS))
        start = columns.stop
        across, down = int(own.get("number-columns-spanned", 1)), int(own.get("number-rows-spanned", 1))
        if across > 1 or down > 1:
            row.merges[columns.start] = columns.start + across - 1, row.number + down - 1
        if local(cell.tag) != "table-cell" or not (len(cell) or "value-type" in own or "formula" in own):
            continue
        for column in columns:
            name = own.get("style-name") or row_style or "".join(column_styles[column : column + 1])
            _put(row, column, cell, own, styles, styles.of_cell(name))


def _put(row: Row, column: int, cell: Element, own: dict[str, str], styles: _Styles, style: Style) -> None:
    kind = cell.get(_OFFICE_TYPE)
    if (comment := child(cell, "annotation")) is not None:
        row.comments[column] = styles.text(comment, Font()).seen
    if own.get("value-type") == "error":
        row.put_fault(column, f"holds {styles.text(cell, Font()).seen}")
    elif kind in ("float", "percentage", "currency"):
        if kind == "percentage":
            style = style._replace(number_format="0%")
        elif kind == "currency" and (code := own.get("currency")):
            scale = re.search(r"тыс|млн|млрд", style.number_format)  # which the code alone would lose
            style = style if scale else style._replace(number_format=f'0" {code}"')
        row.put_number(column, number_in(own["value"]), style)
    elif kind == "date":
        row.put_plain(column, shown_iso(own["date-value"]), style)
    elif kind == "boolean":
        row.put_plain(column, own["boolean-value"], style)
    elif children(cell, "p"):
        row.put_text(column, styles.text(cell, style.font), style)
    elif "string-value" in own:
        row.put_plain(column, own["string-value"], style)
    elif "formula" in own and not kind:
        row.put_fault(column, NO_RESULT)
