import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.files.formatting import STRUCK
from aura.files.forwards import NO_AUTHOR, UNKNOWN_AUTHOR

CHAT = "03.04.26, 09:15\u202fAM - Ирина: Оплатим\nв пятницу\n03.04.26, 09:15\u202fAM - Олег: Да\n"


def test_whatsapp_settles_the_day_order_for_the_whole_file_or_asks(read):
    asked = read("chat.txt", CHAT)
    assert not asked.items and "--date-order" in asked.failed[0].cause
    found = read("chat.txt", CHAT + "25.04.26, 1:00\u202fPM - Олег: <Media omitted>\n")
    assert found.texts == ["Оплатим\nв пятницу", "Да"]
    assert found.signals[0]["occurred_at"] == "2026-04-03T09:15:00+03:00"
    assert found.signals == read("other.txt", CHAT, date_order="dmy").signals


def test_two_messages_that_say_the_same_stay_two(read):
    found = read("chat.txt", "[25.04.26, 09:15:01] Олег: Да\n[25.04.26, 09:15:09] Олег: Да\n")
    assert len({each["id"] for each in found.signals}) == 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.datetimes(datetime.fromisoformat("2015-01-01"), datetime.fromisoformat("2030-01-01")),
            st.sampled_from(["Ирина", "Oleg K.", "+7 900 123-45-67"]),
            st.text("ая z:-[]1.\n😀", min_size=1).map(str.strip).filter(bool),
        ),
        min_size=1,
        max_size=5,
    ).map(sorted),
    st.sampled_from(
        ["%d.%m.%y, %H:%M - ", "%-m/%-d/%y, %-I:%M\u202f%p - ", "\u200e[%d/%m/%Y, %H:%M:%S] ", "[%F %T] "]
    ),
)
def test_any_chat_is_read_as_it_was_written_or_asked_about(read, messages, stamp):
    found = read("chat.txt", "".join(f"{moment:{stamp}}{who}: {text}\n" for moment, who, text in messages))
    if found.failed:
        assert not found.items and "--date-order" in found.failed[0].cause
    else:
        assert [(each["occurred_at"][:16], each["speaker"], each["text"]) for each in found.signals] == [
            (moment.isoformat()[:16], who, text) for moment, who, text in messages
        ]


def test_telegram_joins_an_array_of_text_in_one_chat_or_in_all(read):
    said = {"id": 7, "type": "message", "date": "2026-04-07T10:00:00", "from": "Олег", "from_id": "user5"}
    messages = [
        {"id": 6, "type": "service", "date": "2026-04-07T09:00:00", "text": ""},
        said | {"text": ["Счёт ", {"type": "bold", "text": "41/26"}]},
    ]
    chat = {"name": "Сделка", "id": 99, "messages": messages}
    found = read("result.json", json.dumps(chat))
    (signal,) = found.signals
    assert (signal["text"], signal["origin"], signal["thread"]) == (
        "Счёт 41/26",
        "telegram:user5",
        "telegram:99",
    )
    assert (signal["occurred_at"], found.items[0].where) == ("2026-04-07T07:00:00+00:00", {"message": 7})
    assert read("result.json", json.dumps({"chats": {"list": [chat]}})).signals == [signal]


def test_telegrams_page_keeps_the_speaker_of_joined_messages(read):
    def message(number, name):
        return (
            f'<div class="message default" id="message{number}"><div class="body">{name}'
            '<div class="date" title="07.04.2026 10:00:00 UTC+03:00"></div>'
            '<div class="text">a<br>b</div></div></div>'
        )

    page = (
        '<div class="history">' + message(1, '<div class="from_name">Олег</div>') + message(2, "") + "</div>"
    )
    said = [
        (each["speaker"], each["text"], each["occurred_at"]) for each in read("messages.html", page).signals
    ]
    assert said == [("Олег", "a\nb", "07.04.2026 10:00:00+03:00")] * 2


def test_a_longer_message_list_keeps_its_earlier_ids_and_the_assistant_is_an_echo(read):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Yes"}, {"type": "image_url"}]},
        {"role": "assistant", "content": "Noted"},
    ]
    short = read("a.json", json.dumps(messages)).signals
    longer = read(
        "b.jsonl", json.dumps({"messages": [*messages, {"role": "user", "content": "Yes"}]})
    ).signals
    assert [(each["text"], each["echo"]) for each in short] == [("Yes", False), ("Noted", True)]
    assert longer[:2] == short and longer[2]["id"] != short[0]["id"]


def test_a_caption_is_kept_and_a_pasted_message_stays_its_pasters(read):
    chat = "[25.04.26, 09:15:01] Иван: \u200e<attached: 1.jpg>\nсчётчик 4512\n"
    chat += "25.04.26, 08:00 - Oleg: I will pay\n"
    said = [(each["speaker"], each["text"]) for each in read("chat.txt", chat).signals]
    assert said == [("Иван", "счётчик 4512\n25.04.26, 08:00 - Oleg: I will pay")]


def telegram(text, **more):
    message = {"id": 1, "type": "message", "date": "2026-03-10T10:00:00", "from": "Вера", "from_id": "user8"}
    return json.dumps({"name": "Deal", "id": 6, "messages": [message | {"text": text} | more]})


def telegram_page(*bodies):
    stamp = '<div class="date" title="10.03.2026 10:00:00 UTC+03:00"></div>'
    return '<div class="history">' + "".join(
        f'<div class="message default" id="message{number}"><div class="body">{stamp}{body}</div></div>'
        for number, body in enumerate(bodies)
    )


def test_a_telegram_forward_keeps_its_speaker_and_the_forwarders_origin(read):
    (signal,) = read("result.json", telegram("Оплачу.", forwarded_from="Олег Сомов")).signals
    assert (signal["speaker"], signal["origin"]) == ("Олег Сомов", "telegram:user8")
    assert signal["metadata"]["forwarded_by"] == "Вера"
    hidden = read("result.json", telegram("Оплачу.", forwarded_from=None))
    assert (hidden.signals[0]["speaker"], hidden.notices) == (UNKNOWN_AUTHOR, [NO_AUTHOR])
    page = telegram_page(
        '<div class="from_name">Вера</div><div class="forwarded body"><div class="from_name">\nОлег Сомов '
        '<span class="date" title="09.03.2026 18:20:00 UTC+03:00">x</span></div>'
        '<div class="text">a</div></div>',
        '<div class="forwarded body"><div class="text">b</div></div>',
        '<div class="text">c</div>',
    )
    signals = read("messages.html", page).signals
    assert [each["speaker"] for each in signals] == ["Олег Сомов", "Олег Сомов", "Вера"]
    assert {each["origin"] for each in signals} == {"telegram:Вера"}
    assert signals[0]["occurred_at"] == "09.03.2026 18:20:00+03:00"


def test_in_telegram_struck_out_words_are_no_evidence_and_a_quote_is_context(read):
    pieces = [
        {"type": "blockquote", "text": "Аренда?"},
        "\nБудет ",
        {"type": "strikethrough", "text": "150"},
        " 135",
    ]
    page = telegram_page('<div class="text"><blockquote>Аренда?</blockquote><br>Будет <s>150</s> 135</div>')
    for found in (read("result.json", telegram(pieces)), read("messages.html", page)):
        assert (found.texts, found.notices) == (["> Аренда?\nБудет 135"], [STRUCK])


@pytest.mark.parametrize(
    "notice",
    [
        'Oleg created group "Lease: 21"',
        'Oleg changed the subject from "Lease" to "Rent: 1,900"',
        "You changed the group name to “Rent: 1,900”",
        "Олег изменил(-а) тему с «Аренда» на «Аренда: 1900»",
        'Вы создали группу "Сделка: 21"',
        "Oleg added Vera",
        "Oleg left",
        "Олег вышел(-а)",
        "Your security code with Oleg changed. Tap to learn more.",
        "Ваш код безопасности с пользователем Олег изменился.",
        "Missed voice call",
        "Пропущенный аудиозвонок",
        "Oleg turned on disappearing messages. New messages will disappear in 7 days.",
        "Олег включил(-а) исчезающие сообщения.",
    ],
)
@pytest.mark.parametrize(
    ("stamp", "mark"), [("25.04.26, 09:15 - ", ""), ("[25.04.26, 09:15:01] ", "Deal: \u200e")]
)
def test_whatsapps_own_notices_are_no_signals(read, notice, stamp, mark):
    typed = ["Oleg left the keys: 2 of them", "Missed voice call from the bank, calling back"]
    chat = f"{stamp}{mark}{notice}\n" + "".join(f"{stamp}Vera: {each}\n" for each in typed)
    found = read("chat.txt", chat)
    assert (found.texts, found.notices) == (typed, [])


def test_in_whatsapp_struck_out_words_are_no_evidence_and_a_forward_is_not_its_senders(read):
    lines = ["Аренда ~150 000~ 135 000", "~100 or ~200, ~5-~6", "~Оплачу~", "\u200eForwarded\nОплачу долг."]
    found = read("chat.txt", "".join(f"[25.04.26, 09:15:01] Вера: {each}\n" for each in lines))
    assert found.texts == ["Аренда 135 000", lines[1], "Оплачу долг."]
    assert set(found.notices) == {STRUCK, NO_AUTHOR}
    assert (found.signals[2]["speaker"], found.signals[2]["origin"]) == (UNKNOWN_AUTHOR, "whatsapp:Вера")


def test_a_no_break_space_after_the_name_loses_no_message(read):
    assert read("chat.txt", "25.04.26, 09:15 - Олег:\xa0Счёт: 900\n").texts == ["Счёт: 900"]
