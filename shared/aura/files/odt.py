"""OpenDocument text, as LibreOffice shows it with its tracked changes accepted."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from aura.domain.files import MAX_COLUMNS, MAX_WHOLE_BYTES
from aura.errors import Invalid
from aura.files.archives import require_bounded
from aura.files.findings import Findings, Format, Source
from aura.files.formatting import TRACKED, Asides, Comment, Look, raised, table_row, tidy
from aura.files.pictures import with_pictures
from aura.files.word_numbering import written
from aura.files.word_styles import MAX_STYLE_DEPTH, attribute, tag_of

_UNSEEN = frozenset({"tracked-changes", "forms", "desc", "binary-data", "number", "sequence-decls"})
_SIGNS = {"tab": "\t", "line-break": "\n", "s": " ", "text-box": "\n\n"}
_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "а": "russianLower"}
_FORMS |= {"А": "russianUpper", "": "none"}


def _count(element: Element | None, name: str, default: int = 1) -> int:
    return int(attribute(element, name) or default)


def _form(level: Element | None) -> str:
    return _FORMS.get((attribute(level, "num-format") or "")[:1], "decimal")


class _List(NamedTuple):
    style: str | None
    depth: int
    counts: dict[int, int]  # by depth


class _Text:
    def __init__(self, parts: list[Element], asides: Asides) -> None:
        def named(*tags: str) -> dict[str | None, Element]:
            found = (each for part in parts for tag in tags for each in part.iterfind(f".//{{*}}{tag}"))
            return {attribute(each, "name"): each for each in found}

        self._styles, self._list_styles = named("style"), named("list-style", "outline-style")
        self._outline = _List(next(iter(named("outline-style")), None), 0, {})
        self._continued = defaultdict[str | None, dict[int, int]](dict)  # by a list's id, and by its style
        self._asides = asides
        self.notes: list[str] = []

    def _look(self, element: Element, around: Look) -> Look:
        given: dict[str, str] = {}
        name = attribute(element, "style-name")
        for _ in range(MAX_STYLE_DEPTH):
            if (style := self._styles.get(name)) is None:
                break
            for each in style.iterfind("{*}text-properties"):
                given = {key.rpartition("}")[2]: value for key, value in each.attrib.items()} | given
            name = attribute(style, "parent-style-name")
        look, line = around, given.get("text-line-through-style")
        if line:
            look = look._replace(struck=line != "none")
        if "none" in (given.get("display"), attribute(element, "display")) and tag_of(element) != "chapter":
            look = look._replace(hidden=True)
        if position := given.get("text-position"):
            lowered = position.startswith(("sub", "-"))
            look = look._replace(shift="lowered" if lowered else None if position[0] == "0" else "raised")
        return look

    def inside(self, element: Element, look: Look, within: _List | None = None) -> str:
        pieces = [element.text or ""]
        for child in element:
            pieces += [self._text(child, look, within), child.tail or ""]
        in_a_line = tag_of(element) not in (
            "text",
            "section",
            "table-cell",
            "list-item",
            "note-body",
            "frame",
        )
        pieces[::2] = (self._asides.shown(each.replace("\xad", ""), look) * in_a_line for each in pieces[::2])
        return "".join(pieces)

    def _text(self, element: Element, around: Look, within: _List | None) -> str:
        match tag := tag_of(element):
            case _ if tag in _UNSEEN:
                if len(element) and tag == "tracked-changes":
                    self._asides.notice(TRACKED)
                return ""
            case "list":
                return "".join(self._items(element, around, within))
            case "table":
                return "".join(self._rows(element, around)) + "\n\n"
            case "note":
                mark = raised(element.findtext("{*}note-citation") or "*")
                body = "".join(self.inside(each, around) for each in element.iterfind("{*}note-body"))
                self.notes.append(f"{mark} {body.lstrip()}")
                return mark
            case "annotation":
                said = "\n".join(self.inside(each, Look()) for each in element.iterfind(".//{*}p"))
                self._asides.comments.append(Comment(element.findtext("{*}creator"), said))
                return ""
        look = self._look(element, around._replace(hidden=True) if tag == "hidden-text" else around)
        text = _SIGNS.get(tag, "") + self.inside(element, look, within)
        if tag == "h" and text.strip():
            numbered = within is None and attribute(element, "is-list-header") != "true"
            outline = self._outline._replace(depth=_count(element, "outline-level"))
            text = " ".join(filter(None, ["#", self._label(outline, element) if numbered else "", text]))
        return text + "\n\n" * (tag in ("p", "h"))

    def _items(self, element: Element, look: Look, outer: _List | None) -> Iterator[str]:
        style = attribute(element, "style-name") or (outer.style if outer else None)
        if outer:
            own = _List(style, outer.depth + 1, outer.counts)
        else:
            earlier = attribute(element, "continue-list") or (
                style if attribute(element, "continue-numbering") == "true" else None
            )
            own = _List(style, 1, self._continued[earlier] if earlier else {})
            self._continued.update(dict.fromkeys((style, attribute(element, "id")), own.counts))
        for item in element:
            numbered = tag_of(item) == "list-item" and len(item) and tag_of(item[0]) != "list"
            label = self._label(own, item) if numbered else ""
            text = self.inside(item, look, own)
            mark = "# " * text.startswith("# ")
            yield f"{mark}{label} {text.removeprefix(mark)}" if label else text

    def _label(self, within: _List, item: Element) -> str:
        levels = {_count(each, "level"): each for each in self._list_styles.get(within.style, ())}
        depth, counts = within.depth, within.counts
        if (level := levels.get(depth)) is None:
            return ""
        for above in range(1, depth):
            counts.setdefault(above, _count(levels.get(above), "start-value"))
        following = counts[depth] + 1 if depth in counts else _count(level, "start-value")
        counts[depth] = _count(item, "start-value", following)
        for deeper in [each for each in counts if each > depth]:
            del counts[deeper]
        if tag_of(level) in ("list-level-style-bullet", "list-level-style-image"):
            return "-"
        shown = range(max(1, depth - _count(level, "display-levels") + 1), depth + 1)
        number = ".".join(filter(None, (written(counts[each], _form(levels.get(each))) for each in shown)))
        return (
            number and f"{attribute(level, 'num-prefix') or ''}{number}{attribute(level, 'num-suffix') or ''}"
        )

    def _rows(self, table: Element, look: Look) -> Iterator[str]:
        """A cell that spans rows speaks for each of them."""
        spanning: dict[int, tuple[int, str]] = {}  # column → the last row, and the text
        rows = [row for each in table for row in ([each] if tag_of(each) == "table-row" else each)]
        for number, row in enumerate(rows):
            cells: list[str] = []
            for cell in row:
                last, text = spanning.get(len(cells), (-1, ""))
                if tag_of(cell) == "table-cell":
                    text = self.inside(cell, look)
                    last = number + _count(cell, "number-rows-spanned") - 1
                    spanning[len(cells)] = (last, text)
                cells += [text * (last >= number)] * min(_count(cell, "number-columns-repeated"), MAX_COLUMNS)
            if any(map(str.strip, cells)):
                yield table_row(cells)


def odt(source: Source) -> Findings:
    yield Format("ODT")
    with ZipFile(source.path) as package:
        require_bounded(
            [each for each in package.infolist() if each.filename.endswith(".xml")], MAX_WHOLE_BYTES
        )
        names, asides, modified = package.namelist(), Asides(), None
        if "META-INF/manifest.xml" in names and b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise Invalid("it has a password; save a copy without one")
        parts = [fromstring(package.read(each)) for each in ("styles.xml", "content.xml") if each in names]
        if not parts or (body := parts[-1].find("{*}body/{*}text")) is None:
            raise Invalid("it is an archive, but holds no OpenDocument text")
        reader = _Text(parts, asides)
        text = reader.inside(body, Look())
        margins = (reader.inside(each, Look()) for each in parts[0].iterfind(".//{*}master-page/*"))
        text = tidy("".join([text, *reader.notes, *dict.fromkeys(margins)]))
        with suppress(KeyError, ValueError):
            modified = datetime.fromisoformat(
                fromstring(package.read("meta.xml")).findtext(".//{*}date") or ""
            )
        yield from with_pictures(source, package, text, asides, modified)
