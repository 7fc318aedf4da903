"""Word files: a DOCX's parts, and a DOC by way of LibreOffice."""

import io
import posixpath
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from email import message_from_bytes
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring

from aura.domain.files import MAX_DEPTH, MAX_WHOLE_BYTES
from aura.errors import Invalid
from aura.files.archives import require_bounded
from aura.files.encodings import declared_charset, decoded
from aura.files.findings import Findings, Format, Source
from aura.files.formatting import Asides, Comment, tidy
from aura.files.markup import read_page
from aura.files.pictures import with_pictures
from aura.files.rtf import rtf_text
from aura.files.word_numbering import Numbering
from aura.files.word_styles import Styles, attribute, children_by
from aura.files.word_text import WordText

CONVERSION_SECONDS = 300

_BODY = re.compile(r"word/document\d*\.xml")
_MARGINS = re.compile(r"word/(footnotes|endnotes|header\d*|footer\d*)\.xml")


def _part(package: ZipFile, name: str) -> Element | None:
    return fromstring(package.read(name)) if name in package.namelist() else None


def _text(package: ZipFile, asides: Asides, depth: int = 0) -> str:
    names = [each for form in (_BODY, _MARGINS) for each in package.namelist() if form.fullmatch(each)]
    if not names:
        raise Invalid("it is an archive, but holds no Word document")
    if depth > MAX_DEPTH:
        raise Invalid(f"it holds documents over {MAX_DEPTH} deep; open it in Word and save it")
    require_bounded([each for each in package.infolist() if "/media/" not in each.filename], MAX_WHOLE_BYTES)
    styles = Styles(_part(package, "word/styles.xml"))
    links = children_by(_part(package, names[0].replace("/", "/_rels/") + ".rels"), "Relationship", "Id")
    numbering = Numbering(_part(package, "word/numbering.xml"), styles)
    reader = WordText(styles, numbering, asides, partial(_embedded, package, links, asides, depth))
    texts = dict.fromkeys(reader.of(fromstring(package.read(name))) for name in names)
    for key, comment in children_by(_part(package, "word/comments.xml"), "comment", "id").items():
        if said := tidy(reader.of(comment)):
            asides.comments.append(Comment(attribute(comment, "author"), said, reader.commented[key]))
    return tidy("".join(texts))


def _embedded(
    package: ZipFile, links: dict[str | None, Element], asides: Asides, depth: int, key: str
) -> str:
    """A file that Word shows in place (an altChunk). Each is read once."""
    name = posixpath.normpath(posixpath.join("word", attribute(links.pop(key, None), "Target") or "")).lstrip(
        "/"
    )
    if name not in package.namelist():
        asides.notice("a file that it should show in place is missing from it")
        return ""
    data, charset = package.read(name), None
    if data.startswith(b"PK"):
        return _text(ZipFile(io.BytesIO(data)), asides, depth + 1)
    if name.endswith(".txt"):
        return decoded(data)
    if name.endswith((".mht", ".mhtml")):
        parts = (each for each in message_from_bytes(data).walk() if each.get_content_maintype() == "text")
        page = next(parts)
        body, charset = page.get_payload(decode=True), page.get_content_charset()
        data = body if isinstance(body, bytes) else b""
    is_rtf = data.startswith(b"{\\rtf")
    text, notices = rtf_text(data) if is_rtf else read_page(decoded(data, charset or declared_charset(data)))
    asides.notice(*notices)
    return text


def _read(source: Source) -> Findings:
    with ZipFile(source.path) as package:
        asides, written = Asides(), None
        text = _text(package, asides)
        with suppress(KeyError, ValueError):
            properties = fromstring(package.read("docProps/core.xml"))
            written = datetime.fromisoformat(properties.findtext("{*}modified") or "")
        yield from with_pictures(source, package, text, asides, written)


def docx(source: Source) -> Findings:
    yield Format("DOCX")
    yield from _read(source)


def doc(source: Source) -> Findings:
    yield Format("DOC")
    source.require_modest()
    if not (converter := shutil.which("soffice") or shutil.which("libreoffice")):
        raise Invalid(".doc files need LibreOffice on the gateway's PATH; install it, or save it as .docx")
    with TemporaryDirectory(dir=source.path.parent) as name:
        folder = Path(name)
        shutil.copyfile(source.path, folder / "file.doc")
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [
            converter,
            profile,
            "--headless",
            "--infilter=MS Word 97",
            "--convert-to",
            "docx",
            "file.doc",
        ]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(command, cwd=folder, capture_output=True, timeout=CONVERSION_SECONDS)
        if not (folder / "file.docx").exists():
            raise Invalid("LibreOffice could not open it: it has a password, or is damaged; save it as .docx")
        yield from _read(replace(source, path=folder / "file.docx"))
