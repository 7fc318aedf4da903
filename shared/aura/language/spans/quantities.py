"""Reads the figures of a text as numbers and as amounts of money."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from aura.language.currencies import CODES, FINELY_DIVIDED, HUNDREDTHS, NAMES
from aura.language.money import Money, agreed_currency, with_hundredths, words_disagree
from aura.language.numbers import EXACT, read_digits, reads_two_ways
from aura.language.numerals import ORDINAL_DAYS
from aura.language.spans.figures import CurrencyMark, Figure, figures, past_its_dot
from aura.language.spans.span import Span, blanked
from aura.language.spans.written_dates import written_dates
from aura.language.spelling import any_of, folded

_RUSSIAN, _ENGLISH = re.compile("[а-я]{2,}"), re.compile("[a-z]{2,}")
_HUNDREDTHS = re.compile(
    rf",?\s{{0,2}}(?:and |и )?([0-9]{{1,2}})\s{{0,2}}(?:\([^()]{{1,30}}\) )?({any_of(HUNDREDTHS)})\b"
)
_ORDINAL_DAY = re.compile(rf"\b{any_of(ORDINAL_DAYS)}(?= (?:day|business day|of each|of every|числ\w+)\b)")
_RANGE_OPENER = re.compile(r"\b(?:от|со?|между|from|between)\s\Z")
_RANGE_LINK = re.compile(r"\s(?:до|и|to|and)\s")


@dataclass(slots=True)
class Quantity:
    number: Decimal
    span: Span
    money: Money | None = None
    # With the currency.
    whole: Span | None = None


def find_numbers(text: str) -> list[tuple[Span, Decimal]]:
    """Every number, in digits or in words: those inside amounts too, those inside written dates not."""
    return [(found.span, found.number) for found in quantities(text)]


def find_ordinals(text: str) -> list[tuple[Span, Decimal]]:
    """The days of a month in words: "on the fifth day of each month"."""
    return [
        (Span.of(text, *each.span()), Decimal(ORDINAL_DAYS[each[0]]))
        for each in _ORDINAL_DAY.finditer(folded(text))
    ]


def unit_in(label: str) -> str | None:
    """The currency, with any scale, that a header names: "Monthly rent (EUR)", "Сумма, тыс. руб."."""
    for word in re.finditer(r"[^\W\d_]+|[^\w\s]", label):
        if (found := find_money(f"1 {label[word.start() :]}")) and found[0][0].start == 0:
            return found[0][0].text[2:]
    return None


def find_money(text: str) -> list[tuple[Span, Money]]:
    return [(found.whole, found.money) for found in quantities(text) if found.whole and found.money]


def quantities(text: str) -> list[Quantity]:
    rest = blanked(folded(text), ((date.start, date.end) for date in written_dates(text)))
    found = _compounded(figures(rest, text), rest)
    for first, second in pairwise(found):
        _share_mark(first, second, rest)
    for first, second in pairwise(found):
        _share_range(first, second, rest)
    return [quantity for figure in found if (quantity := _read(figure, rest, text))]


def _compounded(found: list[Figure], rest: str) -> list[Figure]:
    """Joins the parts of "1 млн 200 тыс. руб." and of "1 500-00 руб."."""
    joined: list[Figure] = []
    for figure in found:
        last = joined[-1] if joined else None
        if (
            last
            and last.power > figure.power
            and (figure.power or figure.after)
            and rest[last.end : figure.start] == " "
            and (last.digits + figure.digits).isdigit()
            and len(figure.digits) <= 3
        ):
            last.digits += figure.digits.zfill(last.power - figure.power)
            last.end, last.power, last.after = figure.end, figure.power, figure.after
        elif last and _are_kopecks(figure, last, rest):
            last.digits += "," + figure.digits
            last.end, last.after = figure.end, figure.after
        else:
            joined.append(figure)
    return joined


def _are_kopecks(figure: Figure, last: Figure, rest: str) -> bool:
    roubles = last.digits.replace(" ", "")
    return (
        figure.after is not None
        and NAMES.get(figure.after.word) == "RUB"
        and rest[last.end : figure.start] == "-"
        and (len(figure.digits), figure.power, last.power) == (2, 0, 0)
        and (roubles + figure.digits).isdigit()
        and int(roubles) > int(figure.digits)  # "10-50 руб." is a range
    )


def _share_mark(first: Figure, second: Figure, rest: str) -> None:
    """Gives a currency that stands between two numbers to one of them, or to neither."""
    mark = first.after
    if not (mark and second.before and second.before.start < mark.end):
        return
    if first.before or first.end < mark.start < mark.end == second.start:
        first.after = None
    elif second.after or mark.word in NAMES or mark.start == first.end or _in_russian(rest, first):
        second.before = None
    else:
        # "Lease 17 EUR 2,100": an amount has separators or a scale, and a label has none.
        if first.digits.isdigit() and not first.power:
            first.after = None
        if first.after or (second.digits.isdigit() and not second.power):
            second.before = None


def _share_range(first: Figure, second: Figure, rest: str) -> None:
    """In "от 2 до 3 млн руб." and "$2-3m", one scale and one currency serve both ends."""
    start = first.before.start if first.before else first.start
    link = rest[first.end : second.before.start if second.before else second.start]
    if link not in ("-", "–", "—") and not (
        _RANGE_LINK.fullmatch(link) and _RANGE_OPENER.search(rest, max(0, start - 10), start)
    ):
        return
    if second.after and not first.before:
        first.after = CurrencyMark(first.end, first.end, second.after.word)
    elif first.before and not (second.before or second.after) and len(link) == 1:
        second.before = CurrencyMark(second.start, second.start, first.before.word)
    low, high = (read_digits(figure.digits, thousands=True) for figure in (first, second))
    # "С 5 до 3 млн" is a fall from five million, but "от 500 до 2 млн" may start at five hundred.
    if not first.power and low and high and low < EXACT.multiply(high, 10):
        first.power = second.power


def _read(figure: Figure, rest: str, text: str) -> Quantity | None:
    before, after = figure.before, figure.after
    currency = agreed_currency(before.word if before else None, after.word if after else None)
    thousands = _marks_thousands(figure, currency, rest)
    number = None if thousands is None else read_digits(figure.digits, figure.power, thousands=thousands)
    if number is None:
        return None
    signed = number.copy_negate() if figure.negative else number
    span = Span.of(text, figure.start, figure.end)
    in_a_fraction = rest.endswith("/", 0, figure.start) and figure.digits == "100"  # "and 00/100 Dollars"
    if (
        not currency
        or in_a_fraction
        or words_disagree(figure.words, number, number.scaleb(-figure.power, EXACT))
    ):
        return Quantity(signed, span)
    end = after.end if after else figure.end
    cents = _HUNDREDTHS.match(rest, end)
    if cents and currency in HUNDREDTHS[cents[2]] and number == int(number):
        number, end = with_hundredths(number, cents[1]), past_its_dot(cents[2], rest, cents.end())
    money = Money(number.copy_negate() if figure.negative else number, currency)
    return Quantity(signed, span, money, Span.of(text, before.start if before else figure.start, end))


def _marks_thousands(figure: Figure, currency: str | None, rest: str) -> bool | None:
    """Whether the separator of "84,000" marks thousands; None when nothing tells."""
    if not reads_two_ways(figure.digits):
        return False
    if currency and not figure.power:
        return None if currency in FINELY_DIVIDED else True
    if "." in figure.digits:
        return False
    russian = _in_russian(rest, figure)
    return None if russian is None else not russian


def _in_russian(rest: str, figure: Figure) -> bool | None:
    for reach in (40, 200):
        around = rest[max(0, figure.start - reach) : figure.end + reach]
        russian = len(_RUSSIAN.findall(around))
        english = sum(word not in CODES for word in _ENGLISH.findall(around))
        if russian != english:
            return russian > english
    return None
