"""An operation's JSON Schema, and the check of arguments against it."""

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from aura.errors import Invalid
from aura.language.text import shortened

# jsonschema is imported on use: most services never need it, and it is slow to load.


def with_numbers_as(fraction: Callable[[str], object], value: Any) -> Any:
    """Each whole number as an integer, which is how PostgreSQL gives it back,
    and each other as `fraction`.
    """

    def number(literal: str) -> object:
        exact = Decimal(literal)
        return int(exact) if exact == exact.to_integral_value() else fraction(literal)

    return json.loads(json.dumps(value), parse_float=number)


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

    # An empty registry keeps a `$ref` from being fetched over the network.
    validator = Draft202012Validator(
        with_numbers_as(Decimal, schema),
        registry=Registry(),
        format_checker=Draft202012Validator.FORMAT_CHECKER,
    )
    try:
        # As decimals, or 19.99 would be no multiple of 0.01.
        error = best_match(validator.iter_errors(with_numbers_as(Decimal, arguments)))
    except (Unresolvable, RecursionError, AttributeError, TypeError):
        raise Invalid("the operation's schema has a $ref that does not lead to a schema inside it") from None
    except ArithmeticError:
        raise Invalid("arguments: a number is too large to check against the schema") from None
    if error:
        raise Invalid(f"arguments{error.json_path.removeprefix('$')}: {shortened(error.message, 300)}")
