"""The reply schema for one tick. It offers the view's own spans and ids,
so the model points and does not copy.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aura.domain.charter import Charter
from aura.domain.dates import Day
from aura.domain.money import Money
from aura.domain.spans import find_dates, find_money, find_numbers
from aura.recall.view import View

Schema = dict[str, Any]

MOST_CHOICES = 60
MODES = ("stated", "promised", "planned", "denied")
NOTE_KINDS = ("goal", "hypothesis", "question", "resume", "wake")

_TEXT: Schema = {"type": "string"}
_NULL: Schema = {"type": "null"}
_WORD = r"[A-ZА-ЯЁ][\w&'’-]*"
_NAMES = re.compile(
    rf"(?:[A-ZА-ЯЁ]{{2,3}} )?«[^»\n]{{1,60}}»|{_WORD}(?: {_WORD}){{0,3}}(?: (?:№ ?|No\. ?)?\d[\w/-]*)?"
)
_OPENERS = re.compile(r"^(?:(?:The|A|An|From|On|In|By|As|For|To|Dear|Per|С|По|В|На|До|От|Для)(?: |$))+")


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def choice(options: Iterable[str], *others: Schema) -> Schema:
    listed = list(dict.fromkeys(options))[:MOST_CHOICES]
    ways = [{"type": "string", "enum": listed}] if listed else []
    return _any_of([*ways, *others])


def _any_of(ways: list[Schema]) -> Schema:
    return ways[0] if len(ways) == 1 else {"anyOf": ways}


def _list(items: Schema, most: int) -> Schema:
    return {"type": "array", "items": items, "maxItems": most}


# The way out is an object: a bare string beside the choices would let a grammar allow anything.
_OTHER = record(other=_TEXT)


@dataclass(frozen=True)
class Offer:
    view: View
    charter: Charter
    small: bool  # a small model is offered fewer kinds of proposal, since it would misuse the rest

    @cached_property
    def dates(self) -> Mapping[str, dict[str, Day]]:
        """For each sentence, its dates by their words."""
        return {
            label: {
                span.text: day
                for span, day in find_dates(sentence.text, passage.occurred_at, self.charter.zone)
            }
            for label, (passage, sentence) in self.view.sentences.items()
        }

    @cached_property
    def amounts(self) -> Mapping[str, dict[str, Money]]:
        return {
            label: {span.text: money for span, money in find_money(sentence.text)}
            for label, (_, sentence) in self.view.sentences.items()
        }

    @cached_property
    def numbers(self) -> Mapping[str, dict[str, Any]]:
        return {
            label: {span.text: number for span, number in find_numbers(sentence.text)}
            for label, (_, sentence) in self.view.sentences.items()
        }

    @cached_property
    def names(self) -> list[str]:
        found = [*self.view.names, *(passage.speaker for passage in self.view.passages if passage.speaker)]
        for label, (_, sentence) in self.view.sentences.items():
            taken = [*self.dates[label], *self.amounts[label]]
            for match in _NAMES.finditer(sentence.text):
                name = _OPENERS.sub("", match[0])
                lone_opener = match.start() == 0 and name.isalpha()
                if name and not lone_opener and not any(name.split()[0] in each for each in taken):
                    found.append(name)
        return list(dict.fromkeys(found))

    def labelled(self, prefix: str) -> list[str]:
        return [label for label in self.view.labels if label.startswith(prefix)]

    def schema(self) -> Schema:
        claims, items = self.labelled("c"), self.labelled("i")
        premises = _list(choice([*claims, *self.view.sentences] or ["none"]), 5)
        parts = {"claims": _list(_any_of(self._claim_shapes() or [record()]), 2 * len(self.view.sentences))}
        if not self.small:
            when = {"anyOf": [_TEXT, _NULL]}
            parts["notes"] = _list(
                record(kind=choice(NOTE_KINDS), text=_TEXT, at=when, premises=premises), 10
            )
            if items:
                parts["close"] = _list(record(item=choice(items), reason=_TEXT), len(items))
            if len(claims) > 1:
                parts["contradictions"] = _list(record(claims=_list(choice(claims), 5), reason=_TEXT), 5)
        if operations := self.view.shown("operation"):
            shapes = [
                record(
                    operation=choice([name]), arguments=self._arguments(name), reason=_TEXT, premises=premises
                )
                for name in operations
            ]
            parts["actions"] = _list(_any_of(shapes), 1 if self.small else 5)
        return record(**parts)

    def _claim_shapes(self) -> list[Schema]:
        """One shape for each type of value, so that a rent can only be one of the amounts in the text."""
        declared: dict[str, list[str]] = {}
        shown = self.view.shown("predicate")
        for predicate in self.charter.predicates.values():
            if predicate.id in shown:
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
                    values = choice(
                        (text for each in found.values() for text in each), *([] if self.small else [_OTHER])
                    )
                    shapes.append(self._claim(found, choice(predicates), values))
            else:
                values = {"boolean": choice(["yes", "no"]), "entity": choice(self.names, _OTHER)}.get(
                    value_type, _TEXT
                )
                shapes.append(self._claim(self.view.sentences, choice(predicates), values))
        if not (self.small and declared):
            shapes.append(self._claim(self.view.sentences, _TEXT, _TEXT))
        return shapes if self.view.sentences else []

    def _claim(self, sentences: Iterable[str], predicate: Schema, value: Schema) -> Schema:
        dates = [text for each in self.dates.values() for text in each]
        day = choice(dates, _NULL) if self.small else choice(dates, _NULL, _OTHER)
        fields = {
            "sentence": {"type": "string", "enum": list(sentences)},
            "subject": choice(self.names, _OTHER),
            "predicate": predicate,
            "value": value,
            "from": day,
            "until": day,
            "mode": choice(MODES),
        }
        if not self.small:
            fields["replaces"] = choice(self.labelled("c"), _NULL)
        return record(**fields)

    def _arguments(self, operation: str) -> Schema:
        """Strict mode takes only closed objects with every field required; others go as JSON in a string."""
        schema = self.charter.operations[operation].arguments_schema
        fields = schema.get("properties")
        simple = ("string", "integer", "number", "boolean")
        if not fields or any(
            not isinstance(each, dict) or each.get("type") not in simple for each in fields.values()
        ):
            return {"type": "string", "description": "the arguments, as a JSON object"}
        plain = {
            name: {key: each[key] for key in ("type", "enum") if key in each} for name, each in fields.items()
        }
        required = schema.get("required", ())
        return record(
            **{name: each if name in required else {"anyOf": [each, _NULL]} for name, each in plain.items()}
        )
