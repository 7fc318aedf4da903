"""The text that a person sees on an HTML page."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from aura.files.word_numbering import written

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "del", "s", "strike"})
_BLOCKS = re.compile(
    "p|div|br|hr|li|dt|dd|tr|title|section|article|aside|header|footer|main|nav|address|table|caption|figcaption"
    "|blockquote|pre|option|summary|h[1-6]"
)


_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MAX_SPAN = 100


def _pieces(root: Tag) -> Iterator[str]:
    """Without recursion, since a page may nest to any depth."""
    in_row = False
    ahead: list[PageElement | None] = [*reversed(root.contents)]  # None ends a block
    while ahead:
        node = ahead.pop()
        if isinstance(node, Tag) and node.name not in _UNSEEN:
            if node.name in ("td", "th"):  # an empty cell must keep its place
                yield " | " * in_row
            in_row = node.name != "tr" and (in_row or node.name in ("td", "th"))
            if _BLOCKS.fullmatch(node.name):
                yield "\n"
                ahead.append(None)
            ahead += reversed(node.contents)
        elif node is None:
            yield "\n"
        elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
            yield re.sub(r"[ \t\r\n]+", " ", node)


def _text_of(root: Tag) -> str:
    lines = "".join(_pieces(root)).split("\n")
    return "\n\n".join(line.strip() for line in lines if line.strip(" |\xa0"))


def visible_text(html: str) -> str:
    return _text_of(BeautifulSoup(html, "html.parser"))


def structured_text(html: str) -> str:
    """As `visible_text`, with headings marked, ordered lists numbered, and each table row on one line."""
    page = BeautifulSoup(html, "html.parser")
    for heading in page.find_all(re.compile("^h[1-6]$")):
        _prefix(heading, "#")
    for ordered in page.find_all("ol"):
        number = _count(ordered, "start", 1)
        for item in (each for each in ordered.find_all("li") if each.find_parent(["ol", "ul"]) is ordered):
            number = _count(item, "value", number)
            form = _LIST_FORMS.get(str(ordered.get("type")))
            _prefix(item, f"({written(number, form)})" if form else f"{number}.")
            number += 1
    for row in page.find_all("tr"):
        cells = row.find_all(["td", "th"], recursive=False)
        # A table that holds another only lays the page out.
        for cell in cells if len(cells) > 1 and not row.find("tr") else ():
            text = " ".join(_text_of(cell).replace("|", "¦").split())
            cell.string = text + " |" * (min(_count(cell, "colspan", 1), _MAX_SPAN) - 1)
    return _text_of(page)


def _count(element: Tag, attribute: str, default: int) -> int:
    given = str(element.get(attribute))
    return int(given) if re.fullmatch("[0-9]{1,6}", given) else default


def _prefix(element: Tag, mark: str) -> None:
    if first := next((each for each in element.find_all(string=True) if each.strip()), None):
        first.insert_before(f"{mark} ")
