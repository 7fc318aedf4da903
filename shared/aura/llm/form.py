"""The form that a small model fills in: a blank for each value in the new text, and one for each sentence.

Left to write a list of claims, such a model skips some values and repeats others. In a form it meets each
once, and has only to say what the value is, if anything, and of whom.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from aura.domain.events.charter import PredicateDeclared
from aura.errors import Invalid
from aura.language.spans import Span
from aura.llm.findings import Findings
from aura.llm.glossing import spellings
from aura.llm.hints import likeliest, words_around
from aura.llm.schemas import NULL, OTHER, TEXT, Said, Schema, any_of, choice, list_of, record

_MOST_FACTS_OF_A_SENTENCE = 4
_DENIES = re.compile(r"\b(?:not|no longer|never|не|нет)\b|n['’]t\b", re.I)
_PROMISES = re.compile(r"\b(?:promis|undertak|обеща|обязу)", re.I)
_INTENDS = re.compile(r"\b(?:going to|plan|intend|expect|hop[ei]|планир|собира|намерен)", re.I)
_FUTURE = re.compile(r"\b(?:will|shall|буд(?:у|ем|ет|ут))\b|['’]ll\b", re.I)


@dataclass(frozen=True)
class Blank:
    sentence: str
    value: Span | None  # with none, the blank takes the sentence's facts about names and words
    hint: str | None  # the predicate that an answer means when it names none
    schema: Schema


@dataclass(frozen=True)
class Form:
    findings: Mapping[str, Findings]
    predicates: Sequence[PredicateDeclared]

    def schema(self) -> Schema:
        """A list of the one form, since `claims` is a list in every profile."""
        form = record(**{key: blank.schema for key, blank in self.blanks.items()})
        return list_of(form, 1) | {"minItems": 1} if self.blanks else list_of(form, 0)

    def claims(self, filled: Said) -> Iterator[tuple[object, Said | Invalid]]:
        """What each answer says, as a model of the full profile would have put it."""
        answered = [
            (key, answer)
            for key, answers in filled.items()
            for answer in (answers if isinstance(answers, list) else [answers])
            if answer is not None
        ]
        taken = [self.blanks[key] for key, _ in answered if key in self.blanks]
        for key, answer in answered:
            if key in self.blanks and isinstance(answer, dict):
                yield {key: answer}, self._claim(self.blanks[key], answer, taken)
            else:
                yield {key: answer}, Invalid(f"{key[:40]!r} is not an answer to a blank of the form")

    @cached_property
    def blanks(self) -> dict[str, Blank]:
        blanks: dict[str, Blank] = {}

        def add(name: str, hinted: list[str], blank: Blank) -> None:
            # A small model attends to the last few tokens, so the hint goes where it is about to answer.
            if hinted or not self.predicates:
                asked = f", {blank.hint or 'which'}?"
            else:
                asked = ", unrelated" if blank.value else ""
            while name + asked in blanks:
                name += " again"
            blanks[name + asked] = blank

        for label, found in self.findings.items():
            hinted = self._hinted(found.sentence.text, "entity", "text", "boolean")
            if found.stated_to and (facts := self._facts(label, _only(hinted))):
                add(label, hinted, Blank(label, None, _only(hinted), facts))
            spelt = spellings(found)
            for span, value_type in self._values(found):
                hinted = self._hinted(words_around(found, span), value_type)
                # "From 3 May" is offered as the period of the sentence's other facts, if it may have any.
                if span in found.bounds and not hinted and any(b.sentence == label for b in blanks.values()):
                    continue
                fields = {"of": self._subject(label), **self._terms(found, span)}
                ways = _answers(self._named(value_type), _only(hinted), fields)
                add(spelt[span], hinted, Blank(label, span, _only(hinted), any_of([*ways, NULL])))
        return blanks

    def _hinted(self, words: str, *value_types: str) -> list[str]:
        return likeliest(words, [each.content for each in self.predicates if each.type in value_types])

    def _named(self, value_type: str) -> list[str]:
        return [each.content.name for each in self.predicates if each.type == value_type]

    def _values(self, found: Findings) -> Iterator[tuple[Span, str]]:
        for value_type, spans in (("money", found.amounts), ("number", found.counts), ("date", found.dates)):
            if self._named(value_type) or not self.predicates:
                for span, _ in spans:
                    if span.start < found.stated_to and (value_type == "date" or not found.is_outgoing(span)):
                        yield span, value_type

    def _facts(self, label: str, hint: str | None) -> Schema | None:
        found = self.findings[label]
        stated = [name.text for name in found.names if name.span.start < found.stated_to]
        speakers = found.speakers if self._hinted(found.sentence.text, "entity") else []
        terms, names = self._terms(found, None), list(dict.fromkeys([*stated, *speakers]))
        subjects, ways = self._subjects(label), []

        if predicates := self._named("entity"):
            for name in names:
                if others := [each for each in subjects if each != name]:
                    ways += _answers(
                        predicates, hint, {"value": choice([name]), "of": choice(others), **terms}
                    )
        for value_type, value in (("text", TEXT), ("boolean", choice(["yes", "no"]))):
            if predicates := self._named(value_type):
                ways += _answers(predicates, hint, {"value": value, "of": self._subject(label), **terms})
        if not self.predicates and all(span in found.bounds for span, _ in self._values(found)):
            ways += _answers([], None, {"value": TEXT, "of": self._subject(label), **terms})
        if not ways:
            return None
        worded = len(self._named("text") + self._named("boolean"))
        most = min(max(1, len(names) - 1 + worded), _MOST_FACTS_OF_A_SENTENCE)
        return any_of([list_of(any_of(ways), most), NULL])

    def _subject(self, label: str) -> Schema:
        return choice(names) if (names := self._subjects(label)) else OTHER

    def _subjects(self, label: str) -> list[str]:
        """The sentence's own names and, unless it gives the number of what it is about, those around it."""
        found = self.findings[label]
        passage, names = found.passage, [name.text for name in found.names]
        if not any(name.numbered for name in found.names):
            beside = [each for each in self.findings.values() if each.passage is passage]
            names += [name.text for each in beside for name in each.names]
            names += [*found.speakers, *found.known, *filter(None, [passage.thread])]
        return list(dict.fromkeys(names or filter(None, [passage.speaker])))

    def _terms(self, found: Findings, value: Span | None) -> dict[str, Schema]:
        """Period and mode, where the sentence has words for them."""
        spelt, text, terms = spellings(found), found.sentence.text, {}
        # A date that is a value has no period of its own.
        if not any(span == value for span, _ in found.dates):
            for field in ("from", "until"):
                spans = [span for span, bound in found.bounds.items() if bound == field]
                if spans := spans or (found.points if field == "from" else []):
                    terms[field] = choice((spelt[span] for span in spans), NULL)
        modes = ["denied"] if _DENIES.search(text) else []
        ahead = _FUTURE.search(text) or any(day.first > found.written for _, day in found.dates)
        # The future alone is a promise only when somebody speaks it.
        if _PROMISES.search(text) or (ahead and (found.passage.speaker or found.in_first_person)):
            modes.append("promised")
        if _INTENDS.search(text):
            modes.append("planned")
        return terms | ({"mode": choice(["stated", *modes])} if modes else {})

    def _claim(self, blank: Blank, answer: Said, taken: Sequence[Blank]) -> Said:
        found = self.findings[blank.sentence]
        spelt = spellings(found)
        # A date that the model took for a value does not also bound another: "pay 90 EUR until 3 May".
        values = {each.value for each in taken if each.sentence == blank.sentence}
        days = {spelt[span]: None if span in values else span.text for span, _ in found.dates}
        return {
            "sentence": blank.sentence,
            "subject": answer.get("of"),
            "predicate": answer.get("is") or blank.hint,
            "value": blank.value.text if blank.value else answer.get("value"),
            **{field: days.get(str(answer.get(field)), answer.get(field)) for field in ("from", "until")},
            "mode": answer.get("mode"),
        }


def _only(hinted: list[str]) -> str | None:
    return hinted[0] if len(hinted) == 1 else None


def _answers(predicates: list[str], hint: str | None, fields: dict[str, Schema]) -> list[Schema]:
    """An answer takes the hint by naming no predicate: asked to copy it, a small model drifts to a vaguer."""
    named = record(**{"is": choice(predicates) if predicates else TEXT, **fields})
    return [record(**fields), named] if hint in predicates else [named]
