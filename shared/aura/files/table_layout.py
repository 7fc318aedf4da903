"""Where the tables of one sheet lie: below or beside each other, each under its own header."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from aura.files.grids import Line, Region
from aura.files.headers import (
    HEADER_WITHIN,
    column_look,
    column_words,
    head_of,
    is_labels,
    look,
    resembles,
    stands_out,
)
from aura.language.spelling import quoted
from aura.language.text import normal

_MAX_CUTS = 3  # one inside another
_RECENT_ROWS = 10
_MAX_TITLE_ROWS = 5
_MAX_DOUBTS = 10
_NO_KEY = re.compile(r"(статус|валюта|ед|вид|тип|примечание|комментарий|status|currency|unit|type|notes?)\b")
_DIGIT = re.compile(r"\d")


def opening_of(region: Region) -> list[Line]:
    return list(islice(region.lines(), HEADER_WITHIN))


class Layout:
    """`together` holds the sets of columns that a mapping names, and that are therefore of one table."""

    def __init__(self, together: list[set[str]]) -> None:
        self._together = together
        self.doubts: dict[str, int] = {}  # each with the line that it is about

    def regions(self, region: Region, depth: int = 0) -> Iterator[Region]:
        parts = [region]
        if depth < _MAX_CUTS and len(parts := self._beside(region)) == 1:
            parts = self._below(region)
        for part in parts:
            yield from self.regions(part, depth + 1) if len(parts) > 1 else [part]

    def _beside(self, region: Region) -> list[Region]:
        bands = _bands(region)
        edges = [region.left]
        for start, end in bands[1:]:
            one = region._replace(left=edges[-1], right=start)
            other = region._replace(left=start, right=end)
            if end - start > 1 and self._are_two(one, other, is_spaced=any(b - a == 1 for a, b in bands)):
                edges.append(start)
        return [region._replace(left=a, right=b) for a, b in pairwise([*edges, region.right])]

    def _are_two(self, one: Region, other: Region, is_spaced: bool) -> bool:
        """An empty column may also be a mere space inside one table."""
        left, right = opening_of(one), opening_of(other)
        if not any(each.filled > 1 for each in left) or len(right) < 2:
            return False
        first, second = head_of(left), head_of(right)
        if not (first.rows and second.rows):
            return False
        names, others = ({normal(each) for each in head.names if each} for head in (first, second))
        if any(
            each & (names - others) and each & (others - names) and each <= names | others
            for each in self._together
        ):
            return False
        if not {each.number for each in first.rows} & {each.number for each in second.rows}:
            return second.is_sure
        rows = [each for each in left if each.number > first.rows[-1].number]
        beside = [each for each in right if each.number > second.rows[-1].number]
        if normal(next(filter(None, first.names))) in others:
            return True
        if is_spaced or column_look(beside, other.left) not in ("label", "name"):
            return False
        has_own_rows = {each.number for each in beside} - {each.number for each in rows}
        if has_own_rows and len(left) < HEADER_WITHIN:
            return True
        # Each of two tables has a column that tells its rows apart, and then its amounts.
        keys = [each.cell(other.left) for each in beside]
        is_key = len(set(keys)) == len(keys) and not _NO_KEY.match(second.names[other.left].lower())
        if is_key and _has_amounts(rows, one) and _has_amounts(beside, other):
            return True
        doubt = (
            f"the columns on both sides of the empty column {other.left} were read as one table; "
            "if they are two, put each on a sheet of its own"
        )
        self.doubts.setdefault(doubt, first.rows[0].number)
        return False

    def _below(self, region: Region) -> list[Region]:
        starts, table, gap = [region.first], _TableSoFar(), 0
        titles: list[int] = []  # the lone cells that lead up to this line
        for line in region.with_blanks():
            if (filled := line.filled) < 2:
                if filled:
                    titles = [*titles, line.number][-_MAX_TITLE_ROWS:]
                elif len(titles) == gap:  # those were remarks under the table above
                    titles = []
                gap += 1
                continue
            if table.ends_at(line, gap, region):
                if not table.is_preamble_of(line):
                    starts.append(titles[0] if titles else line.number)
                table = _TableSoFar()
            elif table.may_end_at(line) and len(self.doubts) < _MAX_DOUBTS:
                doubt = (
                    f"{quoted('; '.join(filter(None, line.cells)))} was read as a row; "
                    "if it is the header of another table, put that on a sheet of its own"
                )
                self.doubts.setdefault(doubt, line.number)
            table.add(line, gap)
            titles, gap = [], 0
        return [region._replace(first=a, last=b - 1) for a, b in pairwise([*starts, region.last + 1])]


def _has_amounts(rows: list[Line], region: Region) -> bool:
    return any(column_look(rows, n) == "number" for n in range(region.left + 1, region.right))


def _is_statement(line: Line) -> bool:
    """As in "Брусника | по запросу". A header starts all its cells alike."""
    first, *others = (each for each in line.cells if each)
    return first[0].isupper() and all(each[0].islower() for each in others) and column_words(line) < 2


class _TableSoFar:
    """What has been seen so far of the table that is being passed through."""

    def __init__(self) -> None:
        self._header: Line | None = None
        self._names = set[str]()
        self._corner = (0, "")  # the header's first cell, with its column
        self._rows = deque[Line](maxlen=_RECENT_ROWS)
        self._count = 0
        self._usual_gap = 0
        self._had_figures = self._has_figures = False

    def add(self, line: Line, gap: int) -> None:
        self._count += 1
        if self._count < HEADER_WITHIN and self._is_header(line):
            self._header = line
            self._names |= {each.lower() for each in line.cells if each}
            if not self._corner[1] or line.places[0] <= self._corner[0]:
                self._corner = line.places[0], line.cells[line.places[0]].lower()
            self._rows.clear()
        else:
            # Some exports leave an empty line after every row.
            self._usual_gap = min(gap, self._usual_gap) if self._rows else gap
            self._rows.append(line)

    def _is_header(self, line: Line) -> bool:
        """A fuller row of words right under one is the header, or its lower row."""
        if self._header and (self._rows or line.filled <= self._header.filled):
            return False
        return is_labels(line) and not _is_statement(line)

    def is_preamble_of(self, line: Line) -> bool:
        """Whether it is only some pairs of a name and a value, above the real header."""
        header, rows = self._header, list(self._rows)
        if header is None or self._count > _RECENT_ROWS or not header.filled == 2 < line.filled:
            return False
        if column_words(header) > 1 or not self._names.isdisjoint(map(str.lower, line.cells)):
            return False
        return self._count > len(rows) + 1 or len({look(each.cell(header.places[1])) for each in rows}) > 1

    def ends_at(self, line: Line, gap: int, region: Region) -> bool:
        self._had_figures, self._has_figures = self._has_figures, bool(_DIGIT.search("".join(line.cells)))
        shares = not self._names.isdisjoint(map(str.lower, line.cells))
        if not (self._rows and (shares or gap or (self._had_figures and not self._has_figures))):
            return False
        rows, header = list(self._rows), self._header
        is_apart = gap > (self._usual_gap if len(rows) > 1 else 0)
        if header is None:
            return self._count >= HEADER_WITHIN and is_apart and is_labels(line) and stands_out(line, rows)
        place, corner = self._corner
        if not gap and all(each.cell(place).lower() in ("", corner) and is_labels(each) for each in rows):
            return False  # so far these may be rows of the header
        if line.cell(place).lower() == corner and (
            line.cells == header.cells or (column_words(Line(0, [corner])) and is_labels(header))
        ):
            return True
        if not is_labels(line) or resembles(line, rows):
            return False
        if not (stands_out(header, rows) or column_words(header) > 1 or (shares and gap)):
            return False
        if shares and (stands_out(line, rows) or (gap and column_words(line))):
            return line.cell(place).lower() == corner or not _is_statement(line)
        following = list(islice(region._replace(first=line.number + 1).lines(), 3))
        if not following or _is_statement(line):
            return False
        if not is_apart:
            return column_words(line) > 1 and (stands_out(line, rows) or stands_out(line, following))
        if stands_out(line, following):
            goes_on = line.places == rows[-1].places and any(
                resembles(each._replace(cells=each.cells[: line.places[0] + 1]), rows) for each in following
            )
            return not goes_on or bool(column_words(line))
        is_wider = line.places[-1] > max(each.places[-1] for each in (header, *rows))
        return column_words(line) > (0 if is_wider or stands_out(line, rows) else line.filled - 1)

    def may_end_at(self, line: Line) -> bool:
        """Whether it has only words, where the rows before it had amounts."""
        if self._has_figures or not (self._had_figures and self._header and len(self._rows) > 0):
            return False
        rows = list(self._rows)
        over_amounts = [n for n in line.places if column_look(rows, n) == "number"]
        return bool(over_amounts) and is_labels(line) and not _is_statement(line)


def _bands(region: Region) -> list[tuple[int, int]]:
    """The runs of columns that hold something. Titles do not count."""
    used, width = set[int](), region.right - region.left
    for line in region.with_blanks():
        if line.filled > 1:
            used.update(line.places)
            for first, last in (line.spans or {}).items():
                used.update(range(first, min(last + 1, region.right)) if line.cell(first) else ())
            if len(used) >= width:
                break
    runs = (
        [n for _, n in run] for _, run in groupby(enumerate(sorted(used)), lambda each: each[1] - each[0])
    )
    return [(each[0], each[-1] + 1) for each in runs]
