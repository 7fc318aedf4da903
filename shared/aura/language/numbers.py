"""Exact numbers, in Russian and English spellings."""

import re
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal

from aura.errors import Invalid
from aura.language.numerals import SCALES
from aura.language.spelling import any_of, quoted, tidied

# On each side of the point. Any float fits, and no exponent can unfold into megabytes.
MOST_DIGITS = 400
# The default context rounds to 28 digits.
EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
MINUS = "-−–"

_ADVICE = "Write it like 1250000.5, 1 250 000,50 or 2.5 million."
_TOO_LARGE: int = 10**MOST_DIGITS
_PLAIN = re.compile(r"-?[0-9]{1,100}(?:\.[0-9]{1,100})?")
_UNGROUPED = re.compile(r"([0-9]*)(?:[.,]([0-9]+))?")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([ ,.'’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMBER = re.compile(
    rf"(?P<sign>[{MINUS}+])? ?(?P<digits>[0-9.,'’ ]*[0-9])"
    rf"(?:e(?P<exponent>[-+]?[0-9]{{1,9}})| ?(?P<scale>{any_of(SCALES)}|k)\.?| ?%)?"
)


def parse_number(raw: str | int | float | Decimal) -> Decimal:
    if isinstance(raw, str):
        return Decimal(raw) if _PLAIN.fullmatch(raw) else _read(raw)
    if isinstance(raw, bool) or not isinstance(raw, int | float | Decimal):
        raise Invalid(f"{quoted(raw)} is not a number. {_ADVICE}")
    if isinstance(raw, int):
        if abs(raw) >= _TOO_LARGE:
            raise _too_many_digits(raw)
        return Decimal(raw)
    # The shortest text of a float is what its author wrote: 0.1, not 0.1000000000000000055.
    return bounded(Decimal(str(raw)) if isinstance(raw, float) else raw, raw)


def decimal_text(number: Decimal) -> str:
    """The one spelling of a number: no exponent, no trailing zeros, no "-0"."""
    text = str(number)
    if not _PLAIN.fullmatch(text):
        text = format(bounded(number, number), "f")
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def reads_two_ways(digits: str) -> bool:
    """Whether the only separator may mark either thousands or a fraction, as in "1,234"."""
    return _TWO_WAYS.fullmatch(digits) is not None


def read_digits(digits: str, power: int = 0, *, thousands: bool = False) -> Decimal | None:
    """Digits and their separators, times 10**power. `thousands` settles those that read two ways."""
    if not (thousands and reads_two_ways(digits)) and digits and (found := _UNGROUPED.fullmatch(digits)):
        whole, fraction = found.groups("")
    elif found := _GROUPED.fullmatch(digits):
        whole, fraction = found[1].replace(found[2], ""), found[3] or ""
    else:
        return None
    exponent = power - len(fraction)
    if 0 < exponent <= MOST_DIGITS:  # so that 90 thousand prints as 90000, not as 9.0E+4
        return Decimal(whole + fraction + "0" * exponent)
    return Decimal(f"{whole}{fraction}E{exponent}")


def bounded(number: Decimal, raw: object) -> Decimal:
    if not number.is_finite():
        raise Invalid(f"{quoted(raw)} is not a finite number. Write digits, or null for no value.")
    if not number:
        return Decimal(0)
    if abs(number.adjusted()) > MOST_DIGITS or number.adjusted() == MOST_DIGITS:
        raise _too_many_digits(raw)
    if int(number.as_tuple().exponent) < -MOST_DIGITS:
        number = number.normalize(EXACT)
        if int(number.as_tuple().exponent) < -MOST_DIGITS:
            raise _too_many_digits(raw)
    return number


def _read(raw: str) -> Decimal:
    found = _NUMBER.fullmatch(tidied(raw, "a number", _ADVICE))
    if not found:
        raise Invalid(f"{quoted(raw)} is not a number. {_ADVICE}")
    digits, scale = found["digits"], found["scale"]
    if "," in digits and reads_two_ways(digits):
        raise Invalid(
            f"{quoted(raw)} is ambiguous: the comma may mark thousands or a fraction. "
            f"Write {digits.replace(',', '')} or {digits.replace(',', '.')}."
        )
    number = read_digits(digits, SCALES.get(scale, 3) if scale else int(found["exponent"] or 0))
    if number is None:
        raise Invalid(f"{quoted(raw)} has separators that do not mark groups of three digits. {_ADVICE}")
    return bounded(number if found["sign"] in (None, "+") else number.copy_negate(), raw)


def _too_many_digits(raw: object) -> Invalid:
    return Invalid(
        f"{quoted(raw)} has over {MOST_DIGITS} digits on one side of the point. Round it, or keep it as text."
    )
