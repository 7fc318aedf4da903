"""A person's decisions about knowledge."""

from collections.abc import Sequence
from typing import Any

from aura.commands import amending
from aura.commands.citations import cited, sources_of
from aura.core import Core
from aura.domain.answers import Written
from aura.domain.events import Event
from aura.domain.events.base import FACTS, Reason
from aura.domain.events.reality import (
    ClaimConfirmed,
    ClaimRetracted,
    ContradictionReported,
    ContradictionResolved,
    EntitiesMerged,
    EntitiesUnmerged,
)
from aura.domain.intake import Arrival, body_digest, recorded
from aura.domain.knowledge.contradictions import Dispute, decisions_for, fingerprint
from aura.domain.knowledge.periods import FOREVER, Period
from aura.domain.mind.proposals import ContradictionReport
from aura.domain.names import RESERVED_ORIGINS, fresh_id
from aura.domain.signals import Claim, Signal, Subject
from aura.errors import Conflict, Invalid, NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries import claims, contradictions, entities


async def _write(core: Core, cortex: str, about: str, *events: Event) -> Written:
    return Written(id=about, position=await core.writer.append(cortex, FACTS, events))


async def retract(core: Core, cortex: str, claim_id: str, reason: str, by: str) -> Written:
    known = await core.latest(cortex)
    if (await claims.claim(known, claim_id)).retracted:
        return Written(id=claim_id, position=known.position)
    sources = sources_of(await cited(known, [claim_id], "claim"))
    return await _write(
        core,
        cortex,
        claim_id,
        ClaimRetracted(id=claim_id, by=by, content=Reason(reason=reason), sources=sources),
    )


async def confirm(core: Core, cortex: str, claim_id: str, reason: str | None, by: str) -> Written:
    known = await core.latest(cortex)
    claim = await claims.claim(known, claim_id)
    sources = sources_of(await cited(known, [claim_id], "claim"))
    if claim.confirmed_by:
        return Written(id=claim_id, position=known.position)
    event = ClaimConfirmed(
        id=claim_id, by=by, content=Reason(reason=reason) if reason else None, sources=sources
    )
    return await _write(core, cortex, claim_id, event)


async def correct(core: Core, cortex: str, claim_id: str, value: Any, reason: str, by: str) -> Written:
    """The new claim has the person's reason as its evidence, and takes the wrong one's place in the rule.

    So it holds just where that one did, and gives way to the same successors.
    """
    known = await core.latest(cortex)
    await claims.claim(known, claim_id)
    (placed,) = await cited(known, [claim_id], "claim")
    history = (await known.ledger(await known.matter_of(placed), placed.period)).history
    standing = history.in_place_of(claim_id)
    last, wrong = standing[0], await claims.claim(known, standing[0].id)
    spelling = await known.db.value("SELECT content -> 'subject' FROM claims WHERE id = %s", [claim_id])
    right = Claim.model_validate(
        wrong.model_dump(mode="json", include={"predicate", "valid_to", "negated"})
        | {
            "subject": Subject.model_validate(spelling),
            "value": value,
            "valid_from": last.period.start.isoformat(),
        }
        | {
            "mode": "stated" if wrong.mode == "inferred" else wrong.mode,
            "supersedes": [each.id for each in standing],
        }
    )
    signal = Signal(origin=f"{RESERVED_ORIGINS}person:{by}", speaker=by, text=reason, claims=[right])
    arrival = Arrival(signal, RESERVED_ORIGINS + fresh_id("correction"), by, core.now())
    received, (claim,) = recorded(
        arrival, body_digest(signal, known.namer), await core.charter(cortex), known.namer
    )
    if last.value in claim.readings.values():
        raise Invalid("value: is the one that the claim has already")
    in_its_place = {"by_person": True, "origin": last.origin, "stated_at": last.stated_at}
    precision = (wrong.valid_from_precision, wrong.valid_to_precision)
    return await _write(
        core, cortex, claim.id, received, claim.model_copy(update={**in_its_place, "precision": precision})
    )


async def reported(known: Knowledge, report: ContradictionReport, by: str) -> ContradictionReported:
    ids = sorted(set(report.claims))
    if len(ids) < 2:
        raise Invalid("claims: a contradiction takes two different claims")
    sides = await cited(known, ids, "claims")
    already = await known.db.value(
        "SELECT contradiction FROM disputes WHERE claims @> %(ids)s::text[] AND opened <= %(position)s "
        "AND coalesce(closed > %(position)s, true)",
        known.bind(ids=ids),
    )
    if already:
        raise Conflict(f"these claims are already in the open contradiction {already}")
    return ContradictionReported(
        id=f"ctr_{fingerprint(['reported', *ids])}",
        claims=tuple(ids),
        by=by,
        content=Reason(reason=report.reason),
        sources=sources_of(sides),
    )


async def report(core: Core, cortex: str, request: ContradictionReport, by: str) -> Written:
    event = await reported(await core.latest(cortex), request, by)
    return await _write(core, cortex, event.id, event)


async def resolve(
    core: Core, cortex: str, contradiction_id: str, claim_id: str, reason: str, by: str
) -> Written:
    known = await core.latest(cortex)
    found = await contradictions.contradiction(known, contradiction_id)
    if found.state != "open":
        raise Conflict(f"contradiction {contradiction_id} is {found.state}, not open")
    if claim_id not in found.claims:
        raise Invalid(f"claim: must be one of the contradiction's sides: {', '.join(found.claims[:20])}")
    sides = {side.id: side for side in await cited(known, found.claims, "claim")}
    why: dict[str, Any] = {
        "by": by,
        "content": Reason(reason=reason),
        "sources": sources_of([*sides.values()]),
    }
    retractions = []
    if found.report:
        decisions = [(claim_id, loser) for loser in sides if loser != claim_id]
        # No rule weighs these claims against each other, so the losing side has to be withdrawn.
        retractions = [ClaimRetracted(id=loser, **why) for _, loser in decisions]
    else:
        dispute = Dispute(Period(found.start, found.end or FOREVER), frozenset(sides))
        ledger = await known.ledger(await known.matter_of(sides[claim_id]), dispute.period)
        standing = (each for each in ledger.history.in_place_of(claim_id) if each.id == claim_id)
        decisions = decisions_for(next(standing, ledger.statements[claim_id]), ledger.history, dispute)
    resolved = ContradictionResolved(id=contradiction_id, claim=claim_id, decisions=tuple(decisions), **why)
    return await _write(core, cortex, contradiction_id, resolved, *retractions)


async def merge(core: Core, cortex: str, subjects: Sequence[str], reason: str, by: str) -> Written:
    known = await core.latest(cortex)
    found = {entity.id: entity for entity in [await entities.require(known, subject) for subject in subjects]}
    if len(found) < 2:
        raise Conflict("these are one entity already")
    mentions = tuple(mention for entity in found.values() for mention in entity.members)
    event = EntitiesMerged(id=fresh_id("mrg"), mentions=mentions, by=by, content=Reason(reason=reason))
    amended = await amending.of_contract(known, await core.charter(cortex), mentions, by)
    return await _write(core, cortex, event.id, event, *amended.events)


async def unmerge(core: Core, cortex: str, merge_id: str, reason: str, by: str) -> Written:
    known = await core.latest(cortex)
    undone = await known.db.column(
        "SELECT undone FROM merges WHERE id = %s AND cortex = %s", [merge_id, cortex]
    )
    if not undone:
        raise NotFound(f"there is no merge {merge_id[:80]!a} in cortex {cortex}; an entity lists its merges")
    if undone[0]:
        return Written(id=merge_id, position=undone[0])
    return await _write(
        core, cortex, merge_id, EntitiesUnmerged(id=merge_id, by=by, content=Reason(reason=reason))
    )
