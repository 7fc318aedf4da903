import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from aura.files.formatting import HIDDEN
from tests.harness.documents import pdf


def drawn(*texts, then=None):
    """Each text is (x, y from the top, words)."""
    canvas = Canvas(file := io.BytesIO())
    for x, y, text in texts:
        canvas.drawString(x, 800 - y, text)
    if then:
        then(canvas)
    canvas.save()
    return file.getvalue()


def test_a_forms_values_stand_beside_their_labels(read):
    def fields(canvas):
        canvas.acroForm.textfield(name="rent", value="2450 EUR", x=112, y=793, height=20)
        canvas.acroForm.checkbox(name="paid", checked=True, x=108, y=753, size=20)

    found = read("a.pdf", drawn((72, 0, "Rent:"), (72, 40, "Paid:"), then=fields))
    assert [line.replace("| ", "") for line in found.texts[0].split("\n") if line] == [
        "Rent: 2450 EUR",
        "Paid: ☒",
    ]


def test_a_broken_word_is_mended_and_a_hyphenated_one_stays(read):
    found = read("a.pdf", pdf("The secu-\nrity deposit is twenty-\nfive thousand."))
    assert found.texts == ["The security deposit is twenty-five thousand."]


def test_a_table_drawn_column_by_column_is_read_row_by_row(read):
    cells = [
        (72, 0, "Item"),
        (72, 14, "Keys"),
        (72, 28, "Cards"),
        (200, 0, "Paid"),
        (300, 28, "850"),
        (300, 14, "12"),
    ]
    assert read("a.pdf", drawn(*cells)).texts == ["Item | Paid\nKeys | 12\nCards | 850"]


@pytest.mark.parametrize("gap", [7, 40])
def test_two_figures_that_stand_apart_are_not_one(read, gap):
    assert read("a.pdf", drawn((72, 0, "Keys 12"), (115.4 + gap, 0, "850 EUR"))).texts == [
        "Keys 12 | 850 EUR"
    ]


def test_two_columns_of_prose_are_read_one_after_the_other(read):
    left = ["The tenant pays the rent on", "the first day of each month."]
    right = ["The landlord mends the roof and", "keeps the lift in good order."]
    lines = [(x, 14 * n, text) for x, column in ((50, left), (320, right)) for n, text in enumerate(column)]
    assert read("a.pdf", drawn(*lines)).texts[0].split() == " ".join(left + right).split()


def test_rows_between_ruled_columns_stay_rows(read):
    cells = [
        (55, 0, "Item"),
        (205, 0, "Sum"),
        (55, 20, "Keys"),
        (205, 20, "12"),
        (55, 34, "Cards"),
        (205, 34, "850"),
    ]
    found = read("a.pdf", drawn(*cells, then=lambda canvas: canvas.grid([50, 200, 300], [815, 795, 750])))
    assert found.texts == ["Item | Sum\nKeys | 12\nCards | 850"]


def test_text_that_was_painted_over_is_no_evidence(read):
    def corrected(canvas):
        canvas.setFillGray(1)
        canvas.rect(110, 795, 60, 18, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(112, 800, "950")

    found = read("a.pdf", drawn((72, 0, "Rent is 900"), then=corrected))
    assert (found.texts, found.notices) == (["Rent is 950"], [HIDDEN])


def test_white_text_on_a_dark_band_and_underlined_text_are_read(read):
    def heading(canvas):
        canvas.line(72, 798, 130, 798)
        canvas.rect(60, 815, 200, 20, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(72, 820, "Terms")

    found = read("a.pdf", drawn((72, 0, "Rent is 900"), then=heading))
    assert (found.texts, found.notices) == (["Terms\nRent is 900"], [])


def test_bold_made_by_printing_twice_is_read_once(read):
    assert read("a.pdf", drawn((72, 0, "Rent 900"), (72.3, 0, "Rent 900"))).texts == ["Rent 900"]


def test_russian_in_a_font_that_claims_to_be_western_is_restored(read):
    text = "Арендная плата составляет 185 000 рублей"
    assert read("a.pdf", pdf(text.encode("cp1251").decode("cp1252"))).texts == [text]


def test_a_sticky_note_is_kept_apart(read):
    found = read("a.pdf", drawn((72, 0, "Rent 900"), then=lambda canvas: canvas.textAnnotation("Too low")))
    assert found.texts == ["Rent 900", "Comment: Too low"]
