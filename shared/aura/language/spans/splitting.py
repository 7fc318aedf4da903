"""Cuts a text into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from aura.errors import Invalid
from aura.language.calendar_words import SHORT_MONTHS
from aura.language.spans.span import Span


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These always lead on to something.
_LEADING = _words(
    "пп ст ул пр пер просп наб пл кв корп стр оф пом каб эт обл пос им см ср рис табл гл разд абз подп прил"
    " тел исх вх ген зам нач проф акад доц тов гр напр вкл ок прим ред изд"
    " mr mrs ms dr prof st vs cf approx ref tel attn fig vol pp para cl dept ave rd incl excl"
)
# These may end a sentence too, but a capital after them proves nothing: "с 2026 г. Арендатор платит".
_TRAILING = frozenset(SHORT_MONTHS) | _words(
    "гг руб коп тыс млн млрд трлн долл грн шт ед мес мин сек чел экз др проч дн"
    " ltd inc co corp llc llp plc bros jr sr etc al"
)
# An amount often ends its sentence, unless a party follows: "Аванс 500 руб. Покупатель вносит сразу".
_CURRENCIES = _words("руб коп долл грн")
_PARTY = re.compile(r"Сторон|\w+(?:тор|тел[ьяюе]|чик|щик|ент)(?:[ауы]|ом|м)?\Z")
_BEFORE_A_NUMBER = _words("no nos art sec ch")
_OPENERS = _words(
    "The This That These Those It We He She They You There If But However Please"
    " Он Она Они Оно Мы Вы Это Этот Эта Эти Если Но Однако При Также Прошу Просим В На По За Для После"
)
_JOINERS = _words(
    "a an the of to by in on at for from with and or is are was were between"
    " и или в во на с со к по от до за для из у о об между ооо ао пао зао ип"
)

_LINE = re.compile(r"[^\n\r\f\v\x85\u2028\u2029]+")
_ITEM = re.compile(
    r"(?:[-*+•·▪◦‣]|#{1,6}|[0-9]{1,3}(?:\.[0-9]{1,3}){0,6}[.)]|\(?(?:[0-9]{1,3}|[a-zа-я]|[ivx]{2,4})\)"
    r"|[IVX]{1,5}\.|(?:[–—]|[0-9]{1,3}(?:\.[0-9]{1,3}){1,6})(?=\s[A-ZА-ЯЁ][a-zа-яё]))\s"
)
_RULE = re.compile(r"[-=_*]{3,}")
_STOP = re.compile(r"(?<![.!?…])([.!?…]++)[\"'»”’)\]]{0,4}(?=\s++([-–—\"'«“(\[ ]{0,4})([\w$€£№]+))")
_LAST_WORD = re.compile(r"\w*\Z")
_NUMBERING = re.compile(r"\s*(?:#+\s)?(?:(?:статья|раздел|глава|article|section)\s)?[0-9ivx.]+", re.I)
_BORDERS = [re.compile(border) for border in (r"[;:.!?]\s", r",\s|\s[–—]\s", r"[^\d\s]\s", r"\s")]
_NOT_SPACE = re.compile(r"\S")
_LONGEST_HEADING = 80


def sentences(text: str, longest: int = 400) -> list[Span]:
    """Every character but spaces lands in exactly one span, and no span is longer than `longest`."""
    if longest < 1:
        raise Invalid(f"A sentence cannot be at most {longest} characters long. Give 1 or more.")
    spans: list[Span] = []
    for start, end in pairwise([0, *_block_starts(text), len(text)]):
        for first, last in pairwise([start, *_sentence_ends(text, start, end), end]):
            spans += _pieces(text, first, last, longest)
    return spans


def _block_starts(text: str) -> Iterator[int]:
    lines = [line for line in _LINE.finditer(text) if not line[0].isspace()]
    above_opens = True
    for above, below in pairwise(lines):
        gap = text[above.end() : below.start()]
        upper, lower = above[0].strip(), below[0].strip()
        above_opens = (
            gap not in ("\n", "\r\n", "\r", "\x85", "\u2028")
            or _stands_alone(upper)
            or _stands_alone(lower)
            or (_ITEM.match(lower) is not None and not _leads_on(upper))
            or (above_opens and _is_heading(upper, lower))
        )
        if above_opens:
            yield below.start()
        above_opens = above_opens or upper.endswith((".", "!", "?"))


def _stands_alone(line: str) -> bool:
    return line.startswith(("# ", "##", "|")) or _RULE.fullmatch(line) is not None


def _leads_on(line: str) -> bool:
    last = line.rsplit(None, 1)[-1].lower()
    return last == "№" or (last.endswith(".") and (last[:-1] in _LEADING or last[:-1] in ("п", "no")))


def _is_heading(line: str, below: str) -> bool:
    if len(line) > _LONGEST_HEADING or line[-1] in ",.-–—" or not below[0].isupper():
        return False
    if line.rsplit(None, 1)[-1].lower() in _JOINERS:
        return False
    if line.isupper() and not below.isupper():
        return True
    # A wrapped line is full; a heading leaves room for the word that follows.
    return len(line) + len(below.split(None, 1)[0]) < min(len(below), _LONGEST_HEADING) * 0.7 or (
        _ITEM.match(line) is not None and len(line) < _LONGEST_HEADING / 2
    )


def _sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    for stop in _STOP.finditer(text, start, end):
        marks, opening, following = stop.groups()
        if marks != ".":
            ends = not following[0].islower() or (marks[-1] in "!?" and stop[0] == marks and not opening)
        elif stop.start() - start < 24 and _NUMBERING.fullmatch(text, start, stop.start()):
            ends = False
        else:
            ends = _full_stop_ends(text[max(start, stop.start() - 12) : stop.start()], following)
        if ends:
            start = stop.end()
            yield start


def _full_stop_ends(before: str, following: str) -> bool:
    found = _LAST_WORD.search(before)
    word = found[0].lower().lstrip("0123456789") if found else ""
    if word in _LEADING or (word in _BEFORE_A_NUMBER and following[0].isdigit()):
        return False
    if word in _CURRENCIES and following.istitle() and len(following) > 1:
        return not _PARTY.match(following)
    if word in _TRAILING or len(word) == 1:
        # One letter is an initial, or "г.", "п.", "т. д.", "e.g.".
        initial = len(word) == 1 and len(following) == 1
        return following in _OPENERS and not initial
    return not following[0].islower()


def _pieces(text: str, start: int, end: int, longest: int) -> Iterator[Span]:
    end = start + len(text[start:end].rstrip())
    while first := _NOT_SPACE.search(text, start, end):
        start = first.start()
        cut = end if end - start <= longest else _best_cut(text, start, longest)
        piece = text[start:cut].rstrip()
        yield Span(start, start + len(piece), piece)
        start = cut


def _best_cut(text: str, start: int, longest: int) -> int:
    for border in _BORDERS:
        # A border near the start would leave a scrap, but that still beats cutting a word.
        earliest = start if border is _BORDERS[-1] else start + longest // 3
        if cuts := [found.end() for found in border.finditer(text, earliest, start + longest + 1)]:
            return cuts[-1]
    return start + longest
