"""The few shapes of JSON Schema that every strict endpoint and grammar takes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

T = TypeVar("T")
Schema = dict[str, Any]
Said = dict[str, Any]

MOST_CHOICES = 60
LONG_CHOICE = 12
TEXT: Schema = {"type": "string"}
NULL: Schema = {"type": "null"}


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def choice(options: Iterable[str], *others: Schema) -> Schema:
    listed = list(dict.fromkeys(map(_as_choice, options)))[:MOST_CHOICES]
    ways = [{"type": "string", "enum": listed}] if listed else []
    return any_of([*ways, *others])


def _as_choice(words: str) -> str:
    """Strict endpoints refuse a straight quote or a line break in a choice."""
    return " ".join(re.sub(r'"([^"]*)"?', r"«\1»", words).split())


def pointed_at(choices: Mapping[str, T], said: object) -> T | None:
    wanted = _as_choice(words_of(said))
    return next((each for words, each in choices.items() if _as_choice(words) == wanted), None)


def short_text(small: bool) -> Schema:
    """A small model may ramble, and each token that it writes is slow. Hosted endpoints refuse the bound."""
    return TEXT | {"maxLength": 120} if small else TEXT


def any_of(ways: list[Schema]) -> Schema:
    return ways[0] if len(ways) == 1 else {"anyOf": ways}


def list_of(items: Schema, most: int) -> Schema:
    return {"type": "array", "items": items, "maxItems": most}


# The way out is an object: a bare string beside the choices would let a grammar allow anything.
OTHER = record(other=TEXT)


def words_of(said: object) -> str:
    if isinstance(said, dict):
        said = said.get("other")
    return "" if said is None else str(said).strip()


def compact(schema: Schema) -> Schema:
    """States each long list of choices once. Strict endpoints bound the choices in a schema,
    repeats included.
    """
    names: dict[str, str] = {}

    def shared(node: Any) -> Any:
        if isinstance(node, list):
            return [shared(each) for each in node]
        if not isinstance(node, dict):
            return node
        if isinstance(node.get("enum"), list) and len(node["enum"]) > LONG_CHOICE:
            return {"$ref": f"#/$defs/{names.setdefault(json.dumps(node), f'choice{len(names) + 1}')}"}
        return {key: shared(each) for key, each in node.items()}

    compacted: Schema = shared(schema)
    return compacted | ({"$defs": {name: json.loads(node) for node, name in names.items()}} if names else {})
