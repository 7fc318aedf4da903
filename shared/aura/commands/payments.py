"""Ties a statement's payments to contracts, and lets a person say which occurrence one settles."""

from aura.api import Claim, Occurrence, Written
from aura.commands.decisions import Ruling, commit_decision
from aura.core import Core
from aura.domain.charter import CharterState
from aura.domain.events import Event
from aura.domain.events.base import Reason
from aura.domain.events.mind import PaymentAssigned, PaymentTied
from aura.domain.events.reality import ClaimRetracted
from aura.domain.intake import ClaimSource, asserted
from aura.domain.names import OWN_ORIGIN, fresh_id
from aura.domain.signals import ClaimInput
from aura.errors import Conflict, Invalid, NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries import claims, entities, payments
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on
from aura.store.reality import MentionGroup
from aura.store.register import due

TIED_IN_A_COMMIT = 500


async def _tied(
    known: Knowledge, charter: CharterState, paid: Claim, contract: MentionGroup | None, by: str
) -> list[Event]:
    """The payment stays with its payer, and the contract gets a copy on the same evidence."""
    if not (row := await payments.payment(known, paid.id)):
        raise NotFound(f"claim {paid.id} is not a payment in a statement")
    events: list[Event] = []
    if row.tie:
        why = Reason(reason="the payment was for something else")
        events.append(ClaimRetracted(id=row.tie, by=by, content=why, sources=(row.signal,)))
    if contract is None:
        return [*events, PaymentTied(id=paid.id, by=by, tie=None)]
    mention, evidence = next(each for each in contract.mentions if each.name), paid.evidence[0]
    copy = ClaimInput.model_validate(
        paid.model_dump(mode="json", include={"predicate", "value", "valid_from"})
        | {"subject": {"name": mention.name, "ids": mention.ids or {}}}
    )
    span = None if evidence.start is None or evidence.end is None else (evidence.start, evidence.end)
    source = ClaimSource(row.signal, paid.origin, paid.stated_at, paid.stated_at)
    tie = asserted(copy, fresh_id("clm"), source, span, charter, known.namer)
    return [*events, tie.model_copy(update={"ties": paid.id}), PaymentTied(id=paid.id, by=by, tie=tie.id)]


async def tie_by_purpose(core: Core, cortex: str) -> int:
    """Each waiting payment whose purpose names just one contract, which is known. Returns the position."""
    passed, left, full = 0, 0, True

    async def decide(known: Knowledge) -> Ruling:
        nonlocal left, full
        waiting = (await payments.waiting(known, Slice(passed, TIED_IN_A_COMMIT)))[:TIED_IN_A_COMMIT]
        found = await claims.claims_by_id(known, [each.claim for each in waiting])
        charter, events, left, full = await core.charter(cortex), [], 0, len(waiting) == TIED_IN_A_COMMIT
        for claim, purpose in waiting:
            contracts, all_known = await payments.named_in(known, purpose)
            if all_known and len(contracts) == 1:
                events += await _tied(known, charter, found[claim], contracts[0], OWN_ORIGIN)
            else:
                left += 1
        return Ruling("", events)

    while True:
        position = (await commit_decision(core, cortex, decide)).position
        if not full:
            return position
        passed += left


async def tie(core: Core, cortex: str, claim: str, subject: str | None, replace: bool, by: str) -> Written:
    """With no subject, the payment is for no contract, and leaves the inbox."""

    async def decide(known: Knowledge) -> Ruling:
        paid = await claims.claim(known, claim)
        if paid.retracted:
            raise Conflict(f"the payment {claim} was retracted")
        earlier = [each for each in await remarks_on(known, [claim]) if each.event == PaymentTied.name]
        if earlier and not replace:
            raise Conflict(f"{earlier[-1].by} has decided what {claim} is for; give `replace` to change that")
        contract = await entities.require(known, subject) if subject else None
        return Ruling(claim, await _tied(known, await core.charter(cortex), paid, contract, by))

    return await commit_decision(core, cortex, decide)


async def assign(core: Core, cortex: str, claim: str, occurrence: str | None, by: str) -> Written:
    async def decide(known: Knowledge) -> Ruling:
        row = await payments.payment(known, claim)
        ids = [claim, *([row.tie] if row and row.tie else ())]
        await claims.claim(known, claim)
        if occurrence:
            owed = await due.item(known, occurrence)
            settled_by = (owed.details or {}).get("schedule", {}).get("settled_by")
            if not isinstance(owed, Occurrence) or not settled_by:
                raise Invalid("occurrence: must be one due day of an obligation that payments settle")
            members = (
                await entities.require(known, settled_by.get("entity") or settled_by["subject"])
            ).members
            predicate = known.namer.predicate(settled_by["predicate"])
            placed = (await known.placed(ids)).values()
            if not (ids := [e.id for e in placed if e.mention in members and e.predicate == predicate]):
                raise Invalid(f"claim {claim} is not a {settled_by['predicate']} of {settled_by['subject']}")
        return Ruling(claim, [PaymentAssigned(id=each, by=by, occurrence=occurrence) for each in ids])

    return await commit_decision(core, cortex, decide)
