"""A sheet as a person sees it, whatever its format: without what is hidden or struck out."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from aura.files.findings import FileNotice, Finding, FoundSignal, Source, content_id
from aura.files.formatting import HIDDEN, STRUCK, lowered, raised
from aura.files.grids import Grid, Line
from aura.files.number_formats import shown
from aura.files.table_texts import text_signal
from aura.language.text import clean

MAX_SHEET_COLUMNS = 16_384
MAX_SHEET_ROWS = 1_048_576
NO_RESULT = "has a formula with no result; open the file in Excel and save it"
PASSWORD = "it has a password; open it, and save it without one"
_MAX_LISTED = 10
_FILTERED = (
    "a filter hides some of its rows, and they were read like the others; to leave them out, delete them"
)
_COMMENTED = "it holds comments on cells, which are kept as text and make no claims"


class Font(NamedTuple):
    is_struck: bool = False
    shift: int = 0  # 1 for superscript, -1 for subscript


class Style(NamedTuple):
    number_format: str = "General"
    font: Font = Font()


class Text(NamedTuple):
    seen: str
    lost_some: bool = False  # to being struck out


def text_of(runs: Iterable[tuple[str, Font]]) -> Text:
    seen, lost_some = "", False
    for text, font in runs:
        if font.is_struck:
            lost_some = lost_some or bool(text.strip())
            # So that the figures on both sides of it do not become one.
            seen += "… " if seen.rstrip()[-1:].isdigit() and text.strip() else ""
        else:
            if seen.endswith("… ") and lost_some and not text.lstrip()[:1].isdigit():
                seen = seen[:-2]
            seen += raised(text) if font.shift > 0 else lowered(text) if font.shift else text
    return Text(seen.removesuffix("… ") if lost_some else seen, lost_some)


@dataclass(slots=True)
class Row:
    number: int
    is_hidden: bool = False
    is_filtered: bool = False
    cells: list[str] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)
    left_out: dict[int, str] = field(default_factory=dict)  # each with its notice
    comments: dict[int, str] = field(default_factory=dict)
    merges: dict[int, tuple[int, int]] = field(default_factory=dict)  # column → the last column and row

    def put(self, column: int, text: str) -> None:
        if column < len(self.cells):
            self.cells[column] = text
        elif text and column < MAX_SHEET_COLUMNS:
            self.cells += [""] * (column - len(self.cells))
            self.cells.append(text)

    def put_text(self, column: int, text: Text, style: Style) -> None:
        if text.lost_some:
            self.left_out[column] = STRUCK
        if style.number_format == ";;;" and text.seen:  # the format that shows nothing
            self.left_out[column] = HIDDEN
        else:
            self.put(column, text.seen)

    def put_plain(self, column: int, text: str, style: Style) -> None:
        """A cell that is all in its style's font."""
        if style.font.is_struck or (style.font.shift and type(text) is str):
            self.put_text(column, text_of([(text, style.font)]), style)
        elif style.number_format == ";;;":
            self.put_text(column, Text(text), style)
        else:
            self.put(column, text)

    def put_number(self, column: int, value: float, style: Style, from_1904: bool = False) -> None:
        try:
            self.put_plain(column, shown(value, style.number_format, from_1904), style)
        except (ValueError, OverflowError):
            self.put_fault(column, f"holds {value}, which its format cannot show")

    def put_fault(self, column: int, cause: str) -> None:
        self.faults[column] = f"cell {get_column_letter(column + 1)}{self.number} {cause}"


@dataclass
class Sheet:
    name: str
    rows: Iterable[Row]
    is_hidden: bool = False
    hidden_columns: set[int] = field(default_factory=set)  # known by the time of the first row
    from_1904: bool = False
    doubts: list[str] = field(default_factory=list)


class _Seen:
    def __init__(self, source: Source, sheet: Sheet) -> None:
        self._source, self._sheet = source, sheet
        self._where = source.at(sheet=clean(sheet.name)) if sheet.name else source.where
        self._places = defaultdict[str, dict[str, None]](dict)  # of each notice
        self._comments: list[tuple[int, str]] = []
        self._above: dict[int, tuple[int, int, str]] = {}  # a merged cell speaks for each of its rows

    def grid(self) -> Grid:
        return Grid(
            self._where, self._lines(), "row", from_1904=self._sheet.from_1904, afterword=self._afterword()
        )

    def _note(self, text: str, place: str) -> None:
        if len(places := self._places[text]) <= _MAX_LISTED:
            places[place] = None

    def _lines(self) -> Iterator[Line]:
        last, hidden = 0, None
        for row in self._sheet.rows:
            hidden = sorted(self._sheet.hidden_columns) if hidden is None else hidden
            if row.number <= last:
                yield Line(
                    last, [], f"row {row.number} is stored out of order; open the file in Excel and save it"
                )
                continue
            yield from (Line(each, []) for each in range(last + 1, row.number)[:2])
            last, spans = row.number, self._merge(row)
            if row.is_hidden and not row.is_filtered:
                if any(row.cells):
                    self._note(HIDDEN, f"row {row.number}")
                continue
            if row.is_filtered and any(row.cells):
                self._note(_FILTERED, f"row {row.number}")
            if row.comments or row.left_out:
                self._note_cells(row)
            fault = next((each for column, each in row.faults.items() if column not in hidden), None)
            if hidden:
                spans = self._drop_columns(row, spans, hidden)
            if any(row.cells) or fault or not row.left_out:  # a struck-out row is no gap between tables
                yield Line(row.number, row.cells, fault, spans or None)

    def _merge(self, row: Row) -> dict[int, int]:
        if not (row.merges or self._above):
            return {}
        self._above = {column: each for column, each in self._above.items() if each[1] >= row.number}
        for column, (right, bottom) in row.merges.items():
            self._above[column] = right, bottom, row.cells[column] if column < len(row.cells) else ""
        for column, (right, _, text) in self._above.items():
            for covered in range(column + 1, min(right + 1, len(row.cells))):
                row.cells[covered] = ""
            row.put(column, text)
        return {column: right for column, (right, _, _) in self._above.items() if right > column}

    def _note_cells(self, row: Row) -> None:
        for column, text in row.left_out.items():
            self._note(text, f"{get_column_letter(column + 1)}{row.number}")
        hidden = self._sheet.hidden_columns
        about = next((each for column, each in enumerate(row.cells) if each and column not in hidden), "")
        for column, text in row.comments.items():
            if column not in hidden and text.strip():
                cell = f"{get_column_letter(column + 1)}{row.number}"
                self._note(_COMMENTED, cell)
                said = f"Comment on {cell}{f' ({about})' if about else ''}: {text.strip()}"
                self._comments.append((row.number, clean(said)))

    def _drop_columns(self, row: Row, spans: dict[int, int], hidden: list[int]) -> dict[int, int]:
        gone, kept = self._sheet.hidden_columns, dict[int, int]()
        for first, last in spans.items():
            if seen := [each for each in range(first, min(last + 1, MAX_SHEET_COLUMNS)) if each not in gone]:
                if seen[0] != first and first < len(row.cells):
                    text, row.cells[first] = row.cells[first], ""
                    row.put(seen[0], text)
                start = seen[0] - bisect_left(hidden, seen[0])
                kept[start] = start + len(seen) - 1
        for column in hidden[: bisect_left(hidden, len(row.cells))]:
            if row.cells[column]:
                self._note(HIDDEN, f"column {get_column_letter(column + 1)}")
        row.cells = [each for column, each in enumerate(row.cells) if column not in gone]
        return kept

    def _afterword(self) -> Iterator[Finding]:
        yield from (FileNotice(self._where, each) for each in self._sheet.doubts)
        for text, places in self._places.items():
            more = " and more" * (len(places) > _MAX_LISTED)
            yield FileNotice(self._where, f"{text} ({', '.join(list(places)[:_MAX_LISTED])}{more})")
        signal = text_signal(self._source)
        for number, text in self._comments:
            yield FoundSignal(self._where | {"row": number}, signal("comment", content_id(text), text))


def grid_of(source: Source, sheet: Sheet) -> Grid:
    if sheet.is_hidden:
        where = source.at(sheet=clean(sheet.name))
        return Grid(where, iter(()), "row", afterword=[FileNotice(where, "skipped: the sheet is hidden")])
    return _Seen(source, sheet).grid()
