"""Rewrites a reply's schema into the part of JSON Schema that strict hosted endpoints have in common."""

from collections.abc import Iterator

from aura.llm.schemas import NULL, OTHER, TEXT, Schema, any_of, compact

MAX_UNIONS = 16  # Anthropic
MAX_PROPERTIES = 100  # Azure
MAX_ENUM_VALUES = 500  # Azure
_BOUNDS = ("maxItems", "maxLength")


def portable(schema: Schema, with_choices: bool = True) -> Schema:
    """Has no bounds and no union inside a union. Without its choices, it makes a much smaller grammar."""
    if "anyOf" in schema:
        ways: list[Schema] = []
        for way in schema["anyOf"]:
            made = portable(TEXT if way == OTHER and not with_choices else way, with_choices)
            ways += [each for each in made.get("anyOf", [made]) if each not in ways]
        return any_of(sorted(ways, key=lambda each: each == NULL))
    node = {key: each for key, each in schema.items() if key not in _BOUNDS}
    if not with_choices:
        node.pop("enum", None)
    if "items" in node:
        node["items"] = portable(node["items"], with_choices)
    if "properties" in node:
        node["properties"] = {name: portable(each, with_choices) for name, each in node["properties"].items()}
    return node


def within_limits(schema: Schema) -> bool:
    nodes = list(_nodes(compact(portable(schema))))
    return (
        sum("anyOf" in each for each in nodes) <= MAX_UNIONS
        and sum(len(each.get("properties", ())) for each in nodes) <= MAX_PROPERTIES
        and sum(len(each.get("enum", ())) for each in nodes) <= MAX_ENUM_VALUES
    )


def _nodes(schema: Schema) -> Iterator[Schema]:
    yield schema
    inner = [
        *schema.get("anyOf", ()),
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *([schema["items"]] if "items" in schema else ()),
    ]
    for each in inner:
        yield from _nodes(each)
