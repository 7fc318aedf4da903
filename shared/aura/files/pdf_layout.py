"""A PDF page as lines of text, with its headings marked and its tables' cells kept apart."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from pdfplumber.page import Page

from aura.files.formatting import row_text

CELL_GAP_EMS = 0.9
HEADING_SIZE_RATIO = 1.15
PARAGRAPH_GAP_EMS = 0.8

_MARKER = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})+\.?|[0-9]{1,3}[.)]|\(?\w{1,4}\)|[a-zA-Z]\.|\W")
_WRAPPED = re.compile(r"[a-zа-яё](?!\))|\d+(?![\d.)])")


class _Piece(NamedTuple):
    """Words on one line with no wide gap between them."""

    text: str
    left: float
    right: float


class _Line(NamedTuple):
    pieces: list[_Piece]
    top: float
    bottom: float

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def may_be_a_row(self) -> bool:
        """A clause's number and its text are also set apart."""
        return len(self.pieces) > 1 + bool(_MARKER.fullmatch(self.pieces[0].text))


def page_text(page: Page) -> str:
    ruled = [each for each in page.find_tables() if len(each.rows) > 1 and len(each.columns) > 1]
    blocks: list[str | _Line] = []
    written = set[int]()
    # In the order of drawing, which keeps two columns of prose apart.
    for word in page.extract_words(use_text_flow=True, x_tolerance_ratio=0.15):
        x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
        inside = (at for at, each in enumerate(ruled) if any(_holds(cell, x, y) for cell in each.cells))
        if (table := next(inside, None)) is None:
            _add(blocks, _Line([_Piece(word["text"], word["x0"], word["x1"])], word["top"], word["bottom"]))
        elif table not in written:
            written.add(table)
            blocks.append("\n".join(row_text([cell or "" for cell in row]) for row in ruled[table].extract()))
    usual = median([each.size for each in blocks if isinstance(each, _Line)] or [0])
    return "\n\n".join(_paragraphs(blocks, usual))


def _holds(box: tuple[float, float, float, float], x: float, y: float) -> bool:
    return box[0] <= x < box[2] and box[1] <= y < box[3]


def _add(blocks: list[str | _Line], word: _Line) -> None:
    line, (piece,) = blocks[-1] if blocks else None, word.pieces
    if (
        not isinstance(line, _Line)
        or abs(line.bottom - word.bottom) > line.size / 2
        or piece.left < line.pieces[-1].left
    ):
        blocks.append(word)
    elif piece.left - (last := line.pieces[-1]).right >= CELL_GAP_EMS * line.size:
        line.pieces.append(piece)
    else:
        line.pieces[-1] = _Piece(f"{last.text} {piece.text}", last.left, piece.right)


def _paragraphs(blocks: Sequence[str | _Line], usual_size: float) -> Iterator[str]:
    prose: list[_Line] = []
    for in_columns, run in groupby(blocks, lambda each: each if isinstance(each, str) else each.may_be_a_row):
        lines = [each for each in run if isinstance(each, _Line)]
        table = in_columns if isinstance(in_columns, str) else in_columns and _table(lines)
        if table:
            yield from filter(None, [_prose(prose, usual_size), table])
            prose = []
        else:
            prose += lines
    yield from filter(None, [_prose(prose, usual_size)])


def _table(lines: Sequence[_Line]) -> str | None:
    """Columns are what the gaps that run through every line leave. The gaps of justified prose do not line
    up.
    """
    columns: list[list[float]] = []
    for piece in sorted((piece for line in lines for piece in line.pieces), key=lambda each: each.left):
        if columns and piece.left < columns[-1][1]:
            columns[-1][1] = max(columns[-1][1], piece.right)
        else:
            columns.append([piece.left, piece.right])
    if len(lines) < 2 or len(columns) < 2:
        return None
    if len(columns) < max(len(line.pieces) for line in lines):  # a cell spans columns: keep the cells apart
        return "\n".join(row_text([piece.text for piece in line.pieces]) for line in lines)
    rows = (
        [" ".join(each.text for each in line.pieces if left <= each.left < right) for left, right in columns]
        for line in lines
    )
    return "\n".join(map(row_text, rows))


def _prose(lines: Sequence[_Line], usual_size: float) -> str:
    parts: list[str] = []
    above = None
    for line in lines:
        heading = line.size > usual_size * HEADING_SIZE_RATIO
        if above:
            apart = line.top - above.bottom > PARAGRAPH_GAP_EMS * line.size or abs(line.size - above.size) > 1
            wrapped = above.text[-1] not in ".!?:;" and _WRAPPED.match(line.text)
            parts.append(" " if wrapped and not heading else "\n\n" if apart else "\n")
        parts.append(f"# {line.text}" if heading else line.text)
        above = line
    return "".join(parts)
