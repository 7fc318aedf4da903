"""Decisions about knowledge: retractions, reports, resolutions, merges and declarations."""

from collections.abc import Iterable
from typing import NamedTuple

from psycopg.types.json import Jsonb

from aura.domain.events.charter import CortexConfigured, OperationDeclared, PredicateDeclared
from aura.domain.events.installation import ChainSealed
from aura.domain.events.reality import (
    ClaimReinstated,
    ClaimRetracted,
    ContradictionReported,
    ContradictionResolved,
    EntitiesDistinguished,
    EntitiesMerged,
    EntitiesUnmerged,
)
from aura.domain.knowledge.contradictions import fingerprint
from aura.domain.knowledge.periods import ALWAYS, Period
from aura.store.fold.batch import Batch, Concern, SlotKey, Stamp
from aura.store.fold.claims import record_decisions
from aura.store.reality import Placed, Reality

# Reported contradictions that lapsed with no decision, and whose sides all stand again.
_REOPEN = """
INSERT INTO disputes (contradiction, cortex, fingerprint, claims, valid_from, valid_to, opened)
SELECT contradiction, cortex, fingerprint, claims, valid_from, valid_to, %(at)s FROM (
    SELECT DISTINCT ON (contradiction) * FROM disputes WHERE slot IS NULL AND claims @> ARRAY[%(id)s::text]
    ORDER BY contradiction, opened DESC) last
WHERE closed IS NOT NULL
AND NOT EXISTS (SELECT FROM remarks
                WHERE about = contradiction AND event = 'contradiction.resolved' AND position = closed)
AND NOT EXISTS (SELECT FROM claims c WHERE id = ANY(last.claims) AND coalesce(retracted, erased) IS NOT NULL)
RETURNING contradiction, claims
"""


class _ReportedDispute(NamedTuple):
    contradiction: str
    claims: list[str]


async def reconsider(
    batch: Batch, stamp: Stamp, claims: Iterable[str], period: Period | None = None
) -> list[Placed]:
    placed = list(
        (await Reality(batch.db, stamp.cortex, stamp.position, folding=True).placed(claims)).values()
    )
    batch.concerns[stamp] += [
        Concern(each.mention, each.predicate, each.mode, period or each.period) for each in placed
    ]
    return placed


async def claims_withdrawn(batch: Batch, stamp: Stamp, claims: list[str]) -> None:
    await reconsider(batch, stamp, claims)
    lapsed = await batch.db.tuples(
        _ReportedDispute,
        "UPDATE disputes SET closed = %s WHERE slot IS NULL AND closed IS NULL AND claims && %s::text[]"
        " RETURNING contradiction, claims",
        [stamp.position, claims],
    )
    for contradiction in sorted(row.contradiction for row in lapsed):
        batch.note(stamp, "contradiction.lapsed", {"id": contradiction})


async def claim_retracted(batch: Batch, stamp: Stamp, event: ClaimRetracted) -> None:
    if await batch.db.run(
        "UPDATE claims SET retracted = %s WHERE id = %s AND retracted IS NULL", [stamp.position, event.id]
    ):
        await batch.remark(stamp, event.id, event)
        await claims_withdrawn(batch, stamp, [event.id])


async def claim_reinstated(batch: Batch, stamp: Stamp, event: ClaimReinstated) -> None:
    if await batch.db.run(
        """UPDATE claims SET retracted = NULL,
               was_retracted = coalesce(was_retracted, '{}') + int8multirange(int8range(retracted, %s))
           WHERE id = %s AND retracted IS NOT NULL""",
        [stamp.position, event.id],
    ):
        await batch.remark(stamp, event.id, event)
        await reconsider(batch, stamp, [event.id], ALWAYS)
        for contradiction, claims in sorted(
            await batch.db.tuples(_ReportedDispute, _REOPEN, {"at": stamp.position, "id": event.id})
        ):
            batch.note(stamp, "contradiction.opened", {"id": contradiction, "claims": claims})
            await reconsider(batch, stamp, claims)


async def contradiction_reported(batch: Batch, stamp: Stamp, event: ContradictionReported) -> None:
    if await batch.db.value("SELECT 1 FROM disputes WHERE contradiction = %s AND closed IS NULL", [event.id]):
        return
    sides = await reconsider(batch, stamp, event.claims)
    period = Period.hull(side.period for side in sides)
    await batch.db.insert(
        "disputes",
        contradiction=event.id,
        cortex=stamp.cortex,
        fingerprint=fingerprint([event.id]),
        claims=sorted(event.claims),
        valid_from=period.start,
        valid_to=period.end,
        opened=stamp.position,
        closed=stamp.position if any(side.retracted or side.erased for side in sides) else None,
    )
    await batch.remark(stamp, event.id, event)
    batch.note(stamp, "contradiction.opened", {"id": event.id, "claims": sorted(event.claims)})


async def contradiction_resolved(batch: Batch, stamp: Stamp, event: ContradictionResolved) -> None:
    await record_decisions(batch, stamp, event.decisions, "person")
    await batch.db.run(
        "UPDATE disputes SET closed = %s WHERE contradiction = %s AND slot IS NULL AND closed IS NULL",
        [stamp.position, event.id],
    )
    await batch.remark(stamp, event.id, event, claim=event.claim)
    await reconsider(batch, stamp, {claim for pair in event.decisions for claim in pair})


async def entities_merged(batch: Batch, stamp: Stamp, event: EntitiesMerged) -> None:
    mentions = list(event.mentions)
    await batch.db.insert(
        "merges", id=event.id, cortex=stamp.cortex, position=stamp.position, mentions=mentions
    )
    await batch.db.copy(
        "handles", ({"handle": event.id, "mention": m, "position": stamp.position} for m in mentions)
    )
    await batch.remark(stamp, event.id, event, merge=event.id, mentions=mentions)
    batch.regrouped[stamp].update(mentions)


async def entities_unmerged(batch: Batch, stamp: Stamp, event: EntitiesUnmerged) -> None:
    if mentions := await batch.db.value(
        "UPDATE merges SET undone = %s WHERE id = %s AND undone IS NULL RETURNING mentions",
        [stamp.position, event.id],
    ):
        await batch.remark(stamp, event.id, event, merge=event.id, mentions=mentions)
        batch.regrouped[stamp].update(mentions)


async def entities_distinguished(batch: Batch, stamp: Stamp, event: EntitiesDistinguished) -> None:
    await batch.remark(stamp, event.id, event, first=event.first, second=event.second)


async def predicate_declared(batch: Batch, stamp: Stamp, event: PredicateDeclared) -> None:
    before = await Reality(batch.db, stamp.cortex, stamp.position).declaration(event.id)
    await batch.db.insert(
        "predicates",
        cortex=stamp.cortex,
        position=stamp.position,
        **event.model_dump(include={"id", "cardinality", "type", "protected", "kind"}),
        **event.content.model_dump(include={"name", "description"}),
    )
    slots = await batch.db.tuples(
        SlotKey,
        """SELECT mention, predicate, mode FROM slots s
           WHERE predicate = %s AND (mixed OR denied OR watched OR EXISTS (
               SELECT FROM handles own JOIN handles other USING (handle)
               WHERE own.mention = s.mention AND other.mention <> s.mention))""",
        [event.id],
    )
    batch.concerns[stamp] += [Concern(*slot) for slot in slots]
    if before != await Reality(batch.db, stamp.cortex, stamp.position).declaration(event.id):
        mentions = await batch.db.column("SELECT mention FROM slots WHERE predicate = %s", [event.id])
        batch.unregistered[stamp.cortex] += [Concern(each, event.id, "stated") for each in mentions]


async def cortex_configured(batch: Batch, stamp: Stamp, event: CortexConfigured) -> None:
    settings = Jsonb(event.content.model_dump())
    await batch.db.insert("cortexes", cortex=stamp.cortex, position=stamp.position, settings=settings)
    batch.waking.add(stamp.cortex)  # its budget may have been raised


async def chain_sealed(batch: Batch, stamp: Stamp, event: ChainSealed) -> None:
    await batch.remark(stamp, "", event, position=event.position)


async def operation_declared(batch: Batch, stamp: Stamp, event: OperationDeclared) -> None:
    operation = Jsonb(event.content.model_dump(exclude={"settings"}))
    await batch.db.insert(
        "operations", cortex=stamp.cortex, id=event.id, position=stamp.position, operation=operation
    )
    await batch.recheck_actions(stamp)
