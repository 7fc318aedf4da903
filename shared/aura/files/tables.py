"""Rows of cells as signals: claims where a mapping fits, and otherwise text to search.

Rows wait in temporary files while their tables are found and their columns settled, so memory stays flat.
"""

import pickle
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby, islice
from tempfile import TemporaryFile

from aura.domain.files import MAX_COLUMNS, TableMap
from aura.errors import Invalid
from aura.files.cells import is_blank, with_unit
from aura.files.findings import (
    FileNotice,
    Findings,
    FoundSignal,
    FoundTable,
    ReadFailure,
    ReadProgress,
    Rows,
    Source,
    TableOpening,
    Where,
    content_id,
)
from aura.files.grids import Grid, Line, Region, Spool
from aura.files.headers import Head, look
from aura.files.mapping import Fitted, listed
from aura.files.table_choice import Choice, choice_for, columns_needed, maps_for
from aura.files.table_layout import Layout, opening_of
from aura.files.table_texts import text_signal
from aura.files.units import scale_named, unit_of
from aura.language.spelling import quoted
from aura.language.text import shortened

__all__ = ["Grid", "Line", "tables"]

MOST_ROWS_TOGETHER = 1000
PREVIEW_ROWS, PREVIEW_CELL_CHARACTERS = 8, 200
LIST_FROM_SHARE = 0.25  # of rows that repeat a subject and date; fewer are slips, and are disputed
_TOTALS = re.compile(r"(итого|всего|общий итог)\b.*|(grand |sub-?)?totals?( for .*|[,:(].*)?")


@dataclass
class _Table:
    grid: Grid
    choice: Choice
    asked: TableMap | None  # though it may not fit
    where: Where
    parts: list[tuple[Region, int, int]]  # each with the first and last line of its header, which may repeat

    def titles(self) -> Iterator[Line]:
        for region, first, _ in self.parts:
            yield from region._replace(last=first - 1).lines()

    def body(self) -> Iterator[Line]:
        for region, _, last in self.parts:
            yield from region._replace(first=last + 1).lines()


def tables(source: Source, grids: Iterable[Grid]) -> Findings:
    """The sheets of one file. A table that lacks the subject column is kept as text, if another has it."""
    unfitted, any_fitted, any_rows = list[_Table](), False, False
    with TemporaryFile() as file:
        for grid in grids:
            spool = Spool(file)
            yield from spool.fill(grid.lines)
            yield from grid.afterword
            found, notices = _tables_in(source, grid, Region(spool, 0, spool.last, 0, spool.width))
            yield from notices
            for table in found:
                any_rows, any_fitted = True, any_fitted or bool(table.choice.map)
                if table.asked and not table.choice.map:
                    unfitted.append(table)
                else:
                    yield from _read(source, table)
        if not any_rows:
            raise Invalid("it is empty")
        for table in unfitted:
            if table.asked and not any_fitted:
                yield from _opening(source, table)
                names = table.choice.head.names
                columns = f"the columns are {listed(names)}" if names else "no row looks like a header"
                raise Invalid(f"there is no column {quoted(table.asked.subject)}; {columns}")
            yield from _read(source, table)


def _tables_in(source: Source, grid: Grid, whole: Region) -> tuple[list[_Table], list[FileNotice]]:
    maps = maps_for(source, grid)
    layout = Layout([columns_needed(each) for each in (*maps, *(each.map for each in source.remembered))])
    found: dict[object, _Table] = {}
    for region in [whole] if grid.header_first or whole.right > MAX_COLUMNS else layout.regions(whole):
        if not (opening := opening_of(region)):
            continue
        choice = choice_for(source, grid, opening, maps)
        head, start = choice.head, opening[0].number
        first, last = (head.rows[0].number, head.rows[-1].number) if head.rows else (start, start - 1)
        table = _Table(grid, choice, maps[0] if maps else None, grid.at(first), [])
        found.setdefault((*head.names, *head.units), table).parts.append((region, first, last))
    notices = [FileNotice(grid.at(number), text) for text, number in layout.doubts.items()]
    if len(found) > 1:
        starts = ", ".join(str(each.parts[0][1]) for each in islice(found.values(), 30))
        text = (
            f"it holds {len(found)} tables, each read by its own header; they start in {grid.unit}s {starts}"
        )
        notices.append(FileNotice(grid.where, text))
    else:
        for table in found.values():
            table.where = grid.where
    return list(found.values()), notices


def _opening(source: Source, table: _Table) -> Findings:
    headers = table.choice.head.names[:MAX_COLUMNS]
    if source.previewed and headers and not source.letter:
        rows = [
            (
                table.grid.at(line.number),
                [shortened(line.cell(n), PREVIEW_CELL_CHARACTERS) for n in range(len(headers))],
            )
            for line in islice(table.body(), PREVIEW_ROWS)
        ]
        yield TableOpening(table.where, headers, rows, table.choice.map)


def _read(source: Source, table: _Table) -> Findings:
    grid, head = table.grid, table.choice.head
    yield from _opening(source, table)
    yield from (ReadFailure(grid.at(each.number), each.fault) for each in head.rows if each.fault)
    yield from (FileNotice(table.where, each) for each in head.notes)
    try:
        if len(head.names) > MAX_COLUMNS:
            raise Invalid(f"it has over {MAX_COLUMNS:,} columns")
        with closing(sqlite3.connect("")) as db:
            db.execute("CREATE TABLE rows (subject text, start text, number int, cells blob)")
            if given := table.choice.map:
                yield from _titles_left_out(table)
                yield from _claims(source, table, given, db)
            else:
                yield from _texts(source, table, db)
    except Invalid as error:
        yield ReadFailure(table.where, error.detail)


def _titles_left_out(table: _Table) -> Findings:
    """Titles make no claims. That matters where one has figures, or changes what the rows mean."""
    header, told = table.parts[0][1], set[str]()
    # A title that starts further right may be meant as the header of some columns.
    first = min((each for line in table.choice.head.rows for each in line.places), default=0)
    for line in table.titles():
        where, text = table.grid.at(line.number), "; ".join(filter(None, line.cells))
        if line.fault:
            yield ReadFailure(where, line.fault)
        elif text in told:
            continue
        elif scale_named(text):
            yield FileNotice(
                where, f"the title {quoted(text)} names a scale, which was not applied to the rows"
            )
        elif line.number > header:
            yield FileNotice(
                where, f"the rows under {quoted(text)} repeat the header, and were read as one table"
            )
        elif "number" in map(look, line.cells) or (line.number == header - 1 and not line.cell(first)):
            yield FileNotice(where, f"skipped: {quoted(text)} lies above the header")
        told.add(text)


def _claims(source: Source, table: _Table, given: TableMap, db: sqlite3.Connection) -> Findings:
    grid, earlier = table.grid, table.choice.earlier
    if earlier and table.choice.is_remembered:
        text = f"it was read as {quoted(earlier.name)} was before, with the subject {quoted(given.subject)}"
        yield FileNotice(table.where, f"{text}. To read it another way, give --subject or --map")
    fitted = Fitted(source, given, table.choice.head, grid.from_1904)
    headers, width, count = fitted.headers, len(fitted.headers), 0
    unnamed = set() if given.columns else {place for place, each in enumerate(headers) if not each}
    for line in table.body():
        number, cells, fault, _ = line
        if filled := {place for place in unnamed if any(cells[place : place + 1])}:
            unnamed -= filled
            yield FileNotice(grid.at(number), f"column {min(filled) + 1} has no header, and is left out")
        row = (cells + [""] * width)[:width]
        if row == headers or (not fault and all(map(is_blank, cells))):
            continue
        if not _is_subject(row, fitted) or (not fault and len(cells) == 1):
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
    used = fitted.settle(
        repeats > LIST_FROM_SHARE * count, grid.decimal, grid.unit, earlier.map if earlier else None
    )
    yield from (FileNotice(table.where, each) for each in fitted.notes())
    if not count:
        yield FileNotice(table.where, "the table has a header and no row")
        return
    yield FoundTable(
        table.where, source.name, source.modified, used.origin, given.subject, headers, fitted.columns, used
    )
    yield from _rows(grid, fitted, db, count)


def _rows(grid: Grid, fitted: Fitted, db: sqlite3.Connection, count: int) -> Findings:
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


def _row_text(line: Line, head: Head) -> str:
    cells = list(line.cells)
    for place, unit in enumerate(head.units):
        if unit and line.cell(place):
            cells[place] = with_unit(cells[place], unit_of(unit))
    named = zip(chain(head.names * (line.filled > 1), [""] * len(cells)), cells, strict=False)
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in named if cell)


def _texts(source: Source, table: _Table, db: sqlite3.Connection) -> Findings:
    grid, head, count = table.grid, table.choice.head, 0
    plain = head._replace(names=[], units=[])
    untitled = chain(table.titles(), () if head.is_sure else head.rows)
    for line, under in chain(((each, plain) for each in untitled), ((each, head) for each in table.body())):
        if line.fault:
            yield ReadFailure(grid.at(line.number), line.fault)
            continue
        text = _row_text(line, under)
        db.execute("INSERT INTO rows VALUES (?, '', ?, ?)", [content_id(text), line.number, text])
        if (count := count + 1) % 5000 == 0:
            yield ReadProgress(0)
    if not count and head.names:
        alone = [content_id(head.names), table.parts[0][1] or 1, "; ".join(head.names)]
        db.execute("INSERT INTO rows VALUES (?, '', ?, ?)", alone)
    if not source.letter:
        advice = f"give --subject: one of {listed(head.names)}" if head.names else "add a header row"
        kept = (
            "its rows are kept as text" if head.names else "it has no header, and its rows are kept as text"
        )
        yield FileNotice(table.where, f"{kept}. For claims, {advice}")
    if not head.is_sure:
        text = "this was taken for the header, and is also kept as a row in case it is none"
        yield FileNotice(grid.at(head.rows[0].number), text)
    ordered = db.execute(
        """SELECT subject, row_number() OVER (PARTITION BY subject ORDER BY number), number, cells
           FROM rows ORDER BY number"""
    )
    signal = text_signal(source)
    for done, (content, times, number, text) in enumerate(ordered, 1):
        yield FoundSignal(grid.at(number), signal("row", f"{content}-{times}", text))
        if done % 200 == 0:
            yield ReadProgress(done / count)
