"""A document made of pages, some of which were recognised, doubted or not read."""

from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import NamedTuple

from aura.files.documents import document
from aura.files.findings import FileNotice, Findings, ReadFailure, Source
from aura.files.formatting import Asides

MOST_PAGES_NAMED = 20


class PageReading(NamedTuple):
    text: str
    by_ocr: bool = False
    doubt: str | None = None
    fault: str | None = None


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:MOST_PAGES_NAMED])) + "…" * (len(numbers) > MOST_PAGES_NAMED)


def paged_document(
    source: Source, pages: Sequence[PageReading], asides: Asides, written: datetime | None
) -> Findings:
    numbered = list(enumerate(pages, 1))
    recognised = [number for number, page in numbered if page.by_ocr and page.text]
    if recognised:
        asides.notice(f"page {_listed(recognised)}: read by OCR, so check its figures against the original")
    yield from (FileNotice(source.at(page=number), page.doubt) for number, page in numbered if page.doubt)
    faults = dict.fromkeys(page.fault for page in pages if page.fault)
    for fault in faults:
        unread = [number for number, page in numbered if page.fault == fault]
        yield ReadFailure(source.at(page=unread[0]), f"page {_listed(unread)} was not read: {fault}")
    texts = [page.text and f"{page.text.strip()}\n\n" for page in pages]
    if any(texts) or not faults:
        starts = [0, *accumulate(map(len, texts))][:-1]
        yield from document(source, "".join(texts), asides, written, starts, recognised)
