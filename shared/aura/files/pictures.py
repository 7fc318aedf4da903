"""Scans and photos of documents, alone or pasted into a text file."""

import shutil
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import ZipFile

from aura.domain.files import MAX_WHOLE_BYTES
from aura.errors import Invalid, Unavailable
from aura.files.archives import require_bounded
from aura.files.documents import document
from aura.files.findings import FileNotice, Findings, Format, ReadProgress, Source
from aura.files.formatting import Asides
from aura.files.kinds import PICTURES, suffix_of
from aura.files.pages import PageReading, paged_document

MAX_PICTURE_PIXELS = 120_000_000
SMALLEST_SIDE_PIXELS = 40
SCAN_FROM_BYTES = 20_000  # a smaller picture in a document is a logo or a signature
FEWEST_LETTERS = 200  # a document with fewer is only a wrapper for its pictures


def picture(source: Source) -> Findings:
    from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

    from aura.files import ocr

    yield Format("a picture")
    source.require_modest()
    asides, pages = Asides(), list[PageReading]()
    try:
        opened = Image.open(source.path, formats=("JPEG", "PNG", "TIFF", "BMP", "WEBP"))
    except UnidentifiedImageError:
        raise Invalid("it is damaged, or is no picture") from None
    with opened:
        for frame in ImageSequence.Iterator(opened) if opened.format == "TIFF" else [opened]:
            if frame.width * frame.height > MAX_PICTURE_PIXELS:
                raise Invalid(f"it has over {MAX_PICTURE_PIXELS // 10**6} megapixels; make it smaller")
            if min(frame.size) >= SMALLEST_SIDE_PIXELS:
                try:
                    pages.append(ocr.recognised(ImageOps.exif_transpose(frame), source.tesseract(), asides))
                except Unavailable as error:
                    raise Invalid(f"needs OCR: {error.detail}") from None
            yield ReadProgress(len(pages) / getattr(opened, "n_frames", 1))
    if any(page.text for page in pages):
        yield from paged_document(source, pages, asides, None)
    else:
        yield FileNotice(source.where, "skipped: OCR found no text that it can read in this picture")


def with_pictures(
    source: Source, package: ZipFile, text: str, asides: Asides, written: datetime | None
) -> Findings:
    """A DOCX or an ODT, and then the scans that it is made of."""
    scans = [
        each
        for each in package.infolist()
        if suffix_of(each.filename) in PICTURES
        and each.file_size >= SCAN_FROM_BYTES
        and "thumbnail" not in each.filename.lower()
    ]
    if scans and len(text) >= FEWEST_LETTERS:
        asides.notice(f"its pictures ({len(scans)}) were not read; if one is a scan, import it as a file")
        scans = []
    if text or not scans:
        yield from document(source, text, asides, written)
    for member in scans:
        require_bounded([member], MAX_WHOLE_BYTES)
        with NamedTemporaryFile(dir=source.path.parent) as copy, package.open(member) as packed:
            shutil.copyfileobj(packed, copy)
            copy.flush()
            yield source.inner(Path(copy.name), member.filename)
