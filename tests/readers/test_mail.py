import io
import json
from email import message_from_bytes, policy

import pytest
from compressed_rtf import compress
from PIL import Image

from aura.files.formatting import STRUCK
from aura.files.typed_answers import TAKEN, UNTOLD
from tests.harness.documents import letter, zipped
from tests.readers.test_leftovers import compound, item


@pytest.mark.parametrize(
    "quoted",
    [
        "11.03.2026 09:00, Олег пишет:\n> Аренда 500 000 руб.\n>> Раньше",
        "On Wed, 11 Mar 2026 at 09:00, Oleg <\noleg@agency.example> wrote:\n\n> Аренда 500 000 руб.",
        "-----Original Message-----\nFrom: Oleg\n\nАренда 500 000 руб.",
        "-----Original Message-----\n> From: Oleg\n>\n> Аренда 500 000 руб.",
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
    forward = read("a.eml", letter(html, "Fwd: Счёт", subtype="html"))
    assert said(forward) == [("Ирина Орлова", "Fwd: Счёт\n\nСогласны."), ("Олег", "Аренда 500")]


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
    assert "4500" in read("a.eml", data if reply else data.replace(b"In-Reply-To", b"X-Other")).texts[-1]


HEAD = "From: Vera Lunina <vera@agency.example>\nDate: Tue, 10 Mar 2026 10:00:00 +0300\nSubject: Re: Lease\n"
OUTLOOK = (
    "From: Oleg Somov <oleg@t.example>\nSent: Monday, March 9, 2026 6:20 PM\nTo: Vera\nSubject: Lease\n\n"
)
OUTLOOK_HTML = f"<p>{OUTLOOK.replace('<', '&lt;').strip().replace(chr(10), '<br>')}</p>"
ASKED = "> Can the rent be 1,700 EUR?\n\nNo.\n\n> May we sublet?\n\nYes."


def said(found):
    return [(each["speaker"], each["text"]) for each in found.signals]


def typed(body, kind="plain", subject="Re: Lease", charset="utf-8"):
    head = f"{HEAD.replace('Re: Lease', subject)}Content-Type: text/{kind}; charset={charset}\n\n"
    return (head + body).encode(charset)


def both(plain, html):
    message = message_from_bytes(typed(plain), policy=policy.default)
    message.add_alternative(html, subtype="html")
    return message.as_bytes()


def body(found):
    return found.texts[0].partition("\n\n")[2]


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        ("> New rent? \nIt is 1,950 \nEUR.", "", "> New rent?\n\nIt is 1,950 EUR."),
        ("The rent is 1,9 \n50 EUR from  \nApril.", "; delsp=yes", "The rent is 1,950 EUR from April."),
        (
            "We pay \n From May,\n > 5 days late.\n-- \nVera",
            "",
            "We pay From May,\n > 5 days late.\n--\nVera",
        ),
        (">> Is it \n>> 12 \n> 850?\nNo.", "", "> > Is it 12\n> 850?\n\nNo."),
    ],
)
def test_flowed_text_is_joined_as_its_writer_typed_it(read, text, more, expected):
    assert body(read("a.eml", typed(text, f"plain; format=flowed{more}"))) == expected


@pytest.mark.parametrize(
    "data",
    [
        typed(f"On 9 March 2026, Oleg <o@t.example> wrote:\n{ASKED}\n\n> Regards,\n> Oleg"),
        typed(
            '<div class="gmail_quote"><div class="gmail_attr">Le 9 mars, Oleg a écrit :</div>'
            '<blockquote class="gmail_quote">Can the rent be 1,700 EUR?</blockquote><div>No.</div>'
            "<blockquote>May we sublet?</blockquote>Yes.<blockquote>Oleg</blockquote></div>",
            "html",
        ),
    ],
)
def test_each_answer_stays_with_its_question(read, data):
    assert body(read("a.eml", data)) == ASKED


def test_a_signature_under_the_quoted_chain_answers_nothing(read):
    found = read("a.eml", typed("We pay today.\n\nOleg wrote:\n> Is it 1,700?\n\n-- \nVera"))
    assert (body(found), found.notices) == ("We pay today.\n\n--\nVera", [])
    assert (
        body(read("a.eml", typed("We pay.\nVera\n\n> Is it 1,700?\n\nScanned.")))
        == "We pay.\nVera\n\nScanned."
    )


@pytest.mark.parametrize("around", [OUTLOOK_HTML + "{}", "<blockquote type=cite>{}</blockquote>"])
def test_answers_in_colour_inside_the_quoted_letter_are_kept(read, around):
    quoted = around.format(
        '<p>Can the rent be 1,700 EUR? <span style="color:#FF0000">No.</span></p><p>May we sublet?</p>'
        '<p><font color="red">Yes.</font></p><p>Regards,</p><p style="color:red">Oleg</p>'
    )
    plain = f"My answers are in red.\n\n{OUTLOOK}Can the rent be 1,700 EUR? No.\nMay we sublet?\nYes."
    found = read("a.eml", both(plain, f"<p>My answers are in red.</p>{quoted}"))
    assert (body(found), found.notices) == (f"My answers are in red.\n\n{ASKED}", [TAKEN])
    found = read("a.eml", typed(f"<p>Noted.</p>{quoted}", "html"))
    assert (body(found), found.notices) == ("Noted.", [UNTOLD])


def test_answers_between_quotes_under_an_outlook_heading_get_a_notice(read):
    found = read("a.eml", typed(f"Hi.\n\n{OUTLOOK}> Is it 1,700?\nIt is 1,950."))
    assert (body(found), found.notices) == ("Hi.", [UNTOLD])


def test_tagged_answers_are_kept_and_unmarked_ones_get_a_notice(read):
    found = read("a.eml", typed(f"Hi.\n\n{OUTLOOK}Is it 1,700?\n[VL] No, 1,950.\nWe have 3 keys."))
    assert body(found) == "Hi.\n\n> Is it 1,700?\n\n[VL] No, 1,950."
    found = read("a.eml", typed(f"Ответы ниже.\n\n{OUTLOOK}Аренда 1700?\nБудет 1950."))
    assert (body(found), found.notices) == ("Ответы ниже.", [UNTOLD])
    found = read("a.eml", typed(f"We pay today.\n\n{OUTLOOK}Vera: is it 1,700?\nOleg"))
    assert (body(found), found.notices) == ("We pay today.", [])


@pytest.mark.parametrize(
    ("plain", "html", "expected"),
    [
        ("Open this letter in HTML.", "<p>The rent is 1,950 EUR.</p>", "The rent is 1,950 EUR."),
        ("Rent 150 000 135 000", "Rent <s>150 000</s> 135 000", "Rent 135 000"),
        (
            "You may sublet. Pay.",
            '<p><span style="text-decoration:line-through">You may sublet.</span> Pay.',
            "Pay.",
        ),
        ("EUR 45001", "EUR 4500<sup>1</sup>", "EUR 4500¹"),
        ("Flat Rent\n12 850", "<table><tr><td>Flat<td>Rent</tr><tr><td>12</td><td>850</table>", "12 | 850"),
        (
            "*Rent*\nis 900 <https://a.example/7>",
            "<h1>Rent</h1>is <a>900</a>",
            "*Rent*\nis 900 <https://a.example/7>",
        ),
    ],
)
def test_the_plain_part_is_read_unless_it_misleads(read, plain, html, expected):
    found = read("a.eml", both(plain, html))
    assert body(found).endswith(expected) and "150 000" not in body(found) and "sublet" not in body(found)
    assert (STRUCK in found.notices) == ("<s>" in html or "line-through" in html)


def test_a_date_with_no_zone_of_its_own_is_utc(read):
    found = read("a.eml", typed("Hi").replace(b"+0300", b"-0000"))
    assert found.signals[0]["occurred_at"] == "2026-03-10T10:00:00+00:00"


@pytest.mark.parametrize(
    ("text", "charset"),
    [("½ × £900", "iso-8859-1"), ("Ναι", "iso-8859-7"), ("家賃", "iso-2022-jp"), ("ДА", "cp1251")],
)
def test_a_declared_charset_wins_in_a_body_and_in_an_attachment(read, text, charset):
    message = message_from_bytes(typed(text, charset=charset), policy=policy.default)
    message.add_attachment(text, charset=charset, filename="a.txt")
    assert read("a.eml", message.as_bytes()).texts == [f"Re: Lease\n\n{text}", text]


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("X-Gmail-Labels: Opened,Drafts", "draft"),
        ("X-Gmail-Labels: =?UTF-8?B?0KHQv9Cw0Lw=?=", "spam letter"),
        ("X-Gmail-Labels: Входящие,Корзина", "deleted letter"),
        ("X-Mozilla-Status: 0009", "deleted letter"),
        ("X-Status: AD", "deleted letter"),
        ("X-Unsent: 1", "draft"),
        ("X-Spam-Flag: YES", "spam letter"),
    ],
)
def test_drafts_spam_and_deleted_letters_are_counted_and_are_no_evidence(read, header, kind):
    kept = "X-Gmail-Labels: Inbox,Draft contracts\nX-Mozilla-Status: 0001\nStatus: RO\nX-Spam-Flag: NO"
    box = b"".join(f"From x\n{each}\n".encode() + typed("Hi\n\n") for each in (header, kept, header))
    found = read("all.mbox", box)
    assert [each.where for each in found.items] == [{"message": 2}]
    assert found.notices == [f"left out as no evidence: 2 {kind}s"]
    assert (
        not read("a.eml", f"{header}\n".encode() + typed("Hi")).items and not read("Drafts.mbox", box).items
    )


@pytest.mark.parametrize(
    ("kind", "passed_on"),
    [
        ("plain", f"{OUTLOOK}I will pay 900."),
        (
            "plain",
            "---------- Forwarded message ---------\nОт: Oleg Somov <oleg@t.example>\n"
            "Date: пн, 9 мар. 2026 г. в 18:20\nSubject: Lease\nTo: <v@a.example>\n\nI will pay 900.",
        ),
        (
            "plain",
            "> Begin forwarded message:\n>\n> From: Oleg Somov <oleg@t.example>\n> Subject: Lease\n"
            "> Date: 9 March 2026 at 18:20:00 GMT+3\n>\n> I will pay 900.",
        ),
        (
            "plain",
            '-------- Пересылаемое сообщение --------\n09.03.2026, 18:20, "Oleg Somov" <oleg@t.example>:\n\n'
            "I will pay 900.\n-------- Конец пересылаемого сообщения --------",
        ),
        ("html", f"<hr>{OUTLOOK_HTML}<p>I will pay 900.</p>"),
        (
            "html",
            '<div class="moz-forward-container">-------- Forwarded Message --------<table>'
            "<tr><th>Date:</th><td>Mon, 9 Mar 2026 18:20:00 +0300</td></tr>"
            "<tr><th>From:</th><td>Oleg Somov &lt;oleg@t.example&gt;</td></tr></table>I will pay 900.</div>",
        ),
    ],
)
def test_a_forward_changes_no_speaker(read, kind, passed_on):
    found = read("a.eml", typed(f"Look at this.\n\n{passed_on}", kind, "Fwd: Lease"))
    note, passed = found.signals
    assert (note["speaker"], note["text"]) == ("Vera Lunina", "Fwd: Lease\n\nLook at this.")
    assert (passed["speaker"], passed["text"].removeprefix("Lease\n\n")) == ("Oleg Somov", "I will pay 900.")
    assert (passed["origin"], passed["metadata"]["forwarded_by"]) == (note["origin"], "Vera Lunina")
    assert (passed["occurred_at"], found.notices) == ("2026-03-09T18:20:00+03:00", [])


def test_the_forwarders_signature_stays_the_forwarders(read):
    found = read("a.eml", typed(f"{OUTLOOK}I will pay.\n\n-- \nVera Lunina", subject="Fwd: Lease"))
    assert found.texts == ["Fwd: Lease\n\n--\nVera Lunina", "Lease\n\nI will pay."]


def test_each_letter_of_a_forwarded_chain_has_its_own_speaker(read):
    chain = f"{OUTLOOK}I can pay 900.\n\nOn 03/02/2026 09:00, Anna <a@b.example> wrote:\n> Pay 950."
    found = read("a.eml", typed(chain, subject="FW: Lease"))
    assert said(found) == [("Oleg Somov", "Lease\n\nI can pay 900."), ("Anna", "Pay 950.")]
    assert "no readable date" in found.notices[0]


def test_an_attached_letter_keeps_its_speaker_and_cannot_pose_as_another_origin(read):
    outer = message_from_bytes(typed("See."), policy=policy.default)
    outer.add_attachment(message_from_bytes(letter("Оплатим."), policy=policy.default))
    note, passed = read("a.eml", outer.as_bytes()).signals
    assert (passed["speaker"], passed["occurred_at"]) == ("Ирина Орлова", "2026-03-12T10:00:00+03:00")
    assert (passed["origin"], passed["metadata"]["forwarded_by"]) == (note["origin"], "Vera Lunina")
    assert passed["id"] != read("b.eml", letter("Оплатим.")).signals[0]["id"]


@pytest.mark.parametrize(("size", "opened"), [((200, 80), False), ((900, 1200), True)])
def test_a_picture_in_the_text_is_opened_unless_it_is_a_logo(read, size, opened):
    Image.new("L", size).save(file := io.BytesIO(), "GIF")
    message = message_from_bytes(typed("See."), policy=policy.default)
    message.add_related(file.getvalue(), "image", "gif", cid="<1>")
    found = read("a.eml", message.as_bytes())
    assert bool(found.notices or found.failed) == opened


IRINA = {
    0x0037: "Re: Счёт",
    0x0039: (1773298800 + 11644473600) * 10**7,
    0x0C1A: "Ирина Орлова",
    0x0C1F: "/O=EXCHANGE/CN=IRINA",
    0x5D01: "Irina@veresk.example",
    0x1035: "<2@veresk.example>",
    0x1042: "<1@agency.example>",
}


@pytest.mark.parametrize(
    ("values", "ansi"),
    [
        ({0x1000: "Оплатим 900.\r\n\r\n-----Original Message-----\r\nFrom: Oleg\r\n\r\n950"}, None),
        ({0x1000: "Оплатим 900.", 0x3FFD: 1251}, "cp1251"),
        (
            {0x1000: "Оплатим 950 900.", 0x1013: "Оплатим <s>950</s> 900.".encode("koi8-r"), 0x3FDE: 20866},
            None,
        ),
        (
            {0x1009: compress(rb"{\rtf1\ansi\ansicpg1251 \'ce\'ef\'eb\'e0\'f2\'e8\'ec {\strike 950 }900.}")},
            None,
        ),
        (
            {
                0x1009: compress(
                    rb"{\rtf1\ansi\ansicpg1251\fromhtml1{\fonttbl{\f0 Arial;}}"
                    rb"{\*\htmltag64 <p>}\htmlrtf x\htmlrtf0 "
                    rb"\u1054?\'ef\'eb\'e0\'f2\'e8\'ec 900.{\*\htmltag0 </p><blockquote>}950}"
                )
            },
            None,
        ),
    ],
    ids=["plain", "ansi", "html", "rtf", "html in rtf"],
)
def test_an_outlook_message_is_the_same_letter_as_in_eml(read, values, ansi):
    (signal,) = read("a.msg", compound(item(IRINA | values, ansi=ansi))).signals
    (same,) = read("a.eml", letter("Оплатим 900.")).signals
    assert signal["occurred_at"] == "2026-03-12T07:00:00+00:00"
    assert signal | {"occurred_at": same["occurred_at"]} == same


def test_an_outlook_message_gives_its_attachments_and_embedded_letters_unless_it_is_a_draft(read):
    outer = {0x007D: HEAD, 0x1000: "See."}
    parts = {
        "__attach_version1.0_#00000000": item({0x3707: "акт.txt", 0x3701: "Акт подписан.".encode()}, 8),
        "__attach_version1.0_#00000001": item({0x3701: item(IRINA | {0x1000: "Оплатим."}, 24)}, 8),
    }
    found = read("a.msg", compound(item(outer) | parts))
    assert said(found) == [
        ("Vera Lunina", "Re: Lease\n\nSee."),
        ("Vera Lunina", "Акт подписан."),
        ("Ирина Орлова", "Re: Счёт\n\nОплатим."),
    ]
    assert {each["origin"] for each in found.signals} == {"mail:vera@agency.example"}
    assert found.items[1].where["part"] == "акт.txt"
    draft = read("a.msg", compound(item({0x0E07: 8, 0x1000: "Оплатим."})))
    assert (draft.items, draft.notices) == ([], ["left out as no evidence: 1 draft"])


def test_a_mailboxs_first_letter_is_never_lost_in_silence(read):
    box = b"".join(b"From a@b Thu Mar 12 10:00:00 2026\n" + letter(f"Fee {n}", number=n) for n in (1, 2))
    marked, cut = read("a.mbox", b"\xef\xbb\xbf" + box), read("a.mbox", box[10:])
    assert (len(marked.texts), marked.failed) == (2, [])
    assert len(cut.texts) == 1 and "before the first line" in cut.failed[0].cause
