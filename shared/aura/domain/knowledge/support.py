"""Whether a quote bears a value out. A real quote may still say something else than the claim does."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from aura.domain.knowledge.values import Value, show
from aura.errors import Invalid
from aura.language.dates import Day, parse_day
from aura.language.durations import find_durations, parse_duration
from aura.language.endings import stems
from aura.language.money import parse_money
from aura.language.references import without_codes
from aura.language.spans import Span, find_dates, find_money, find_numbers
from aura.language.spans.quantities import find_ordinals, quantities
from aura.language.spans.span import blanked
from aura.language.spelling import folded, marks_apart, normalized, quoted

# A number keeps its separators, so that no part of "41/26" or "90 000" passes for the whole.
_TOKEN = re.compile(
    r"[1-9][0-9]{0,2}(?: [0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?|[0-9]+(?=[^\W\d_]{2,}\b)"
    r"|[^\W_]+(?:(?<=[0-9])[-–./:,][0-9][^\W_]*)*"
)
# Digits that name and do not count: "41/26", "17a", "0123456789".
_LABEL = re.compile(r"0[0-9]|.*[/:]|[^\W\d]+[0-9]|[0-9]+[^\W\d_kmbкр]\Z|[0-9]+b\Z")
_FILLER = re.compile(
    r"\bthe\b|['’]s\b|\bno\.? ?(?=[0-9])|-(?:го|ой|ый|ая|ое|й|я|е|м)\b|(?<=[0-9])(?:st|nd|rd|th)\b"
)
_MOST_LISTED = 5


def unsupported(value: Value, quote: str, said: datetime, zone: ZoneInfo) -> str | None:
    """None when the quote bears the value out; otherwise the reason why it does not."""
    if value.data is None or value.type == "boolean":
        return None
    if isinstance(value.data, dict):
        amounts = [money for _, money in find_money(quote)]
        if parse_money(value.data) in amounts:
            return None
        return _absent("amount", value, (money.text for money in amounts))
    if value.type == "number":
        numbers = _numbers(without_codes(quote), find_dates(quote, said, zone))
        if any(number == Decimal(str(value.data)) for _, number in numbers):
            return None
        return _absent("number", value, (span.text for span, _ in numbers))
    if value.type == "duration":
        durations = [duration for _, duration in find_durations(quote)]
        if parse_duration(value.data).smallest in (each.smallest for each in durations):
            return None
        return _absent("duration", value, (each.text for each in durations))
    if value.type == "date":
        days = [day for _, day in find_dates(quote, said, zone)] or _as_a_whole(quote)
        if any(map(parse_day(str(value.data)).holds, days)):
            return None
        return _absent("date", value, (day.text for day in days))
    missing = _missing(_composed(str(value.data)), _composed(quote), said, zone)
    return None if missing is None else f"The quote does not have {quoted(missing)}."


def mentioned(name: str, text: str) -> bool:
    """Whether each word of the name is in the text, up to case, ё and endings. Numbers must be exact."""
    name, text = _composed(name), _composed(text)
    wanted = _tokens(name)
    if not wanted or _missing_token(wanted, _tokens(text)) is not None:
        return False
    if not any(token.isdigit() for token in wanted) or find_money(name):
        return True
    # The 17 of "17 EUR" is not that of "Lease 17".
    unpriced = _tokens(_without(text, (span for span, _ in find_money(text))))
    return _missing_token([token for token in wanted if token.isdigit()], unpriced) is None


def _missing(text: str, quote: str, said: datetime, zone: ZoneInfo) -> str | None:
    """The first date, amount, number or word of the text that the quote lacks."""
    if text == quote:
        return None
    if not _tokens(text):
        return None if normalized(text) in normalized(quote) else text
    quoted_dates, dates = find_dates(quote, said, zone), find_dates(text, said, zone)
    days = {day.text[:length] for _, day in quoted_dates for length in (4, 7, 10)}
    # Cut from its sentence, "on Friday" or "1 March" may settle on another day; the same words are enough.
    wordings = _wordings(span for span, _ in quoted_dates)
    for span, day in dates:
        if day.text not in days and f" {' '.join(_tokens(span.text))} " not in wordings:
            return span.text
    rest = _without(text, (span for span, _ in dates))
    rest = _without(rest, _labels(rest))
    amounts = {money for _, money in find_money(quote)}
    numbers = _numbers(_without(quote, _labels(quote, quoted_dates)), quoted_dates)
    known = {number for _, number in numbers} | {normalized(span.text) for span, _ in numbers}
    read = [span for span, _ in dates]
    for found in quantities(rest):
        if found.whole and found.money not in amounts:
            return found.whole.text
        if not found.whole and found.number not in known and normalized(found.span.text) not in known:
            return found.span.text
        read.append(found.whole or found.span)
    # Taking the number out of "2x4" leaves an "x", so the quote is offered in that form too.
    present = _tokens(quote) + _tokens(_without(quote, (span for span, _ in numbers)))
    return _missing_token(_tokens(_without(text, read)), present)


def _missing_token(wanted: list[str], present: list[str]) -> str | None:
    known = {stem for token in set(present) for stem in stems(token)}
    return next((token for token in wanted if known.isdisjoint(stems(token))), None)


def _numbers(quote: str, dates: list[tuple[Span, Day]]) -> list[tuple[Span, Decimal]]:
    """The numbers of a quote, with those that take a second look: "in 2019", "100 руб. 50 коп."."""
    years = [(span, Decimal(day.first.year)) for span, day in dates if day.text[:4] in span.text]
    return [
        *find_numbers(quote),
        *find_ordinals(quote),
        *((span, money.amount) for span, money in find_money(quote)),
        *years,
    ]


def _labels(text: str, dates: Iterable[tuple[Span, Day]] = ()) -> list[Span]:
    rest = _without(folded(text), (span for span, _ in dates))
    rest = _without(rest, (span for span, _ in find_money(text)))
    return [Span.of(text, *token.span()) for token in _TOKEN.finditer(rest) if _LABEL.match(token[0])]


def _wordings(spans: Iterable[Span]) -> str:
    return "|".join(f" {' '.join(_tokens(span.text))} " for span in spans)


def _tokens(text: str) -> list[str]:
    plain = normalized(text.replace("№", " "))
    return [token.replace(" ", "").replace("–", "-") for token in _TOKEN.findall(_FILLER.sub(" ", plain))]


def _composed(text: str) -> str:
    # NFKC would turn № into the word "No".
    return "№".join(unicodedata.normalize("NFKC", part) for part in marks_apart(text).split("№"))


def _without(text: str, spans: Iterable[Span]) -> str:
    return blanked(text, ((span.start, span.end) for span in spans))


def _as_a_whole(quote: str) -> list[Day]:
    """A table's cell has no words around it to show that "2026" is a date."""
    try:
        return [parse_day(quote)]
    except Invalid:
        return []


def _absent(kind: str, value: Value, present: Iterable[str]) -> str:
    listed = "; ".join(list(dict.fromkeys(present))[:_MOST_LISTED])
    return f"The {kind} {show(value)} is not in the quote, which has {listed or 'no ' + kind}."
