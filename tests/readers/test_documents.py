import struct

import pytest

from aura.domain.files import MAX_DEPTH
from tests.harness.documents import numbered_word, pdf_table, word, zipped


def test_a_tracked_change_reads_as_accepted_and_is_flagged(read):
    found = read("a.docx", word(("Оплата в течение ", "30", "10", " дней."), table=[["Этаж", "3"]]))
    assert found.texts == ["Оплата в течение 10 дней.\n\nЭтаж | 3"]
    assert found.signals[0]["metadata"] == {"unaccepted_changes": True}
    assert "unaccepted" in found.notices[0]
    assert read("a.docx", word("Оплата.")).notices == []


def test_words_automatic_numbers_and_headings_are_in_the_text(read):
    made = numbered_word(["Lease"], {"Term": ["Two years."], "Rent": ["900 EUR.", "In advance."]})
    lines = ["# Lease", "1. Term", "1.1. Two years.", "2. Rent", "2.1. 900 EUR.", "2.2. In advance."]
    assert read("a.docx", made).texts == ["\n\n".join(lines)]


@pytest.mark.parametrize("ruled", [False, True])
def test_each_cell_of_a_pdfs_table_keeps_its_column(read, ruled):
    rows = [["Tenant", "Paid", "Owed"], ["Oak 12", "850", ""], ["Elm", "", "2 400"], ["Ash", "1", "2"]]
    assert read("a.pdf", pdf_table(rows, ruled)).texts == ["\n".join(" | ".join(each) for each in rows)]


def test_a_page_keeps_its_headings_numbers_and_rows(read):
    page = (
        "<h2>Rent</h2><ol start=3><li><p>Monthly.<ol type=a><li>By bank.</ol></li><li>In advance.</li></ol>"
        "<table><tr><td><p>Year</p></td><td>Rent</td><td>Fee</td></tr>"
        "<tr><td colspan=2>Total</td><td><p>9</p></td></tr></table>"
    )
    lines = ["# Rent", "3. Monthly.", "(a) By bank.", "4. In advance.", "Year | Rent | Fee", "Total | | 9"]
    assert read("a.html", page).texts == ["\n\n".join(lines)]


def test_a_page_gives_only_what_a_person_sees(read):
    page = "<html><style>p {}</style><p>Счёт &amp; акт</p><script>x()</script>".encode("cp1251")
    assert read("a.html", page).texts == ["Счёт & акт"]


def test_a_long_text_is_several_signals_that_lose_nothing(read):
    lines = [f"line {n} " + "x" * 90 for n in range(25_000)]
    found = read("a.txt", "\n".join(lines))
    assert len(found.items) == 3 and "\n".join(found.texts).split("\n") == lines
    assert found.texts[1].startswith(f"line {found.items[1].where['line'] - 1} ")


def test_an_encoding_is_found_far_into_a_file(read):
    text = "plain words\n" * 20_000 + "Счёт оплачен полностью."
    assert read("a.txt", text.encode("cp1251")).texts == [text]


def test_an_archive_that_is_too_deep_or_too_large_is_refused_by_name(read):
    nested = zipped({"a.txt": "Found."})
    for _ in range(MAX_DEPTH):
        assert read("a.zip", nested).texts == ["Found."]
        nested = zipped({"a.zip": nested})
    assert "deep" in read("a.zip", nested).failed[0].cause
    bomb = bytearray(zipped({"word/document.xml": "x", "b.xml": "x"}))
    for entry in (bomb.index(b"PK\x01\x02"), bomb.rindex(b"PK\x01\x02")):
        struct.pack_into("<I", bomb, entry + 24, 3 * 2**30)
    for name in ("a.zip", "a.xlsx", "a.docx"):
        assert "unpacks to over" in read(name, bytes(bomb)).failed[0].cause


@pytest.mark.parametrize(
    "suffix", ["pdf", "docx", "xlsx", "zip", "json", "jsonl", "csv", "txt", "eml", "mbox", "doc"]
)
@pytest.mark.parametrize("data", [b"", bytes(range(256)) * 9, b"[" * 5000 + b"\x01" * 500])
def test_rubbish_fails_with_a_cause(read, suffix, data):
    found = read(f"a.{suffix}", data)
    assert not found.items and found.failed[0].cause


def test_an_empty_cell_keeps_its_place_and_figures_stay_apart(read):
    assert read("a.docx", word(table=[["A", "", "5"], ["B", "5", ""]])).texts == ["A |  | 5\nB | 5 |"]
    page = "<table><tr><td>A<td><td>5</table><del>18</del><ins>19</ins><dl><dt>Flat<dd>12<dd>500</dl>"
    assert read("a.html", page).texts == ["A |  | 5\n\n19\n\nFlat\n\n12\n\n500"]
    assert read("a.txt", "Арендная плата внесена".encode("cp866")).texts == ["Арендная плата внесена"]
