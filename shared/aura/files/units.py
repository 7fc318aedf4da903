"""Units of measure, as a table writes them under or in its header."""

import re
from functools import lru_cache
from typing import NamedTuple

from aura.errors import Invalid
from aura.language.money import parse_money
from aura.language.numerals import SCALES
from aura.language.spelling import any_of

_SCALE = re.compile(rf"(?<![^\W\d])({any_of(SCALES | {'thousands': 3})})(?![^\W\d])\.?", re.IGNORECASE)
_NAMED_SCALE = re.compile(
    r"(?<!\d)(?<!\d )\b(тыс|тысячах|млн|миллионах|млрд|thousands?|millions?|mln|bn)\b", re.I
)
_SHORT_SCALE = re.compile(r"['’]?000s?\b|\bт\.(?= ?р)|\bk(?=eur|usd|gbp|rub|[€$£ ])|(?<=[€$£ ])k$", re.I)
_SHORT_MILLIONS = re.compile(r"(?:(?<=[€$£])|(?<=eur|usd|gbp|rub) )m$|^m ?(?=eur|usd|gbp|rub|[€$£])", re.I)
_MEASURE = re.compile(
    r"%|(кв|куб|пог)\.? ?м|[кмс]?м[²³23]?|га|сот|шт|ед|чел|[км]?г|т|тн|л|ч|час(ов|ы)?|мин|дн(ей|и)?|сут"
    r"|мес|год|лет|квт.?ч?|гкал|[kcm]?m[²³23]?|sq\.? ?(m|ft)|ft[²2]?|ha|pcs|units?|k?g|t|l|h"
    r"|hours?|days?|months?|years?|kwh?|дд\.мм\.гг(гг)?|dd.mm.yy(yy)?|yyyy-mm-dd"
)
_WRAPPING = re.compile(r"^[(\[]?\s*(?:(?:в|in) )?|\s*[)\]]$", re.IGNORECASE)
_PER = re.compile(r" ?/ ?| (?:в|за|per|без|с) ")


class Unit(NamedTuple):
    text: str  # as written
    power: int  # of ten: 3 in "тыс. руб."
    base: str  # without the scale
    currency: str | None

    @property
    def is_known(self) -> bool:
        first = _PER.split(self.base.lower())[0]
        return bool(self.power or _currency(first) or _MEASURE.fullmatch(first.rstrip(".")))


def _currency(words: str) -> str | None:
    try:
        return None if re.search(r"\d", words) else parse_money(f"1 {words}").currency
    except Invalid:
        return None


def scale_in(text: str) -> int:
    """The power of ten in a unit or an amount."""
    return SCALES.get(found[1].lower(), 3) if (found := _SCALE.search(text)) else 0


def scale_named(text: str) -> int:
    """The power of ten that a title or a header gives to its figures. "До 5 млн" gives none."""
    return scale_in(found[1]) if (found := _NAMED_SCALE.search(text)) else 0


@lru_cache(maxsize=1000)
def unit_of(written: str) -> Unit:
    text = _WRAPPING.sub("", " ".join(written.split()))
    power, base = scale_in(text), _SCALE.sub("", text)
    for short, meant in ((_SHORT_SCALE, 3), (_SHORT_MILLIONS, 6)):
        if not power and _currency((rest := short.sub("", text)).strip()) and rest != text:
            power, base = meant, rest
    base = base.strip().removeprefix("of ")
    return Unit(text, power, base, _currency(base))
