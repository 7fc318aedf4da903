"""The one check of a claim that a tick has read in a signal, whichever model or agent proposed it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from aura.domain.access import may_speak_for
from aura.domain.charter import CharterState
from aura.domain.events.documents import Frame, Party
from aura.domain.events.reality import ClaimAsserted, Spelling
from aura.domain.inputs import at_field, validated
from aura.domain.intake import ClaimSource, asserted
from aura.domain.knowledge.entities import normal_id
from aura.domain.knowledge.quotes import occurrences, span_of
from aura.domain.knowledge.support import mentioned, unsupported
from aura.domain.knowledge.text_values import cell_values
from aura.domain.knowledge.values import Value, parse_value, show
from aura.domain.mind.proposals import ClaimProposal, Derivation
from aura.domain.names import Namer
from aura.domain.signals import SUBJECT, Subject
from aura.errors import Invalid
from aura.language.dates import Day, parse_day, parse_moment
from aura.language.durations import parse_duration
from aura.language.money import Money, parse_money
from aura.language.outline import Outline, Row, TextTable
from aura.language.references import parse_reference
from aura.language.spans import find_dates, find_money, find_numbers
from aura.language.spans.quantities import unit_in
from aura.language.spans.span import blanked
from aura.language.spelling import quoted
from aura.language.text import normal

NEAR_CHARACTERS = (
    4000  # how far from its quote a claim's dates, and a declined form of its subject, may stand
)
THIS_DOCUMENT = "this document"

_PER = {
    1: re.compile(r"\b(?:(?:per|a|each) (?:calendar )?month|monthly|в месяц|ежемесячн)", re.I),
    3: re.compile(r"\b(?:(?:per|a) quarter|quarterly rent|в квартал)", re.I),
    12: re.compile(r"\b(?:(?:per|a) (?:annum|year)|annual|yearly|p\.a\.|в год|годов)", re.I),
}
_PER_SOMETHING_ELSE = re.compile(
    r" ?(?:(?:per|a) (?:week|day|sq)|в (?:неделю|день|сутки)|за (?:1 |один )?кв)", re.I
)

# In a letter or a chat: the lines that are quoted from someone else, and the paragraph that answers them.
_QUOTING = ("mail:", "telegram:", "whatsapp:")
_QUESTION = re.compile(r"^((?:>(?![0-9=]).*(?:\n|\Z))+)\s*((?:^[^>\n].*\n?)*)", re.M)
_ANSWER_TAG = r"(?:\[[^\]\n]{1,40}\]:? *)?"
_YES = re.compile(
    rf"{_ANSWER_TAG}(?:yes|ok|okay|agreed|confirmed|correct|(?:i|we) (?:agree|confirm)|that(?:'s| is) right"
    r"|да|верно|соглас(?:ен|на|ны)|подтвержда(?:ю|ем))(?:[.,!]|$)",
    re.I | re.M,
)
_NO = re.compile(rf"{_ANSWER_TAG}(?:no|нет)(?:[.,!]|$)", re.I | re.M)
_RESERVATION = re.compile(r"\b(?:but|not|if|unless|only|except|но|не|если|только|кроме)\b|n['’]t|\?", re.I)

Offsets = tuple[int, int]


@dataclass(frozen=True)
class SignalText:
    """A signal, with all that the gate needs to know around it."""

    source: ClaimSource
    name: str
    text: str
    speaker: str | None = None
    thread: str | None = None
    frame: Frame | None = None
    # What its text and its thread name, as the cortex spells them.
    names: Sequence[str] = ()

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    def with_names(self, names: Sequence[str]) -> "SignalText":
        named = replace(self, names=names)
        vars(named)["outline"] = self.outline  # worked out once for all of a tick's claims
        return named

    def near(self, span: Offsets) -> str:
        return self.text[max(0, span[0] - NEAR_CHARACTERS) : span[1] + NEAR_CHARACTERS]

    def row_at(self, offset: int) -> tuple[TextTable, Row] | None:
        rows = ((table, row) for table in self.outline.tables for row in (table.header, *table.rows))
        return next((each for each in rows if each[1].span.start <= offset < each[1].span.end), None)

    def party_called(self, name: str) -> Party | None:
        wanted = normal(name).removeprefix("the ")
        parties = self.frame.parties if self.frame else ()
        fitting = [each for each in parties if wanted in map(normal, (each.spelling.name, *each.called))]
        return fitting[0] if len(fitting) == 1 else None


def may_read(origins: tuple[str, ...], origin: str, sent_by_reader: bool) -> bool:
    """A reading speaks for its signal's origin, so it takes the right to speak for that origin."""
    return may_speak_for(origins, origin) or (sent_by_reader and origin.startswith("signal:"))


def admitted(
    proposal: ClaimProposal,
    signal: SignalText,
    charter: CharterState,
    namer: Namer,
    currency: str | None = None,
) -> ClaimAsserted:
    """`currency` is the one that the subject's known values have, for a wish that names none."""
    text, frame = signal.text, signal.frame
    spans = [span_of(proposal.quote or text, proposal.start, text)]
    for index, more in enumerate(proposal.also):
        with at_field(f"also[{index}]"):
            spans.append(span_of(more.quote, more.start, text))
    if (row := signal.row_at(spans[0][0])) and row[1] is not row[0].header and len(row[1].cells) > 2:
        spans.append((row[0].header.span.start, row[0].header.span.end))
    own = _without_questions(proposal, signal, spans)
    quotes = [own.text[start:end] for start, end in spans]
    with at_field("subject"):
        settled: dict[str, Any] = {"subject": _subject(proposal.subject, signal, spans[0])}
    value_type = charter.type_of(proposal.predicate)
    with at_field("value"):
        if proposal.derived:
            settled["value"] = _derived(proposal, proposal.derived, quotes, own, charter.zone)
            settled["mode"] = "inferred" if proposal.mode == "stated" else proposal.mode
        elif proposal.value is not None and (value_type == "entity" or _is_named(proposal.value)):
            settled["value"] = _entity(validated(SUBJECT, proposal.value), own, spans).model_dump()
        elif value_type == "money" and (amount := _priced(proposal, own, spans, currency)):
            settled["value"] = amount
    if frame and not proposal.valid_from:
        settled["valid_from"] = frame.start_at(spans[0][0])
    spans = list(dict.fromkeys(spans))
    claim = asserted(proposal.model_copy(update=settled), "", signal.source, spans[0], charter, namer)
    assert claim.content
    if (
        claim.object
        and claim.object.name == claim.subject.name
        and parse_reference(claim.content.subject.name)
    ):
        raise Invalid(f"value: a document is not its own {proposal.predicate}")
    if "value" not in settled:
        with at_field("value"):
            _require_support(
                parse_value(claim.content.value, claim.content.type), quotes, signal, charter.zone
            )
    _require_dates(proposal, [signal.near(spans[0]), *quotes], signal, charter.zone)
    clauses = tuple(signal.outline.label_at(start) for start, _ in spans)
    content = claim.content.model_copy(update={"clauses": clauses if any(clauses) else ()})
    return claim.model_copy(update={"more_spans": tuple(spans[1:]), "content": content})


def _without_questions(proposal: ClaimProposal, signal: SignalText, spans: list[Offsets]) -> SignalText:
    """Quoted lines bear nothing out, unless a plain yes or no settles them. Both then join `spans`."""
    if not signal.source.origin.startswith(_QUOTING) or signal.name.startswith("file-"):
        return signal
    denies = proposal.negated or str(proposal.value).lower() in ("false", "no", "нет")
    unsettled = []

    def cited(start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in spans)

    for found in _QUESTION.finditer(signal.text):
        (start, end), answer = found.span(1), found[2].rstrip()
        if not cited(start, found.start(2) + 1):
            continue
        reserved = _RESERVATION.search(answer) or find_numbers(answer) or find_money(answer)
        if found[1].count("?") < 2 and (_NO.match(answer) if denies else _YES.match(answer) and not reserved):
            # It answers only the last sentence.
            earlier = re.match(r".*[.!?]\s+(?:> )*(?=[A-ZА-ЯЁ])|.*^> ?>[^\n]*\n", found[1], re.S | re.M)
            end = start + (earlier.end() if earlier else 0)
            pair = [(end, start + len(found[1].rstrip())), (found.start(2), found.start(2) + len(answer))]
            if any(cited(*each) for each in pair):
                spans += [each for each in pair if each[0] < each[1] and not cited(*each)]
        unsettled.append((start, end))
    if not unsettled:
        return signal
    own = replace(signal, text=blanked(signal.text, unsettled))
    if not any(re.search(r"\w", own.text[start:end]) for start, end in spans):
        raise Invalid('quote: lines that start with ">" are someone else\'s words; quote the answer to them')
    return own


def _is_named(value: object) -> bool:
    return isinstance(value, dict) and "name" in value


def _as_subject(spelling: Spelling) -> Subject:
    return Subject(name=spelling.name, ids=spelling.ids)


def _subject(subject: Subject, signal: SignalText, span: Offsets) -> Subject:
    name = normal(subject.name)
    if frame := signal.frame:
        if frame.amends and name == normal(frame.subject.name):
            return _as_subject(frame.subject)
        own = (THIS_DOCUMENT, frame.about.name, *(() if frame.amends else (frame.title, frame.number)))
        if name in (normal(each) for each in own if each):
            return _as_subject(frame.about)
    if party := signal.party_called(subject.name):
        return _as_subject(party.spelling)
    _require_ids(subject, signal)
    if known := next((each for each in signal.names if normal(each) == name), None):
        return Subject(name=known, ids=subject.ids)
    around = "\n".join([signal.speaker or "", signal.thread or "", signal.text[:500], signal.near(span)])
    if mentioned(subject.name, around) or next(occurrences(subject.name, signal.text), None):
        return subject
    raise Invalid(f"{quoted(subject.name)} is not named in the signal")


def _require_ids(subject: Subject, signal: SignalText) -> None:
    """An id joins entities, so it has to be read too."""
    for scheme, value in subject.ids.items():
        wanted = re.sub(r"\W", "", normal_id(scheme, value)[1])[-10:]
        if wanted not in re.sub(r"\W", "", normal(f"{signal.source.origin} {signal.text}")):
            raise Invalid(f"the id {scheme} {quoted(value)} is not in the signal")


def _entity(named: Subject, signal: SignalText, spans: list[Offsets]) -> Subject:
    """A defined term stands for its party, and adds the definition to the evidence."""
    quotes = "\n".join(signal.text[start:end] for start, end in spans)
    if party := signal.party_called(named.name):
        if any(mentioned(each, quotes) for each in (party.spelling.name, *party.called)):
            if not any(start <= party.span[0] < end for start, end in spans):
                spans.append(party.span)
            return _as_subject(party.spelling)
    elif mentioned(named.name, f"{signal.speaker or ''}\n{quotes}"):
        _require_ids(named, signal)
        return named
    raise Invalid(f"{quoted(named.name)} is not named in the quote")


def _amounts(signal: SignalText, spans: Sequence[Offsets]) -> Iterator[tuple[str, str]]:
    """The amounts whose number and currency stand apart, each with its number as written."""
    for start, end in spans:
        if found := signal.row_at(start):
            table, row = found
            for column, cell in enumerate(row.cells):
                if cell.start < end and start < cell.end:
                    yield from ((cell.text, each.value) for each in cell_values(table, row, column, "money"))
    quotes = [signal.text[start:end] for start, end in spans if not signal.row_at(start)]
    for unit in (unit_in(each) for each in quotes if not find_money(each)):
        for number in quotes if unit else ():
            if (whole := find_money(f"{number} {unit}")) and whole[0][0].text == f"{number} {unit}":
                yield number, whole[0][1].text


def _priced(
    proposal: ClaimProposal, signal: SignalText, spans: Sequence[Offsets], currency: str | None
) -> str | None:
    """The value, if it is borne out by a number whose currency is not beside it."""
    amounts = list(_amounts(signal, spans))
    quote = signal.text[spans[0][0] : spans[0][1]]
    if currency and proposal.mode in ("promised", "planned") and not find_money(quote):
        amounts += [(span.text, Money(number, currency).text) for span, number in find_numbers(quote)]
    for written, amount in amounts:
        with suppress(Invalid):
            if str(proposal.value).rstrip(".") == written.rstrip(".") or (
                parse_value(proposal.value, "money") == parse_value(amount, "money")
            ):
                return amount
    return None


def _derived(
    proposal: ClaimProposal, derived: Derivation, quotes: Sequence[str], signal: SignalText, zone: ZoneInfo
) -> str:
    first, second = derived.operands
    if derived.operation == "last_day":
        operands = [parse_value(first, "date"), parse_value(second, "duration")]
        if parse_day(first).precision != "day":
            raise Invalid(f"{quoted(first)} is not a day, so no last day can be counted from it")
        result = parse_value(parse_duration(second).last_day(parse_day(first).first).isoformat(), "date")
    else:
        operands = [parse_value(first, "duration"), parse_value(second, "money")]
        months, amount = parse_duration(first).smallest, parse_money(second)
        if months.unit != "month":
            raise Invalid(f"{quoted(first)} is not a number of months")
        total = amount.amount * months.count / _months_covered(amount, quotes)
        if total != round(total, 2):
            raise Invalid(f"{months.text} of {amount.text} do not come to a whole number of cents")
        result = parse_value(Money(total, amount.currency).text, "money")
        spans = [span_of(each, None, signal.text) for each in quotes]
        if amount.text in (each for _, each in _amounts(signal, spans)):
            operands.pop()
    for operand in operands:
        _require_support(operand, quotes, signal, zone)
    if proposal.value is not None and parse_value(proposal.value, result.type) != result:
        raise Invalid(f"the operands give {show(result)}")
    return show(result)


def _months_covered(amount: Money, quotes: Sequence[str]) -> int:
    """By the words just after the amount, or else by those that describe it."""
    holding = [(each, span.end) for each in quotes for span, money in find_money(each) if money == amount]
    quote, end = holding[0] if holding else (" ".join(quotes[1:]), 0)
    if _PER_SOMETHING_ELSE.match(quote, end):
        raise Invalid(f"{amount.text} is not for a month, a quarter or a year")
    after = (months for months, words in _PER.items() if end and words.search(quote[end : end + 30]))
    described = (months for months, words in reversed(_PER.items()) if words.search(quote[: end or None]))
    nearest = min(after, key=lambda months: next(_PER[months].finditer(quote, end)).start(), default=None)
    payable = re.match(r",? (?:payable|paid|due)", quote[end:])  # "an annual rent of … payable monthly"
    return (next(described, None) if payable else None) or nearest or next(described, 1)


def _require_support(value: Value, quotes: Sequence[str], signal: SignalText, zone: ZoneInfo) -> None:
    readings = [value]
    if value.type == "text" and any(map(str.isdigit, str(value.data))):  # "90000 EUR" for "90,000 EUR"
        for value_type in ("money", "number", "date"):
            with suppress(Invalid):
                readings.append(parse_value(value.data, value_type))
    said = signal.source.occurred_at
    causes = [unsupported(each, quote, said, zone) for each in readings for quote in quotes]
    if all(causes):
        raise Invalid(str(causes[0]))


def _require_dates(proposal: ClaimProposal, texts: Sequence[str], signal: SignalText, zone: ZoneInfo) -> None:
    if not (proposal.valid_from or proposal.valid_to):
        return
    said, frame = signal.source.occurred_at, signal.frame
    days = [Day(said.astimezone(zone).date(), "day")]
    days += [parse_day(each) for each in (frame.date, frame.effective) if each] if frame else []
    days += [day for text in texts for _, day in find_dates(text, said, zone)]
    borders = {border for day in days for border in (day.first, day_after(day))}
    for name in ("valid_from", "valid_to"):
        if words := getattr(proposal, name):
            moment, precision = parse_moment(words, zone)
            vaguer = precision in ("month", "year") and any(map(parse_day(words).holds, days))
            if not vaguer and _local(moment, zone) not in borders:
                raise Invalid(f"{name}: {quoted(words)} is not a date in the signal")


def _local(moment: datetime, zone: ZoneInfo) -> date:
    return moment.astimezone(zone).date()


def day_after(last: Day) -> date:
    """The first day outside a period whose last day, month or year this is."""
    beyond = last.first + timedelta(days={"day": 1, "month": 31, "year": 366}[last.precision])
    return beyond if last.precision == "day" else beyond.replace(day=1)
