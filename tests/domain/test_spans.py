from datetime import UTC, datetime
from decimal import Decimal
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.language.spans import find_dates, find_money, find_numbers, sentences

MOSCOW = ZoneInfo("Europe/Moscow")
WEDNESDAY = datetime(2025, 3, 12, 9, tzinfo=UTC)
PIECES = [
    *"0159 \n.,-–/()$€#İ²\0«»",
    *("2026", "000", "31", "29", " EUR", " руб.", " млн", " марта ", " May ", "February ", " с ", " по "),
    *("in ", " через ", " days", " лет ", " назад", " on Friday", "two ", " г.", "The ", "\n\n", "\n- "),
]
prose = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()
quick = settings(derandomize=True, deadline=None, max_examples=300)


def days(text, said=WEDNESDAY):
    return " ".join(day.text for _, day in find_dates(text, said, MOSCOW))


@pytest.mark.parametrize(
    "marked",
    [
        "Плата 480 000 руб. в месяц по п. 3.1 договора от 20.03.2026 г. вносится в г. Москве.¦ Так?¦ Да.",
        "С 1 марта 2026 г. Арендатор платит А. С. Петрову 5 тыс. руб.¦ Если нет, то пени.",
        "Lease No. 17 with Acme Ltd. costs 2.5 million, says Mr. J. Smith.¦ No.¦ It costs 3.",
        "The rent is paid by\nAcme on the first day of March\n2026.¦ It is late.",
        "# Terms¦\nThe tenant pays:¦\n- rent¦\n- water¦\n\nand that is all",
        "1. Предмет договора¦\nАрендодатель передаёт склад.¦\n1.1. Срок указан в п.\n3.1. договора.",
        "ДОГОВОР АРЕНДЫ¦\r\nСтороны согласны.¦\r\n\r\nа) первое¦\r\nб) второе",
        'He said "Stop."¦ Then he left!¦ why?',
    ],
)
def test_a_text_breaks_between_sentences_and_nowhere_else(marked):
    found = sentences(marked.replace("¦", ""))
    assert [span.text for span in found] == [part.strip() for part in marked.split("¦")]


def test_a_long_sentence_is_cut_at_a_clause():
    found = sentences("The tenant pays the rent, and the landlord mends the roof", longest=40)
    assert [span.text for span in found] == ["The tenant pays the rent,", "and the landlord mends the roof"]


@quick
@given(prose, st.integers(1, 60))
def test_every_character_but_spaces_is_in_exactly_one_sentence(text, longest):
    found = sentences(text, longest)
    assert "".join("".join(span.text for span in found).split()) == "".join(text.split())
    assert all(span.text == text[span.start : span.end] and 0 < len(span.text) <= longest for span in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("от «20» марта 2026 г. и 21.03.2026, до 2026-03-22T10:00Z", "2026-03-20 2026-03-21 2026-03-22"),
        ("signed March 20, 2026 and the 21st of March 2026", "2026-03-20 2026-03-21"),
        ("что обещали в мае 2025", "2025-05"),
        ("с 1 по 15 марта 2026", "2026-03-01 2026-03-15"),
        ("1–15 March 2020", "2020-03-01 2020-03-15"),
        ("March 1-15, 2020", "2020-03-01 2020-03-15"),
        ("1 March-15 April 2020", "2020-03-01 2020-04-15"),
        ("с 01.03 по 15.03.2020", "2020-03-01 2020-03-15"),
        ("01.03.2020-15.03.2020", "2020-03-01 2020-03-15"),
        ("с 20 декабря по 15 января 2020 года", "2019-12-20 2020-01-15"),
        ("from January to March 2020", "2020-01 2020-03"),
        ("in 2019, в 2020 году, from 1990 to 1995", "2019 2020 1990 1995"),
        ("в 2019–2020 гг.", "2019 2020"),
        ("за 2020-03", "2020-03"),
        ("From 1 February the rent is 2,100 EUR.", "2025-02-01"),
        ("From 1 February 2100 EUR is due", "2025-02-01"),
        ("1 March 2026 EUR 500", "2026-03-01"),
        ("до 20 декабря", "2024-12-20"),
        ("29 February", "2024-02-29"),
        ("1 февраля следующего года", "2026-02-01"),
        ("In March 20 people left", "2025-03"),
        ("On 1 March 2020 employees left", "2020-03-01"),
        ("Signed 20 March 2020, 1 February is the rent day", "2020-03-20 2025-02-01"),
        ("as of July 11 , 2006 and Dec31,1994", "2006-07-11 1994-12-31"),
        ("this 15t h day of January 2018; the first day of March, 2020", "2018-01-15 2020-03-01"),
        ("двадцать первого мая 2015 года", "2015-05-21"),
        ("23/Sep/2020, Sep-24-2020, 2020-Sep-25", "2020-09-23 2020-09-24 2020-09-25"),
        ("on 28 June in 2020", "2020-06-28"),
        ("born 15 April of 87, or 6 April nineteen thirty", ""),
        ("two weeks before May 13 1999", "1999-05-13 1999-04-29"),
        ("On 5 May we sign", "2025-05-05"),
        ("Lease 17 March 20, 2026", "2026-03-20"),
    ],
)
def test_a_written_date_is_found_in_prose(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("оплатим завтра", "2025-03-13"),
        ("вчера, сегодня, послезавтра", "2025-03-11 2025-03-12 2025-03-14"),
        ("the day after tomorrow", "2025-03-14"),
        ("two days after today", "2025-03-14"),
        ("three weeks from tomorrow", "2025-04-03"),
        ("five business days after tomorrow", ""),
        ("2 weeks and 2 days ago", ""),
        ("the 15th day of next month", "2025-04-15"),
        ("через 3 дня", "2025-03-15"),
        ("через неделю", "2025-03-19"),
        ("in two weeks", "2025-03-26"),
        ("two weeks from today", "2025-03-26"),
        ("два года назад", "2023"),
        ("в следующем месяце", "2025-04"),
        ("пришлю акт в пятницу", "2025-03-14"),
        ("I will send the act on Friday", "2025-03-14"),
        ("оплатили счёт в пятницу", "2025-03-07"),
        ("We paid on Friday", "2025-03-07"),
        ("договорились встретиться в пятницу", "2025-03-14"),
        ("on Friday next week", "2025-03-21"),
        ("on Friday, 20 March 2026", "2026-03-20"),
    ],
)
def test_a_relative_date_counts_from_when_it_was_said(text, expected):
    assert days(text) == expected


def test_today_is_the_day_in_the_zone():
    assert days("подписали сегодня", datetime(2026, 3, 31, 22, 30, tzinfo=UTC)) == "2026-04-01"


@pytest.mark.parametrize(
    "text",
    [
        *("счёт 2031", "Lease 17", "Договор 41/26", "Lease 17 may be ended", "May I pay?", "they march 5 km"),
        *("03/04/2026", "03.04.26", "20 марта 26 г.", "31 февраля 2026", "next Friday", "invoice 2026-03"),
        *("from 1900 to 2000 EUR", "в 2000 рублей", "from 2000 to 2100", "a letter from April Smith"),
        *("через 3 дня после подписания", "через 3 рабочих дня", "несколько лет назад"),
    ],
)
def test_what_is_not_surely_a_date_is_left_out(text):
    assert days(text) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("From 1 February the rent for Lease 17 is 2,100 EUR.", "17 2100"),
        ("We shipped 84,000 units", "84000"),
        ("Вес груза 84,500 тонны", "84.5"),
        ("84,000", ""),
        ("20.03.2026 и 03/04/2026: 1 250 000,50 и −5", "1250000.5 -5"),
        ("Договор 41/26, 10-15 дней, 8%", "41 26 10 15 8"),
        ("в течение 30 (тридцати) дней или двадцати пяти часов", "30 25"),
        ("two hundred and five, two three", "205 2 3"),
        ("5 m of cable, 90 тыс. штук", "5 90000"),
        ("счёт № 17 480 000 руб.", "17 480000"),
    ],
)
def test_every_number_outside_a_date_is_found(text, expected):
    assert [number for _, number in find_numbers(text)] == [Decimal(number) for number in expected.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from 2,000 to 2,100 EUR", ["2000 EUR", "2100 EUR"]),
        ("от 2 до 3 млн руб.", ["2000000 RUB", "3000000 RUB"]),
        ("about $2-3m", ["2000000 USD", "3000000 USD"]),
        ("1 млн 200 тыс. руб.", ["1200000 RUB"]),
        ("сто тысяч рублей", ["100000 RUB"]),
        ("Lease 17 EUR 2,100", ["2100 EUR"]),
        ("тысяча двести рублей, a hundred and twenty dollars", ["1200 RUB", "120 USD"]),
        ("half a million dollars, two and a half million dollars", []),
        ("1 500-00 руб., 10-50 руб.", ["1500 RUB", "10 RUB", "50 RUB"]),
        ("Lease 17 $500", ["500 USD"]),
        ("100 USD 200 EUR", ["100 USD", "200 EUR"]),
        ("TOP 10, try 5, all 3, 5 европейцев, 2,100 KWD", []),
        ("480 000 (четыреста тысяч) рублей", []),
    ],
)
def test_a_currency_goes_with_its_own_number(text, expected):
    assert [money.text for _, money in find_money(text)] == expected


@quick
@given(prose, st.datetimes(timezones=st.just(UTC)))
def test_finds_point_at_their_text_in_order_and_never_overlap(text, said):
    for found in (find_dates(text, said, MOSCOW), find_money(text), find_numbers(text)):
        spans = [span for span, _ in found]
        assert all(span.text and span.text == text[span.start : span.end] for span in spans)
        assert all(first.end <= second.start for first, second in pairwise(spans))


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["1", " ", ".", "a", "111 ", "1,", "a. ", "(", "\n"])
def test_a_long_run_of_one_thing_takes_no_quadratic_time(piece):
    text = piece * (100_000 // len(piece))
    sentences(text), days(text), find_numbers(text)
