"""The text that a person sees on an HTML page."""

import re
from html.parser import HTMLParser

from bs4 import BeautifulSoup, Tag

from aura.files.word_numbering import written

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "del", "s", "strike"})
_BLOCKS = re.compile(
    "p|div|br|hr|li|dt|dd|tr|title|section|article|aside|header|footer|main|nav|address|table|caption|figcaption"
    "|blockquote|pre|option|summary|h[1-6]"
)


_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MAX_SPAN = 100


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen = 0
        self._in_row = False

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        if tag in ("td", "th"):  # an empty cell must keep its place
            self.parts.append(" | " * self._in_row)
        self._in_row = tag != "tr" and (self._in_row or tag in ("td", "th"))
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        self._unseen = max(0, self._unseen - (tag in _UNSEEN))
        self._part(tag)

    def _part(self, tag: str) -> None:
        self.parts.append("\n" if _BLOCKS.fullmatch(tag) else "")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(re.sub(r"[ \t\r\n]+", " ", data))


def visible_text(html: str) -> str:
    page = _Page()
    page.feed(html)
    page.close()
    return "\n\n".join(line.strip() for line in "".join(page.parts).split("\n") if line.strip(" |\xa0"))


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
            text = " ".join(visible_text(cell.decode_contents()).replace("|", "¦").split())
            cell.string = text + " |" * (min(_count(cell, "colspan", 1), _MAX_SPAN) - 1)
    return visible_text(str(page))


def _count(element: Tag, attribute: str, default: int) -> int:
    given = str(element.get(attribute))
    return int(given) if re.fullmatch("[0-9]{1,6}", given) else default


def _prefix(element: Tag, mark: str) -> None:
    if first := next((each for each in element.find_all(string=True) if each.strip()), None):
        first.insert_before(f"{mark} ")
