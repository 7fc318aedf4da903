"""Cuts a document into excerpts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from aura.domain.knowledge.text_values import FoundValue, cell_values, values_in
from aura.domain.knowledge.values import ValueType
from aura.language.outline import Outline, Row, TextTable
from aura.language.spans import Span, find_full_dates, sentences
from aura.language.spans.span import blanked
from aura.language.terms import COMMON, terms

EXCERPT_CHARACTERS = 320
MAX_ROWS_SAMPLED = 6
MAX_SENTENCE_CHARACTERS = 3000

_WORD = re.compile(r"[^\W_]+|%")
# Between two words, so that no figure is cut from its unit or in two.
_CUT = re.compile(r"(?<=[^\W\d_]{3})[,;:]?\s+(?=[^\W\d_]{2})")


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A sentence, a window on a long one, or a table's row."""

    span: Span
    sentence: Span
    heading: str
    row: tuple[TextTable, Row] | None = None

    @cached_property
    def _has_header(self) -> bool:
        """Two columns are labels and values, unless they are a schedule."""
        return self.row is not None and (len(self.row[1].cells) > 2 or is_schedule_row(self))

    @cached_property
    def shown(self) -> str:
        text = self.span.text
        if self.row and self._has_header:
            labelled = zip(self.row[0].header.cells, self.row[1].cells, strict=False)
            text = " | ".join(f"{label.text}: {cell.text}" for label, cell in labelled if cell.text)
        return " ".join(re.sub(r"([-_.=*])\1{3,}", " ", text).split())

    @property
    def is_heading(self) -> bool:
        """One that holds a figure may be all that a form or a cover page says of it."""
        letters = "".join(filter(str.isalpha, self.span.text))
        if not (letters or self.row):  # a page's number
            return True
        plain = not any(map(str.isdigit, self.heading)) and (
            self.heading.isupper() or len(self.heading.split()) < 4
        )
        return plain and bool(letters) and letters == "".join(filter(str.isalpha, self.heading))

    @cached_property
    def words(self) -> list[tuple[str, int]]:
        """Each term with its offset. In a row, a header's words stand at their cell."""
        found = words_in(self.span.text, self.span.start)
        if self.row and self._has_header:
            for label, cell in zip(self.row[0].header.cells, self.row[1].cells, strict=False):
                found += [(term, cell.start) for term, _ in words_in(label.text)]
        return found

    def values(self, value_type: ValueType) -> list[FoundValue]:
        if self.row:
            table, row = self.row
            return [each for at in range(len(row.cells)) for each in cell_values(table, row, at, value_type)]
        shift = self.sentence.start
        return [
            FoundValue(Span(each.span.start + shift, each.span.end + shift, each.span.text), each.value)
            for each in values_in(self.sentence.text, value_type)
            if self.span.start <= each.span.start + shift and each.span.end + shift <= self.span.end
        ]


@lru_cache(maxsize=50_000)
def _terms_of(word: str) -> tuple[str, ...]:
    return (word.lower(),) if word == "%" or word.lower() in COMMON else tuple(terms(word))


def words_in(text: str, shift: int = 0) -> list[tuple[str, int]]:
    """Each word's stem, with its offset."""
    return [(term, shift + word.start()) for word in _WORD.finditer(text) for term in _terms_of(word[0])]


def excerpts_of(outline: Outline) -> list[Excerpt]:
    text = outline.text
    rows = [(table, row) for table in outline.tables for row in (table.header, *table.rows)]
    prose = blanked(text, ((row.span.start, row.span.end) for _, row in rows)).replace("\0", "\n")

    def heading(offset: int) -> str:
        clause = outline.clause_at(offset)
        return clause.heading if clause else ""

    found = [
        Excerpt(row.span, row.span, heading(row.span.start), (table, row))
        for table, row in rows
        if row is not table.header or len(row.cells) == 2  # two columns are labels and values, with no header
    ]
    for sentence in sentences(prose, MAX_SENTENCE_CHARACTERS):
        found += [Excerpt(window, sentence, heading(window.start)) for window in _windows(sentence)]
    return sorted(found, key=lambda each: each.span.start)


def _windows(sentence: Span) -> Iterator[Span]:
    """They overlap by half, so that a label and its value are together in one of them."""
    text, cuts = sentence.text, [(0, 0)]
    if len(" ".join(text.split())) <= EXCERPT_CHARACTERS * 1.25:
        yield sentence
        return
    for cut in _CUT.finditer(text):
        if cut.start() - cuts[-1][1] >= EXCERPT_CHARACTERS * 0.45:
            cuts.append(cut.span())
    cuts += [(len(text), len(text))] * (1 + (len(cuts) == 1))
    for (_, start), (end, _) in zip(cuts, cuts[2:], strict=False):
        yield Span(sentence.start + start, sentence.start + end, text[start:end])


def is_schedule_row(excerpt: Excerpt) -> bool:
    """A row of a table in which rows have their own dates."""
    return bool(excerpt.row and find_full_dates(excerpt.span.text) and _is_schedule(excerpt.row[0]))


def _is_schedule(table: TextTable) -> bool:
    first = table.rows[:MAX_ROWS_SAMPLED]
    dated = sum(bool(find_full_dates(each.span.text)) for each in first)
    return dated * 2 > len(first) and not find_full_dates(table.header.span.text)
