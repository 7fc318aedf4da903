"""A document's headings, numbered clauses and tables, found in its stored text.

The readers write a heading as "# …", and a table's row as its cells with " | " between them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from aura.language.spans import Span

MAX_HEADING_CHARACTERS = 90

_LINE = re.compile(r"[^\n]+")
_NUMBERED = re.compile(
    r"(?:^[ \t#*_>]*|(?P<inline>(?<=[.:;] )|(?<=[.:;]  )))"
    r"(?:(?i:article|section|clause|статья|раздел)[ \xa0]+(?P<named>[0-9]{1,3}(?:\.[0-9]{1,3})*|[IVX]{1,6})\b"
    r"(?=[.:]?[*_]*(?:\s+[-–—]*\s*[A-ZА-ЯЁ]|[ \t]*$))"
    r"|(?P<dotted>[0-9]{1,2}(?:\.[0-9]{1,3}){1,5})(?![0-9])(?=\.?[*_]*\s+[^\sa-zа-яё0-9%]|\.\s+[a-zа-яё]|\.?[A-ZА-ЯЁ])"
    r"|(?P<single>[0-9]{1,3})(?=\\?[.)][*_]*\s+\D|\.[A-ZА-ЯЁ])"
    r"|\(?(?P<letter>[a-zа-я])\)(?=\s))",
    re.M,
)
ANNEX = re.compile(
    r"\b(?:приложени[еяию]|annex|appendix|schedule|exhibit)\b(?: (?:№ ?|no\. ?)?\w{1,3}\b)?", re.I
)
_FIXED_SPACES = re.compile("[\xa0\u2007\u2009\u202f]")
_RULE = re.compile(r"[\s|:-]+")
_LEAD_IN = re.compile(r"[.)\s*_]*([^.:\n]{3,50})[.:]\s")


@dataclass(frozen=True, slots=True)
class Clause:
    """Runs until the next one starts."""

    start: int
    number: str | None  # "3.1", "4(b)"; none for an unnumbered heading
    heading: str  # its own, or that of the section that it is in

    @property
    def label(self) -> str:
        return self.number or self.heading


@dataclass(frozen=True, slots=True)
class Row:
    span: Span
    cells: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class TextTable:
    header: Row
    rows: tuple[Row, ...]


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tables = list(_tables(text))
        self.clauses = list(_clauses(text))
        self._starts = [clause.start for clause in self.clauses]

    def clause_at(self, offset: int) -> Clause | None:
        index = bisect_right(self._starts, offset)
        return self.clauses[index - 1] if index else None

    def label_at(self, offset: int) -> str | None:
        clause = self.clause_at(offset)
        return clause.label if clause else None


def is_within(label: str | None, number: str) -> bool:
    """Whether a clause is the numbered one, or a part of it."""
    return label is not None and (label == number or label.startswith((f"{number}.", f"{number}(")))


def _clauses(text: str) -> Iterator[Clause]:
    text = _FIXED_SPACES.sub(" ", text)
    marks: dict[int, re.Match[str] | None] = {
        line.start(): None for line in _LINE.finditer(text) if _is_heading(line[0])
    }
    marks |= {match.start(): match for match in _NUMBERED.finditer(text)}
    annexes = [
        (line.start(), found[0])
        for line in _LINE.finditer(text)
        if len(line[0]) <= MAX_HEADING_CHARACTERS and (found := ANNEX.match(line[0].lstrip("#* \t")))
    ]
    section, last, first_numbered, restarted = "", "", len(text), False
    for start, match in sorted(marks.items()):
        line = text[start : start + 2 * MAX_HEADING_CHARACTERS].partition("\n")[0]
        if match is None:
            section = line.strip("#*_ \t")
            yield Clause(start, None, section)
            continue
        inline, rest = match["inline"] is not None, line[match.end() - start :]
        if match["letter"]:
            if last and not inline:
                yield Clause(start, None if restarted else f"{last}({match['letter']})", section)
            continue
        number = match["named"] or match["dotted"] or match["single"]
        if " | " in line or (inline and not _follows(number, last)):
            continue
        if number.partition(".")[0] != last.partition(".")[0]:
            section = ""
        last, heading = number, section
        if _is_heading(line) or (len(line) < MAX_HEADING_CHARACTERS and rest.rstrip()[-1:].isalpha()):
            heading = section = rest.strip(".)*_-–—: \t")
        elif (lead_in := _LEAD_IN.match(rest)) and len(lead_in[1].split()) <= 4:  # "4. Deposit. On signing…"
            heading = lead_in[1].strip("*_ ")
        # An annex numbers its clauses anew, and they are not the contract's.
        first_numbered = min(first_numbered, start)
        annex = next((name for at, name in reversed(annexes) if first_numbered < at < start), None)
        restarted = restarted or (annex is not None and number.partition(".")[0] == "1")
        yield Clause(start, f"{annex}, {number}" if restarted else number, heading)


def _is_heading(line: str) -> bool:
    line = line.strip()
    if len(line) > MAX_HEADING_CHARACTERS or " | " in line:
        return False
    return bool(re.match(r"#{1,6} ", line)) or (line.isupper() and sum(map(str.isalpha, line)) > 4)


def _follows(number: str, last: str) -> bool:
    """Inside a line, only the next number in sequence opens a clause. Any other is a figure."""
    if not (number + last).replace(".", "").isdigit():
        return False
    ours, theirs = ([int(part) for part in each.split(".") if part] for each in (number, last))
    while ours and ours[-1] == 1 and ours[:-1] != theirs:
        ours.pop()
    depth = len(ours) - 1
    return (
        bool(ours)
        and ours[:depth] == theirs[:depth]
        and ours[-1] == [*theirs, 0][min(depth, len(theirs))] + 1
    )


def _tables(text: str) -> Iterator[TextTable]:
    lines = (line for line in _LINE.finditer(text) if line[0].strip())
    for is_row, run in groupby(lines, key=lambda line: "|" in line[0]):
        rows = [_row(text, line) for line in run if not _RULE.fullmatch(line[0])] if is_row else []
        # A row with more cells than the header begins another table.
        while len(rows) > 1:
            count = next(
                (at for at, row in enumerate(rows) if len(row.cells) > len(rows[0].cells)), len(rows)
            )
            if count > 1 and len(rows[0].cells) > 1:
                yield TextTable(rows[0], tuple(rows[1:count]))
            rows = rows[count:]


def _row(text: str, line: re.Match[str]) -> Row:
    cells, start = [], line.start()
    for piece in line[0].split("|"):
        first = start + len(piece) - len(piece.lstrip())
        cells.append(Span.of(text, first, first + len(piece.strip())))
        start += len(piece) + 1
    if line[0].startswith("|") and line[0].rstrip().endswith("|"):  # Markdown's outer bars
        cells = cells[1:-1]
    return Row(Span.of(text, line.start(), line.start() + len(line[0].rstrip())), tuple(cells))
