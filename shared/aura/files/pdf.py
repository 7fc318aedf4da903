"""A PDF, page by page: its text layer, and OCR for what is only a picture."""

import math
import re
from contextlib import closing, suppress
from datetime import datetime

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from aura.errors import Invalid, Unavailable
from aura.files import ocr
from aura.files.findings import Findings, Format, ReadProgress, Source
from aura.files.formatting import Asides
from aura.files.page_words import Box
from aura.files.pages import PageReading, paged_document
from aura.files.pdf_annotations import Overlay, overlay_of
from aura.files.pdf_objects import UNKNOWN, Drawing, Glyph, drawing_of
from aura.files.pdf_text import text_of, visible

FEWEST_LETTERS = 25  # a scanner's stamp or a page number is no text layer
LARGE_PICTURE_SHARE = 0.12  # of the page
LETTERS_OVER_A_BACKGROUND = 400  # a picture with more text over it is a letterhead
UNKNOWN_SHARE = 0.2  # of the letters
_NO_LETTER = re.compile(f"[{UNKNOWN}\ue000-\uefff■]")


def _written(stamp: object) -> datetime | None:
    for form in ("D:%Y%m%d%H%M%S%z", "D:%Y%m%d%H%M%S"):
        with suppress(ValueError):
            return datetime.strptime(str(stamp).replace("Z00'00", "Z").replace("'", ""), form)  # noqa: DTZ007
    return None


def _recognised(source: Source, page: PdfPage, asides: Asides, part: Box | None = None) -> PageReading:
    whole = Box(*page.get_bbox())
    scale = min(ocr.DPI / 72, math.sqrt(ocr.MAX_PIXELS / max(whole.area, 1)))
    bitmap = page.render(scale=scale, grayscale=True)
    picture = bitmap.to_pil()
    if part:
        picture = picture.crop(Box.around(bitmap.get_posconv(page).to_bitmap(*each) for each in part.corners))
    try:
        return ocr.recognised(picture, source.tesseract(), asides)
    except Unavailable as error:
        return PageReading("", fault=f"needs OCR: {error.detail}")


def _unread_pictures(drawing: Drawing, glyphs: list[Glyph], page: Box) -> Box | None:
    """The part of the page that large pictures take, unless its text is already known."""
    pictures = [each for each in drawing.pictures if each.area > 0.02 * page.area]
    if sum(each.area for each in pictures) < LARGE_PICTURE_SHARE * page.area:
        return None
    left, low, right, high = Box.around(corner for each in pictures for corner in each.corners)
    part = Box(max(left, page.left), max(low, page.top), min(right, page.right), min(high, page.bottom))
    over = [each for each in glyphs if part.holds(*each.origin)]
    known = (
        len(over) > LETTERS_OVER_A_BACKGROUND or sum(each.font.invisible for each in over) >= FEWEST_LETTERS
    )
    return None if known or part.left >= part.right or part.top >= part.bottom else part


def _page(source: Source, page: PdfPage, asides: Asides) -> PageReading:
    drawing, overlay, whole = drawing_of(page), overlay_of(page, asides), Box(*page.get_bbox())
    glyphs = visible(page, drawing, overlay, asides)
    text = text_of(glyphs, drawing.rules, overlay, asides)
    unknown, by_scanner = len(_NO_LETTER.findall(text)), any(each.font.invisible for each in glyphs)
    if unknown > UNKNOWN_SHARE * len(glyphs):
        found = _recognised(source, page, asides)
        return (
            found
            if found.text or found.fault
            else PageReading("", fault="its font does not say which letters it draws")
        )
    doubt = f"{unknown} of its characters are unknown, and show as {UNKNOWN}" if unknown else None
    layer = PageReading(text, by_scanner, doubt)
    part = _unread_pictures(drawing, glyphs, whole)
    if not part and not (
        len(glyphs) < FEWEST_LETTERS and (drawing.pictures or drawing.curves > FEWEST_LETTERS)
    ):
        return layer
    found = _recognised(source, page, asides, part)
    outside = [each for each in glyphs if part and not part.holds(*each.origin)]
    if found.fault or len("".join(found.text.split())) < 1.2 * (len(glyphs) - len(outside)) + 5:
        return layer._replace(fault=found.fault, doubt=doubt or (found.doubt if not text else None))
    above = [each for each in outside if part and each.origin[1] >= part.bottom]
    below = [each for each in outside if part and each.origin[1] < part.bottom]
    texts = [text_of(each, drawing.rules, Overlay(), asides) for each in (above, below)]
    return found._replace(text="\n\n".join(filter(None, [texts[0], found.text, texts[1]])))


def pdf(source: Source) -> Findings:
    source.require_modest()
    yield Format("PDF")
    try:
        opened = PdfDocument(source.path)
    except PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise Invalid("it has a password; save a copy without one") from None
        raise Invalid("it is damaged, or is no PDF") from None
    with closing(opened):
        asides, pages = Asides(), []
        if opened.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            raise Invalid("it is a form that only Adobe's reader draws (XFA); print it to a new PDF")
        opened.init_forms()
        for number in range(len(opened)):
            try:
                with closing(opened[number]) as page:
                    pages.append(_page(source, page, asides))
            except PdfiumError:
                pages.append(PageReading("", fault="it is damaged"))
            yield ReadProgress((number + 1) / len(opened))
        if attached := opened.count_attachments():
            asides.notice(f"the files attached to it ({attached}) were not read; save them, and import those")
        written = _written(opened.get_metadata_value("ModDate") or opened.get_metadata_value("CreationDate"))
    yield from paged_document(source, pages, asides, written)
