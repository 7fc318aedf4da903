"""The reply schema for one tick.

A small model chooses among the view's own spans and ids. A large one gets the same flat schema at each
tick, which every strict endpoint takes, compiles once and keeps in its prompt cache.
"""

from dataclasses import dataclass
from functools import cached_property

from aura.domain.charter import CharterState
from aura.domain.mind.items import KINDS, OUTCOMES
from aura.llm.extraction import MODES, Extraction
from aura.llm.schemas import NULL, TEXT, Schema, any_of, choice, list_of, record
from aura.view.view import RenderedView


def _many(items: Schema) -> Schema:
    return {"type": "array", "items": items}


_MAYBE, _LABELS = any_of([TEXT, NULL]), _many(TEXT)
_REQUEST = record(kind=choice(["search", "signal", "timeline"]), about=TEXT)
_CLAIM = record(
    **dict.fromkeys(("sentence", "subject", "predicate", "value"), TEXT),
    **{"from": _MAYBE, "until": _MAYBE},
    mode=choice(MODES),
    replaces=_MAYBE,
)
_NOTE = record(
    kind=choice(KINDS),
    text=TEXT,
    due=_MAYBE,
    parent=_MAYBE,
    when=any_of([record(subject=TEXT, predicate=TEXT), NULL]),
    debtor=_MAYBE,
    creditor=_MAYBE,
    probability=any_of([{"type": "number"}, NULL]),
    replaces=_LABELS,
    entities=_LABELS,
    premises=_LABELS,
)
_CLOSING = record(item=TEXT, outcome=choice(OUTCOMES), reason=TEXT, premises=_LABELS)
_JSON_ARGUMENTS = {"type": "string", "description": "the arguments, as a JSON object"}
_ACTION = record(operation=TEXT, arguments=_JSON_ARGUMENTS, reason=TEXT, premises=_LABELS)


@dataclass(frozen=True)
class Offer:
    view: RenderedView
    charter: CharterState
    small: bool  # a small model is offered fewer kinds of proposal, since it would misuse the rest
    may_ask: bool = False

    @cached_property
    def extraction(self) -> Extraction:
        return Extraction(self.view, self.charter)

    def schema(self) -> Schema:
        return self._small_schema() if self.small else self._full_schema()

    def _full_schema(self) -> Schema:
        return record(
            **({"more": _many(_REQUEST)} if self.may_ask else {}),
            claims=_many(_CLAIM),
            notes=_many(_NOTE),
            close=_many(_CLOSING),
            contradictions=_many(record(claims=_LABELS, reason=TEXT)),
            **({"actions": _many(_ACTION)} if self.view.shown("operation") else {}),
        )

    def _small_schema(self) -> Schema:
        known = [*self.view.labelled("c"), *self.view.sentences]
        premises = list_of(TEXT if self.view.shown("frame") else choice(known or ["none"]), 5)
        parts = {"claims": self.extraction.schema()}
        if operations := self.view.shown("operation"):
            shapes = [
                record(
                    operation=choice([name]), arguments=self._arguments(name), reason=TEXT, premises=premises
                )
                for name in operations
            ]
            parts["actions"] = list_of(any_of(shapes), 1)
        return record(**parts)

    def _arguments(self, operation: str) -> Schema:
        """Strict mode takes only closed objects with every field required; others go as JSON in a string."""
        schema = self.charter.operations[operation].arguments_schema
        fields = schema.get("properties")
        simple = ("string", "integer", "number", "boolean")
        if not fields or any(
            not isinstance(each, dict) or each.get("type") not in simple for each in fields.values()
        ):
            return _JSON_ARGUMENTS
        plain = {
            name: {key: each[key] for key in ("type", "enum") if key in each} for name, each in fields.items()
        }
        required = schema.get("required", ())
        return record(
            **{name: each if name in required else {"anyOf": [each, NULL]} for name, each in plain.items()}
        )
