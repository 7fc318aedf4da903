"""Asks for one predicate's value in the excerpts that search found, and makes claims of the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from aura.domain.events.charter import PredicateDeclared
from aura.domain.knowledge.gate import THIS_DOCUMENT, day_after
from aura.domain.knowledge.quotes import occurrences
from aura.domain.knowledge.support import mentioned
from aura.domain.knowledge.text_values import PARSED_TYPES, FoundValue, cell_values
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.spans import Span
from aura.language.spelling import quoted
from aura.llm.documents.excerpts import Excerpt, is_schedule_row
from aura.llm.documents.schedules import row_periods
from aura.llm.documents.search import ExcerptMatch
from aura.llm.schemas import (
    MOST_CHOICES,
    NULL,
    OTHER,
    Said,
    Schema,
    any_of,
    choice,
    list_of,
    pointed_at,
    record,
    short_text,
    words_of,
)

# In words, since a model that has opened a quotation mark can no longer answer null.
NOT_STATED = "not stated"
MAX_VALUES = 6
MAX_SUGGESTED = 3
MAX_WORDED_FIGURE_CHARACTERS = 50
MAX_SCHEDULE_ROWS = 400


def evidence(span: Span) -> Said:
    return {"quote": span.text, "start": span.start}


class TermQuestion:
    def __init__(
        self, signal: str, predicate: PredicateDeclared, hits: Sequence[ExcerptMatch], small: bool
    ) -> None:
        self._signal, self._predicate, self._hits, self._small = signal, predicate, hits, small
        self.name = predicate.content.name
        self.excerpts = [hit.excerpt for hit in hits]
        self.nearness = hits[0].nearness
        self.taken: set[tuple[str, Span]] = set()  # the values that its answer pointed at, with their type

    def without(self, taken: set[tuple[str, Span]]) -> "TermQuestion | None":
        """The question less the values that have answered others; None if none is left."""
        if (value_type := self._predicate.type) not in PARSED_TYPES:
            return self
        hits = [
            replace(hit, values=[each for each in hit.values if (value_type, each.span) not in taken])
            for hit in self._hits
        ]
        hits = [hit for hit in hits if hit.values]
        return TermQuestion(self._signal, self._predicate, hits, self._small) if hits else None

    @property
    def line(self) -> str:
        description = " ".join(self._predicate.content.description.split())
        line = f"{self.name}: {description}" if description else self.name
        # Text may be any words, so its figures are only suggested.
        figures = list(self._choices)[:MAX_SUGGESTED] if self._predicate.type == "text" else []
        return f"{line} (maybe {' or '.join(figures)})" if figures else line

    @cached_property
    def _choices(self) -> dict[str, tuple[Excerpt, FoundValue]]:
        choices: dict[str, tuple[Excerpt, FoundValue]] = {}
        for hit in self._hits:
            for found in hit.values:
                choices.setdefault(" ".join(found.span.text.split()), (hit.excerpt, found))
        return choices

    @cached_property
    def _dates(self) -> dict[str, tuple[Excerpt, FoundValue]]:
        """Those that may bound a value. A small model takes any date for one, so only amounts get them."""
        if self._predicate.type == "date" or (self._small and self._predicate.type != "money"):
            return {}
        prose = (hit.excerpt for hit in self._hits if not is_schedule_row(hit.excerpt))
        return {" ".join(each.span.text.split()): (at, each) for at in prose for each in at.values("date")}

    def schema(self) -> Schema:
        if self._predicate.type in PARSED_TYPES:
            value = choice(
                [*list(self._choices)[: MOST_CHOICES - 1], NOT_STATED], *([] if self._small else [OTHER])
            )
        else:
            value = (
                choice(["yes", "no", NOT_STATED])
                if self._predicate.type == "boolean"
                else short_text(self._small)
            )
        if self._dates:
            day = choice(self._dates, NULL)
            return list_of(record(**{"value": value, "from": day, "until": day}), MAX_VALUES)
        return list_of(value, MAX_VALUES) if self._predicate.cardinality == "many" else any_of([value, NULL])

    def claims(self, answer: object) -> Iterator[Said]:
        for entry in (answer if isinstance(answer, list) else [answer])[:MAX_VALUES]:
            said = entry if isinstance(entry, dict) and "value" in entry else {"value": entry}
            if (words := words_of(said["value"])) and words.lower() != NOT_STATED:
                yield from self._claims(words, said)

    def _claims(self, words: str, said: Said) -> Iterator[Said]:
        claim = {"kind": "claim", "signal": self._signal, "subject": THIS_DOCUMENT, "predicate": self.name}
        if len(words) > MAX_WORDED_FIGURE_CHARACTERS:  # the figure, and then the rest of its sentence
            words = next((each for each in self._choices if words.startswith(each)), words)
        if not (chosen := pointed_at(self._choices, words)):
            excerpt, value = self._found(words)
            yield claim | evidence(excerpt.span) | {"value": value} | self._period(said, excerpt)
            return
        self.taken.add((self._predicate.type, chosen[1].span))
        if is_schedule_row(chosen[0]) and self._predicate.type != "date":
            yield from (claim | each for each in self._schedule(*chosen))
        else:
            yield (
                claim | evidence(chosen[0].span) | {"value": chosen[1].value} | self._period(said, chosen[0])
            )

    def _found(self, words: str) -> tuple[Excerpt, str]:
        """Where a free answer stands. If nowhere, the gate says so."""
        for excerpt in self.excerpts:
            if span := next(occurrences(words, excerpt.span.text), None):
                exact = words in " ".join(excerpt.span.text.split()) or self._predicate.type in PARSED_TYPES
                return excerpt, words if exact or any(map(str.isdigit, words)) else " ".join(
                    span.text.split()
                )
        return next(
            (each for each in self.excerpts if mentioned(words, each.span.text)), self.excerpts[0]
        ), words

    def _period(self, said: Said, beside: Excerpt) -> Said:
        period: Said = {}
        for field, name in (("from", "valid_from"), ("until", "valid_to")):
            if said.get(field):
                if not (dated := pointed_at(self._dates, said[field])):
                    raise Invalid(f"{field}: {quoted(said[field])} is not one of the dates shown.")
                day = dated[1].value
                period[name] = day if field == "from" else day_after(parse_day(day)).isoformat()
                if dated[1].span.text not in beside.span.text:
                    period.setdefault("also", []).append(evidence(dated[0].span))
        return period

    def _schedule(self, excerpt: Excerpt, chosen: FoundValue) -> Iterator[Said]:
        """The chosen cell stands for its column."""
        assert excerpt.row
        table, row = excerpt.row
        column = next(at for at, cell in enumerate(row.cells) if cell.start <= chosen.span.start < cell.end)
        if len(table.rows) > MAX_SCHEDULE_ROWS:
            raise Invalid(f"its schedule has over {MAX_SCHEDULE_ROWS} rows; import it as a table.")
        for each, period in row_periods(table):
            if column < len(each.cells) and each.cells[column].text:
                found = next(cell_values(table, each, column, self._predicate.type), None)
                yield (
                    evidence(each.span)
                    | period
                    | {"value": found.value if found else each.cells[column].text}
                )
