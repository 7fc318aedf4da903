import io

import docx
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFont

from aura.errors import Unavailable
from aura.files.scan_cleaning import without_dust
from tests.harness.documents import pdf
from tests.harness.scans import printed, scanned

SANS = "LiberationSans-Regular.ttf"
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


def test_a_damaged_picture_fails_with_its_cause(read):
    assert read("scan.jpg", "no picture").failed[0].cause == "it is damaged, or is no picture"


@pytest.mark.parametrize(("headline", "pixels"), [("TOTAL DUE 4,500 EUR", 110), ("ДОГОВОР АРЕНДЫ № 41", 72)])
def test_a_headline_in_large_type_is_read_whole(read, headline, pixels):
    draw = ImageDraw.Draw(sheet := Image.new("L", (1654, 500), 255))
    draw.text((200, 60), headline, font=ImageFont.truetype(SANS, pixels), fill=0)
    for month in range(6):
        clause = f"The tenant pays the rent for month {month} in advance."
        draw.text((150, 220 + 36 * month), clause, font=ImageFont.truetype(SANS, 22), fill=0)
    assert read("a.pdf", scanned(sheet)).texts[0].startswith(f"# {headline}\n")


def test_cleaning_takes_dust_away_and_leaves_grey_type_whole():
    draw = ImageDraw.Draw(sheet := Image.new("L", (900, 300), 255))
    draw.text((50, 50), "Fee 10 000", font=ImageFont.truetype(SANS, 36), fill=160)
    clean = sheet.copy()
    sheet.paste(0, (700, 200, 703, 203))
    assert without_dust(sheet).tobytes() == clean.tobytes()
