"""Finds the beliefs that a run of commits may have disturbed. Most writes disturb none."""

from collections import defaultdict
from typing import NamedTuple

from aura.domain.knowledge.entities import connected
from aura.domain.knowledge.periods import FOREVER, Period
from aura.store.fold.batch import Batch, Concern, SlotKey, Stamp, listed
from aura.store.reality import MentionRow, Reality, mode_group, slot_of


class _SlotFlags(NamedTuple):
    slot: int
    denied_or_watched: bool
    mixed: bool
    single: bool  # its predicate has been declared to have one value


async def gather_concerns(batch: Batch) -> None:
    for stamp, mentions in batch.regrouped.items():
        await _regrouping(batch, stamp, mentions)
    for cortex in {stamp.cortex for stamp, _ in batch.unsettled()}:
        await _new_claims(batch, cortex)


def _kin(rows: list[MentionRow]) -> dict[str, set[str]]:
    """For each mention, all that could be one entity with it at any position."""
    sharing = defaultdict(list)
    for row in rows:
        for handle in (row.name_hash, *row.id_hashes.values(), *row.merges):
            sharing[handle].append(row.id)
    groups = connected((row.id for row in rows), sharing.values())
    return {member: group for group in groups for member in group}


async def _new_claims(batch: Batch, cortex: str) -> None:
    claims = [(stamp, claim) for stamp, claim in batch.unsettled() if stamp.cortex == cortex]
    reality = Reality(batch.db, cortex, claims[-1][0].position, folding=True)
    matters = {(claim.subject.id, claim.predicate, mode_group(claim.mode)) for _, claim in claims}
    kin = _kin(await reality.neighbourhood({mention for mention, _, _ in matters}))
    slots = {matter: [slot_of(mention, *matter[1:]) for mention in kin[matter[0]]] for matter in matters}
    rows = await batch.db.tuples(
        _SlotFlags,
        """SELECT slot, denied OR watched, mixed,
                  EXISTS (SELECT FROM predicates WHERE id = predicate AND cardinality = 'one')
           FROM slots WHERE slot = ANY(%s::bigint[])""",
        [listed({slot for each in slots.values() for slot in each})],
    )
    found = {row.slot: row for row in rows}

    def restless(candidates: list[int]) -> bool:
        used = [found[slot] for slot in candidates if slot in found]
        return any(row.denied_or_watched or (row.single and (row.mixed or len(used) > 1)) for row in used)

    disturbed = {matter for matter in matters if restless(slots[matter])}
    for stamp, claim in claims:
        matter = (claim.subject.id, claim.predicate, mode_group(claim.mode))
        if matter in disturbed:
            batch.concerns[stamp].append(
                Concern(*matter, Period(claim.valid_from, claim.valid_to or FOREVER), claim.id)
            )


async def _regrouping(batch: Batch, stamp: Stamp, seeds: set[str]) -> None:
    """When known mentions join or part, each belief about them, or with them as its value, may change."""
    reality = Reality(batch.db, stamp.cortex, stamp.position, folding=True)
    after = await reality.entities(seeds)
    before = await reality.as_of(stamp.position - 1).entities(after)
    moved = [
        mention
        for mention, entity in before.items()
        if set(entity.members) != {each for each in after[mention].members if each in before}
    ]
    if moved:
        slots = await batch.db.tuples(
            SlotKey,
            """SELECT mention, predicate, mode FROM slots WHERE mention = ANY(%(moved)s)
               UNION
               SELECT mention, predicate, s.mode FROM claims JOIN slots s USING (slot)
               WHERE object = ANY(%(moved)s)""",
            {"moved": moved},
        )
        batch.concerns[stamp] += [Concern(*slot) for slot in slots]
