"""Tables on a page, found by their rules or by the gaps that run through their rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aura.files.formatting import row_text
from aura.files.page_lines import Piece, TextLine, lines_of
from aura.files.page_words import Box, Word

MAX_RULES = 3000  # a page with more is a drawing
ROW_GAP_EMS = 3.5
_SNAP = 3  # points
_FIGURE = re.compile(r"[-−+(]?[$€£]?\d[\d\s.,/-]*[%)]?( ?(руб\.?|[A-Z]{3}|[$€£₽]))?")


class RuledTable(NamedTuple):
    box: Box
    cells: list[Box]


def ruled_tables(rules: Sequence[Box]) -> list[RuledTable]:
    level = sum(each.is_level for each in rules)
    if min(level, len(rules) - level) < 3 or len(rules) > MAX_RULES:
        return []
    from pdfplumber import table  # slow to load

    edges = []
    for rule in rules:
        x, y = (rule.left + rule.right) / 2, (rule.top + rule.bottom) / 2
        box = Box(rule.left, y, rule.right, y) if rule.is_level else Box(x, rule.top, x, rule.bottom)
        edge = dict(zip(("x0", "top", "x1", "bottom"), box, strict=True))
        sizes = {"width": box.right - box.left, "height": box.bottom - box.top, "doctop": box.top}
        edges.append({**edge, **sizes, "orientation": "h" if rule.is_level else "v"})
    crossings = table.edges_to_intersections(table.merge_edges(edges, *[_SNAP] * 4), _SNAP, _SNAP)
    found = [
        [Box(*cell) for cell in each]
        for each in table.cells_to_tables(table.intersections_to_cells(crossings))
    ]
    return [
        RuledTable(Box.around(corner for cell in each for corner in cell.corners), each) for each in found
    ]


def ruled_rows(table: RuledTable, words: Sequence[Word]) -> list[list[list[TextLine]]] | None:
    """Each row's cells, as their lines. None where the rules only frame the page, or rows that have none."""
    lefts, tops = sorted({each.left for each in table.cells}), sorted({each.top for each in table.cells})
    rows: list[list[list[TextLine]]] = [[[] for _ in lefts] for _ in tops]
    middles = [(word, *word.middle) for word in words]
    for cell in table.cells:
        lines = lines_of([word for word, x, y in middles if cell.holds(x, y)])
        if (
            sum(cell.left <= each < cell.right for each in lefts) > 1
            and sum(e.may_be_a_row for e in lines) > 1
        ):
            return None
        for row, top in zip(rows, tops, strict=True):
            if cell.top <= top < cell.bottom:  # a cell that spans rows speaks for each of them
                row[lefts.index(cell.left)] = lines
    if len(tops) < 2 or not any(sum(map(bool, row)) > 1 for row in rows):
        return None
    return [each for row in rows if any(row) for each in _unruled_rows(row)]


def _unruled_rows(row: list[list[TextLine]]) -> Iterator[list[list[TextLine]]]:
    """Some tables rule only their columns. There, each of a cell's figures begins a row."""
    figures = max((cell for cell in row if all(_FIGURE.fullmatch(e.text) for e in cell)), key=len, default=[])
    if len(figures) < 2 or sum(len(cell) >= len(figures) for cell in row) < 2:
        yield row
        return
    starts = [-float("inf"), *(each.baseline - each.size / 2 for each in figures[1:]), float("inf")]
    for top, bottom in pairwise(starts):
        yield [[line for line in cell if top <= line.baseline < bottom] for cell in row]


def table_length(lines: Sequence[TextLine], start: int) -> int:
    """How many lines from `start` are rows. A line of one piece counts if it keeps to one cell."""
    length, row = 0, lines[start]
    for place in range(start, len(lines) if row.may_be_a_row else start):
        line, above = lines[place], lines[max(start, place - 1)]
        step = (line.baseline - above.baseline) / line.size
        if not 0 <= step <= ROW_GAP_EMS:
            break
        if line.may_be_a_row:
            length, row = place - start + 1, line
        elif abs(line.size - row.size) > 1.5 or (
            line.left < row.pieces[0].right and line.right > row.pieces[1].left
        ):
            break
        elif length > 1 and line.left > row.pieces[0].right and length == place - start:
            length += 1
    return length


def _crosses(piece: Piece, left: float, right: float) -> bool:
    return piece.left < right and left < piece.right


def _columns(lines: Sequence[TextLine]) -> list[tuple[float, float]]:
    """What the gaps through every row leave, apart from the pieces that bridge two cells of another row."""
    rows = [each.pieces for each in lines if each.may_be_a_row]
    gaps = {(one.right, other.left) for row in rows for one, other in pairwise(row)}
    pieces = {
        (piece.left, piece.right)
        for row in rows
        for piece in row
        if not any(piece.left < start and end < piece.right for start, end in gaps)
    }
    columns: list[tuple[float, float]] = []
    for left, right in sorted(pieces):
        if columns and left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(columns[-1][1], right))
        else:
            columns.append((left, right))
    return columns


def unruled_table(lines: Sequence[TextLine]) -> str | None:
    if sum(each.may_be_a_row for each in lines) < 2 or len(columns := _columns(lines)) < 2:
        return None
    rows = [[""] * len(columns) for _ in lines]
    for row, line in zip(rows, lines, strict=True):
        for piece in line.pieces:
            distances = [max(0, left - piece.right, piece.left - right) for left, right in columns]
            place = distances.index(min(distances))
            row[place] += " | " * bool(row[place]) + piece.text
    _align_headers(rows)
    return "\n".join(map(row_text, rows))


def _align_headers(rows: list[list[str]]) -> None:
    """A header that is set left may not overlap its figures, which are set right."""
    for place in reversed(range(len(rows[0]) - 1)):
        pair = [(bool(rows[0][n]), any(row[n] for row in rows[1:])) for n in (place, place + 1)]
        if sorted(pair) == [(False, True), (True, False)]:
            for row in rows:
                row[place : place + 2] = [row[place] + row[place + 1]]
