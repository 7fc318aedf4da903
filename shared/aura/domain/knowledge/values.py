"""The typed value of a claim, and when two values are the same."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.durations import parse_duration
from aura.language.money import parse_money
from aura.language.numbers import decimal_text, parse_number
from aura.language.spelling import normalized, quoted

ValueType = Literal["text", "number", "money", "date", "duration", "boolean", "entity"]

YEARS = range(1000, 10_000)  # the integers that may be a date

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "t", "on", "1", "да", "д", "истина", "верно"), True),
    **dict.fromkeys(("false", "no", "n", "f", "off", "0", "нет", "н", "ложь", "неверно"), False),
}


@dataclass(frozen=True, slots=True)
class Value:
    """`data` is what the API returns. `key` is equal exactly when two values are the same value."""

    type: ValueType
    data: JsonValue
    key: str

    def __hash__(self) -> int:
        return hash(self.key)  # The data of money is a dict.


def parse_value(raw: JsonValue, type: ValueType) -> Value:
    parse = _PARSERS.get(type)
    if parse is None:
        raise Invalid(f"{quoted(type)} is not a value type. Write one of: {', '.join(_PARSERS)}.")
    return Value(type, None, "null") if raw is None else parse(raw)


def show(value: Value) -> str:
    if value.data is None:
        return "none"
    if isinstance(value.data, bool):
        return "yes" if value.data else "no"
    if isinstance(value.data, dict):
        return parse_money(value.data).text
    return str(value.data)


def _text(raw: JsonValue) -> Value:
    if isinstance(raw, str):
        text = raw.strip()
    elif isinstance(raw, bool):
        text = "true" if raw else "false"
    elif isinstance(raw, int | float):
        text = decimal_text(parse_number(raw))
    else:
        raise Invalid(f"{quoted(raw)} is not text. Write a string, and one claim for each value.")
    if not text:
        raise Invalid(f"{quoted(raw)} is empty. Write some text, or null for no value.")
    return Value("text", text, "text:" + normalized(text))


def _number(raw: JsonValue) -> Value:
    if not isinstance(raw, str | int | float):
        raise Invalid(f"{quoted(raw)} is not a number. Write it like 1250000.5.")
    text = decimal_text(parse_number(raw))
    return Value("number", text, "number:" + text)


def _money(raw: JsonValue) -> Value:
    if not isinstance(raw, str | dict):
        raise Invalid(f"{quoted(raw)} is not an amount with a currency. Write it like 2100 EUR.")
    money = parse_money(raw)
    amount = decimal_text(money.amount)
    return Value("money", {"amount": amount, "currency": money.currency}, f"money:{amount} {money.currency}")


def _date(raw: JsonValue) -> Value:
    if isinstance(raw, int) and raw in YEARS:
        raw = str(raw)
    if not isinstance(raw, str):
        raise Invalid(f"{quoted(raw)} is not a date. Write it like 2026-03-20, 2026-03 or 2026.")
    text = parse_day(raw).text
    return Value("date", text, "date:" + text)


def _duration(raw: JsonValue) -> Value:
    duration = parse_duration(raw)
    return Value("duration", duration.text, "duration:" + duration.smallest.text)


def _boolean(raw: JsonValue) -> Value:
    if isinstance(raw, str):
        truth = _BOOLEANS.get(raw.strip().lower())
    else:
        truth = bool(raw) if raw in (0, 1) else None
    if truth is None:
        raise Invalid(f"{quoted(raw)} is neither yes nor no. Write true or false, yes or no, да or нет.")
    return Value("boolean", truth, "boolean:true" if truth else "boolean:false")


def _entity(raw: JsonValue) -> Value:
    if not isinstance(raw, str) or not (name := raw.strip()):
        raise Invalid(f"{quoted(raw)} is not the name of an entity. Write a name, or null for none.")
    return Value("entity", name, "entity:" + normalized(name))


_PARSERS: dict[ValueType, Callable[[JsonValue], Value]] = {
    "text": _text,
    "number": _number,
    "money": _money,
    "date": _date,
    "duration": _duration,
    "boolean": _boolean,
    "entity": _entity,
}
