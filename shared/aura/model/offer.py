"""The reply schema for one tick. Its choices are the view's own spans and ids."""

from dataclasses import dataclass
from functools import cached_property

from aura.domain.charter import Charter
from aura.model.extraction import Extraction
from aura.model.schemas import NULL, TEXT, Schema, any_of, choice, list_of, record
from aura.recall.view import View

NOTE_KINDS = ("goal", "hypothesis", "question", "resume", "wake")


@dataclass(frozen=True)
class Offer:
    view: View
    charter: Charter
    small: bool  # a small model is offered fewer kinds of proposal, since it would misuse the rest

    @cached_property
    def extraction(self) -> Extraction:
        return Extraction(self.view, self.charter, self.small)

    def schema(self) -> Schema:
        claims, items = self.view.labelled("c"), self.view.labelled("i")
        premises = list_of(choice([*claims, *self.view.sentences] or ["none"]), 5)
        parts = {"claims": self.extraction.schema()}
        if not self.small:
            parts["notes"] = list_of(
                record(kind=choice(NOTE_KINDS), text=TEXT, at=any_of([TEXT, NULL]), premises=premises), 10
            )
            if items:
                parts["close"] = list_of(record(item=choice(items), reason=TEXT), len(items))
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
