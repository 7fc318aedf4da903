"""A question to the register, and the conditions in it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, cast

from pydantic import Field, TypeAdapter, field_validator

from aura.domain.inputs import Input, Name, Note
from aura.domain.knowledge.values import ValueType, parse_value
from aura.domain.register.cells import Measure, day_number, measure
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.numbers import parse_number
from aura.language.spelling import quoted

MAX_COLUMNS = 40
MAX_CONDITIONS = 10
SUBJECT = "subject"  # stands for the row's own name, unless a predicate has it

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "~"]
_CONDITION = re.compile(r"\s*([^=!<>~]+?)\s*(>=|<=|!=|=|<|>|~)\s*([^\s=<>].*?)\s*", re.DOTALL)
_ORDERED = ("number", "money", "date", "duration")


class Condition(NamedTuple):
    column: str
    operator: Operator
    operand: str

    @classmethod
    def of(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text)):
            raise Invalid(f"where: {quoted(text)} is no condition; write it like end_date>=2027-01-01")
        return cls(found[1], cast(Operator, found[2]), found[3])


class RegisterQuery(Input):
    columns: list[Name] = Field(
        default=[], max_length=MAX_COLUMNS, description="Predicates, with commas between."
    )
    where: list[Note] = Field(
        default=[], max_length=MAX_CONDITIONS, description="Such as end_date>=2027-01-01."
    )
    order_by: list[Name] = Field(default=[], max_length=3, description="A predicate, or -predicate.")
    group_by: Name | None = None
    sum: list[Name] = Field(default=[], max_length=MAX_CONDITIONS)

    @field_validator("columns", "order_by", "sum", mode="before")
    @classmethod
    def _commas_part_them(cls, given: object) -> object:
        listed = [given] if isinstance(given, str) else given
        if isinstance(listed, list) and all(isinstance(each, str) for each in listed):
            return list(
                dict.fromkeys(name.strip() for each in listed for name in each.split(",") if name.strip())
            )
        return given

    @property
    def conditions(self) -> Sequence[Condition]:
        return [Condition.of(each) for each in self.where]

    @property
    def is_grouped(self) -> bool:
        return bool(self.group_by or self.sum)


REGISTER_QUERY = TypeAdapter(RegisterQuery)


class Bounds(NamedTuple):
    """The numbers that count as equal to an operand: all the days of 2027-03, or just one amount."""

    unit: str | None  # none where any currency will do
    low: Decimal
    high: Decimal


def operators_for(kind: ValueType) -> tuple[Operator, ...]:
    """Those that make sense for a column of this type."""
    if kind in _ORDERED:
        return (">=", "<=", "=", "!=", ">", "<")
    return ("=", "!=") if kind == "boolean" else ("~", "=", "!=")


def bounds(condition: Condition, kind: ValueType | None) -> Bounds | None:
    """None where the values are compared as texts or as entities."""
    column, operator, operand = condition
    if kind not in _ORDERED and kind != "boolean":
        if operator not in ("=", "!=", "~"):
            raise Invalid(
                f"where: {column} holds {kind or 'text'}, which has no order; "
                f"declare its type with `aura predicate set {column} --type …`"
            )
        return None
    if operator == "~":
        raise Invalid(f"where: ~ looks inside texts and names, and {column} holds a {kind}")
    try:
        return _bounds(operand, kind)
    except Invalid as error:
        raise Invalid(f"where: {column}: {error.detail}") from None


def _bounds(operand: str, kind: ValueType) -> Bounds:
    if kind == "date":
        day = parse_day(operand)
        return Bounds(
            "", low := day_number(day.text), low + {"day": 0, "month": 30, "year": 1130}[day.precision]
        )
    if kind == "money" and re.fullmatch(r"[-\d\s.,]+", operand):
        found = Measure(number=parse_number(operand))
    else:
        found = measure(parse_value(operand, kind).data, kind)
    assert found.number is not None
    return Bounds(found.unit or (None if kind == "money" else ""), found.number, found.number)
