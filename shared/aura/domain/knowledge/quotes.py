"""Finds a model's words in a signal's text."""

import re
from collections.abc import Iterator

from aura.errors import Invalid
from aura.language.spans import Span
from aura.language.spelling import folded, quoted


def occurrences(words: str, text: str) -> Iterator[Span]:
    """Where the text has these words, whatever the case, spacing and punctuation between them."""
    parts = [re.escape(each) for each in re.findall(r"[^\W_]+", folded(words))]
    if parts:
        for found in re.finditer(rf"(?<!\w){r'[^a-zа-я0-9]{0,40}?'.join(parts)}(?!\w)", folded(text)):
            start, end = found.span()
            end += text[start:end].count("«") > text[start:end].count("»") and text.startswith("»", end)
            end += text[start:end].count('"') % 2 and text.startswith('"', end)
            end += text[start:end].count("(") > text[start:end].count(")") and text.startswith(")", end)
            end += words.rstrip().endswith(".") and text.startswith(".", end)
            yield Span.of(text, start, end)


def located(words: str, text: str) -> Span:
    if found := next(occurrences(words, text), None):
        return found
    raise Invalid(f"{quoted(words)} is not in the document")


def span_of(quote: str, start: int | None, text: str) -> tuple[int, int]:
    if (at := text.find(quote, start or 0)) < 0:
        raise Invalid("quote: does not occur in the signal's text")
    return at, at + len(quote)
