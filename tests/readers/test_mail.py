import json

import pytest

from tests.harness.documents import letter, zipped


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
