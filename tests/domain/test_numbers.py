from contextlib import suppress
from decimal import Decimal, localcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aura.errors import Invalid
from aura.language.numbers import decimal_text, parse_number

quick = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("raw", "canonical"),
    [
        *((f"1{space}250{space}000,50", "1250000.5") for space in " \u00a0\u202f\u2009"),
        ("1,250,000.50", "1250000.5"),
        ("1.250.000,50", "1250000.5"),
        ("1'250'000", "1250000"),
        ("−5", "-5"),
        ("2,5 млн", "2500000"),
        ("1.2 million", "1200000"),
        ("90 тыс.", "90000"),
        ("10%", "10"),
        ("1.234", "1.234"),
        ("0,125", "0.125"),
        ("1234,567", "1234.567"),
        ("1 234,567", "1234.567"),
        ("1.5E-3", "0.0015"),
        ("-0.00", "0"),
        (0.1, "0.1"),
        (10**30 + 1, "1" + "0" * 29 + "1"),
        (Decimal("1E+3"), "1000"),
    ],
)
def test_a_number_is_read_exactly_in_either_language(raw, canonical):
    assert decimal_text(parse_number(raw)) == canonical


def test_a_lone_comma_before_three_digits_is_refused_with_both_readings():
    with pytest.raises(Invalid, match=r"'1,234' is ambiguous.*1234 or 1\.234"):
        parse_number("1,234")


@pytest.mark.parametrize(
    "raw",
    [
        *("", "12 34", "1,23,456", "1.2.3", "1,234,5", "5m", "1_000", "NaN", "²", "١٢", "1e999999999", "--5"),
        *(True, None, float("inf"), Decimal("sNaN"), Decimal("1E-999999")),
        pytest.param(10**5000, id="huge integer"),
        pytest.param("1" * 10**6, id="megabyte"),
    ],
)
def test_what_is_no_number_is_refused_briefly(raw):
    with pytest.raises(Invalid) as refusal:
        parse_number(raw)
    assert len(str(refusal.value)) < 250


def test_the_decimal_context_of_the_caller_rounds_nothing():
    with localcontext(prec=2):
        assert decimal_text(parse_number("−1 234,5678 млн")) == "-1234567800"


@quick
@given(st.decimals(allow_nan=False, allow_infinity=False) | st.floats(allow_nan=False, allow_infinity=False))
def test_the_canonical_text_reads_back_as_the_same_number(raw):
    number = parse_number(raw)
    assert parse_number(decimal_text(number)) == number


@quick
@given(st.text("0123456789 ,.'-−+e%kмлн²"))
def test_any_text_is_read_or_refused(raw):
    with suppress(Invalid):
        decimal_text(parse_number(raw))
