"""An HTML page that is named as a workbook, and that Excel opens as one sheet."""

from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

from aura.errors import Invalid
from aura.files.markup import apply_styles
from aura.files.sheets import MAX_SHEET_COLUMNS, Row, Sheet

_BREAKS = frozenset({"br", "p", "div", "li", "caption", "h1", "h2", "h3", "h4", "h5", "h6"})


def sheet(html: str) -> Sheet:
    page = BeautifulSoup(html, "html.parser")
    if not page.find("td"):
        raise Invalid(
            "it is a web page with no table; if its sheets lie in a folder beside it, save it as .xlsx"
        )
    for each in page.find_all(["script", "title"]):
        each.clear()
    notices = apply_styles(page)
    return Sheet("", _rows(page), doubts=notices)


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name))
    return min(max(int(given), 1), MAX_SHEET_COLUMNS) if given.isdecimal() else 1


def _pieces(page: BeautifulSoup) -> Iterator[list[tuple[Tag | None, list[str]]]]:
    """Each row's cells with their words. It goes by opening tags, since exports often leave them unclosed."""
    row: list[tuple[Tag | None, list[str]]] = []
    for node in page.descendants:
        in_cell = bool(row and row[-1][0])
        if isinstance(node, Tag):
            if node.name in ("tr", "table") or (node.name in _BREAKS and not in_cell):
                yield from [row] * bool(row) + [[]] * (node.name == "table")
                row = []
            elif node.name in ("td", "th"):
                row.append((node, []))
            elif node.name in _BREAKS:
                row[-1][1].append(" ")
        elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            if node.parent and node.parent.name == "style":
                continue
            if (in_cell and any(each is row[-1][0] for each in node.parents)) or (row and not in_cell):
                row[-1][1].append(node)
            elif node.strip():  # words outside the cells take a row of their own
                yield from [row] * bool(row)
                row = [(None, [node])]
    yield row


def _rows(page: BeautifulSoup) -> Iterator[Row]:
    taken: dict[int, int] = {}  # column → the last row of a cell above
    for number, cells in enumerate(_pieces(page), 1):
        row, column = Row(number), 0
        taken = taken if cells else {}
        for cell, words in cells:
            while taken.get(column, 0) >= number:
                column += 1
            across, down = (_span(cell, "colspan"), _span(cell, "rowspan")) if cell else (1, 1)
            row.put(column, " ".join("".join(words).split()))
            if across > 1 or down > 1:
                row.merges[column] = column + across - 1, number + down - 1
                taken |= dict.fromkeys(range(column, column + across), number + down - 1)
            column += across
        yield row
