from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.domain.knowledge.support import mentioned, unsupported
from aura.domain.knowledge.values import parse_value


def reason(raw, kind, quote):
    return unsupported(parse_value(raw, kind), quote, datetime(2025, 3, 12, tzinfo=UTC), ZoneInfo("UTC"))


@pytest.mark.parametrize(
    ("raw", "kind", "quote"),
    [
        (90000, "number", "a fee of 90,000"),
        (90000, "number", "90 тыс. руб."),
        (3, "number", "delivery in three days"),
        (2019, "number", "founded in 2019"),
        (10, "number", "по договору 41/26 платим до 10 числа"),
        (5, "number", "платим по договору 5-го числа"),
        ("2100 EUR", "money", "the rent is €2,100"),
        ("2025-03-13", "date", "оплатим завтра"),
        ("2026-03", "date", "20 марта 2026"),
        ("2026", "date", "2026"),
        ("Ёлочный двор", "entity", "счёт от елочного двора"),
        ("Иванов", "entity", "передано Иванову"),
        ("land lease", "text", "they leased the lands"),
        ("30 дней", "text", "в течение тридцати дней"),
        ("2100 EUR", "text", "the rent is 2,100 EUR"),
        ("10%", "text", "ставка 10 процентов"),
        ("84,000", "text", "we shipped 84,000 units"),
        ("due 2026-03-20", "text", "due on 20 March 2026"),
        ("1 March", "text", "on 1 March 2019"),
        ("Договор 41/26", "entity", "по договору аренды №41/26"),
        ("Lease 17", "entity", "Lease No.17"),
        ("2x4", "text", "a 2x4 beam"),
        (True, "boolean", "anything"),
        (None, "money", "anything"),
    ],
)
def test_a_value_found_in_its_quote_is_supported(raw, kind, quote):
    assert reason(raw, kind, quote) is None


@pytest.mark.parametrize(
    ("raw", "kind", "quote"),
    [
        (900000, "number", "a fee of 90,000"),
        (41, "number", "По договору 41/26 оплатим в пятницу."),
        (7, "number", "We will pay under Lease L-2024-07 soon."),
        (90, "number", "a fee of 90,000"),
        (20, "number", "on 20 March 2026"),
        (5, "number", "it fell to −5"),
        ("2100 USD", "money", "the rent is 2,100 EUR"),
        ("2026-03-01", "date", "в марте 2026"),
        ("2031", "date", "счёт 2031"),
        ("900,000", "text", "a fee of 90,000"),
        ("90", "text", "плата 90 000"),
        ("2100 USD", "text", "2,100 EUR and 5 USD"),
        ("21 March 2026", "text", "21 boxes on 20 March 2026"),
        ("не оплачен", "text", "счёт оплачен"),
        ("Договор 41/26", "entity", "договоры 41/25 и 47/26"),
        ("123456789", "text", "ИНН 0123456789"),
        ("Lease 17", "entity", "Lease 171"),
        ("???", "text", "anything"),
    ],
)
def test_a_value_that_its_quote_does_not_say_is_unsupported(raw, kind, quote):
    assert reason(raw, kind, quote)


def test_the_reason_says_what_the_quote_has():
    expected = "The amount 900000 EUR is not in the quote, which has 90000 EUR."
    assert reason("900,000 EUR", "money", "a fee of 90,000 EUR") == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("«Ёлочный двор»", "счёт елочного двора", True),
        ("Земельный участок", "аренда земельного участка", True),
        ("Acme", "Acme's rent", True),
        ("Lease 17", "under lease No. 17, the rent", True),
        ("Lease 17", "Lease 171", False),
        ("Lease 17", "Lease 171 costs 17 EUR", False),
        ("Lease 17", "Lease 17a", False),
        ("Договор 41", "Договор 41/26", False),
        ("Вереск", "Вера", False),
        ("", "anything", False),
    ],
)
def test_a_name_is_mentioned_up_to_endings_but_its_numbers_are_exact(name, text, expected):
    assert mentioned(name, text) is expected


PIECES = [*"015 .,-/$²№a", "2026", "000", " EUR", " млн", " марта ", " завтра ", "in ", " days", "two "]


@settings(derandomize=True, deadline=None, max_examples=300)
@given((st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text()).filter(str.strip))
def test_any_text_supports_itself_and_no_other_word(text):
    assert reason(text, "text", text.strip()) is None
    assert reason(text + " zebra", "text", text)
