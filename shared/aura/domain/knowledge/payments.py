"""Payments in a statement, and the contracts that their purposes name."""

import re
from collections.abc import Sequence

from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.reality import ClaimAsserted
from aura.language.references import find_references, parse_reference
from aura.language.spans import find_full_dates
from aura.language.spans.span import blanked
from aura.language.text import normal

MAX_NAMED = 10

_SHORT_FOR_CONTRACT = re.compile(
    r"\b(?:дог(?:-р[а-я]{0,2})?|д-р[а-я]{0,2}|договор(?:ы|ов|ам)|contracts|leases)\b\.?\s*", re.IGNORECASE
)
_SHORT_FOR_INVOICE = re.compile(
    r"\b(?:сч?(?:[/-]|\.[ -]?)ф(?:акт[а-я]{0,3})?|сч|сч[её]там|упд|inv|invoices)\b\.?\s*", re.IGNORECASE
)
_MONTH = re.compile(r"\b(?:за|for)\s+(?:0?[1-9]|1[0-2])[/-](?:20)?\d\d(?![\w/-])", re.IGNORECASE)
# "договор 41/26 и 42/26": the word stands for each number in the list.
_LIST = re.compile(
    r"\b(договор[ауе]?|сч[её]т[ауе]?|contract|lease|invoice)[\s№]*\w+/\w+"
    r"(?:(?:,| и | and )[\s№]*\w+/\d\d(?![\w/-]))+",
    re.IGNORECASE,
)
_IN_A_LIST = re.compile(r",| и | and ", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"(?<![\w./-])(?=\S*\d)\w+(?:[/-]\w+)+(?![\w/-])")


def is_contract(name: str) -> bool:
    return bool((reference := parse_reference(name)) and reference.kind in ("contract", "number"))


def marked_for_tying(events: Sequence[Event], charter: CharterState, in_statement: bool) -> list[Event]:
    """Of one row: money that happened to something other than a contract, with words beside it.

    In a statement, whose other rows have such words, a row needs none of its own.
    """
    claims = [each.content for each in events if isinstance(each, ClaimAsserted) and each.content]
    if not (in_statement or any(each.type == "text" for each in claims)):
        return list(events)

    def awaits(event: Event) -> bool:
        if not (isinstance(event, ClaimAsserted) and (said := event.content) and said.type == "money"):
            return False
        declared = charter.predicates.get(normal(said.predicate))
        return bool(declared and declared.cardinality == "each") and not is_contract(said.subject.name)

    return [each.model_copy(update={"awaits_tie": True}) if awaits(each) else each for each in events]


def contracts_named(purpose: str) -> tuple[list[list[str]], int]:
    """The ways to look each one up, the fullest first; and how many of the first are surely contracts.

    Where it has no word for a contract, a number such as 41/26 may still be one.
    """
    text = _SHORT_FOR_CONTRACT.sub("договор ", purpose)
    text = _MONTH.sub(" ", _SHORT_FOR_INVOICE.sub("счет ", text))
    text = _LIST.sub(lambda found: _IN_A_LIST.sub(f", {found[1]} ", found[0]), text)
    references = find_references(text)
    named = [
        [text[span.start : span.end], each.name, *([each.number] if each.number and not each.day else ())]
        for span, each in references
        if each.kind == "contract"
    ]
    rest = blanked(text, [(span.start, span.end) for span, _ in (*references, *find_full_dates(text))])
    bare = [[number] for number in dict.fromkeys(_BARE_NUMBER.findall(rest))]
    return (named + bare)[:MAX_NAMED], len(named)
