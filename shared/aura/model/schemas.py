"""The few shapes of JSON Schema that every strict endpoint and grammar takes."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
Said = dict[str, Any]

MOST_CHOICES = 60
TEXT: Schema = {"type": "string"}
NULL: Schema = {"type": "null"}


def record(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def choice(options: Iterable[str], *others: Schema) -> Schema:
    listed = list(dict.fromkeys(options))[:MOST_CHOICES]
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
