"""Finds each number of a text, with the scale and the currency marks that stand beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from aura.language.currencies import ALSO_WORDS, CODES, FAMILIAR, NAMES, SIGNS
from aura.language.money import MONEY_SCALES
from aura.language.numbers import MINUS, MOST_DIGITS, read_digits
from aura.language.numerals import SCALES, opens_with_a_number, spelled_numbers
from aura.language.spelling import any_of

_DIGITS = re.compile(
    r"(?<![0-9/№#])(?<!№ )(?<!no\. )[1-9][0-9]{0,2}(?: [0-9]{3}(?![0-9]))+(?:[.,][0-9]+)?"
    r"|[0-9]+(?:[.,'’][0-9]+)*"
    r"|(?<![^\s(])\.[0-9]+"
)
_SCALE = re.compile(rf"\s{{0,2}}({any_of(MONEY_SCALES)})(?!\w)")
_WORDS = re.compile(r"\s{0,2}\(([^()0-9\0]{1,200})\)")
_AFTER = re.compile(rf"\s{{0,2}}({any_of([*NAMES, *SIGNS])}|[a-z]{{3}})(?:(?<![^\W\d])|(?![^\W\d]|/с))")
_BEFORE = re.compile(rf"((?<![a-z]){any_of(SIGNS)}|\b[a-z]{{3}})(?: ?(\$))? ?[{MINUS}]?\Z")
_SIGN = re.compile(rf"(?<![^\s(=:])(?<![0-9] )[{MINUS}]")
# "Two and a half" is not 2, and "twenty-first" is not 20.
_UNFINISHED = re.compile(
    r" (?:and a half|с половиной|hundred)\b|(?<=ty)-[a-z]{1,5}(?:st|nd|rd|th)\b"
    r"|(?<=[a-z])[- ](?:half|thirds?)\b"
)
_SHORTENED = frozenset({"тыс", "млн", "млрд", "трлн", "т", "руб", "р", "долл", "грн", "коп", "бел. руб"})


@dataclass(slots=True)
class CurrencyMark:
    """A currency's sign, code or name, folded."""

    start: int
    end: int
    word: str


@dataclass(slots=True)
class Figure:
    start: int
    end: int
    digits: str
    power: int = 0
    negative: bool = False
    before: CurrencyMark | None = None
    after: CurrencyMark | None = None
    # The same number once more, in brackets: "30 (тридцать)".
    words: str = ""


def figures(rest: str, text: str) -> list[Figure]:
    """The figures of `rest`, which is `text` folded and with its dates blanked."""
    found: list[Figure] = []
    done = 0
    for start, end, digits in sorted([*_in_digits(rest), *_in_words(rest)]):
        if start >= done and not _UNFINISHED.match(rest, end):
            figure = Figure(start, end, digits)
            _look_back(figure, rest, text)
            ends_a_range = bool(found and found[-1].before and rest[found[-1].end : start] in ("-", "–"))
            done = _look_ahead(figure, rest, text, priced=ends_a_range or figure.before is not None)
            found.append(figure)
    return found


def past_its_dot(word: str, text: str, end: int) -> int:
    return end + (word in _SHORTENED and text.startswith(".", end))


def _in_digits(rest: str) -> Iterator[tuple[int, int, str]]:
    for found in _DIGITS.finditer(rest):
        digits, start = found[0], found.start()
        if read_digits(digits) is not None:
            if len(digits) < MOST_DIGITS - 20:  # with room for a scale
                yield start, found.end(), digits
        elif re.fullmatch("[0-9]{1,2}(?:,[0-9]{1,2})+", digits):  # a list: "1,2,3"
            for part in digits.split(","):
                yield start, start + len(part), part
                start += len(part) + 1


def _in_words(rest: str) -> Iterator[tuple[int, int, str]]:
    return ((start, end, str(number)) for start, end, number in spelled_numbers(rest))


def _look_back(figure: Figure, rest: str, text: str) -> None:
    start = figure.start
    if rest[start].isalpha():
        return
    found = _BEFORE.search(rest, max(0, start - 8), start)
    if found and not _is_currency(found, text):
        found = _BEFORE.search(rest, found.end(1), start)
    if found and _is_currency(found, text):
        # "EUR-5" is a name with a hyphen; "$-5" and "EUR -5" are negative.
        if found[0][-1] in MINUS and found[0][-2].isalpha():
            return
        figure.before = CurrencyMark(found.start(), start, found[1])
        figure.negative = found[0][-1] in MINUS
        start = found.start()
    if start and _SIGN.match(rest, start - 1):
        figure.negative = True
        if figure.before:
            figure.before.start -= 1
        else:
            figure.start -= 1
    elif figure.negative:
        figure.start -= 1


def _look_ahead(figure: Figure, rest: str, text: str, *, priced: bool) -> int:
    """Returns where the next figure may start. Only in a price is "m" a million."""
    end = _past_words(figure, rest, figure.end)
    if scale := _SCALE.match(rest, end):
        word, scale_end = scale[1], past_its_dot(scale[1], rest, scale.end())
        if word in SCALES or priced or scale[0] == "k" or _mark_at(rest, text, scale_end):
            figure.power, figure.end = MONEY_SCALES[word], scale_end
            end = _past_words(figure, rest, scale_end)
    figure.after = _mark_at(rest, text, end)
    return _past_words(figure, rest, figure.after.end) if figure.after else end


def _past_words(figure: Figure, rest: str, end: int) -> int:
    found = _WORDS.match(rest, end)
    if found and opens_with_a_number(found[1]):
        figure.words = found[1]
        return found.end()
    return end


def _mark_at(rest: str, text: str, start: int) -> CurrencyMark | None:
    found = _AFTER.match(rest, start)
    if found and _is_currency(found, text):
        return CurrencyMark(found.start(1), past_its_dot(found[1], rest, found.end()), found[1])
    return None


def _is_currency(found: re.Match[str], text: str) -> bool:
    word = found[1]
    if word in SIGNS or word in FAMILIAR or word in NAMES:
        return True
    in_capitals = text[found.start(1) : found.end(1)].isupper()
    return word in CODES and in_capitals and (word not in ALSO_WORDS or found.re is _AFTER)
