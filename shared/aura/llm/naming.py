"""Finds what may be a name in a sentence: a person, a firm, or a numbered thing such as "договор № 5"."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aura.language.endings import stems
from aura.language.spans import Span
from aura.language.spans.span import blanked
from aura.language.text import normal

# Without a capital or a number sign, only the noun tells "счёт 12" from "прошло 12".
_NUMBERED = (
    "account act addendum agreement apartment building case contract deal flat house invoice lease lot"
    " office order plot project room shop suite task ticket unit warehouse"
    " акт бокс гараж дело договор дом задача заказ заявка здание кабинет квартира комната контракт корпус"
    " лот магазин накладная объект офис павильон помещение приложение проект сделка склад соглашение счёт"
    " участок"
)
_NOUNS = {stem: noun for noun in _NUMBERED.split() for stem in stems(normal(noun))}
_NUMBER = r"(?:[A-ZА-Я]{1,4}-?)?\d(?:[\w/-]*\w)?(?![.,]?\d|\w| ?%)"
_SIGN = r"(?:№|#|[Nn]o\.) ?"
_LABEL = re.compile(
    rf"\b(?=(?P<noun>[^\W\d_]{{3,}})(?P<rest>(?: (?:[а-яё]{{4,}} )??(?P<sign>{_SIGN})| ){_NUMBER}))"
)
_WORD = r"[A-ZА-ЯЁÀ-Þ][\w&'’-]*"
_QUOTED = re.compile(r"(?:\b[A-ZА-ЯЁ]{2,4} )?«[^»\n\0]{1,60}»|\b[А-ЯЁ]{2,4} [\"“][^\"”\n\0]{1,60}[\"”]")
_CAPITALISED = re.compile(rf"(?<![\w-]){_WORD}(?: (?:(?:&|de|van|von|bin) )?{_WORD}){{0,4}}")
_OPENERS = re.compile(
    r"(?:(?:The|A|An|From|On|In|By|As|At|For|To|Of|With|Under|Since|Until|After|Before|Dear|Hi|Hello|Per|And"
    r"|But|If|Is|When|Our|Your|Please|Today|Yesterday|I(?:['’]\w+)?"
    r"|С|По|В|На|До|От|Для|За|У|К|И|А|Но|Если|Сегодня|Вчера|Уважаем\w+)(?: |$))*"
)


class Name(NamedTuple):
    span: Span
    text: str  # as a claim should spell it
    numbered: bool = False


def find_names(sentence: str, taken: Iterable[Span]) -> list[Name]:
    """In the order of the sentence. `taken` are its dates and amounts."""
    found: list[Name] = []
    rest = blanked(sentence, ((span.start, span.end) for span in taken))
    for finder in (_quoted, _numbered, _capitalised):
        found += finder(rest)
        rest = blanked(rest, ((name.span.start, name.span.end) for name in found))
    return sorted(found, key=lambda name: name.span.start)


def _quoted(text: str) -> Iterator[Name]:
    return (Name(Span.of(text, *match.span()), match[0]) for match in _QUOTED.finditer(text))


def _numbered(text: str) -> Iterator[Name]:
    done = 0
    for match in _LABEL.finditer(text):
        word, start, end = match["noun"], match.start(), match.end("rest")
        noun = next((_NOUNS[stem] for stem in sorted(stems(normal(word))) if stem in _NOUNS), None)
        signed = match["sign"] and match.start("sign") == match.end("noun") + 1
        titled = word.istitle() and word.isascii() and not _OPENERS.fullmatch(word)
        if start >= done and (noun or signed or titled):
            done = end
            # Names identify letter for letter, so "договору № 5" has to be put as "договор № 5".
            head = word if word.isascii() else noun or word
            yield Name(Span.of(text, start, end), head + match["rest"], numbered=True)


def _capitalised(text: str) -> Iterator[Name]:
    for match in _CAPITALISED.finditer(text):
        name = re.sub(r"['’]s$", "", _OPENERS.sub("", match[0], count=1))
        start = match.start() + match[0].rfind(name)
        # Any word has a capital at the start of a sentence.
        if len(name) > 1 and (" " in name or any(each.isalnum() or each == "\0" for each in text[:start])):
            yield Name(Span.of(text, start, start + len(name)), name)
