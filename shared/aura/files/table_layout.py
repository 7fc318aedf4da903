"""Where the tables of one sheet lie: below or beside each other, each under its own header."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby, islice, pairwise

from aura.files.grids import Line, Region
from aura.files.headers import (
    HEADER_WITHIN,
    column_look,
    column_words,
    head_of,
    holds_values,
    is_labels,
    resembles,
    stands_out,
)
from aura.language.text import normal

_MAX_CUTS = 3  # one inside another
_RECENT_ROWS = 10
_MAX_TITLE_ROWS = 5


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
        # Each table has a column that says what its rows are about, and then its values.
        has_own_rows = {each.number for each in beside} - {each.number for each in rows if each.filled}
        if (has_own_rows and len(left) < HEADER_WITHIN) or (
            any(column_look(rows, n) == "number" for n in range(one.left + 1, one.right))
            and any(holds_values(beside, n) for n in range(other.left, other.right))
        ):
            return True
        doubt = (
            f"the columns on both sides of the empty column {other.left} were read as one table; "
            "if they are two, put each on a sheet of its own"
        )
        self.doubts.setdefault(doubt, first.rows[0].number)
        return False

    def _below(self, region: Region) -> list[Region]:
        starts, table = [region.first], _Table()
        titles: list[int] = []  # the lone cells since the last full row
        gap = 0
        for line in region.with_blanks():
            if (filled := line.filled) < 2:
                gap += 1
                titles = (
                    [*titles, line.number][-_MAX_TITLE_ROWS:] if filled and (titles or gap > 1) else titles
                )
                continue
            if table.ends_at(line, gap, region):
                starts.append(titles[0] if titles else line.number)
                table = _Table()
            table.add(line, gap)
            titles, gap = [], 0
        return [region._replace(first=a, last=b - 1) for a, b in pairwise([*starts, region.last + 1])]


class _Table:
    """What has been seen so far of the table that is being passed through."""

    def __init__(self) -> None:
        self._header: Line | None = None
        self._names = set[str]()
        self._rows = deque[Line](maxlen=_RECENT_ROWS)
        self._count = 0
        self._usual_gap = 0

    def add(self, line: Line, gap: int) -> None:
        self._count += 1
        if not self._header and self._count < HEADER_WITHIN and is_labels(line):
            self._header, self._names = line, {each.lower() for each in line.cells if each}
            self._rows.clear()
        else:
            # Some exports leave an empty line after every row.
            self._usual_gap = min(gap, self._usual_gap) if self._rows else gap
            self._rows.append(line)

    def ends_at(self, line: Line, gap: int, region: Region) -> bool:
        shares = not self._names.isdisjoint(map(str.lower, line.cells))
        is_apart = gap > (self._usual_gap if len(self._rows) > 1 else 0)
        if not (self._rows and (shares or gap) and is_labels(line)):
            return False
        rows, header = list(self._rows), self._header
        if header is None:
            return self._count >= HEADER_WITHIN and is_apart and stands_out(line, rows)
        if not (stands_out(header, rows) or column_words(header) > 1 or (shares and gap)):
            return line.cells == header.cells  # so far these may be titles
        if not gap and rows[-1].number - header.number < 3 and all(map(is_labels, rows)):
            return False  # so far these may be rows of the header
        if resembles(line, rows):
            return False
        if shares and (stands_out(line, rows) or (gap and column_words(line))):
            return True
        after = region._replace(first=line.number + 1).lines()
        if not (gap and (following := list(islice(after, 3)))):
            return False
        if not is_apart:
            return column_words(line) > 1
        if stands_out(line, following):
            # A row such as "Брусника | по запросу" is followed by rows like those before it.
            goes_on = line.places == rows[-1].places and any(
                resembles(each._replace(cells=each.cells[: line.places[0] + 1]), rows) for each in following
            )
            return not goes_on or bool(column_words(line))
        return column_words(line) > (0 if stands_out(line, rows) else 1) or (
            line.places[-1] > max(each.places[-1] for each in (header, *rows)) and bool(column_words(line))
        )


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
