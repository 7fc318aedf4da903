"""Finds each party of a document in its text, with its defined term and its tax ids."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from aura.domain.events.documents import Party
from aura.domain.events.reality import Spelling
from aura.domain.knowledge.quotes import located, occurrences
from aura.language.references import firm_form
from aura.language.spans import Span
from aura.language.text import normal

PARTY_REACH_CHARACTERS = 500
DEFINITIONS_REACH_CHARACTERS = 10_000

_TAX_ID = re.compile(
    r"\b(?:(?P<inn>ИНН)(?:\s?/\s?КПП)?|(?P<ogrnip>ОГРНИП)|(?P<ogrn>ОГРН)|(?P<ein>EIN)|(?P<tin>TIN)"
    r"|(?P<vat>VAT)(?: reg\w*\.?)?|(?P<tax_id>(?i:tax id)))(?: (?i:no\.?|number))?[\s:№#]{0,4}"
    r"(?P<id>(?:[A-Z]{2} ?)?[0-9][0-9-]{6,14}[0-9A-Z])\b"
)
_DEFINED = re.compile(
    r"(?:\((?:[^()]{0,60}?\s)?"
    r"|(?i:именуем\w+|далее|дальнейшем|hereinafter|referred to|called)\b[^«\"“'‘;]{0,40})"
    r"[«\"“'‘](?:the )?(?P<quoted>[^«»\"“”()]{2,40}?)[,.]?[»\"”'’]"
    r"|(?:дальнейшем|\(далее\s?[-–—]?|\(hereinafter|\(the)\s(?P<bare>[A-ZА-Я][\w-]+)"
)
_ROLE_BEFORE = re.compile(r"(?:^|\n)[\s*#]*(?P<role>[A-ZА-Я][\w ]{2,20}?)\**\s?[:|]\**\s*\Z")
_COLUMN_BORDER = re.compile(r"\t+| {3,}|\|")
_ANOTHER_NAME = re.compile(
    r"\||«(?=[^»]*»\W{0,4}ИНН)|\b(?:ООО|[ЗОП]?АО|ИП|[Бб]анк\w*|Bank|Ltd|LLC|Inc)\b|стороны, и"
)


def parties_of(names: Sequence[str], text: str) -> tuple[Party, ...]:
    """Each party at the place that introduces it: the first with a defined term, or else the first."""
    places = {normal(name): list(occurrences(name, text))[:20] or [located(name, text)] for name in names}
    # "the Seller" is what a party is called, and no party of its own.
    defined = {
        each.span(each.lastgroup or 0) for each in _DEFINED.finditer(text, 0, DEFINITIONS_REACH_CHARACTERS)
    }
    named = {name: spans for name, spans in places.items() if (spans[0].start, spans[0].end) not in defined}
    places = named or places
    starts = sorted(span.start for spans in places.values() for span in spans)
    ends = dict(pairwise([*starts, len(text)]))
    parties: dict[str, Party] = {}
    for spans in places.values():
        after = [text[each.end : min(ends[each.start], each.end + PARTY_REACH_CHARACTERS)] for each in spans]
        terms = [_defined_terms(text, *each) for each in zip(spans, after, strict=True)]
        at = next((index for index, found in enumerate(terms[:3]) if found), 0)
        ids: dict[str, str] = {}
        beside = (_own_words(text, span, words, starts) for span, words in zip(spans, after, strict=True))
        for found in (each for words in beside for each in _TAX_ID.finditer(words)):
            ids.setdefault(next(k for k, v in found.groupdict().items() if v), found["id"])
        name = " ".join(spans[at].text.split())
        party = Party(
            spelling=Spelling(name=name, ids=ids), span=(spans[at].start, spans[at].end), called=terms[at]
        )
        parties.setdefault(firm_form(name) or normal(name), party)
    return tuple(parties.values())


def _own_words(text: str, name: Span, after: str, others: Sequence[int]) -> str:
    """What follows a name, up to another firm or a bank. Where parties stand side by side, its own column."""
    first = text.rfind("\n", 0, name.start) + 1
    line, *below = text[first : name.end + 2 * PARTY_REACH_CHARACTERS].split("\n")
    cells = _COLUMN_BORDER.split(line)
    if len(cells) > 1 and any(first <= each < first + len(line) and each != name.start for each in others):
        column = len(_COLUMN_BORDER.findall(text, first, name.start))
        rows = takewhile(
            lambda row: len(row) == len(cells), (_COLUMN_BORDER.split(each) for each in below if each)
        )
        rest = _COLUMN_BORDER.split(after.partition("\n")[0])[0]
        after = "\n".join([rest, *(row[column] for row in rows)])
    return _ANOTHER_NAME.split(re.sub(r"\((?:далее|hereinafter)[^()]*\)", "", after))[0]


def _defined_terms(text: str, name: Span, after: str) -> tuple[str, ...]:
    if role := _ROLE_BEFORE.search(text, max(0, name.start - 40), name.start):
        return (role["role"],)
    found = _DEFINED.search(after.partition("\n\n")[0])
    return (" ".join((found["quoted"] or found["bare"]).split()),) if found else ()
