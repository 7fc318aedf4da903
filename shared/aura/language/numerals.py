"""Numbers written in words: "two hundred and five", "четыреста восемьдесят тысяч"."""

import re
from collections.abc import Iterator

_NOUN = ("", "а", "у", "ом", "е", "ы", "ов", "ам", "ами", "ах")

# Powers of ten.
SCALES: dict[str, int] = {
    **{"тысяч" + ending: 3 for ending in ("", "а", "и", "у", "е", "ей", "ам", "ами", "ах")},
    **{"миллион" + ending: 6 for ending in _NOUN},
    **{"миллиард" + ending: 9 for ending in _NOUN},
    **{"триллион" + ending: 12 for ending in _NOUN},
    **{"thousand": 3, "million": 6, "billion": 9, "trillion": 12},
    **{"millions": 6, "billions": 9, "mil": 6, "mio": 6},
    **{"тыс": 3, "млн": 6, "млрд": 9, "трлн": 12, "mln": 6, "mn": 6, "bln": 9, "bn": 9},
}

_IRREGULAR = {
    0: "zero ноль нуль",
    1: "one один одна одно одного одной одному одну одним одном",
    2: "two два две двух двум двумя",
    3: "three три трех трем тремя",
    4: "four четыре четырех четырем четырьмя",
    7: "seven семь семи",  # "семью" is more often a family
    8: "eight восемь восьми восемью восьмью",
    40: "forty сорок сорока",
    50: "fifty пятьдесят пятидесяти пятьюдесятью",
    60: "sixty шестьдесят шестидесяти шестьюдесятью",
    70: "seventy семьдесят семидесяти семьюдесятью",
    80: "eighty восемьдесят восьмидесяти восемьюдесятью",
    90: "ninety девяносто девяноста",
    100: "сто ста",
    200: "двести двухсот двумстам двумястами двухстах",
    300: "триста трехсот тремстам тремястами трехстах",
    400: "четыреста четырехсот четыремстам четырьмястами четырехстах",
    500: "пятьсот пятисот пятистам пятьюстами пятистах",
    600: "шестьсот шестисот шестистам шестьюстами шестистах",
    700: "семьсот семисот семистам семьюстами семистах",
    800: "восемьсот восьмисот восьмистам восемьюстами восьмистах",
    900: "девятьсот девятисот девятистам девятьюстами девятистах",
}
_REGULAR = {
    5: ("five", "пят"),
    6: ("six", "шест"),
    9: ("nine", "девят"),
    10: ("ten", "десят"),
    11: ("eleven", "одиннадцат"),
    12: ("twelve", "двенадцат"),
    13: ("thirteen", "тринадцат"),
    14: ("fourteen", "четырнадцат"),
    15: ("fifteen", "пятнадцат"),
    16: ("sixteen", "шестнадцат"),
    17: ("seventeen", "семнадцат"),
    18: ("eighteen", "восемнадцат"),
    19: ("nineteen", "девятнадцат"),
    20: ("twenty", "двадцат"),
    30: ("thirty", "тридцат"),
}
CARDINALS: dict[str, int] = {
    **{word: number for number, words in _IRREGULAR.items() for word in words.split()},
    **{
        word: number
        for number, (english, stem) in _REGULAR.items()
        for word in (english, stem + "ь", stem + "и", stem + "ью")
    },
}

_ENGLISH_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
    " fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINAL_STEMS = {1: "перв", 2: "втор", 3: "треть", 4: "четверт", 7: "седьм", 8: "восьм"} | {
    number: stem for number, (_, stem) in _REGULAR.items()
}
_SIMPLE_ORDINALS = {
    **{word: number for number, word in enumerate(_ENGLISH_ORDINALS.split(), 1)},
    "thirtieth": 30,
    **{
        stem + ("е" if number == 3 else "о") + ending: number
        for number, stem in _ORDINAL_STEMS.items()
        for ending in (("", "го", "му") if number == 3 else ("е", "го", "му"))
    },
}
# The days of a month: "twenty-first", "тридцать первого".
ORDINAL_DAYS: dict[str, int] = _SIMPLE_ORDINALS | {
    tens_word + word: tens + number
    for word, number in _SIMPLE_ORDINALS.items()
    for tens, tens_words in (
        (20, ("twenty-", "twenty ", "двадцать ")),
        (30, ("thirty-", "thirty ", "тридцать ")),
    )
    for tens_word in tens_words
    if number < 10 and tens + number <= 31 and word.isascii() == tens_word.isascii()
}

# "A hundred" and "тысяча двести" leave their "one" unsaid.
_UNSAID_ONE = re.compile(
    r"(?<!half )(?:a(?= (?:hundred|thousand|million|billion)\b)|(?=(?:тысяч[ау]|миллион|миллиард)\b))"
)
_WORD = re.compile(r"[^\W\d_]+")
_NEXT_WORD = re.compile(r"(?:\s{1,8}(and\s{1,8})?|-|\b)([^\W\d_]+)")


def spelled_numbers(text: str) -> Iterator[tuple[int, int, int]]:
    """Each whole number spelled out in a folded text, as (start, end, number)."""
    end = 0
    for word in _WORD.finditer(text):
        if word.start() < end:
            continue
        if word[0] in CARDINALS:
            end, number = _read_on(text, word.end(), CARDINALS[word[0]])
            yield word.start(), end, number
        elif unsaid := _UNSAID_ONE.match(text, word.start()):
            end, number = _read_on(text, unsaid.end(), 1)
            yield word.start(), end, number


def spelled_number(text: str) -> int | None:
    """The number, when the folded text is one spelled number and nothing else."""
    start, end, number = next(spelled_numbers(text), (0, -1, 0))
    return number if (start, end) == (0, len(text)) else None


def opens_with_a_number(text: str) -> bool:
    return next(spelled_numbers(text), (1,))[0] == 0


def _read_on(text: str, end: int, group: int) -> tuple[int, int]:
    """Takes words while each is smaller than the last, so "two three" stays two numbers."""
    total, room, last_power = 0, _room_after(group), 15
    while following := _NEXT_WORD.match(text, end):
        joined, word = following.groups()
        if joined and (room < 100 or word not in CARDINALS):
            break
        if 0 < CARDINALS.get(word, 0) < room:
            group, room = group + CARDINALS[word], _room_after(CARDINALS[word])
        elif word == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif group and SCALES.get(word, last_power) < last_power:
            last_power = SCALES[word]
            total, group, room = total + group * 10**last_power, 0, 1000
        else:
            break
        end = following.end()
    return end, total + group


def _room_after(number: int) -> int:
    return 100 if number >= 100 else 10 if number >= 20 else 0
