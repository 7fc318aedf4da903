"""Rows of cells, as every table format gives them, and the temporary file in which they wait."""

import os
import pickle
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, NamedTuple

from aura.domain.files import DecimalMark
from aura.files.cells import Exact
from aura.files.findings import Finding, ReadProgress, Where
from aura.language.text import clean

_BATCH_LINES = 500
_MAX_BLANK_RUN = 2  # more empty rows than this say nothing more


class Line(NamedTuple):
    number: int
    cells: list[str]
    fault: str | None = None
    spans: Mapping[int, int] | None = None  # of merged cells: first column → last

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def places(self) -> list[int]:
        return [place for place, each in enumerate(self.cells) if each]

    @property
    def is_empty(self) -> bool:
        return not (self.fault or any(self.cells))

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Grid(NamedTuple):
    where: Where
    lines: Iterator[Line]
    unit: str  # 'line' or 'row'
    header_first: bool = False
    decimal: DecimalMark | None = None  # what the format itself suggests
    from_1904: bool = False  # its day numbers
    afterword: Iterable[Finding] = ()  # known once the lines are read

    def at(self, number: int) -> Where:
        return self.where | {self.unit: number}


def _unwrapped(cell: str) -> str:
    """Exporters write ="007" to keep a spreadsheet from dropping the zeros."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _tidy(lines: Iterable[Line]) -> Iterator[Line]:
    blanks = 0
    for number, cells, fault, spans in lines:
        cells = [
            each if isinstance(each, Exact) else _unwrapped(clean(each.rstrip("\0")).strip())
            for each in cells
        ]
        blanks = 0 if fault or any(cells) else blanks + 1
        if blanks <= _MAX_BLANK_RUN:
            yield Line(number, cells, fault, spans)


class Spool:
    """A grid's lines, to be read many times with flat memory. Several may share a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._firsts: list[int] = []
        self._offsets: list[int] = []
        self._loaded: tuple[int, list[Line]] = (-1, [])
        self.width = self.last = 0

    def fill(self, lines: Iterable[Line]) -> Iterator[ReadProgress]:
        tidy = _tidy(lines)
        while batch := list(islice(tidy, _BATCH_LINES)):
            self._firsts.append(batch[0].number)
            self._offsets.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(list(map(tuple, batch)), self._file)
            self.width = max(self.width, *(len(each.cells) for each in batch))
            self.last = batch[-1].number
            if len(self._offsets) % 10 == 0:
                yield ReadProgress(0)

    def between(self, first: int, last: int) -> Iterator[Line]:
        for index in range(max(bisect_right(self._firsts, first) - 1, 0), bisect_right(self._firsts, last)):
            if self._loaded[0] != index:
                self._file.seek(self._offsets[index])
                self._loaded = index, list(map(Line._make, pickle.load(self._file)))
            yield from [each for each in self._loaded[1] if first <= each.number <= last]


class Region(NamedTuple):
    """A rectangle of a grid. Its cells keep their column numbers."""

    spool: Spool
    first: int
    last: int
    left: int
    right: int  # the first column beyond it

    def with_blanks(self) -> Iterator[Line]:
        lines = self.spool.between(self.first, self.last)
        if not self.left and self.right >= self.spool.width:
            return lines
        return (each._replace(cells=[""] * self.left + each.cells[self.left : self.right]) for each in lines)

    def lines(self) -> Iterator[Line]:
        return (each for each in self.with_blanks() if not each.is_empty)
