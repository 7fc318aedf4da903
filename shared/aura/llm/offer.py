"""The reply schema for one tick. Its choices are the view's own spans and ids."""

from dataclasses import dataclass
from functools import cached_property

from aura.domain.charter import CharterState
from aura.domain.mind.items import OUTCOMES, PLAIN_KINDS
from aura.llm.extraction import Extraction
from aura.llm.schemas import NULL, TEXT, Schema, any_of, choice, list_of, record
from aura.view.lookups import MOST_REQUESTS
from aura.view.view import RenderedView

_MAYBE = any_of([TEXT, NULL])


@dataclass(frozen=True)
class Offer:
    view: RenderedView
    charter: CharterState
    small: bool  # a small model is offered fewer kinds of proposal, since it would misuse the rest
    may_ask: bool = False

    @cached_property
    def extraction(self) -> Extraction:
        return Extraction(self.view, self.charter, self.small)

    def schema(self) -> Schema:
        claims, items = self.view.labelled("c"), self.view.labelled("i")
        labels = TEXT if self.view.shown("frame") else choice([*claims, *self.view.sentences] or ["none"])
        premises = list_of(labels, 5)
        parts = {}
        if self.may_ask and not self.small:
            parts["more"] = list_of(
                record(kind=choice(["search", "signal", "timeline"]), about=TEXT), MOST_REQUESTS
            )
        parts["claims"] = self.extraction.schema()
        if not self.small:
            parts["notes"] = list_of(any_of(self._note_shapes(premises)), 10)
            if items:
                closing = record(item=choice(items), outcome=choice(OUTCOMES), reason=TEXT, premises=premises)
                parts["close"] = list_of(closing, len(items))
            if len(claims) > 1:
                parts["contradictions"] = list_of(record(claims=list_of(choice(claims), 5), reason=TEXT), 5)
        if operations := self.view.shown("operation"):
            shapes = [
                record(
                    operation=choice([name]), arguments=self._arguments(name), reason=TEXT, premises=premises
                )
                for name in operations
            ]
            parts["actions"] = list_of(any_of(shapes), 1 if self.small else 5)
        return record(**parts)

    def _note_shapes(self, premises: Schema) -> list[Schema]:
        def shape(*kinds: str, **fields: Schema) -> Schema:
            return record(kind=choice(kinds), text=TEXT, **fields, premises=premises)

        items, messages, entities = (self.view.labelled(each) for each in "ime")
        shapes = [
            shape(*PLAIN_KINDS, due=_MAYBE, parent=choice(items, NULL)),
            shape("intention", due=_MAYBE, when=any_of([record(subject=TEXT, predicate=TEXT), NULL])),
            shape("obligation", debtor=TEXT, creditor=TEXT, due=TEXT),
            shape("prediction", probability={"type": "number"}, due=TEXT),
            shape("wake", at=TEXT),
            shape(
                "note", replaces=list_of(choice([*messages, *items] or ["none"]), len(messages) + len(items))
            ),
        ]
        return [*shapes, shape("merge", entities=list_of(choice(entities), 3))] if entities else shapes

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
            **{name: each if name in required else {"anyOf": [each, NULL]} for name, each in plain.items()}
        )
