"""An operation's JSON Schema, and the check of arguments against it."""

from typing import Any

from aura.domain.errors import Invalid
from aura.domain.text import shortened

# jsonschema is imported on use: most services never need it, and it is slow to load.


def check_schema(schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise Invalid(f"schema: is not a valid JSON Schema: {shortened(error.message, 300)}") from None


def check_arguments(arguments: dict[str, Any], schema: dict[str, Any]) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # An empty registry keeps a `$ref` from being fetched over the network.
        error = best_match(Draft202012Validator(schema, registry=Registry()).iter_errors(arguments))
    except (Unresolvable, RecursionError):
        raise Invalid("the operation's schema has a $ref that does not resolve inside it") from None
    if error:
        raise Invalid(f"arguments{error.json_path.removeprefix('$')}: {shortened(error.message, 300)}")
