"""A DOCX's XML as the text that Word shows, with its tracked changes accepted."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from aura.domain.files import MAX_COLUMNS
from aura.files.formatting import CHECKED, TRACKED, UNCHECKED, Asides, Look, raised, table_row
from aura.files.word_numbering import Numbering
from aura.files.word_styles import Styles, attribute, is_on, tag_of
from aura.language.outline import MAX_HEADING_CHARACTERS

_CHANGES = frozenset({"ins", "del", "moveFrom", "moveTo"})
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"})
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "txbxContent": "\n\n"}
_SYMBOLS = {  # by font and code
    **dict.fromkeys(
        ("Wingdings FE", "Wingdings FD", "Wingdings 78", "Wingdings 2 52", "Wingdings 2 54"), CHECKED
    ),
    **dict.fromkeys(("Wingdings A8", "Wingdings 6F", "Wingdings 71", "Wingdings 2 A3"), UNCHECKED),
    **{"Wingdings FC": "✓", "Symbol 2D": "−", "Symbol A3": "≤", "Symbol B3": "≥", "Symbol B4": "×"},
    **{"Symbol B1": "±", "Symbol B0": "°", "Symbol 25": "%", "Symbol A0": "€"},
}


def _count(element: Element, path: str, default: int) -> int:
    return min(int(attribute(element.find(path)) or default), MAX_COLUMNS)


def _within(element: Element, tag: str) -> Iterator[Element]:
    """A row or a cell may be wrapped in a content control."""
    for child in element:
        if tag_of(child) == tag:
            yield child
        elif tag_of(child) in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, tag)


class WordText:
    """Show it the body first, so that notes and comments know their places."""

    def __init__(
        self, styles: Styles, numbering: Numbering, asides: Asides, embedded: Callable[[str], str]
    ) -> None:
        self._styles, self._numbering, self._asides, self._embedded = styles, numbering, asides, embedded
        self._marks: dict[tuple[str, str | None], str] = {}  # of footnotes and endnotes
        self._open_comments: set[str | None] = set()
        self.commented = defaultdict[str | None, str](str)  # the words under each comment

    def of(self, part: Element) -> str:
        if any(tag_of(each) in _CHANGES for each in part.iter()):
            self._asides.notice(TRACKED)
        return self._inside(part, None, Look())

    def _inside(self, element: Element, style: str | None, look: Look) -> str:
        return "".join(self._text(child, style, look) for child in element)

    def _text(self, element: Element, style: str | None, look: Look) -> str:
        match tag := tag_of(element):
            case _ if tag in _UNSEEN:
                return ""
            case "r":
                return self._inside(element, style, self._styles.look(element.find("{*}rPr"), style))
            case "t":
                text = self._asides.shown((element.text or "").replace("\xad", ""), look)
                for comment in self._open_comments:
                    self.commented[comment] += text
                return text
            case "p":
                return self._paragraph(element)
            case "tbl":
                return "".join(self._rows(element)) + "\n\n"
            case "sup":  # in a formula
                return raised(self._inside(element, style, look))
            case "den":
                return f"/({self._inside(element, style, look)})"
            case "footnoteReference" | "endnoteReference":
                key = (tag.removesuffix("Reference"), attribute(element, "id"))
                mark = self._marks.setdefault(key, raised(str(len(self._marks) + 1)))
                return self._asides.shown(mark, look)
            case "footnote" | "endnote":
                text = self._inside(element, style, look).lstrip()
                mark = self._marks.get((tag, attribute(element, "id")), "")
                return f"{mark} {text}".lstrip() if text else ""
            case "commentRangeStart" | "commentRangeEnd":
                self._open_comments ^= {attribute(element, "id")}
                return ""
            case "altChunk":
                return f"\n\n{self._embedded(attribute(element, 'id') or '')}\n\n"
        sign = _SIGNS.get(tag) or _drawn(element, tag)
        return sign * (not look.hidden and not look.struck) + self._inside(element, style, look)

    def _paragraph(self, element: Element) -> str:
        style = attribute(element.find("{*}pPr/{*}pStyle"))
        text, end = self._inside(element, style, Look()), element.find("{*}pPr/{*}rPr")
        if (
            end is not None and end.find("{*}del") is not None
        ):  # it is joined to the next, and takes no number
            return text
        if not text.strip() and self._styles.look(end, style).hidden:
            return ""
        label = self._numbering.label(element)
        heading = self._styles.is_heading(element) and len(text) <= MAX_HEADING_CHARACTERS
        return " ".join(filter(None, ["#" * (heading and bool(text.strip())), label, text])) + "\n\n"

    def _rows(self, table: Element) -> Iterator[str]:
        """Each cell keeps its column. One that spans rows speaks for each of them."""
        above: list[str] = []
        for row in _within(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells, own = [""] * _count(row, "{*}trPr/{*}gridBefore", 0), list(_within(row, "tc"))
            for cell in own:
                text, merged = self._inside(cell, None, Look()), cell.find("{*}tcPr/{*}vMerge")
                if merged is not None and attribute(merged) != "restart" and not text.strip():
                    text = "".join(above[len(cells) : len(cells) + 1])
                cells += [text, *[""] * (_count(cell, "{*}tcPr/{*}gridSpan", 1) - 1) * (len(own) > 1)]
            above = cells
            if any(map(str.strip, cells)):
                yield table_row(cells)


def _drawn(element: Element, tag: str) -> str:
    """What Word draws for a symbol, or for a field of an old-style form."""
    if tag == "sym":
        code = (attribute(element, "char") or "").upper()[-2:]
        return _SYMBOLS.get(f"{attribute(element, 'font')} {code}", "\ufffd")
    if tag == "checkBox":
        states = (each for name in ("checked", "default") for each in element.findall(f"{{*}}{name}"))
        return CHECKED if is_on(next((attribute(each) or "on" for each in states), None)) else UNCHECKED
    if tag == "ddList":
        chosen = _count(element, "{*}result", 0)
        return "".join(attribute(each) or "" for each in element.findall("{*}listEntry")[chosen : chosen + 1])
    return ""
