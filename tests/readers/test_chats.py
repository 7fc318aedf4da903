import json
from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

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
