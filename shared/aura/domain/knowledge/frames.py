"""Checks what a model says a document is, and finds the defined terms and tax ids beside its parties."""

import re
from collections.abc import Sequence

from aura.domain.events.documents import ClauseChange, Frame, Party
from aura.domain.events.reality import Spelling
from aura.domain.inputs import at_field
from aura.domain.knowledge.entities import DATE_SCHEME, PARTIES_SCHEME, name_words
from aura.domain.knowledge.parties import parties_of
from aura.domain.knowledge.quotes import located, span_of
from aura.domain.knowledge.text_values import CLAUSE_REFERENCE
from aura.domain.mind.proposals import ChangeProposal, DocumentProposal
from aura.errors import Invalid
from aura.language.dates import parse_day
from aura.language.outline import ANNEX, Outline
from aura.language.references import (
    MAX_REFERENCE_CHARACTERS,
    find_references,
    firm_form,
    kind_of,
    parse_reference,
)
from aura.language.spans import Span, find_full_dates
from aura.language.spelling import quoted
from aura.language.text import shortened

MIN_DOCUMENT_CHARACTERS = 1000
MIN_CHARACTERS_WITH_CLAUSES = 800

_DOCUMENT_ENDINGS = (
    *(".pdf", ".docx", ".docm", ".doc", ".odt", ".rtf", ".md", ".markdown"),
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"),
)
_FROM = re.compile(r"\b(?:со?|from|as of|effective(?: on)?) \Z", re.I)
_TO = re.compile(r"[\s#*(,]+(?:к|to)\s+(?:the\s+)?\Z", re.I)
MAX_CLAUSES_IN_A_RANGE = 50


def is_spoken(speaker: str | None, part: str | None) -> bool:
    """An attachment has its letter's speaker, and is a document all the same."""
    return speaker is not None and not (part or "").lower().endswith(_DOCUMENT_ENDINGS)


def is_document(text: str, spoken: bool) -> bool:
    """Otherwise it is a message, and is read sentence by sentence."""
    if spoken:
        return False
    if len(text) >= MIN_DOCUMENT_CHARACTERS:
        return True
    title, *rest = (line for line in text.splitlines() if line.strip()) if text.strip() else ("",)
    numbered = sum(each.number is not None for each in Outline(text).clauses)
    if numbered > 1 and len(text) >= MIN_CHARACTERS_WITH_CLAUSES:
        return True
    return (
        bool(rest)
        and kind_of(title) is not None
        and not title.endswith(".")
        and (numbered > 1 or len(rest) > 2)
    )


def frame_of(proposal: DocumentProposal, outline: Outline, origin: str, untitled: str) -> Frame:
    """`untitled` names a document that has no title."""
    text, spans = outline.text, dict[str, Span]()
    for field in ("title", "number", "amends"):
        if words := getattr(proposal, field):
            with at_field(field):
                spans[field] = located(words, text)
    if "amends" not in spans and "title" in spans and (named := _named_by_title(spans["title"], text)):
        spans["amends"] = named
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


def _named_by_title(title: Span, text: str) -> Span | None:
    """The contract in "Addendum No. 1 to the Lease No. 17", which may run on to the next line."""
    if kind_of(title.text) != "addendum":
        return None
    heading, own_end = text[title.start : title.end + 2 * MAX_REFERENCE_CHARACTERS], len(title.text)
    for span, reference in find_references(heading):
        if reference.kind == "addendum" and span.start < len(title.text):
            own_end = max(own_end, span.end)
            continue
        link = _TO.search(heading, 0, span.start)
        if reference.kind == "contract" and link and link.start() <= own_end:
            return Span.of(text, title.start + span.start, title.start + span.end)
        break
    return None


def _written_day(words: str, text: str) -> tuple[Span, str]:
    day = parse_day(words)
    for span, written in find_full_dates(text):
        if written == day:
            return span, day.text
    raise Invalid(f"{quoted(words)} is not a date in the document")


def change_of(change: ChangeProposal, outline: Outline) -> ClauseChange:
    start, end = span_of(change.quote, change.start, outline.text)
    if change.clause not in cited_clauses(change.quote):
        raise Invalid(f"clause: the quote does not name clause {change.clause}")
    # What stands before the new wording, or before the words that are swapped.
    instruction = re.split(r"[:«“\"]", change.quote)[0]
    if ANNEX.search(instruction):
        raise Invalid("it changes an annex, whose clauses are not followed; check the facts that rest on it.")
    dated = (
        day.text for span, day in find_full_dates(instruction) if _FROM.search(instruction, 0, span.start)
    )
    if change.action == "edit" and not change.old:
        raise Invalid("old: an edit needs the words that it takes out")
    for field, words in (("old", change.old), ("new", change.new)):
        if words and words not in change.quote:
            raise Invalid(f"{field}: {quoted(words)} is not in the quote")
    return ClauseChange(
        clause=change.clause,
        action=change.action,
        span=(start, end),
        label=outline.label_at(start),
        effective=next(dated, None),
        old=change.old,
        new=change.new or (change.quote if change.action == "replace" else None),
    )


def cited_clauses(text: str) -> list[str]:
    numbers: list[str] = []
    for found in CLAUSE_REFERENCE.finditer(text):
        numbers.append(found["number"])
        for link, number in re.findall(r"([^0-9.]+)([0-9](?:[0-9.]*[0-9])?)", found["more"]):
            (section, _, first), (same, dot, last) = numbers[-1].rpartition("."), number.rpartition(".")
            if re.search("[-–—]|to|through|по", link) and section == same and first.isdigit():
                between = range(int(first) + 1, int(last))[:MAX_CLAUSES_IN_A_RANGE]
                numbers += [f"{section}{dot}{each}" for each in between]
            numbers.append(number)
    return numbers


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
