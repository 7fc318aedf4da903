from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.errors import Invalid
from aura.language.money import Money, parse_money
from aura.language.spans import find_money

SPELLINGS = [
    ("2,100 EUR", "2100 EUR"),
    ("2.100 EUR", "2100 EUR"),
    ("€2,100", "2100 EUR"),
    ("EUR 2,100.50", "2100.5 EUR"),
    ("0.125 EUR", "0.125 EUR"),
    ("480 000,00 руб.", "480000 RUB"),
    ("480000 RUB", "480000 RUB"),
    ("500р.", "500 RUB"),
    ("$1.5m", "1500000 USD"),
    ("-$5", "-5 USD"),
    ("$100 CAD", "100 CAD"),
    ("CAD $100", "100 CAD"),
    ("1,5 млн рублей", "1500000 RUB"),
    ("90 тыс. руб.", "90000 RUB"),
    ("90 т.р.", "90000 RUB"),
    ("100 руб. 50 коп.", "100.5 RUB"),
    ("100 долларов США", "100 USD"),
    ("100 белорусских рублей", "100 BYN"),
    ("480 000 (четыреста восемьдесят тысяч) рублей", "480000 RUB"),
    ("480 000 (Четыреста восемьдесят тысяч) рублей 00 копеек", "480000 RUB"),
    ("1,250.500 KWD", "1250.5 KWD"),
]


@pytest.mark.parametrize(("raw", "text"), SPELLINGS)
def test_an_amount_is_read_in_either_language(raw, text):
    assert parse_money(raw).text == text


@pytest.mark.parametrize(("raw", "text"), SPELLINGS)
@pytest.mark.parametrize("around", ["The price is {} for now", "Цена составляет {} в месяц"])
def test_an_amount_reads_the_same_in_prose(raw, text, around):
    assert [(span.text, money.text) for span, money in find_money(around.format(raw))] == [(raw, text)]


def test_the_amount_of_a_mapping_is_a_plain_decimal():
    assert parse_money({"amount": "2.125", "currency": "eur"}) == Money(Decimal("2.125"), "EUR")


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("2100", "no currency"),
        ("2,100 KWD", "ambiguous"),
        ("2.100 KWD", "ambiguous"),
        ("1,250 million USD", "ambiguous"),
        ("¥500", "yen and the yuan"),
        ("100 XYZ", "no known currency"),
        ("€100 USD", "two currencies"),
        ("480 000 (четыреста тысяч) рублей", "another in words"),
        ("480 (тыс.) рублей", "brackets"),
        ("100 USD 50 коп.", "hundredths"),
        ("12 34 EUR", "groups of three"),
        ({"amount": "2,100", "currency": "EUR"}, "plain decimal"),
        ({"amount": "2100"}, "needs an amount, a currency"),
        ({"amount": "2100", "currency": "euro"}, "ISO 4217"),
    ],
)
def test_a_doubtful_amount_is_refused_with_the_cause(raw, cause):
    with pytest.raises(Invalid, match=cause):
        parse_money(raw)


@settings(derandomize=True, deadline=None)
@given(st.decimals(-2000, 2000, places=3), st.sampled_from(["EUR", "JPY", "KWD"]))
def test_an_amount_as_shown_reads_back_the_same(amount, currency):
    money = Money(amount, currency)
    assert parse_money(money.text) == money
