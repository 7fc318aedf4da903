"""The few shapes of JSON Schema that every strict endpoint and grammar takes."""

import json
import re
from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
Said = dict[str, Any]

MOST_CHOICES = 60
LONG_CHOICE = 12
TEXT: Schema = {"type": "string"}
NULL: Schema = {"type": "null"}


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def choice(options: Iterable[str], *others: Schema) -> Schema:
    # Strict endpoints refuse a straight quote in a choice. Names are the same with either kind.
    listed = list(dict.fromkeys(re.sub(r'"([^"]*)"?', r"«\1»", each) for each in options))[:MOST_CHOICES]
    ways = [{"type": "string", "enum": listed}] if listed else []
    return any_of([*ways, *others])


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
