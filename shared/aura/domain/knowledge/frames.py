"""Checks what a model says a document is, and finds the defined terms and tax ids beside its parties."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aura.domain.entities import DATE_SCHEME, PARTIES_SCHEME, name_words
from aura.domain.events.documents import Change, Frame, Party
from aura.domain.events.reality import Spelling
from aura.domain.inputs import at_field
from aura.domain.knowledge.text_values import CLAUSE_REFERENCE
from aura.domain.proposals import ChangeProposal, DocumentProposal
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.outline import Outline
from aura.language.references import find_references, firm_form, kind_of, parse_reference
from aura.language.spans import Span, find_full_dates
from aura.language.spelling import folded, quoted
from aura.language.text import normal, shortened

MIN_DOCUMENT_CHARACTERS = 800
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


def is_spoken(speaker: str | None, part: str | None) -> bool:
    """An attachment has its letter's speaker, and is a document all the same."""
    return speaker is not None and not (part or "").lower().endswith((".docx", ".pdf", ".md"))


def is_document(text: str, spoken: bool) -> bool:
    """Otherwise it is a message, and is read sentence by sentence."""
    if spoken:
        return False
    if len(text) >= MIN_DOCUMENT_CHARACTERS:
        return True
    title, *rest = (line for line in text.splitlines() if line.strip()) if text.strip() else ("",)
    numbered = sum(each.number is not None for each in Outline(text).clauses)
    return (
        bool(rest)
        and kind_of(title) is not None
        and not title.endswith(".")
        and (numbered > 1 or len(rest) > 2)
    )


def occurrences(words: str, text: str) -> Iterator[Span]:
    """Where the text has these words, whatever the case, spacing and punctuation between them."""
    parts = [re.escape(each) for each in re.findall(r"[^\W_]+", folded(words))]
    if parts:
        for found in re.finditer(rf"(?<!\w){r'[^a-zа-я0-9]{0,40}?'.join(parts)}(?!\w)", folded(text)):
            start, end = found.span()
            end += text[start:end].count("«") > text[start:end].count("»") and text.startswith("»", end)
            end += text[start:end].count('"') % 2 and text.startswith('"', end)
            end += text[start:end].count("(") > text[start:end].count(")") and text.startswith(")", end)
            end += words.rstrip().endswith(".") and text.startswith(".", end)
            yield Span.of(text, start, end)


def located(words: str, text: str) -> Span:
    if found := next(occurrences(words, text), None):
        return found
    raise Invalid(f"{quoted(words)} is not in the document")


def span_of(quote: str, start: int | None, text: str) -> tuple[int, int]:
    if (at := text.find(quote, start or 0)) < 0:
        raise Invalid("quote: does not occur in the signal's text")
    return at, at + len(quote)


def frame_of(proposal: DocumentProposal, outline: Outline, origin: str, untitled: str) -> Frame:
    """`untitled` names a document that has no title."""
    text, spans = outline.text, dict[str, Span]()
    for field in ("title", "number", "amends"):
        if words := getattr(proposal, field):
            with at_field(field):
                spans[field] = located(words, text)
    days = {}
    for field in ("date", "effective"):
        if words := getattr(proposal, field):
            with at_field(field):
                spans[field], days[field] = _written_day(words, text)
    with at_field("parties"):
        parties = parties_of(proposal.parties, text)
    changes = []
    for index, change in enumerate(proposal.changes):
        with at_field(f"changes[{index}]"):
            changes.append(change_of(change, outline))
    title = " ".join(spans["title"].text.split()) if "title" in spans else None
    number = spans["number"].text if "number" in spans else None
    amends = _amended(spans["amends"], parties) if "amends" in spans else None
    if changes and not amends:
        raise Invalid("amends: is needed to say whose clauses the changes are of")
    return Frame(
        subject=_own_name(title, number, days.get("date"), parties, amends, untitled),
        origin=origin,
        title=title,
        number=number,
        date=days.get("date"),
        effective=days.get("effective"),
        parties=parties,
        amends=amends,
        changes=tuple(changes),
        spans={field: (span.start, span.end) for field, span in spans.items()},
    )


def _written_day(words: str, text: str) -> tuple[Span, str]:
    day = parse_day(words)
    for span, written in find_full_dates(text):
        if written == day:
            return span, day.text
    raise Invalid(f"{quoted(words)} is not a date in the document")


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
        # Side by side in a table, an id after one name may be the other party's.
        for found in (each for words in after for each in _TAX_ID.finditer(_own_words(words))):
            ids.setdefault(next(k for k, v in found.groupdict().items() if v), found["id"])
        name = " ".join(spans[at].text.split())
        party = Party(
            spelling=Spelling(name=name, ids=ids), span=(spans[at].start, spans[at].end), called=terms[at]
        )
        parties.setdefault(firm_form(name) or normal(name), party)
    return tuple(parties.values())


def _own_words(after: str) -> str:
    """Up to where another firm, a bank or a table's next cell may begin."""
    return re.split(
        r"\||«(?=[^»]*»\W{0,4}ИНН)|\b(?:ООО|[ЗОП]?АО|ИП|[Бб]анк\w*|Bank|Ltd|LLC|Inc)\b|стороны, и", after
    )[0]


def _defined_terms(text: str, name: Span, after: str) -> tuple[str, ...]:
    if role := _ROLE_BEFORE.search(text, max(0, name.start - 40), name.start):
        return (role["role"],)
    found = _DEFINED.search(after.partition("\n\n")[0])
    return (" ".join((found["quoted"] or found["bare"]).split()),) if found else ()


def change_of(change: ChangeProposal, outline: Outline) -> Change:
    start, end = span_of(change.quote, change.start, outline.text)
    if change.clause not in cited_clauses(change.quote):
        raise Invalid(f"clause: the quote does not name clause {change.clause}")
    if change.action == "edit" and not change.old:
        raise Invalid("old: an edit needs the words that it takes out")
    for field, words in (("old", change.old), ("new", change.new)):
        if words and words not in change.quote:
            raise Invalid(f"{field}: {quoted(words)} is not in the quote")
    return Change(
        clause=change.clause,
        action=change.action,
        span=(start, end),
        label=outline.label_at(start),
        old=change.old,
        new=change.new or (change.quote if change.action == "replace" else None),
    )


def cited_clauses(text: str) -> list[str]:
    found = CLAUSE_REFERENCE.finditer(text)
    return [n for each in found for n in (each["number"], *re.findall(r"[0-9][0-9.]*[0-9]", each["more"]))]


def _amended(words: Span, parties: Sequence[Party]) -> Spelling:
    for _, reference in find_references(words.text):
        if reference.kind != "addendum":
            day = reference.day.text if reference.day else None
            name = _cased(reference.name) if reference.number else _unnumbered(reference.name, day, parties)
            return Spelling(name=name, ids=_ids(day, parties))
    raise Invalid(f"amends: {quoted(words.text)} names no contract by its number or its date")


def _own_name(
    title: str | None,
    number: str | None,
    day: str | None,
    parties: Sequence[Party],
    amends: Spelling | None,
    untitled: str,
) -> Spelling:
    references = find_references(title or "")
    if references and references[0][1].number:
        title, number = references[0][1].name, references[0][1].number
    elif title and references and not amends:
        title = references[0][1].name  # without its date
    elif title and number:
        title = f"{title} {'No.' if title.isascii() else '№'} {number}"
    if not title:
        name = untitled
    elif amends:
        name = f"{_cased(title)} ({amends.name}{f'; {day}' if day and not number else ''})"
    elif number:
        name = _cased(title)
        if not parse_reference(name):  # a title that says more than what the document is
            name = _unnumbered(title, day, parties)
    else:
        name = _unnumbered(title, day, parties) if day or parties else f"{_cased(title)} ({untitled})"
    return Spelling(name=shortened(name, 400), ids=_ids(day, parties) if title else {})


def _unnumbered(title: str, day: str | None, parties: Sequence[Party]) -> str:
    names = [re.sub(r"[()]", "", each.spelling.name) for each in parties[:2]]
    return f"{_cased(title)} ({'; '.join([*names, *filter(None, [day])])})"


def _cased(title: str) -> str:
    """A title in capitals, as people would write it in a sentence."""
    words = [
        each.lower() if each.isalpha() and each.isupper() and len(each) > 3 else each
        for each in title.split()
    ]
    words = [
        each.capitalize() if each.isascii() and each.isalpha() and each.islower() and len(each) > 3 else each
        for each in words
    ]
    return " ".join([words[0][0].upper() + words[0][1:], *words[1:]])


def _ids(day: str | None, parties: Sequence[Party]) -> dict[str, str]:
    names = sorted(
        {" ".join(name_words(firm_form(each.spelling.name) or each.spelling.name)) for each in parties}
    )
    given = {DATE_SCHEME: day, PARTIES_SCHEME: "; ".join(filter(None, names))[:400]}
    return {scheme: value for scheme, value in given.items() if value}
