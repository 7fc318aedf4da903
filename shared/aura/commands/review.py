"""A person's decisions about knowledge."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aura.api import Claim, Written
from aura.commands import amending
from aura.commands.citations import cited, sources_of
from aura.commands.decisions import Ruling, commit_decision
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.base import FACTS, Reason
from aura.domain.events.reality import (
    ClaimConfirmed,
    ClaimReinstated,
    ClaimRetracted,
    ClaimWithdrawn,
    ContradictionReported,
    ContradictionResolved,
    EntitiesDistinguished,
    EntitiesMerged,
    EntitiesUnmerged,
)
from aura.domain.intake import Arrival, body_digest, recorded
from aura.domain.knowledge.contradictions import Dispute, decisions_for, fingerprint
from aura.domain.knowledge.origins import PERSON
from aura.domain.knowledge.periods import FOREVER, Period
from aura.domain.knowledge.resolution import sides_to_decide
from aura.domain.mind.proposals import ContradictionReport
from aura.domain.names import RESERVED_ORIGINS, fresh_id
from aura.domain.signals import ClaimInput, SignalInput
from aura.errors import Conflict, Invalid, NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries import claims, contradictions, entities, payments
from aura.store.queries.claim_ids import corrected_by, correction_of
from aura.store.queries.distinctions import distinguished
from aura.store.queries.remarks import remarks_on
from aura.store.reality import Ledger, Placed


async def _require_in_force(known: Knowledge, claim: Claim) -> None:
    if claim.retracted:
        raise Conflict(f"claim {claim.id} was retracted by {(await remarks_on(known, [claim.id]))[-1].by}")


async def _with_its_tie(known: Knowledge, claim_id: str) -> list[str]:
    """A payment's copy on its contract stands or falls with it."""
    payment = await payments.payment(known, claim_id)
    return [claim_id, *([payment.tie] if payment and payment.tie else ())]


async def retract(core: Core, cortex: str, claim_id: str, reason: str, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        if (await claims.claim(known, claim_id)).retracted:
            return Ruling(claim_id)
        sources = sources_of(await cited(known, [claim_id], "claim"))
        why, ids = Reason(reason=reason), await _with_its_tie(known, claim_id)
        return Ruling(
            claim_id, [ClaimRetracted(id=each, by=by, content=why, sources=sources) for each in ids]
        )

    return await commit_decision(core, cortex, decide)


async def reinstate(core: Core, cortex: str, claim_id: str, reason: str, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        if not (await claims.claim(known, claim_id)).retracted:
            return Ruling(claim_id)
        if (await remarks_on(known, [claim_id]))[-1].event == ClaimWithdrawn.name:
            raise Conflict(
                f"nobody retracted claim {claim_id}: a later reading of its text no longer makes it"
            )
        sources = sources_of(await cited(known, [claim_id], "claim", allow_retracted=True))
        why, ids = Reason(reason=reason), await _with_its_tie(known, claim_id)
        return Ruling(
            claim_id, [ClaimReinstated(id=each, by=by, content=why, sources=sources) for each in ids]
        )

    return await commit_decision(core, cortex, decide)


async def confirm(core: Core, cortex: str, claim_id: str, reason: str | None, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        claim = await claims.claim(known, claim_id)
        await _require_in_force(known, claim)
        if claim.confirmed_by:
            return Ruling(claim_id)
        sources = sources_of(await cited(known, [claim_id], "claim"))
        why = Reason(reason=reason) if reason else None
        return Ruling(claim_id, [ClaimConfirmed(id=claim_id, by=by, content=why, sources=sources)])

    return await commit_decision(core, cortex, decide)


async def correct(
    core: Core, cortex: str, claim_id: str, changes: Mapping[str, Any], reason: str, by: str
) -> Written:
    """The new claim has the person's reason as its evidence, and takes the wrong one's place in the rule.

    So it holds just where that one did, and gives way to the same successors. `changes` has
    any of `value`, `valid_from` and `valid_to`. With other dates the wrong claim is retracted too, or it
    would go on holding outside the new period.
    """
    return await commit_decision(
        core, cortex, lambda known: _correction(core, known, claim_id, changes, reason, by)
    )


async def _correction(
    core: Core, known: Knowledge, claim_id: str, changes: Mapping[str, Any], reason: str, by: str
) -> Ruling:
    await _require_in_force(known, await claims.claim(known, claim_id))
    if tie := (await _with_its_tie(known, claim_id))[1:]:
        raise Conflict(f"this payment counts for its contract as claim {tie[0]}; correct that one")
    if rival := await correction_of(known, [claim_id]):
        who = (await claims.claim(known, rival)).speaker
        raise Conflict(f"claim {claim_id} was corrected by {who}; to change that, correct {rival}")
    (placed,) = await cited(known, [claim_id], "claim")
    ledger = await known.ledger(await known.matter_of(placed), placed.period)
    standing = ledger.history.in_place_of(claim_id)
    last, wrong = standing[0], await claims.claim(known, standing[0].id)
    spelling = await claims.subject_as_given(known, claim_id)
    right = ClaimInput.model_validate(
        wrong.model_dump(mode="json", include={"predicate", "valid_to", "negated"})
        | {
            "subject": spelling,
            "value": await claims.value_as_given(known, wrong.id),
            "valid_from": last.period.start.isoformat(),
        }
        | dict(changes)
        | {
            "mode": "stated" if wrong.mode == "inferred" else wrong.mode,
            "supersedes": [each.id for each in standing],
        }
    )
    signal = SignalInput(origin=PERSON + by, speaker=by, text=reason, claims=[right])
    arrival = Arrival(signal, RESERVED_ORIGINS + fresh_id("correction"), by, core.now())
    received, (claim,) = recorded(
        arrival, body_digest(signal, known.namer), await core.charter(known.cortex), known.namer
    )
    is_moved = (claim.valid_from, claim.valid_to) != (last.period.start, wrong.valid_to)
    if last.value in claim.readings.values() and not is_moved:
        raise Invalid("value: is the one that the claim has already")
    in_its_place = {"by_person": True, "origin": last.origin, "stated_at": last.stated_at}
    precision = (
        claim.precision[0] if "valid_from" in changes else wrong.valid_from_precision,
        claim.precision[1] if "valid_to" in changes else wrong.valid_to_precision,
    )
    events: list[Event] = [received, claim.model_copy(update={**in_its_place, "precision": precision})]
    if is_moved:
        events += await _retractions(known, ledger, last.id, reason, by)
    return Ruling(claim.id, events)


async def _retractions(known: Knowledge, ledger: Ledger, wrong: str, reason: str, by: str) -> list[Event]:
    """Of a claim, of those that it restates, and of those that it corrected: each would stand again."""
    ids = [each for each in ledger.statements if any(s.id == wrong for s in ledger.history.in_place_of(each))]
    ids += [each for each in await corrected_by(known, ids) if each not in ids]
    return [
        ClaimRetracted(id=each.id, by=by, content=Reason(reason=reason), sources=sources_of([each]))
        for each in (await known.placed(ids)).values()
        if not (each.retracted or each.erased)
    ]


async def reported(known: Knowledge, report: ContradictionReport, by: str) -> ContradictionReported:
    ids = sorted(set(report.claims))
    if len(ids) < 2:
        raise Invalid("claims: a contradiction takes two different claims")
    sides = await cited(known, ids, "claims")
    if already := await contradictions.open_between(known, ids):
        raise Conflict(f"these claims are already in the open contradiction {already}")
    return ContradictionReported(
        id=f"ctr_{fingerprint(['reported', *ids])}",
        claims=tuple(ids),
        by=by,
        content=Reason(reason=report.reason),
        sources=sources_of(sides),
    )


async def report(core: Core, cortex: str, request: ContradictionReport, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        event = await reported(known, request, by)
        return Ruling(event.id, [event])

    return await commit_decision(core, cortex, decide)


async def resolve(
    core: Core,
    cortex: str,
    contradiction_id: str,
    claim_id: str,
    reason: str,
    by: str,
    seen: Sequence[str] | None = None,
) -> Written:
    """With `seen`, it decides only against those sides, and any other stays open."""

    async def decide(known: Knowledge) -> Ruling:
        found = await contradictions.contradiction(known, contradiction_id)
        sides = {
            side.id: side for side in await cited(known, sides_to_decide(found, claim_id, seen), "claim")
        }
        why: dict[str, Any] = {
            "by": by,
            "content": Reason(reason=reason),
            "sources": sources_of([*sides.values()]),
        }
        retractions = []
        if found.report:
            # No rule weighs these claims against each other, so the losing side has to be withdrawn.
            losers = await _disagreeing(known, sides[claim_id], sides.values())
            decisions = [(claim_id, each) for each in losers or sorted(sides.keys() - {claim_id})]
            retractions = [ClaimRetracted(id=loser, **why) for loser in losers]
        else:
            dispute = Dispute(Period(found.start, found.end or FOREVER), frozenset(sides))
            ledger = await known.ledger(await known.matter_of(sides[claim_id]), dispute.period)
            standing = (each for each in ledger.history.in_place_of(claim_id) if each.id == claim_id)
            decisions = decisions_for(next(standing, ledger.statements[claim_id]), ledger.history, dispute)
        if seen is not None and not decisions:
            raise Conflict("sides: none of these disputes the chosen claim now; read the contradiction again")
        resolved = ContradictionResolved(
            id=contradiction_id, claim=claim_id, decisions=tuple(decisions), **why
        )
        return Ruling(contradiction_id, [resolved, *retractions])

    return await commit_decision(core, cortex, decide)


async def _disagreeing(known: Knowledge, winner: Placed, sides: Iterable[Placed]) -> list[str]:
    async def says(side: Placed) -> object:
        matter = await known.matter_of(side)
        statement = (await known.ledger(matter, side.period)).statements[side.id]
        return matter, statement.value, statement.negated

    chosen = await says(winner)
    return [side.id for side in sides if await says(side) != chosen]


async def merged(
    known: Knowledge, charter: CharterState, subjects: Sequence[str], reason: str, by: str
) -> Ruling:
    found = {entity.id: entity for entity in [await entities.require(known, subject) for subject in subjects]}
    if len(found) < 2:
        raise Conflict("these are one entity already")
    mentions = tuple(mention for entity in found.values() for mention in entity.members)
    event = EntitiesMerged(id=fresh_id("mrg"), mentions=mentions, by=by, content=Reason(reason=reason))
    return Ruling(event.id, [event, *(await amending.of_contract(known, charter, mentions, by)).events])


async def merge(core: Core, cortex: str, subjects: Sequence[str], reason: str, by: str) -> Written:
    charter = await core.charter(cortex)
    return await commit_decision(core, cortex, lambda known: merged(known, charter, subjects, reason, by))


async def distinguish(core: Core, cortex: str, subjects: Sequence[str], reason: str, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        first, second = [await entities.require(known, subject) for subject in subjects]
        if first.id == second.id:
            raise Conflict("these are one entity now; undo the merge that joined them")
        if who := (await distinguished(known)).get(frozenset((first.id, second.id))):
            raise Conflict(f"{who} has already decided that these are two")
        event = EntitiesDistinguished(
            id=fresh_id("dst"),
            first=tuple(first.members),
            second=tuple(second.members),
            by=by,
            content=Reason(reason=reason),
        )
        return Ruling(event.id, [event])

    return await commit_decision(core, cortex, decide)


async def unmerge(core: Core, cortex: str, merge_id: str, reason: str, by: str) -> Written:
    known = await core.latest(cortex)
    if not (found := await entities.merge_row(known, merge_id)):
        raise NotFound(f"there is no merge {merge_id[:80]!a} in cortex {cortex}; an entity lists its merges")
    if found.undone:
        return Written(id=merge_id, position=found.undone)
    event = EntitiesUnmerged(id=merge_id, by=by, content=Reason(reason=reason))
    return Written(id=merge_id, position=await core.writer.append(cortex, FACTS, [event]))
