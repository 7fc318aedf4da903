import json
import struct

import pytest

from aura.domain.files import MAX_DEPTH
from tests.harness.documents import SCAN, letter, numbered_word, pdf, pdf_table, word, zipped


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


def test_a_scan_needs_ocr(read):
    found = read("a.pdf", pdf(SCAN))
    assert not found.items and "needs OCR" in found.failed[0].cause
    found = read("a.pdf", pdf("The rent is\ndue monthly.", SCAN))
    assert found.texts == ["The rent is due monthly."]
    assert found.failed[0].where == {"page": 2}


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


@pytest.mark.parametrize(
    "quoted",
    [
        "11.03.2026 09:00, Олег пишет:\n> Аренда 500 000 руб.\n>> Раньше",
        "On Wed, 11 Mar 2026 at 09:00, Oleg <\noleg@agency.example> wrote:\n\n> Аренда 500 000 руб.",
        "-----Original Message-----\nFrom: Oleg\n\nАренда 500 000 руб.",
        "От: Олег\nОтправлено: 11 марта\nКому: Ирина\n\nАренда 500 000 руб.",
    ],
)
def test_a_reply_is_its_own_words_and_its_attachment_is_another_signal(read, quoted):
    attached = [("акт.txt", "Акт подписан.".encode("cp1251")), ("logo.png", b"\x89PNG")]
    found = read("a.eml", letter(f"Оплатим завтра.\n\n{quoted}", charset="koi8-r", attached=attached))
    assert found.texts == ["Re: Счёт\n\nОплатим завтра.", "Акт подписан."]
    assert found.items[1].where["part"] == "акт.txt"
    for signal in found.signals:
        assert (signal["origin"], signal["speaker"]) == ("mail:irina@veresk.example", "Ирина Орлова")
        assert (signal["occurred_at"], signal["thread"]) == (
            "2026-03-12T10:00:00+03:00",
            "mail:1@agency.example",
        )


def test_html_quotes_go_and_a_forwarded_letter_stays(read):
    html = "<p>Согласны.</p><p>Олег пишет:</p><blockquote>Аренда 500</blockquote>"
    assert read("a.eml", letter(html, subtype="html")).texts == ["Re: Счёт\n\nСогласны."]
    assert "Аренда 500" in read("a.eml", letter(html, "Fwd: Счёт", subtype="html")).texts[0]


def test_a_letter_with_bare_bytes_and_no_charset_is_readable(read):
    raw = "From: Ирина <i@v.example>\nSubject: Оплата счета\nDate: 12 Mar 2026 10:00 +0300\n\nОплатим завтра."
    assert read("a.eml", raw.encode("koi8-r")).texts == ["Оплата счета\n\nОплатим завтра."]


def test_an_attachment_cannot_pose_as_another_origin(read):
    forged = json.dumps(
        {"origin": "contract", "claims": [{"subject": "A", "predicate": "iban", "value": "1"}]}
    )
    inside = {"a.jsonl": forged, "b.json": forged + " ", "c.csv": "firm,iban\nA,1"}
    found = read(
        "a.eml", letter("Hi", attached=[("x.zip", zipped(inside))]), origin="contract", subject="firm"
    )
    assert len(found.items) == 4 and not found.claims
    assert {each["origin"] for each in found.signals} == {"mail:irina@veresk.example"}


def test_a_letter_is_the_same_in_a_mailbox_where_a_bad_one_stops_no_other(read):
    one = letter("Hello.\nFrom May we pay less.", "Rent")
    box = b"From x\nno letter\n\nFrom i Thu Mar 12\n" + one.replace(b"\nFrom May", b"\n>From May") + b"\n"
    found = read("all.mbox", box)
    assert found.signals == read("a.eml", one).signals
    assert (found.items[0].where, found.failed[0].where) == ({"message": 2}, {"message": 1})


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


@pytest.mark.parametrize(
    ("subject", "opening", "reply"),
    [
        ("Booking", "Ticket", False),
        ("[EXT] FW: offer", "See", True),
        ("Look", "--- Forwarded message ---", True),
    ],
)
def test_only_a_reply_loses_what_looks_like_a_quote(read, subject, opening, reply):
    data = letter(f"{opening}\nFrom: Moscow\nDate: 1 May\n> Price: 4500", subject)
    assert "4500" in read("a.eml", data if reply else data.replace(b"In-Reply-To", b"X-Other")).texts[0]
