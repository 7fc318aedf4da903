"""What a new text may be about: the known entities that it or its thread names, and the contracts."""

from collections.abc import Sequence
from typing import NamedTuple

from aura.domain.mind.obligations import Schedule
from aura.language.references import find_references
from aura.store.knowledge import Knowledge
from aura.store.queries import entities, items, signals
from aura.store.queries.mentions import MOST_ENTITIES, entities_in
from aura.store.reality import MentionGroup

MAX_THREAD_MESSAGES = 10


class Subjects(NamedTuple):
    entities: list[MentionGroup]
    contracts: list[str]  # that the thread names, known or not
    messages: list[str]  # the earlier signals in which it does

    @property
    def names(self) -> list[str]:
        return [*(each.name for each in self.entities if each.name), *self.contracts]

    @property
    def aliases(self) -> list[str]:
        return [*(m.name for each in self.entities for m in each.mentions if m.name), *self.contracts]


async def subjects_of(known: Knowledge, text: str, messages: Sequence[tuple[str, str]]) -> Subjects:
    """`messages` holds the signals that the text is of, each with its thread, where it has one."""
    earlier = {
        signal: names
        for each in messages
        for signal, words in await signals.earlier_in_thread(known, *each, MAX_THREAD_MESSAGES)
        if (names := _contracts(words))
    }
    named = list(dict.fromkeys(name for each in earlier.values() for name in each))[:MOST_ENTITIES]
    found: list[MentionGroup] = []
    for name in list(dict.fromkeys([*_contracts(text), *named]))[:MOST_ENTITIES]:
        found += await entities.fitting(known, name)
    found += await entities_in(known, text, [thread for _, thread in messages])
    unique = list({each.id: each for each in found if each.name}.values())
    return Subjects(unique[:MOST_ENTITIES], named, list(earlier))


async def subjects_of_notices(known: Knowledge, deliveries: Sequence[str]) -> list[MentionGroup]:
    """The contracts of the obligations that woke the cortex, and what other such items name."""
    ids = [each.split("_", 3)[3].partition("+")[0] for each in deliveries if each.startswith("ntc_")]
    found: list[MentionGroup] = []
    for item in (await items.items_by_id(known, ids)).values() if ids else ():
        contract = Schedule.model_validate((item.details or {}).get("schedule", {})).contract
        found += await entities.fitting(known, contract.entity or contract.subject) if contract else ()
        found += () if contract else (await subjects_of(known, item.text or "", ())).entities
    return found[:MOST_ENTITIES]


def _contracts(text: str) -> list[str]:
    return [each.name for _, each in find_references(text) if each.number and each.kind != "addendum"]
