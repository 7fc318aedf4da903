"""The text layer of a PDF, page by page."""

import re
from contextlib import suppress
from itertools import accumulate

from pypdf import PageObject, PdfReader

from aura.errors import Invalid
from aura.readers.documents import document
from aura.readers.findings import Findings, Format, Progress, Source, Unread

# A scanner's stamp or a page number is no text layer.
_FEWEST_LETTERS_BESIDE_A_PICTURE = 25
_WRAPPED = re.compile(r"(?<=[^\s.!?:;]) *\n(?=[a-zа-яё]|\d+(?![\d.)]))")
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd■]")


def _is_unreadable(page: PageObject, text: str) -> bool:
    letters = sum(map(str.isalnum, text))
    if len(_NO_CHARACTER.findall(text)) > letters:
        return True
    return letters < _FEWEST_LETTERS_BESIDE_A_PICTURE and len(page.images) > 0


def pdf(source: Source) -> Findings:
    source.require_modest()
    yield Format("PDF")
    with source.path.open("rb") as file:
        reader = PdfReader(file)
        if reader.is_encrypted and not reader.decrypt(""):
            raise Invalid("it has a password; save a copy without one")
        texts, scanned, written = [], [], None
        for number, page in enumerate(reader.pages, 1):
            text = _WRAPPED.sub(" ", page.extract_text()).strip()
            if _is_unreadable(page, text):
                scanned.append(number)
                text = ""
            texts.append(text and f"{text}\n\n")
            yield Progress(number / len(reader.pages))
        with suppress(ValueError):
            written = reader.metadata and (reader.metadata.modification_date or reader.metadata.creation_date)
    if not any(texts):
        raise Invalid("needs OCR: it has no text layer. Recognise it first, for example with OCRmyPDF")
    yield from document(source, "".join(texts), written or None, [0, *accumulate(map(len, texts))][:-1])
    if scanned:
        listed = ", ".join(map(str, scanned[:20])) + "…" * (len(scanned) > 20)
        yield Unread(
            source.at(page=scanned[0]), f"needs OCR: no text layer on page {listed}; the rest was read"
        )
