"""What could go into a view, best first."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from aura.store.knowledge import Knowledge
from aura.store.queries import claim_ids, contradictions, held_values, thread_messages, view_items
from aura.store.queries.beliefs import believed, matters_of
from aura.store.queries.paging import Slice
from aura.store.queries.suggestions import suggestions
from aura.store.reality import Matter, MentionGroup
from aura.view.blocks import Passage

MOST_RECENT_CLAIMS = 20
RECENT_CONTRADICTIONS = 10
MOST_MESSAGES = 30
LONG_THREAD = 12
MOST_TO_REFLECT_ON = 8
STALE_AFTER = timedelta(days=180)


class Group(NamedTuple):
    name: str
    share: float  # of the budget, which the group is sure to get if it needs it
    items: list[str]
    total: int = 0  # where it is known to be more than the items


async def _matters(known: Knowledge, entities: Sequence[MentionGroup], most: int) -> list[Matter]:
    matters = [matter for entity in entities for matter in await matters_of(known, entity)]
    recent = await claim_ids.latest(known, MOST_RECENT_CLAIMS)
    placed = await known.placed(recent)
    await known.entities(each.mention for each in placed.values())
    matters += [await known.matter_of(placed[claim]) for claim in recent]
    return list(dict.fromkeys(matters))[:most]


async def knowledge_groups(
    known: Knowledge, entities: Sequence[MentionGroup], recalled: Sequence[str], most: int
) -> list[Group]:
    """The claims that search found, what is believed of the entities, then what was last written about."""
    claims: list[str] = []
    placed = await known.placed(recalled) if recalled else {}
    searched = [await known.matter_of(placed[claim]) for claim in recalled if claim in placed]
    for matter in dict.fromkeys([*searched, *await _matters(known, entities, most)]):
        if len(claims) < most:
            held = await held_values.at_valid_time(known, matter, most)
            if len(held) > 1:
                stated = await claim_ids.stated_at(known, (row.claims[0] for row in held))
                held.sort(key=lambda row: (row.negated, stated[row.claims[0]], row.claims[0]))
            claims += [row.claims[-1] for row in held]
    return await claim_groups(known, claims, most, RECENT_CONTRADICTIONS)


async def claim_groups(known: Knowledge, claims: Sequence[str], most: int, recent: int = 0) -> list[Group]:
    """A disputed claim is shown only inside its contradiction, so never without the other side."""
    disputes = await contradictions.open_or_recent(known, claims, recent)
    disputed = {claim for _, sides in disputes for claim in sides}
    return [
        Group(
            "contradictions",
            0.15,
            list(dict.fromkeys(f"contradiction:{each}" for each, _ in disputes))[:most],
        ),
        Group("claims", 0.15, [f"claim:{claim}" for claim in claims if claim not in disputed][:most]),
    ]


async def standing_groups(known: Knowledge, most: int) -> list[Group]:
    async def group(name: str, share: float, kind: str, shelf: view_items.Listed) -> Group:
        found = await view_items.listed(known, shelf, most)
        return Group(name, share, [f"{kind}:{each.id}" for each in found], found[0].total if found else 0)

    return [
        Group("identity", 0.15, ["identity"]),
        await group("standing rules", 0.15, "item", "rules"),
        await group("predicates", 0.1, "predicate", "predicates"),
        await group("operations", 0.1, "operation", "operations"),
        await group("items of working state", 0.15, "item", "items"),
        await group("refusals", 0.05, "refusals", "last tick"),
        await group("actions", 0.05, "action", "actions"),
    ]


async def thread_group(known: Knowledge, threads: Sequence[str], delivered: Sequence[Passage]) -> Group:
    """A thread's notes, then the earlier messages that no note stands in for, the newest first."""
    items: list[str] = []
    for thread in dict.fromkeys(threads):
        first = next((each.signal for each in delivered if each.thread_id == thread), None)
        notes = await thread_messages.notes(known, thread)
        messages = await thread_messages.messages_before(known, thread, first, MOST_MESSAGES)
        items += ["hint:compact"] * (len(messages) >= LONG_THREAD)
        items += [*(f"item:{each}" for each in notes), *(f"message:{each}" for each in messages)]
    return Group("earlier messages", 0.15, list(dict.fromkeys(items)))


async def reflection_groups(known: Knowledge) -> list[Group]:
    """The longest thread that wants summing up, names that look alike, and claims long unconfirmed."""
    longest = await thread_messages.longest(known, LONG_THREAD)
    proposed = await view_items.proposed_merges(known)
    pairs = [
        sorted(entity.id for entity in each.entities) for each in (await suggestions(known, Slice())).items
    ]
    old = await claim_ids.not_rechecked(known, known.valid_at - STALE_AFTER)
    placed, stale = await known.placed(old), list[str]()
    for claim in old:
        if len(stale) < MOST_TO_REFLECT_ON:
            words = (await believed(known, await known.matter_of(placed[claim]))).words
            stale += [f"stale:{claim}"] * bool(words and words[-1].id == claim)
    alike = [f"alike:{':'.join(pair)}" for pair in pairs if pair not in proposed][:MOST_TO_REFLECT_ON]
    thread = await thread_group(known, longest, [])
    return [
        Group("look-alike names", 0.15, alike),
        Group("stale claims", 0.15, stale),
        thread._replace(share=0.3),
    ]
