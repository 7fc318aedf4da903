"""The text layer of a PDF, page by page."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import accumulate

import pdfplumber
from pdfminer.pdfdocument import PDFPasswordIncorrect
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from aura.errors import Invalid
from aura.files.documents import document
from aura.files.findings import Findings, Format, ReadFailure, ReadProgress, Source
from aura.files.pdf_layout import page_text

# A scanner's stamp or a page number is no text layer.
_FEWEST_LETTERS_BESIDE_A_PICTURE = 25
_UNMAPPED = re.compile(r"\(cid:[0-9]+\)")
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd■]")


def _is_unreadable(page: Page, text: str) -> bool:
    letters = sum(map(str.isalnum, text))
    if len(_NO_CHARACTER.findall(text)) > letters:
        return True
    return letters < _FEWEST_LETTERS_BESIDE_A_PICTURE and len(page.images) > 0


def _written(stamp: object) -> datetime | None:
    for form in ("D:%Y%m%d%H%M%S%z", "D:%Y%m%d%H%M%S"):
        with suppress(ValueError):
            return datetime.strptime(str(stamp).replace("Z00'00", "Z").replace("'", ""), form)  # noqa: DTZ007
    return None


def pdf(source: Source) -> Findings:
    source.require_modest()
    yield Format("PDF")
    try:
        opened = pdfplumber.open(source.path)
    except PdfminerException as error:
        if isinstance(error.args[0], PDFPasswordIncorrect):
            raise Invalid("it has a password; save a copy without one") from None
        raise
    with opened:
        texts, scanned = [], []
        for number, page in enumerate(opened.pages, 1):
            text = _UNMAPPED.sub("\ufffd", page_text(page)).strip()
            if _is_unreadable(page, text):
                scanned.append(number)
                text = ""
            texts.append(text and f"{text}\n\n")
            page.close()
            yield ReadProgress(number / len(opened.pages))
        written = _written(opened.metadata.get("ModDate") or opened.metadata.get("CreationDate"))
    if not any(texts):
        raise Invalid("needs OCR: it has no text layer. Recognise it first, for example with OCRmyPDF")
    yield from document(source, "".join(texts), written, [0, *accumulate(map(len, texts))][:-1])
    if scanned:
        listed = ", ".join(map(str, scanned[:20])) + "…" * (len(scanned) > 20)
        yield ReadFailure(
            source.at(page=scanned[0]), f"needs OCR: no text layer on page {listed}; the rest was read"
        )
