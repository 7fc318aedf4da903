"""Dates, numbers and amounts as the readers of a language write them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from aura.domain.knowledge.claim_text import value_text
from aura.messages.translation import Language

MIN_GROUPED_DIGITS = 5  # so that a year stays whole

_NUMBER = re.compile(r"(-?)(\d+)(?:\.(\d+))?")
_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?( \d\d:\d\d)?")
_MARKS = {"en": (",", "."), "ru": ("\u00a0", ",")}
_RUSSIAN_WORDS = {"yes": "да", "no": "нет", "none": "отсутствует"}


def number_in(language: Language, plain: str, least_decimals: int = 0) -> str:
    if not (found := _NUMBER.fullmatch(plain)):
        return plain
    (sign, whole, fraction), (group, point) = found.groups(), _MARKS[language]
    if len(whole) >= MIN_GROUPED_DIGITS:
        whole = f"{int(whole):,}".replace(",", group)
    return sign + whole + (point + fraction.ljust(least_decimals, "0") if fraction else "")


def date_in(language: Language, iso: str) -> str:
    """Of a year, a month, a day, or a day with its time."""
    if language == "en" or not (found := _DATE.fullmatch(iso)):
        return iso
    year, month, day, time = found.groups()
    return ".".join(filter(None, (day, month, year))) + (time or "")


def value_in(language: Language, value: Any, value_type: str) -> str:
    if isinstance(value, dict):
        currency = "руб." if (language, value["currency"]) == ("ru", "RUB") else value["currency"]
        return f"{number_in(language, value['amount'], least_decimals=2)} {currency}"
    if not isinstance(value, str):
        return _RUSSIAN_WORDS.get(text := value_text(value), text) if language == "ru" else value_text(value)
    if value_type == "number":
        return number_in(language, value)
    return date_in(language, value) if value_type == "date" else value


@cache
def words_of(language: Language) -> dict[str, Any]:
    text = files("aura.reports").joinpath("templates", "words.toml").read_text(encoding="utf-8")
    return dict(tomllib.loads(text)[language])
