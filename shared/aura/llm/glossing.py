"""A sentence as a small model sees it: values in one plain spelling, and key words in English.

The evidence of a claim is always the sentence as it was written.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from aura.domain.events.charter import PredicateContent
from aura.language.dates import Day
from aura.language.endings import stems
from aura.language.numbers import decimal_text
from aura.language.spans import Span
from aura.language.text import normal
from aura.llm.findings import Findings

_MONTHS = "January February March April May June July August September October November December"
_WORD = re.compile(r"[^\W\d_]+")
_PREPOSITION = re.compile(r"\b(?:со?|до|по)\s+\Z", re.I)
_GRAMMAR = {
    re.compile(rf"\b(?:{words})\b", re.I): english
    for words, english in (
        ("больше не|уже не", "no longer"),
        ("не", "not"),
        (r"обеща\w+|обязу\w+", "promise to"),
        (r"планиру\w+|собира[ею]\w+|намерен\w?", "plan to"),
        ("буд(?:у|ем|ет|ут)", "will"),
    )
}


def spellings(found: Findings) -> dict[Span, str]:
    """Each value and name of the sentence, as the prompt and the reply spell it."""
    return {
        **{span: money.text for span, money in found.amounts},
        **{span: decimal_text(number) for span, number in found.counts},
        **{span: _day_text(span, day, found.written) for span, day in found.dates},
        **{name.span: name.text for name in found.names},
    }


def glossed(found: Findings, predicates: Sequence[PredicateContent]) -> str:
    text = found.sentence.text
    changes = list(spellings(found).items())
    for span, bound in found.bounds.items():
        if preposition := _PREPOSITION.search(text, 0, span.start):
            changes.append((Span.of(text, *preposition.span()), f"{bound} "))
    for predicate in predicates:
        changes += [(span, predicate.name) for span in mentions(text, predicate) if not span.text.isascii()]
    for words, english in _GRAMMAR.items():
        changes += [(Span.of(text, *match.span()), english) for match in words.finditer(text)]
    kept: list[tuple[Span, str]] = []
    for span, words_now in changes:
        if not any(other.start < span.end and span.start < other.end for other, _ in kept):
            kept.append((span, words_now))
    for span, words_now in sorted(kept, key=lambda change: -change[0].start):
        text = text[: span.start] + words_now + text[span.end :]
    return " ".join(text.split())


def mentions(text: str, predicate: PredicateContent) -> Iterator[Span]:
    """Where the text has the predicate's name or a phrase of its description, up to endings."""
    words = list(_WORD.finditer(text))
    forms = [stems(normal(word[0])) for word in words]
    for phrase in (predicate.name, *re.split(r"[,;:.()/]", predicate.description)):
        wanted = [stems(word) for word in _WORD.findall(normal(phrase))]
        for first in range(len(words) - len(wanted) + 1 if wanted else 0):
            if all(ours & theirs for ours, theirs in zip(wanted, forms[first:], strict=False)):
                yield Span.of(text, words[first].start(), words[first + len(wanted) - 1].end())


def _day_text(span: Span, day: Day, written: date) -> str:
    first = day.first
    if day.precision == "year":
        return str(first.year)
    month = f"{_MONTHS.split()[first.month - 1]} {first.year}"
    if day.precision == "month":
        return month
    ahead = (first - written).days
    if any(map(str.isdigit, span.text)) or abs(ahead) > 31:
        return f"{first.day} {month}"
    # Words that count from the day of writing keep their direction, which tells a promise from a report.
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return near.get(ahead, f"in {ahead} days" if ahead > 0 else f"{-ahead} days ago")
