"""How a table is to be read: by what the user gives now, else as it was read before, else as text."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import NamedTuple

from aura.domain.files import RememberedTable, TableMap
from aura.files.findings import Source
from aura.files.grids import Grid, Line
from aura.files.headers import Head, head_of, head_with
from aura.language.currencies import CODES
from aura.language.text import normal


class Choice(NamedTuple):
    head: Head
    map: TableMap | None = None
    earlier: RememberedTable | None = None  # its day order and decimal mark settle what the file leaves open
    is_remembered: bool = False  # the map is the earlier one


def columns_needed(given: TableMap) -> set[str]:
    names = [given.subject, given.valid_from, given.valid_to, given.last_day, *given.ids.values()]
    for header, column in given.columns.items():
        names += [header, *column.ids.values()]
        names += [column.currency] if column.currency and column.currency.lower() not in CODES else []
    return {normal(each) for each in names if each}


def _fits_sheet(given: TableMap, grid: Grid) -> bool:
    return fnmatchcase(normal(grid.where.get("sheet", "")), normal(given.sheet))


def maps_for(source: Source, grid: Grid) -> list[TableMap]:
    """A letter's attachment is its sender's word, and never a source of claims."""
    return [
        each
        for each in (() if source.letter else source.options.maps())
        if fnmatchcase(normal(source.name), normal(each.files)) and _fits_sheet(each, grid)
    ]


def _series(name: str) -> tuple[str, str]:
    path = PurePath(normal(name))
    return re.sub(r"[\W\d_]+", " ", path.stem).strip(), path.suffix


def _named(headers: list[str]) -> set[str]:
    return {normal(each) for each in headers if each}


def _has_all(head: Head, given: TableMap) -> bool:
    return columns_needed(given) <= _named(head.names + head.own_names)


def choice_for(source: Source, grid: Grid, opening: list[Line], maps: list[TableMap]) -> Choice:
    if grid.header_first:
        names = [" ".join(each.split()) for each in opening[0].cells]
        likely = Head(opening[:1], names, names, [""] * len(names))
    else:
        likely = head_of(opening)
    heads: dict[str, Head | None] = {}

    def head_for(given: TableMap) -> Head | None:
        if given.subject not in heads:
            own = likely if likely.has(given.subject) else None
            heads[given.subject] = own if grid.header_first else head_with(opening, given.subject)
        return heads[given.subject]

    def recalled() -> Iterator[tuple[RememberedTable, Head]]:
        """Alike in columns counts for more than alike in name."""
        if source.letter or not source.remembered:
            return
        words = _named([*likely.names, *(cell for line in opening for cell in line.cells)])
        fitting = [
            (each, head)
            for each in source.remembered
            if normal(each.map.subject) in words and (head := head_for(each.map)) and _has_all(head, each.map)
        ]
        yield from (each for each in fitting if _named(each[0].headers) == _named(each[1].names))
        for earlier, head in fitting:
            if _series(earlier.name) == _series(source.name) and _fits_sheet(earlier.map, grid):
                yield earlier, head

    earlier, earlier_head = next(recalled(), (None, likely))
    fitting = [(each, head) for each in maps if (head := head_for(each))]
    if fitting:
        # Of several tables on a sheet, each may have a mapping of its own.
        whole = [(each, head) for each, head in fitting if _has_all(head, each) and each.columns]
        given, head = whole[0] if whole and fitting[0][0].columns else fitting[0]
        return Choice(head, given, earlier)
    if not earlier:
        return Choice(likely)
    changes = {"origin": source.options.origin or earlier.map.origin, "date_order": None, "decimal": None}
    return Choice(earlier_head, earlier.map.model_copy(update=changes), earlier, is_remembered=True)
