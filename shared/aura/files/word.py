"""The text of a DOCX, as it reads with its tracked changes accepted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from aura.domain.files import MAX_COLUMNS, MAX_WHOLE_BYTES
from aura.errors import Invalid
from aura.files.archives import require_bounded
from aura.files.documents import document
from aura.files.findings import FileNotice, Findings, Format, Source
from aura.files.formatting import row_text
from aura.files.word_numbering import Numbering, attribute
from aura.language.outline import MAX_HEADING_CHARACTERS

_BODY = re.compile(r"word/document\d*\.xml")
_MARGINS = re.compile(r"word/(footnotes|endnotes|header\d*|footer\d*)\.xml")
_CHANGES = frozenset({"ins", "del", "moveFrom", "moveTo"})
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr"})
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _texts(element: Element, numbering: Numbering) -> Iterator[str]:
    name = _name(element)
    if name in _UNSEEN:
        return
    if name == "t":
        yield element.text or ""
    elif name == "tr":
        yield row_text(list(_cells(element, numbering))) + "\n"
    elif name == "p":
        yield _paragraph(element, numbering)
    else:
        yield _SIGNS.get(name, "")
        for child in element:
            yield from _texts(child, numbering)
        yield "\n\n" * (name == "tbl")


def _paragraph(element: Element, numbering: Numbering) -> str:
    text = "".join(piece for child in element for piece in _texts(child, numbering))
    if element.find("{*}pPr/{*}rPr/{*}del") is not None:  # it is joined to the next, and takes no number
        return text
    label = numbering.label(element)
    heading = numbering.is_heading(element) and len(text) <= MAX_HEADING_CHARACTERS
    return " ".join(filter(None, ["#" * (heading and bool(text.strip())), label, text])) + "\n\n"


def _cells(row: Element, numbering: Numbering) -> Iterator[str]:
    """A cell that spans columns is followed by empty ones, so that the rest keep their headers."""
    cells = [each for each in row if _name(each) in ("tc", "sdt")]
    for cell in cells:
        text = "".join(_texts(cell, numbering))
        yield re.sub(r"(?m)^# ", "", text)
        if len(cells) > 1:
            yield from [""] * (min(int(attribute(cell.find("{*}tcPr/{*}gridSpan")) or 1), MAX_COLUMNS) - 1)


def docx(source: Source) -> Findings:
    yield Format("DOCX")
    with ZipFile(source.path) as package:
        names = [each for form in (_BODY, _MARGINS) for each in package.namelist() if form.fullmatch(each)]
        if not names:
            raise Invalid("it is an archive, but holds no Word document")
        require_bounded(
            [each for each in package.infolist() if each.filename.endswith(".xml")], MAX_WHOLE_BYTES
        )
        parts, written = [fromstring(package.read(name)) for name in names], None
        named = (f"word/{each}.xml" for each in ("numbering", "styles"))
        numbering = Numbering(
            *(fromstring(package.read(n)) if n in package.namelist() else None for n in named)
        )
        with suppress(KeyError, ValueError):
            properties = fromstring(package.read("docProps/core.xml"))
            written = datetime.fromisoformat(properties.findtext("{*}modified") or "")
    texts = dict.fromkeys("".join(_texts(part, numbering)) for part in parts)
    text = re.sub(r"\n\s*\n", "\n\n", "".join(texts)).strip()
    if any(_name(each) in _CHANGES for part in parts for each in part.iter()):
        yield FileNotice(
            source.where, "it holds unaccepted tracked changes, and was read as if they were accepted"
        )
        yield from document(source, text, written, unaccepted_changes=True)
    else:
        yield from document(source, text, written)
