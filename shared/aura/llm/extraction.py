"""Claims from a view's sentences. The schema offers the text's own spans, so the model points and does not
copy.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from aura.domain.charter import CharterState
from aura.domain.knowledge.gate import day_after
from aura.errors import Invalid
from aura.language.dates import Day, parse_day
from aura.language.durations import find_durations
from aura.language.names import find_names
from aura.language.numbers import decimal_text
from aura.language.references import without_codes
from aura.language.spans import find_dates, find_money, find_numbers
from aura.llm.schemas import (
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
from aura.view.view import RenderedView

MODES = ("stated", "promised", "planned", "denied")
# A model that copies a date, and does not choose it, may take the word before it along.
_PREPOSITION = re.compile(r"^(?:from|since|on|by|until|till|to|in|с|со|до|по|к|в|во)\s+", re.I)


class _Found(NamedTuple):
    """What the parsers find in one sentence."""

    values: Mapping[str, dict[str, str]]  # by type, and then by their words
    names: list[str]


@dataclass(frozen=True)
class Extraction:
    view: RenderedView
    charter: CharterState

    def schema(self) -> Schema:
        """For a small model's `claims`."""
        return list_of(any_of(self._claim_shapes() or [record()]), 2 * len(self.view.sentences))

    @cached_property
    def _found(self) -> dict[str, _Found]:
        found = {}
        for label, (passage, sentence) in self.view.sentences.items():
            text = sentence.text
            dates, amounts = find_dates(text, passage.occurred_at, self.charter.zone), find_money(text)
            values = {
                "date": {span.text: day.text for span, day in dates},
                "money": {
                    span.text: money.text for span, money in amounts
                },  # in "80 to 90 EUR" the 80 has no currency
                "number": {
                    span.text: decimal_text(number) for span, number in find_numbers(without_codes(text))
                },
                "duration": {span.text: each.text for span, each in find_durations(text)},
            }
            found[label] = _Found(
                values, [each.text for each in find_names(text, (span for span, _ in (*dates, *amounts)))]
            )
        return found

    @cached_property
    def _names(self) -> list[str]:
        """What the cortex already knows comes first."""
        found = [name for each in self._found.values() for name in each.names]
        return [
            *self.view.names,
            *(passage.speaker for passage in self.view.passages if passage.speaker),
            *found,
        ]

    def _words(self, value_type: str) -> list[str]:
        return [words for each in self._found.values() for words in each.values[value_type]]

    def _claim_shapes(self) -> list[Schema]:
        """One shape for each type of value, so that a rent is one of the amounts in the text."""
        if not self.view.sentences:
            return []
        declared: dict[str, list[str]] = {}
        for predicate in self.charter.predicates.values():
            declared.setdefault(predicate.type, []).append(predicate.content.name)
        free = short_text(small=True)
        unparsed = {"boolean": choice(["yes", "no"]), "entity": choice(self._names, OTHER), "text": free}
        shapes = []
        for value_type, predicates in declared.items():
            if value_type in unparsed:
                shapes.append(self._shape(choice(predicates), unparsed[value_type]))
            elif self._words(value_type):
                shapes.append(self._shape(choice(predicates), choice(self._words(value_type), OTHER)))
        # A small model that may make predicates up stops using the declared ones.
        return shapes if declared else [self._shape(free, free)]

    def _shape(self, predicate: Schema, value: Schema) -> Schema:
        day = choice(self._words("date"), NULL)
        fields = {
            "sentence": {"type": "string", "enum": list(self.view.sentences)},
            "subject": choice(self._names, OTHER),
            "predicate": predicate,
            "value": value,
            "from": day,
            "until": day,
            "mode": choice(MODES),
        }
        return record(**fields)

    def proposal(self, said: Said) -> Said:
        """Only follows what the model points at. Whether the text bears it out is for the gate to say."""
        label = str(said.get("sentence"))
        if label not in self.view.sentences:
            raise Invalid(f"sentence: {label[:40]!r} is not one of the new sentences")
        passage, sentence = self.view.sentences[label]
        predicate, mode = words_of(said.get("predicate")), said.get("mode") or "stated"
        beside = [each for each, (other, _) in self.view.sentences.items() if other is passage]
        starts, ends = (self._day(field, said.get(field), [label, *beside]) for field in ("from", "until"))
        values = self._found[label].values.get(self.charter.type_of(predicate) or "date", {})
        replaces = said.get("replaces")
        return {
            "kind": "claim",
            "signal": passage.name,
            "quote": sentence.text,
            "start": sentence.start,
            "subject": words_of(said.get("subject")),
            "predicate": predicate,
            "value": pointed_at(values, said.get("value")) or words_of(said.get("value")),
            "valid_from": starts and starts.text,
            "valid_to": ends and _end(ends),
            "mode": "stated" if mode == "denied" else mode,
            "negated": mode == "denied",
            "supersedes": [self.view.meant(replaces, "replaces")] if replaces else [],
        }

    def _day(self, field: str, said: object, labels: Iterable[str]) -> Day | None:
        if not (words := words_of(said)):
            return None
        dates = [self._found[label].values["date"] for label in labels]
        bare = _PREPOSITION.sub("", words)
        found = (pointed_at(each, said) for said in (words, bare) for each in dates)
        try:
            return parse_day(next(filter(None, found), words))
        except Invalid:
            raise Invalid(f"{field}: {words[:80]!r} is not a date in the signal") from None


def _end(last: Day) -> str:
    """Prose names the last day, month or year of a period; "until the 1st" names the first outside."""
    if last.precision == "day" and last.first.day == 1:
        return last.text
    return Day(day_after(last), last.precision).text
