"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TextIO

from aura.files.encodings import lines_of
from aura.files.findings import Findings, Format, Source
from aura.files.tables import Grid, Line, tables

MAX_CELL_CHARACTERS = 1_000_000
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_SAMPLE_CHARACTERS = 200_000
_STATED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE | re.MULTILINE)

csv.field_size_limit(MAX_CELL_CHARACTERS)


def _separator(sample: str) -> str:
    """The one that cuts the most lines into the same number of cells. A tie goes to the rarer in prose."""
    if stated := _STATED.match(sample):
        return stated[1]

    def evenness(separator: str) -> int:
        widths = Counter[int]()
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
            for row in islice(rows, 200):
                widths[len(row)] += len(row) > 1
        return max(widths.values(), default=0)

    return max(_SEPARATORS, key=evenness)


def _lines(file: TextIO, separator: str) -> Iterator[Line]:
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines_of(file):
            taken.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            yield Line(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) == 1 and taken[0].count('"') % 2 == 0 and "expected after" in str(error):
                yield Line(number, next(csv.reader(taken, delimiter=separator, skipinitialspace=True)))
            elif "field limit" in str(error):
                yield Line(
                    number, [], f"a cell is over {MAX_CELL_CHARACTERS:,} characters, or a quote is open"
                )
            else:
                yield Line(
                    number, [], f"a quote is not closed, so lines {number}–{reader.line_num} were not read"
                )


def delimited(source: Source) -> Findings:
    encoding = source.encoding
    with source.path.open(encoding=encoding) as file:
        separator = _separator(file.read(_SAMPLE_CHARACTERS))
        file.seek(0)
        yield Format(f"a table in {encoding}, with {_SEPARATORS.get(separator, repr(separator))}")
        grid = Grid(source.where, _lines(file, separator), "line", decimal="." if separator == "," else None)
        yield from tables(source, [grid])
