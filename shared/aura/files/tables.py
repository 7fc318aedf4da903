"""Rows of cells as signals: claims where a mapping fits, and otherwise text to search.

Rows wait in a temporary SQLite file while their columns are settled, so memory stays flat.
"""

import pickle
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from fnmatch import fnmatchcase
from itertools import chain, groupby, islice
from typing import NamedTuple

from aura.domain.files import MAX_COLUMNS, DecimalMark, TableMap
from aura.errors import Invalid
from aura.files.cells import Exact
from aura.files.file_dates import date_in_name
from aura.files.findings import (
    FileNotice,
    Findings,
    FoundSignal,
    FoundTable,
    ReadFailure,
    ReadProgress,
    Rows,
    Source,
    Where,
    content_id,
    label,
)
from aura.files.mapping import Fitted, listed
from aura.language.spelling import quoted
from aura.language.text import clean, normal

HEADER_WITHIN = 50
MOST_ROWS_TOGETHER = 1000
LIST_FROM_SHARE = 0.25  # of rows that repeat a subject and date; fewer are slips, and are disputed
_TOTALS = re.compile(r"(итого|всего|общий итог)\b.*|(grand |sub-?)?totals?( for .*|[,:(].*)?")


class Line(NamedTuple):
    number: int
    cells: list[str]
    fault: str | None = None


class Grid(NamedTuple):
    where: Where
    lines: Iterator[Line]
    unit: str  # 'line' or 'row'
    header_first: bool = False
    decimal: DecimalMark | None = None  # what the format itself suggests

    def at(self, number: int) -> Where:
        return self.where | {self.unit: number}


def _tidy(lines: Iterable[Line]) -> Iterator[Line]:
    for number, cells, fault in lines:
        cells = [
            each if isinstance(each, Exact) else _unwrapped(clean(each.rstrip("\0")).strip())
            for each in cells
        ]
        if fault or any(cells):
            yield Line(number, cells, fault)


def _unwrapped(cell: str) -> str:
    """Exporters write ="007" to keep a spreadsheet from dropping the zeros."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _filled(line: Line) -> int:
    return sum(map(bool, line.cells))


def _likely_header(opening: list[Line]) -> int:
    """The first row that is about as full as the table's usual row."""
    usual = max(Counter(map(_filled, opening)).items(), key=lambda each: (each[0] > 1, each[1], each[0]))[0]
    full = next(place for place, line in enumerate(opening) if _filled(line) >= usual)
    # A header may leave a cell blank, but unlike a title it reaches the last column.
    last = max((place for place, each in enumerate(opening[full].cells) if each), default=0)
    above = opening[full - 1]
    return full - bool(full and any(above.cells[last:]) and _filled(above) > max(1, usual / 2))


def _map_for(source: Source, grid: Grid) -> TableMap | None:
    """A letter's attachment is its sender's word, and never a source of claims."""
    for each in () if source.letter else source.options.maps():
        named = fnmatchcase(normal(source.name), normal(each.files))
        if named and fnmatchcase(normal(grid.where.get("sheet", "")), normal(each.sheet)):
            return each
    return None


def tables(source: Source, grids: Iterable[Grid]) -> Findings:
    """The sheets of one file. One that lacks the subject column is kept as text, if another has it."""
    unfitted, any_fitted, any_rows = [], False, False
    for grid in grids:
        lines = _tidy(grid.lines)
        if not (opening := list(islice(lines, HEADER_WITHIN))):
            continue
        any_rows, given = True, _map_for(source, grid)
        if given is None:
            yield from _table(
                source, grid, None, opening, 0 if grid.header_first else _likely_header(opening), lines
            )
            continue
        named = [n for n, line in enumerate(opening) if normal(given.subject) in map(normal, line.cells)]
        if named and not (grid.header_first and named[0]):
            any_fitted, header = True, next((n for n in named if _filled(opening[n]) > 1), named[0])
            yield from _table(source, grid, given, opening, header, lines)
        else:
            unfitted.append(
                (grid, given, opening, 0 if grid.header_first else _likely_header(opening), lines)
            )
    if not any_rows:
        raise Invalid("it is empty")
    for grid, given, opening, header, lines in unfitted:
        if not any_fitted:
            columns = listed(opening[header].cells)
            raise Invalid(f"there is no column {quoted(given.subject)}; the columns are {columns}")
        yield from _table(source, grid, None, opening, header, lines)


def _table(
    source: Source, grid: Grid, given: TableMap | None, opening: list[Line], header: int, rest: Iterator[Line]
) -> Findings:
    headers = [" ".join(each.split()) for each in opening[header].cells]
    while headers and not headers[-1]:
        headers.pop()
    yield from (ReadFailure(grid.at(each.number), each.fault) for each in opening[: header + 1] if each.fault)
    try:
        if len(headers) > MAX_COLUMNS:
            raise Invalid(f"it has over {MAX_COLUMNS:,} columns")
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE rows (subject text, start text, number int, cells blob)")
            if given:
                lines = chain(opening[header + 1 :], rest)
                yield from _claims(source, grid, given, Fitted(source, given, headers), lines, db)
            else:
                yield from _texts(
                    source, grid, headers, chain(opening[:header], opening[header + 1 :], rest), db
                )
    except Invalid as error:
        yield ReadFailure(grid.where, error.detail)


def _claims(
    source: Source, grid: Grid, given: TableMap, fitted: Fitted, lines: Iterable[Line], db: sqlite3.Connection
) -> Findings:
    headers, width, count = fitted.headers, len(fitted.headers), 0
    unnamed = set() if given.columns else {place for place, each in enumerate(headers) if not each}
    for line in lines:
        number, cells, fault = line
        if filled := {place for place in unnamed if any(cells[place : place + 1])}:
            unnamed -= filled
            yield FileNotice(grid.at(number), f"column {min(filled) + 1} has no header, and is left out")
        row = (cells + [""] * width)[:width]
        if row == headers:
            continue
        if not _is_subject(row, fitted) or (not fault and _filled(line) == 1 == len(cells)):
            yield FileNotice(
                grid.at(number), f"skipped: {quoted(next(filter(None, cells)))} is a total or a remark"
            )
        elif fault or any(cells[width:]) or (grid.unit == "line" and len(cells) < width):
            yield ReadFailure(
                grid.at(number), fault or f"it has {len(cells)} cells, and the header has {width}"
            )
        else:
            db.execute(
                "INSERT INTO rows VALUES (?, ?, ?, ?)", [*fitted.see(row, number), number, pickle.dumps(row)]
            )
            if (count := count + 1) % 5000 == 0:
                yield ReadProgress(0)
    db.execute("CREATE INDEX in_order ON rows (subject, start, number)")
    (repeats,) = db.execute(
        "SELECT total(n - 1) FROM (SELECT count(DISTINCT cells) AS n FROM rows GROUP BY subject, start)"
    ).fetchone()
    fitted.settle(repeats > LIST_FROM_SHARE * count, grid.decimal, grid.unit)
    if not count:
        yield FileNotice(grid.where, "the table has a header and no row")
        return
    origin = given.origin or source.options.origin
    yield FoundTable(grid.where, source.name, source.modified, origin, given.subject, headers, fitted.columns)
    ordered = db.execute(
        """SELECT subject, start,
               (SELECT min(start) FROM rows WHERE subject = r.subject)
               = (SELECT max(start) FROM rows WHERE subject = r.subject), number, cells
           FROM rows r ORDER BY subject, start, number"""
    )
    done = 0
    for (_, _, alone), rows in groupby(ordered, key=lambda row: row[:3]):
        while together := list(islice(rows, MOST_ROWS_TOGETHER)):
            items = []
            for *_, number, cells in together:
                try:
                    items.append(FoundSignal(grid.at(number), fitted.signal(pickle.loads(cells))))
                except Invalid as error:
                    yield ReadFailure(grid.at(number), error.detail)
                if (done := done + 1) % 200 == 0:
                    yield ReadProgress(done / count)
            yield Rows([each for each in items if each.signal["claims"]], bool(alone))


def _is_subject(row: list[str], fitted: Fitted) -> bool:
    name = fitted.subject_of(row) or next(filter(None, row), "")
    return not _TOTALS.fullmatch(name.lower())


def _texts(
    source: Source, grid: Grid, headers: list[str], lines: Iterable[Line], db: sqlite3.Connection
) -> Findings:
    count = 0
    for line in lines:
        if line.fault:
            yield ReadFailure(grid.at(line.number), line.fault)
            continue
        named = zip(chain(headers * (_filled(line) > 1), [""] * len(line.cells)), line.cells, strict=False)
        text = "; ".join(f"{header}: {cell}" if header else cell for header, cell in named if cell)
        db.execute("INSERT INTO rows VALUES (?, '', ?, ?)", [content_id(text), line.number, text])
        if (count := count + 1) % 5000 == 0:
            yield ReadProgress(0)
    if not count:
        db.execute("INSERT INTO rows VALUES (?, '', 1, ?)", [content_id(headers), "; ".join(headers)])
    said = source.letter or {
        "origin": source.options.origin or f"file:{label(source.name)}#{content_id(source.address)[:6]}",
        "occurred_at": source.options.as_of or date_in_name(source.name) or source.modified.isoformat(),
    }
    if not source.letter:
        yield FileNotice(
            grid.where, f"its rows are kept as text. For claims, give --subject: one of {listed(headers)}"
        )
    by = content_id(source.letter["origin"] if source.letter else source.options.origin)[:6]
    ordered = db.execute(
        """SELECT subject, row_number() OVER (PARTITION BY subject ORDER BY number), number, cells
           FROM rows ORDER BY number"""
    )
    for done, (content, times, number, text) in enumerate(ordered, 1):
        name = f"row-{by}{content}-{times}"
        yield FoundSignal(grid.at(number), {"id": name, **said, "text": text, "interpret": False})
        if done % 200 == 0:
            yield ReadProgress(done / count)
