"""The text that a person sees on an HTML page."""

import re
from html.parser import HTMLParser

_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "del", "s", "strike"})
_BLOCKS = re.compile(
    "p|div|br|hr|li|dt|dd|tr|title|section|article|aside|header|footer|main|nav|address|table|caption|figcaption"
    "|blockquote|pre|option|summary|h[1-6]"
)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen = 0
        self._in_row = False

    def handle_starttag(self, tag: str, _: object) -> None:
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
