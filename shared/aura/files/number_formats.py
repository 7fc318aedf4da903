"""A spreadsheet's number, as its number format shows it but never rounded."""

import re
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from aura.files.cells import Exact, ShownInThousands

_LITERAL = re.compile(r'\[\$([^\]]*)\]|\[[^\]]*\]|"([^"]*)"|\\(.)|[_*].|([$€£₽])')
_CURRENCY = re.compile(r"[$€£₽¥₸₴]|руб|р\.|\b[A-Z]{3}\b")
_DOLLARS = {"$-C09": "AUD", "$-1009": "CAD", "$-1409": "NZD", "$-409": "USD", "$-en-US": "USD"}
_EXCEL_DIGITS = 15


class _Format(NamedTuple):
    is_date: bool
    is_duration: bool
    is_percent: bool
    is_divided: bool
    pattern: str  # of a code: a zero for each digit, and dashes
    currency: str


def _is_divided(style: str) -> bool:
    """Whether it only shows the number in thousands or millions."""
    return bool(re.search(r"[0#],(?![0#])", _LITERAL.sub("", style.partition(";")[0])))


def _currency_of(style: str) -> str:
    """All the words that the format adds, since "тыс. руб." is not "руб."."""
    style, words = style.partition(";")[0], ""
    for marked, *plain in _LITERAL.findall(style):
        words += _DOLLARS.get(marked, marked) if marked.startswith("$") else marked.partition("-")[0]
        words += "".join(plain)
    if _is_divided(style):
        words = re.sub(r"тыс\.?|млн\.?|\b[KkMm]\b", "", words)
    return words.strip() if _CURRENCY.search(words) else ""


@lru_cache(maxsize=1000)
def _format(style: str) -> _Format:
    bare = re.sub(r'["\\]', "", style)
    return _Format(
        is_date_format(style),
        is_timedelta_format(style),
        "%" in re.sub(r'"[^"]*"|\\.|[_*].', "", style),
        _is_divided(style),
        bare if re.fullmatch(r"00+|0+(-0+)+( 0+)?", bare) else "",
        _currency_of(style),
    )


def shown_moment(moment: date | time) -> str:
    return moment.isoformat().removesuffix("T00:00:00")


def shown_iso(text: str) -> str:
    try:
        return shown_moment(datetime.fromisoformat(text).replace(tzinfo=None))
    except ValueError:
        return text


def shown(value: float, style: str, from_1904: bool = False) -> str:
    """Raises ValueError or OverflowError for a date that no calendar has."""
    form = _format(style)
    if form.is_date:
        moment = from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH, form.is_duration)
        return shown_moment(moment) if isinstance(moment, date | time) else str(moment)
    number = Decimal(f"{value:.{_EXCEL_DIGITS}g}" if isinstance(value, float) else value)
    if form.pattern and number == int(number):
        digits = str(int(number)).zfill(form.pattern.count("0"))
        if "-" in form.pattern and len(digits) == form.pattern.count("0"):
            return form.pattern.replace("0", "{}").format(*digits)
        return digits
    if form.is_percent:
        return Exact(f"{number.scaleb(2):f}%")
    kind = ShownInThousands if form.is_divided else Exact
    return kind(f"{number:f} {form.currency}" if form.currency else f"{number:f}")


def number_in(text: str) -> float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)
