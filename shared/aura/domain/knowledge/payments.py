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

_SHORT_FOR_CONTRACT = re.compile(r"\b(?:дог(?:-р[а-я]{0,2})?|д-р[а-я]{0,2})\b\.?\s*", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"(?<![\w./-])(?=\S*\d)\w+(?:[/-]\w+)+(?![\w/-])")


def is_contract(name: str) -> bool:
    return bool((reference := parse_reference(name)) and reference.kind in ("contract", "number"))


def marked_for_tying(events: Sequence[Event], charter: CharterState) -> list[Event]:
    """Of one row: money that happened to something other than a contract, with words beside it."""
    claims = [each.content for each in events if isinstance(each, ClaimAsserted) and each.content]
    if not any(each.type == "text" for each in claims):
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
    references = find_references(text)
    named = [
        [text[span.start : span.end], each.name, *([each.number] if each.number and not each.day else ())]
        for span, each in references
        if each.kind == "contract"
    ]
    rest = blanked(text, [(span.start, span.end) for span, _ in (*references, *find_full_dates(text))])
    bare = [[number] for number in dict.fromkeys(_BARE_NUMBER.findall(rest))]
    return (named + bare)[:MAX_NAMED], len(named)
