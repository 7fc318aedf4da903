"""Claims from prose. The schema offers the text's own spans, so the model points and does not copy."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from aura.domain.charter import Charter
from aura.domain.events.charter import PredicateDeclared
from aura.domain.support import mentioned, unsupported
from aura.domain.values import parse_value
from aura.errors import Invalid
from aura.language.dates import Day, parse_day
from aura.language.money import Money
from aura.language.numbers import decimal_text
from aura.language.text import normal
from aura.llm.findings import Findings, findings_of
from aura.llm.form import Form
from aura.llm.schemas import NULL, OTHER, TEXT, Said, Schema, any_of, choice, list_of, record, words_of
from aura.recall.blocks import Passage
from aura.recall.view import View

MODES = ("stated", "promised", "planned", "denied")


@dataclass(frozen=True)
class Extraction:
    view: View
    charter: Charter
    small: bool

    def schema(self) -> Schema:
        """For the reply's `claims`."""
        if self.small:
            return self._form.schema()
        return list_of(any_of(self._claim_shapes() or [record()]), 2 * len(self.view.sentences))

    def proposals(self, claims: list[Any]) -> list[tuple[object, Said | Invalid]]:
        """For each claim in the reply: what the model said, and its proposal or why there is none."""
        results: list[tuple[object, Said | Invalid]] = []
        for said, claim in self._claims(claims):
            try:
                proposal = claim if isinstance(claim, Invalid) else self._proposal(claim)
            except Invalid as refusal:
                proposal = refusal
            if all(proposal != earlier for _, earlier in results):
                results.append((said, proposal))
        return results

    @cached_property
    def findings(self) -> Mapping[str, Findings]:
        return findings_of(self.view, self.charter.zone)

    @cached_property
    def predicates(self) -> list[PredicateDeclared]:
        shown = self.view.shown("predicate")
        return [predicate for predicate in self.charter.predicates.values() if predicate.id in shown]

    @cached_property
    def dates(self) -> Mapping[str, dict[str, Day]]:
        """For each sentence, its dates by their words."""
        return {label: {span.text: day for span, day in each.dates} for label, each in self.findings.items()}

    @cached_property
    def amounts(self) -> Mapping[str, dict[str, Money]]:
        return {
            label: {span.text: money for span, money in each.amounts} for label, each in self.findings.items()
        }

    @cached_property
    def numbers(self) -> Mapping[str, dict[str, Any]]:
        return {
            label: {span.text: number for span, number in each.numbers}
            for label, each in self.findings.items()
        }

    @cached_property
    def names(self) -> list[str]:
        speakers = [passage.speaker for passage in self.view.passages if passage.speaker]
        found = [name.text for each in self.findings.values() for name in each.names]
        return list(dict.fromkeys([*self.view.names, *speakers, *found]))

    @cached_property
    def _form(self) -> Form:
        return Form(self.findings, self.predicates)

    def _claims(self, entries: list[Any]) -> Iterator[tuple[object, Said | Invalid]]:
        for entry in entries:
            if not isinstance(entry, dict):
                yield entry, Invalid("each of claims must be an object")
            elif self.small and "sentence" not in entry:
                yield from self._form.claims(entry)
            else:
                yield entry, entry

    def _claim_shapes(self) -> list[Schema]:
        """One shape for each type of value, so that a rent can only be one of the amounts in the text."""
        declared: dict[str, list[str]] = {}
        for predicate in self.predicates:
            declared.setdefault(predicate.type, []).append(predicate.content.name)
        spans: dict[str, Mapping[str, Mapping[str, object]]] = {
            "money": self.amounts,
            "date": self.dates,
            "number": self.numbers,
        }
        shapes = []
        for value_type, predicates in declared.items():
            if value_type in spans:
                found = {label: list(each) for label, each in spans[value_type].items() if each}
                if found:
                    values = choice((text for each in found.values() for text in each), OTHER)
                    shapes.append(self._shape(found, choice(predicates), values))
            else:
                values = {"boolean": choice(["yes", "no"]), "entity": choice(self.names, OTHER)}.get(
                    value_type, TEXT
                )
                shapes.append(self._shape(self.view.sentences, choice(predicates), values))
        shapes.append(self._shape(self.view.sentences, TEXT, TEXT))
        return shapes if self.view.sentences else []

    def _shape(self, sentences: Iterable[str], predicate: Schema, value: Schema) -> Schema:
        dates = [text for each in self.dates.values() for text in each]
        day = choice(dates, NULL, OTHER)
        fields = {
            "sentence": {"type": "string", "enum": list(sentences)},
            "subject": choice(self.names, OTHER),
            "predicate": predicate,
            "value": value,
            "from": day,
            "until": day,
            "mode": choice(MODES),
            "replaces": choice(self.view.labelled("c"), NULL),
        }
        return record(**fields)

    def _proposal(self, said: Said) -> Said:
        label = str(said.get("sentence"))
        if label not in self.view.sentences:
            raise Invalid(f"sentence: {label[:40]!r} is not one of the new sentences")
        passage, sentence = self.view.sentences[label]
        predicate, mode = words_of(said.get("predicate")), said.get("mode") or "stated"
        starts, ends = (self._day(field, said.get(field), label, passage) for field in ("from", "until"))
        replaces = said.get("replaces")
        return {
            "kind": "claim",
            "signal": passage.name,
            "quote": sentence.text,
            "start": sentence.start,
            "subject": self._name("subject", said.get("subject"), passage),
            "predicate": predicate,
            "value": self._value(said.get("value"), predicate, label, passage),
            "valid_from": starts and starts.text,
            "valid_to": ends and _day_after(ends),
            "mode": "stated" if mode == "denied" else mode,
            "negated": mode == "denied",
            "supersedes": [self.view.meant(replaces, "replaces")] if replaces else [],
        }

    def _name(self, field: str, said: object, passage: Passage) -> str:
        name = words_of(said)
        for known in self.view.names:
            if normal(known) == normal(name):
                return known
        if not mentioned(
            name, f"{passage.speaker or ''}\n{passage.thread or ''}\n{passage.opening}\n{passage.text}"
        ):
            raise Invalid(f"{field}: {name[:80]!r} is not named in the signal")
        return name

    def _value(self, said: object, predicate: str, label: str, passage: Passage) -> object:
        words = words_of(said)
        value_type = self.charter.type_of(predicate)
        if value_type == "entity":
            return self._name("value", said, passage)
        if value_type == "money" and words in self.amounts[label]:
            return self.amounts[label][words].text  # in "80 to 90 EUR" the 80 has no currency
        if value_type == "number" and words in self.numbers[label]:
            return decimal_text(self.numbers[label][words])
        if value_type in ("date", None) and words in self.dates[label]:
            return self.dates[label][words].text
        if value_type in ("text", None):
            quote = self.view.sentences[label][1].text
            if cause := unsupported(
                parse_value(words, "text"), quote, passage.occurred_at, self.charter.zone
            ):
                raise Invalid(f"value: {cause}")
        return words

    def _day(self, field: str, said: object, label: str, passage: Passage) -> Day | None:
        if not (words := words_of(said)):
            return None
        beside = [each for each, (other, _) in self.view.sentences.items() if other is passage]
        days = {text: day for each in (*beside, label) for text, day in self.dates[each].items()}
        if words in days:
            return days[words]
        with suppress(Invalid):
            day = parse_day(words)
            if any(day.holds(each) for each in days.values()):
                return day
        raise Invalid(f"{field}: {words[:80]!r} is not a date in the signal")


def _day_after(last: Day) -> str:
    """Prose names the last day, month or year of a period;
    "until the 1st" alone names the first outside it.
    """
    first = last.first
    if last.precision == "day":
        return (first if first.day == 1 else first + timedelta(days=1)).isoformat()
    if last.precision == "year":
        return Day(date(first.year + 1, 1, 1), "year").text
    return Day((first + timedelta(days=31)).replace(day=1), "month").text
