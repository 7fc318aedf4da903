import io

import docx
import pypdfium2
import pytest
from PIL import Image, ImageDraw

from aura.errors import Unavailable
from tests.harness.documents import pdf
from tests.harness.scans import printed, scanned

LEASE = "The rent is 2,450 EUR from 1 February 2026.\nАрендная плата составляет 185 000 рублей с 01.03.2026."


@pytest.fixture(scope="module")
def page():
    return next(printed(LEASE))[0].crop((0, 0, 1654, 400))


def joined(*files):
    whole = pypdfium2.PdfDocument.new()
    for each in files:
        whole.import_pages(pypdfium2.PdfDocument(each))
    whole.save(file := io.BytesIO())
    return file.getvalue()


def test_a_scanned_page_among_typed_ones_is_read_and_marked(read, page):
    found = read("a.pdf", joined(pdf("The lease is made today."), scanned(page)))
    assert found.texts == [f"The lease is made today.\n\n{LEASE}"]
    assert found.items[0].where["ocr_pages"] == [2] and "page 2: read by OCR" in found.notices[-1]


def test_a_photo_on_its_side_is_read(read, page):
    assert read("a.jpg", scanned(page.rotate(90, expand=True), form="JPEG")).texts[0].split() == LEASE.split()


def test_a_scan_pasted_into_word_is_read(read, page):
    document = docx.Document()
    document.add_picture(io.BytesIO(scanned(page, form="JPEG")))
    document.save(file := io.BytesIO())
    assert read("a.docx", file.getvalue()).texts == [LEASE]


def test_a_scanned_tables_cells_keep_their_columns(read):
    rows = [["Tenant", "Paid", "Owed"], ["Marlow", "850", ""], ["Orchid", "", "2400"]]
    table = Image.new("L", (1300, 400), 255)
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            for cell, _ in printed(text):
                table.paste(cell.crop((140, 140, 500, 200)), (60 + 400 * x, 60 + 80 * y))
            ImageDraw.Draw(table).rectangle(
                (50 + 400 * x, 50 + 80 * y, 450 + 400 * x, 130 + 80 * y), outline=0, width=2
            )
    assert read("a.png", scanned(table, form="PNG")).texts == [
        "Tenant | Paid | Owed\nMarlow | 850 | \nOrchid |  | 2400"
    ]


def test_a_blurred_page_is_flagged(read, page):
    assert any("low confidence" in each for each in read("a.pdf", scanned(page, blur=3)).notices)


def test_a_picture_with_no_text_is_skipped_with_a_word(read):
    found = read("a.png", scanned(Image.new("L", (300, 300), 200), form="PNG"))
    assert (found.items, found.failed) == ([], []) and "no text" in found.notices[0]


def test_without_tesseract_the_typed_pages_are_read_and_the_rest_is_named(read, page):
    def missing():
        raise Unavailable("no network")

    found = read("a.pdf", joined(pdf("The lease is made today."), scanned(page)), tesseract=missing)
    assert found.texts == ["The lease is made today."]
    assert found.failed[0].cause == "page 2 was not read: needs OCR: no network"
