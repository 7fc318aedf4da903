"""How JSON from outside becomes a typed request, or an error that names the field."""

import json
import math
from codecs import BOM_UTF8
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from aura.errors import Invalid
from aura.language.text import UNSTORABLE, clean, clean_json, normal

MAX_NESTING = 32

T = TypeVar("T")


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _cleaned(value: object) -> object:
    return clean(value) if isinstance(value, str) else value


def _storable(value: object) -> object:
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise ValueError("holds a NUL or a lone surrogate")
    return value


def _not_blank(value: str) -> str:
    if not normal(value):
        raise ValueError("is blank")
    return value.strip()


def _plain_json(value: Any) -> Any:
    if isinstance(value, str | int):
        return _cleaned(value)
    level = [value]
    for _ in range(MAX_NESTING):
        if any(isinstance(each, float) and not math.isfinite(each) for each in level):
            raise ValueError("holds a number that is not finite")
        level = [
            inner
            for each in level
            if isinstance(each, dict | list)
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return clean_json(value)
    raise ValueError(f"is nested deeper than {MAX_NESTING} levels")


Text = Annotated[str, BeforeValidator(_cleaned)]
Name = Annotated[str, Field(max_length=400), BeforeValidator(_cleaned), AfterValidator(_not_blank)]
Note = Annotated[str, Field(max_length=4000), BeforeValidator(_cleaned), AfterValidator(_not_blank)]
Identifier = Annotated[str, Field(min_length=1, max_length=1000), BeforeValidator(_storable)]
Moment = Annotated[str, Field(max_length=100), BeforeValidator(_cleaned)]
Json = Annotated[Any, BeforeValidator(_plain_json)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_plain_json)]


def _exact(literal: str) -> float | str:
    """A JSON number that a float would round stays as its digits."""
    number = float(literal)
    if math.isfinite(number) and Decimal(repr(number)) != Decimal(literal) and "e" not in literal.lower():
        return literal
    return number


_DECODER = json.JSONDecoder(parse_float=_exact)


def read_json(data: bytes | str) -> Any:
    try:
        return _DECODER.decode(data.removeprefix(BOM_UTF8).decode() if isinstance(data, bytes) else data)
    except UnicodeDecodeError as error:
        raise Invalid(f"the body is not UTF-8: bad byte at offset {error.start}") from None
    except RecursionError:
        raise Invalid("the JSON is nested too deeply") from None
    except ValueError as error:
        raise Invalid(f"not valid JSON: {error}") from None


def describe(errors: list[Any], own_keys: bool = True) -> str:
    """Pydantic's errors as 'claims[0].value: cause'. Without `own_keys`, no key that the sender chose."""
    lines = []
    for error in errors[:5]:
        steps = list(error["loc"])
        if not own_keys and "ids" in steps:
            steps = steps[: steps.index("ids") + 1]
        elif not own_keys and error["type"] == "extra_forbidden":
            steps[-1] = "(a key)"
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
        cause = "is not a known field" if error["type"] == "extra_forbidden" else error["msg"]
        if error["type"] in ("model_type", "model_attributes_type"):
            cause = "expected a JSON object"
        cause = cause.removeprefix("Value error, ")
        lines.append(f"{path.lstrip('.')[:200]}: {cause}" if path else cause)
    return clean("; ".join(lines))


def validated(adapter: TypeAdapter[T], data: object) -> T:
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        raise Invalid(describe(error.errors()), cause=describe(error.errors(), own_keys=False)) from None


class at_field:
    """Put the field's path before a refusal. `cause` stands in where the message must hold no content."""

    __slots__ = ("_cause", "_path")  # a class, since a generator costs five times as much for each field

    def __init__(self, path: str, cause: str | None = None) -> None:
        self._path, self._cause = path, cause

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Invalid):
            inner = self._cause or error.extra.get("cause") or error.detail
            start = self._path + ("." if error.extra.get("at_field") else ": ")
            raise Invalid(f"{start}{error.detail}", cause=f"{start}{inner}", at_field=True) from None
