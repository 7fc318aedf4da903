"""How people refer to a document or a firm: "договору аренды № 41/26 от 20.01.2026", "ООО «Луч»".

`parse_reference` and `firm_form` give normal forms that are hashed into the log, so they are part of the
format.
"""

import re
from dataclasses import dataclass
from typing import Literal

from aura.language.dates import Day
from aura.language.spans import Span, find_full_dates
from aura.language.spans.span import blanked
from aura.language.spelling import folded
from aura.language.terms import stem
from aura.language.text import normal

Kind = Literal["contract", "addendum", "invoice", "act", "order", "number"]

MAX_REFERENCE_CHARACTERS = 200

_CASE = "(?:а|у|ом|е)?"
_NOUNS: dict[Kind, str] = {
    "addendum": r"доп(?:олнительн[а-я]+|\.)? ?соглашени[а-я]{1,2}"
    r"|addendum|amendment|(?:supplementa\w+|additional) agreement",
    "contract": rf"договор{_CASE}|дог\.|контракт{_CASE}|соглашени[еяюи]м?|agreement|contract|(?:sub)?lease",
    "invoice": rf"счет{_CASE}(?:-фактур[аыеу])?|invoice",
    "act": rf"акт{_CASE}",
    "order": rf"заказ{_CASE}|order",
}
_NOUN = re.compile(r"\b(?:" + "|".join(f"(?P<{kind}>{each})" for kind, each in _NOUNS.items()) + r")(?!\w)")
_SIGN = r"(?:№|#|\bno\b\.?|\bnr\b\.?|\bn\b|\bnumber\b|\bномер\b)\s{0,3}:?\s{0,3}"
_NUMBER = r"(?:[a-zа-я]{1,6}[-/.]?){0,2}[0-9](?:[\w/.-]{0,40}\w)?(?![\w%]|,[0-9])"
_CODE = re.compile(r"\w[-/][0-9]|[^\W\d][0-9]|[0-9]/")  # unlike "17" or "5-го", it can be no count
_ONLY_A_NUMBER = re.compile(rf"(?:{_SIGN})?(?P<number>{_NUMBER})")
# "Счёт по договору 5" is not that contract, so the words that describe a document hold no such link.
_LINKS = frozenset(
    "к по от для из с со об о в и между "  # noqa: SIM905
    "to under for of from in by with and between on at dated is was".split()
)
_FILLERS = frozenset({"the", "this", "that", "a", "an", "certain", "на", "настоящий"})
_TAIL = re.compile(
    rf"(?P<words>(?: {{1,3}}[а-я-]{{2,30}}){{0,5}}?)"
    rf"(?:\s{{0,3}}(?P<sign>{_SIGN})| {{1,3}})(?P<number>{_NUMBER})"
)
_UNNUMBERED_TAIL = re.compile(r"(?P<words>(?: [а-я-]{2,30}){0,5}?)(?= от )")
_HEAD = re.compile(r"(?:[A-Z][\w-]* {1,3}){1,5}\Z")
_DATED = re.compile(r",?(?:\s{1,3}(?:от|dated|of)| made on)(?: as of| on)?(?: the)?\s{1,3}")
_SAME_LOOK = str.maketrans("авекмнорстух", "abekmhopctyx")
_IN_ENGLISH = {"аренд": "leas", "субаренд": "subleas", "поставк": "suppli", "услуг": "servic", "займ": "loan"}
_LEGAL_FORMS = {
    "общество с ограниченной ответственностью": "ооо",
    "публичное акционерное общество": "пао",
    "закрытое акционерное общество": "зао",
    "открытое акционерное общество": "оао",
    "акционерное общество": "ао",
    "индивидуальный предприниматель": "ип",
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "public limited company": "plc",
    "limited": "ltd",
    "incorporated": "inc",
    "corporation": "corp",
}
_IN_FULL = re.compile(rf"\b(?:{'|'.join(_LEGAL_FORMS)})\b")
_SHORT_FORMS = frozenset(_LEGAL_FORMS.values())


@dataclass(frozen=True, slots=True)
class Reference:
    kind: Kind
    number: str | None  # as written
    words: frozenset[str]  # the stems of those that describe it: "аренды", "Supply"
    day: Day | None
    name: str  # in the nominative, without the date

    @property
    def normal_number(self) -> str | None:
        return self.number and normal(self.number).translate(_SAME_LOOK)


def find_references(text: str) -> list[tuple[Span, Reference]]:
    """Each document that the text names by its number or its date."""
    plain, found, done = folded(text), [], 0
    dates = {span.start: (span, day) for span, day in find_full_dates(text)}
    for noun in _NOUN.finditer(plain):
        if noun.start() >= done and (each := _reference_at(text, plain, noun, dates, done)):
            found.append(each)
            done = each[0].end
    return found


def without_codes(text: str) -> str:
    """Blanks such names as "Договор 41/26" and "Lease L-2024-07", whose digits count nothing."""
    coded = (span for span, each in find_references(text) if _CODE.search(each.number or ""))
    return blanked(text, ((span.start, span.end) for span in coded))


def _reference_at(
    text: str, plain: str, noun: re.Match[str], dates: dict[int, tuple[Span, Day]], earliest: int
) -> tuple[Span, Reference] | None:
    start, end, number = noun.start(), noun.end(), None
    tail = _TAIL.match(plain, end)
    if tail and _LINKS.isdisjoint(tail["words"].split()) and tail.start("number") not in dates:
        if tail["words"] and not tail["sign"] and tail["number"].isdigit() and len(tail["words"].split()) > 1:
            return None  # "договор действует ещё 5 лет"
        end, number = tail.end(), text[tail.start("number") : tail.end()]
    elif (tail := _UNNUMBERED_TAIL.match(plain, end)) and _LINKS.isdisjoint(tail["words"].split()):
        end = tail.end()
    else:
        tail = None
    if noun[0].isascii() and (head := _HEAD.search(text, max(earliest, start - 80), start)):
        for word in reversed(list(re.finditer(r"\S+", head[0]))):
            if word[0].lower() in _LINKS | _FILLERS:
                break
            start = head.start() + word.start()
    name = " ".join((text[start : noun.start()] + _nominative(text, noun) + text[noun.end() : end]).split())
    words = describing_words(plain[start : tail.end("words") if tail else noun.end()])
    day = None
    if (link := _DATED.match(plain, end)) and link.end() in dates:
        end, day = dates[link.end()][0].end, dates[link.end()][1]
    if not (number or day):
        return None
    return Span.of(text, start, end), Reference(_kind(noun), number, words, day, name)


def _kind(noun: re.Match[str]) -> Kind:
    return next(kind for kind in _NOUNS if noun[kind])


def _nominative(text: str, noun: re.Match[str]) -> str:
    written = text[noun.start() : noun.end()]
    if noun[0].isascii() or noun["addendum"]:
        return written
    if noun[0].startswith("соглашени"):
        return "Соглашение"
    root = re.match("договор|контракт|счет|акт|заказ", noun[0])
    return written if not root or "-" in noun[0] else written[: root.end()].capitalize()


def kind_of(title: str) -> Kind | None:
    noun = _NOUN.search(folded(title))
    return _kind(noun) if noun else None


def describing_words(title: str) -> frozenset[str]:
    """What tells "Supply Agreement" from "договор аренды". "Lease" is both a kind and such a word."""
    rest = _NOUN.sub(lambda noun: noun[0] if noun[0].endswith("lease") else " ", folded(title))
    stems = (stem(word) for word in re.findall(r"[^\W\d_]+", rest) if word not in _LINKS | _FILLERS)
    return frozenset(_IN_ENGLISH.get(each, each) for each in stems)


def parse_reference(name: str) -> Reference | None:
    """The name as a reference, if it is one and nothing more."""
    name = " ".join(re.sub('["«»“”]', " ", name).split())
    if len(name) > MAX_REFERENCE_CHARACTERS or not any(map(str.isdigit, name)):
        return None
    plain = folded(name)
    if bare := _ONLY_A_NUMBER.match(plain):
        number, link = name[bare.start("number") : bare.end()], _DATED.match(plain, bare.end())
        dates = find_full_dates(name[link.end() :]) if link else []
        if bare.end() == len(name) or (link and dates and dates[0][0].text == name[link.end() :]):
            return Reference("number", number, frozenset(), dates[0][1] if dates else None, number)
    if not _NOUN.search(plain):
        return None
    # In a name, the words before an English noun describe it whatever their case.
    capitalised = " ".join(word[0].upper() + word[1:] if word.isascii() else word for word in name.split())
    for span, reference in find_references(capitalised):
        if plain[: span.start] in ("", "the ") and plain[span.end :] in ("", "."):
            return reference
    return None


def is_legal_form(word: str) -> bool:
    return word in _SHORT_FORMS


def firm_form(name: str) -> str | None:
    """The name with its legal form abbreviated and no punctuation; None if it has no legal form."""
    words = re.findall(r"[^\W_]+|&", normal(name).replace(".", ""))
    short = _IN_FULL.sub(lambda form: _LEGAL_FORMS[form[0]], " ".join(words)).split()
    return " ".join(short) if len(short) > 1 and not _SHORT_FORMS.isdisjoint(short) else None
