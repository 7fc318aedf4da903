"""Amounts of money: an exact number and an ISO 4217 code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from aura.errors import Invalid
from aura.language.currencies import CODES, CURRENCIES, DOLLARS, FINELY_DIVIDED, HUNDREDTHS
from aura.language.numbers import (
    EXACT,
    MINUS,
    bounded,
    decimal_text,
    parse_number,
    read_digits,
    reads_two_ways,
)
from aura.language.numerals import SCALES, opens_with_a_number, spelled_numbers
from aura.language.spelling import any_of, quoted, tidied

# Beside a currency, "m" is millions and not metres.
MONEY_SCALES: dict[str, int] = SCALES | {"k": 3, "к": 3, "т": 3, "m": 6, "mm": 6, "b": 9}

_ADVICE = "Write it like 2100 EUR, €2,100.50 or 480 000,00 руб."
_PLAIN = re.compile(r"(-?[0-9]{1,100}(?:\.[0-9]{1,2})?) ([A-Z]{3})")
_DECIMAL = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_MONEY = re.compile(
    rf"(?P<sign>[{MINUS}+])? ?(?P<before>[^-−–+0-9.,() ]{{1,4}}(?: ?\$)?)? ?(?P<late_sign>[{MINUS}])?"
    r"(?P<digits>[0-9](?:[0-9.,'’ ]*[0-9])?)"
    rf"(?: ?(?P<scale>{any_of(MONEY_SCALES)})(?![^\W\d])\.?)?"
    r"(?: ?\((?P<words>[^()0-9]+)\))?"
    r" ?(?P<after>[^0-9()]{1,30}?)?\.?"
    rf"(?: ?(?P<cents>[0-9]{{1,2}}) ?(?P<cent>{any_of(HUNDREDTHS)})\.?)?"
)


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str

    @property
    def text(self) -> str:
        amount = decimal_text(self.amount)
        # "2.125 EUR" would be read back as thousands.
        return f"{amount}{'0' if reads_two_ways(amount.lstrip('-')) else ''} {self.currency}"


def parse_money(raw: str | Mapping[str, object]) -> Money:
    if isinstance(raw, str):
        if (plain := _PLAIN.fullmatch(raw)) and (currency := CODES.get(plain[2].lower())):
            return Money(Decimal(plain[1]), currency)
        return _read(raw)
    if isinstance(raw, Mapping):
        return _from_fields(raw)
    raise Invalid(f"{quoted(raw)} is not an amount with a currency. {_ADVICE}")


def agreed_currency(before: str | None, after: str | None) -> str | None:
    """The currency that the folded marks on both sides of a number name together, as in "$100 CAD"."""
    named = {CURRENCIES.get(mark) for mark in (before, after) if mark}
    if before == "$" and after and CURRENCIES.get(after) in DOLLARS:
        return CURRENCIES[after]
    return named.pop() if len(named) == 1 else None


def with_hundredths(amount: Decimal, hundredths: str) -> Decimal:
    return EXACT.add(amount, Decimal(f"{hundredths}E-2"))


def words_disagree(words: str, amount: Decimal, digits: Decimal) -> bool:
    """Whether the words of "480 000 (четыреста тысяч)" spell another number than the digits do."""
    first = next(spelled_numbers(words), None)
    return first is not None and first[0] == 0 and first[2] not in (int(amount), int(digits))


def _from_fields(raw: Mapping[str, object]) -> Money:
    amount, currency = raw.get("amount"), raw.get("currency")
    if len(raw) != 2 or not isinstance(currency, str) or not isinstance(amount, str | int | float | Decimal):
        raise Invalid(
            f"{quoted(raw)} needs an amount, a currency and no other field. "
            'Write it like {"amount": "2100", "currency": "EUR"}.'
        )
    if isinstance(amount, str) and not _DECIMAL.fullmatch(amount):
        raise Invalid(f"The amount {quoted(amount)} is not a plain decimal. Write it like 2100 or 2100.5.")
    if (code := CODES.get(currency.strip().lower())) is None:
        raise Invalid(f"The currency {quoted(currency)} is not an ISO 4217 code. Write it like EUR or RUB.")
    return Money(parse_number(amount), code)


def _read(raw: str) -> Money:
    found = _MONEY.fullmatch(tidied(raw, "an amount", _ADVICE))
    if not found or (found["sign"] and found["late_sign"]):
        raise Invalid(f"{quoted(raw)} is not an amount with a currency. {_ADVICE}")
    currency = _currency(found, raw)
    amount = _amount(found, currency, raw)
    if found["cents"]:
        if currency not in HUNDREDTHS[found["cent"]] or amount != int(amount):
            raise Invalid(f"{quoted(raw)} has hundredths that do not fit its amount. {_ADVICE}")
        amount = with_hundredths(amount, found["cents"])
    negative = (found["sign"] or found["late_sign"] or "+") != "+"
    return Money(bounded(amount.copy_negate() if negative else amount, raw), currency)


def _currency(found: re.Match[str], raw: str) -> str:
    before, after = found["before"], found["after"]
    if before and before not in CURRENCIES and before.endswith("$") and not after:
        before, after = "$", before[:-1].strip()  # "CAD $100"
    if not before and not after:
        raise Invalid(f"{quoted(raw)} names no currency. {_ADVICE}")
    if before == "¥" and CURRENCIES.get(after) in ("JPY", "CNY"):
        before = None
    if "¥" in (before, after):
        raise Invalid(f"{quoted(raw)} is ambiguous: ¥ is both the yen and the yuan. Write JPY or CNY.")
    if currency := agreed_currency(before, after):
        return currency
    unknown = [mark for mark in (before, after) if mark and mark not in CURRENCIES]
    cause = f"has {quoted(unknown[0])}, which is no known currency" if unknown else "names two currencies"
    raise Invalid(f"{quoted(raw)} {cause}. Write one ISO 4217 code, as in 2100 EUR.")


def _amount(found: re.Match[str], currency: str, raw: str) -> Decimal:
    digits, power = found["digits"], MONEY_SCALES.get(found["scale"], 0)
    # "1,250 million" has room for three digits of fraction, and so has a dinar.
    roomy = "," in digits if power else currency in FINELY_DIVIDED
    # In Russian the comma is the decimal mark, and a rate such as "92,505 руб." does have three digits.
    a_rate = "," in digits and not digits.endswith("0") and re.search("[а-я]", found["after"] or "")
    if reads_two_ways(digits) and (roomy or a_rate):
        raise Invalid(
            f"{quoted(raw)} is ambiguous: the separator may mark thousands or a fraction. "
            f"Write {re.sub('[.,]', '', digits)} or {digits.replace(',', '.')}0."
        )
    amount = read_digits(digits, power, thousands=not power)
    if amount is None:
        raise Invalid(f"{quoted(raw)} has separators that do not mark groups of three digits. {_ADVICE}")
    if words := (found["words"] or "").strip():
        if not opens_with_a_number(words):
            raise Invalid(f"{quoted(raw)} has brackets that do not spell its amount. {_ADVICE}")
        if words_disagree(words, amount, amount.scaleb(-power, EXACT)):
            raise Invalid(f"{quoted(raw)} has one amount in digits and another in words. Write only one.")
    return amount
