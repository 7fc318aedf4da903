"""XLSX, Transitional or Strict, streamed.

No library shows fonts, hidden rows and comments without holding a whole sheet, so the XML is read here.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string

from aura.domain.files import MAX_WHOLE_BYTES, size_text
from aura.errors import Invalid
from aura.files.number_formats import number_in, shown_iso
from aura.files.sheets import MAX_SHEET_COLUMNS, NO_RESULT, Font, Row, Sheet, Style, text_of
from aura.files.xml_stream import attributes, child, children, local, parsed, streamed

_RANGE = rb"""\s[^<>]*?ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']"""
_MERGED = re.compile(rb"mergeCell" + _RANGE)
_FILTER = re.compile(rb"autoFilter" + _RANGE + rb"[^<>/]*>\s*<(?:\w+:)?filterColumn[^<>/]*>")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_THREADED = re.compile(r"\[Threaded comment\].*?\nComment:\s*", re.DOTALL)
_YES = ("1", "true")
_SHIFTS = {"superscript": 1, "subscript": -1}
_ASIAN_DATES = (*range(27, 37), *range(50, 59))  # built-in formats that vary with the language
_PLAIN = Style()

_Runs = list[tuple[str, Font | None]]  # a run with no font of its own has its cell's


class _Link(NamedTuple):
    kind: str
    path: str


class _Scan(NamedTuple):
    """What a sheet states only after its rows."""

    merges: dict[int, dict[int, tuple[int, int]]]
    filtered: set[range]
    has_conditions: bool


def _font(element: Element | None) -> Font:
    strike, shift = child(element, "strike"), attributes(child(element, "vertAlign")).get("val", "")
    return Font(strike is not None and strike.get("val", "1") in _YES, _SHIFTS.get(shift, 0))


def _unescaped(element: Element | None) -> str:
    text = (element.text or "") if element is not None else ""
    return (
        _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")
        if "_x" in text
        else text
    )


def _string(element: Element) -> str | _Runs:
    if len(element) == 1 and local(element[0].tag) == "t":
        return _unescaped(element[0])
    runs: _Runs = [(_unescaped(each), None) for each in children(element, "t")]
    for run in children(element, "r"):
        own = child(run, "rPr")
        runs.append((_unescaped(child(run, "t")), None if own is None else _font(own)))
    return runs


def _column(letters: str) -> int:
    return column_index_from_string(letters) - 1


class Workbook:
    def __init__(self, package: ZipFile) -> None:
        self._package = package
        # 1C writes SharedStrings.xml where its links say sharedStrings.xml, and Excel does not mind.
        self._parts = {
            each.filename.replace("\\", "/").lower().lstrip("/"): each for each in package.infolist()
        }
        main = self._linked("", "officeDocument") or ["xl/workbook.xml"]
        self._main, self._book = main[0], self._whole(main[0])
        if local(self._book.tag) != "workbook":
            raise Invalid("it is an Office file, but no workbook; give it the ending of its own kind")
        self._from_1904 = attributes(child(self._book, "workbookPr")).get("date1904") in _YES
        self._strings: list[str | _Runs] = []
        if path := self._own_part("sharedStrings"):
            with self._open(path) as file:
                self._strings = [
                    _string(each) for _, each in streamed(file, {"sst"}) if local(each.tag) == "si"
                ]
        styles = self._whole(path) if (path := self._own_part("styles")) else None
        self._styles = {str(number): each for number, each in enumerate(self._styles_in(styles))}
        self._may_strike = any(
            _font(child(each, "font")).is_struck for each in children(child(styles, "dxfs"), "dxf")
        )

    def _open(self, path: str) -> IO[bytes]:
        if path.lower() not in self._parts:
            raise Invalid(f"it is damaged, or is no workbook: it lacks {path}")
        return self._package.open(self._parts[path.lower()])

    def _whole(self, path: str) -> Element:
        with self._open(path) as file:
            if self._parts[path.lower()].file_size > MAX_WHOLE_BYTES:
                raise Invalid(f"its part {path} is over {size_text(MAX_WHOLE_BYTES)}; split it")
            return parsed(file.read())

    def _links(self, path: str) -> dict[str, _Link]:
        folder, name = posixpath.split(path)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")).lower() not in self._parts:
            return {}
        return {
            each.get("Id", ""): _Link(
                each.get("Type", "").rpartition("/")[2],
                posixpath.normpath(
                    posixpath.join(folder, unquote(each.get("Target", "")).replace("\\", "/"))
                ).lstrip("/"),
            )
            for each in self._whole(listing)
        }

    def _linked(self, path: str, kind: str) -> list[str]:
        return [
            each.path
            for each in self._links(path).values()
            if each.kind == kind and each.path.lower() in self._parts
        ]

    def _own_part(self, kind: str) -> str | None:
        paths = (*self._linked(self._main, kind), f"xl/{kind}.xml")
        return next((each for each in paths if each.lower() in self._parts), None)

    @staticmethod
    def _styles_in(styles: Element | None) -> Iterator[Style]:
        formats = dict.fromkeys(_ASIAN_DATES, "yyyy-mm-dd") | BUILTIN_FORMATS
        for each in children(child(styles, "numFmts"), "numFmt"):
            formats[int(each.get("numFmtId", 0))] = each.get("formatCode", "")
        fonts = dict(enumerate(map(_font, children(child(styles, "fonts"), "font"))))
        for each in children(child(styles, "cellXfs"), "xf"):
            yield Style(
                formats.get(int(each.get("numFmtId", 0)), "General"),
                fonts.get(int(each.get("fontId", 0)), Font()),
            )

    def sheets(self) -> Iterator[Sheet]:
        links = self._links(self._main)
        for listed in map(attributes, children(child(self._book, "sheets"), "sheet")):
            if (link := links[listed["id"]]).kind == "worksheet":
                sheet = Sheet(
                    listed["name"], (), listed.get("state", "visible") != "visible", from_1904=self._from_1904
                )
                sheet.rows = self._rows(link.path, sheet)
                yield sheet

    def _scanned(self, path: str) -> _Scan:
        merges, filtered, has_conditions = (
            defaultdict[int, dict[int, tuple[int, int]]](dict),
            set[range](),
            False,
        )
        for part in (path, *self._linked(path, "table")):
            tail = b""
            with self._open(part) as file:
                while block := file.read(2**20):
                    block = tail + block
                    for left, top, right, bottom in _MERGED.findall(block):
                        merges[int(top)][_column(left.decode())] = _column(right.decode()), int(bottom)
                    filtered |= {
                        range(int(top) + 1, int(end) + 1) for _, top, _, end in _FILTER.findall(block)
                    }
                    has_conditions, tail = has_conditions or b"conditionalFormatting" in block, block[-500:]
        return _Scan(merges, filtered, has_conditions)

    def _comments(self, path: str) -> dict[int, dict[int, str]]:
        found = defaultdict[int, dict[int, str]](dict)
        for part in self._linked(path, "comments"):
            for each in children(child(self._whole(part), "commentList"), "comment"):
                cell = re.match(r"([A-Z]+)(\d+)", each.get("ref", ""))
                if cell and (text := child(each, "text")) is not None:
                    runs = [(runs, None)] if isinstance(runs := _string(text), str) else runs
                    seen = text_of((run, font or Font()) for run, font in runs).seen
                    found[int(cell[2])][_column(cell[1])] = _THREADED.sub("", seen)
        return found

    def _rows(self, path: str, sheet: Sheet) -> Iterator[Row]:
        scan, comments, number = self._scanned(path), self._comments(path), 0
        if scan.has_conditions and self._may_strike:
            sheet.doubts.append("a conditional format may strike out some cells; they were read as in force")
        commented = sorted(comments, reverse=True)
        with self._open(path) as file:
            for _, element in streamed(file, {"worksheet", "sheetData", "cols", "mergeCells", "hyperlinks"}):
                if (name := local(element.tag)) == "col" and _is_hidden(element, "width"):
                    last = min(int(element.get("max", 0)), MAX_SHEET_COLUMNS)
                    sheet.hidden_columns.update(range(int(element.get("min", 1)) - 1, last))
                elif name == "row":
                    number = int(element.get("r") or number + 1)
                    while commented and commented[-1] <= number:
                        if (alone := commented.pop()) < number:
                            yield Row(alone, comments=comments[alone])
                    row = Row(number, _is_hidden(element, "ht"))
                    row.is_filtered = row.is_hidden and any(number in each for each in scan.filtered)
                    row.merges, row.comments = scan.merges.pop(number, {}), comments.get(number, {})
                    self._fill(row, element)
                    yield row
        yield from (Row(each, comments=comments[each]) for each in reversed(commented))

    def _fill(self, row: Row, element: Element) -> None:
        column = -1
        for cell in element:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            if not len(cell):
                continue
            parts = {local(each.tag): each for each in cell}
            kind, style = cell.get("t", "n"), self._styles.get(cell.get("s", "0"), _PLAIN)
            value = parts["v"].text if "v" in parts else None
            if "is" in parts or (kind == "s" and value):
                text = _string(parts["is"]) if "is" in parts else self._strings[int(value or 0)]
                if isinstance(text, str):
                    row.put_plain(column, text, style)
                else:
                    row.put_text(column, text_of((run, font or style.font) for run, font in text), style)
            elif not value:
                if "f" in parts and kind == "n":
                    row.put_fault(column, NO_RESULT)
            elif kind == "n":
                row.put_number(column, number_in(value), style, self._from_1904)
            elif kind == "e":
                row.put(column, value)
                row.put_fault(column, f"holds {value}")
            elif kind == "b":
                row.put_plain(column, str(value in _YES).lower(), style)
            else:
                row.put_plain(column, shown_iso(value) if kind == "d" else _unescaped(parts["v"]), style)


def _is_hidden(element: Element, size: str) -> bool:
    is_sized = size == "width" or element.get("customHeight") in _YES
    return element.get("hidden") in _YES or (is_sized and element.get(size) in ("0", "0.0"))
