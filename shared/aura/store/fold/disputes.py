"""After each commit: opens and closes contradictions, and flags the premises that it has shaken."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from aura.domain.knowledge.claim_status import flags
from aura.domain.knowledge.contradictions import Dispute, disputes_in, name_for
from aura.domain.knowledge.periods import FOREVER, INSTANT, Period, joined
from aura.store.fold.batch import Batch, Concern, Stamp
from aura.store.reality import Ledger, Matter, Reality

_OPEN_NEAR = """
SELECT d.valid_from, d.valid_to, d.claims, d.contradiction FROM unnest(%s::bigint[]) own(slot), LATERAL (
    SELECT * FROM disputes WHERE slot = own.slot AND closed IS NULL
    AND tstzrange(valid_from, valid_to) && tstzrange(%s::timestamptz - %s, %s::timestamptz + %s) OFFSET 0) d
"""


class _OpenDispute(NamedTuple):
    valid_from: datetime
    valid_to: datetime
    claims: list[str]
    contradiction: str


class _DisputeChange(NamedTuple):
    was_open: bool
    is_open: bool
    claims: list[str]
    decided: bool  # by this commit


async def reconcile(batch: Batch, stamp: Stamp, concerns: Sequence[Concern]) -> None:
    reality = Reality(batch.db, stamp.cortex, stamp.position, folding=True)
    entities = await reality.entities(concern.mention for concern in concerns)
    periods = defaultdict(list)
    for mention, predicate, mode, period, _ in concerns:
        if mention in entities:
            periods[Matter(entities[mention].members, predicate, mode)].append(period)
    changed: set[str] = set()
    premises: set[str] = set()
    for matter in sorted(periods):
        for period in joined(periods[matter]):
            window, ledger, before = await _reach(reality, matter, period)
            changed |= await _update(reality, matter, ledger, disputes_in(ledger.history, window), before)
            premises.update(await _premises_in(reality, matter, window))
    await _announce(batch, stamp, changed)
    for premise in sorted(premises):
        known = await reality.as_of(stamp.position - 1).troubles(premise, stamp.recorded_at)
        if new := flags(await reality.troubles(premise, stamp.recorded_at) - known):
            batch.note(stamp, "premise.flagged", {"id": premise, "flags": new})
            await batch.recheck_actions(stamp)
            await batch.notify(stamp, new[0], premise)


async def felt_within(reality: Reality, matter: Matter, period: Period, ledger: Ledger) -> Period:
    """How far a change inside the period can be felt. The ledger must cover the period."""
    claims = ledger.statements.values()
    # A restatement moves the end of a claim with the same start.
    window = Period.hull([period, *(claim.period for claim in claims if period.holds(claim.period.start))])
    if await reality.db.value(
        "SELECT bool_or(undated) FROM slots WHERE slot = ANY(%s::bigint[])", [matter.slots]
    ):
        # An undated repeat takes the start of an open-ended statement, wherever that is.
        window = Period.hull([window, *(claim.period for claim in claims if claim.period.end == FOREVER)])
    return window


async def _reach(
    reality: Reality, matter: Matter, period: Period
) -> tuple[Period, Ledger, dict[Dispute, str]]:
    """The same, widened over the open disputes that it touches, with the claims and disputes there."""
    ledger = await reality.ledger(matter, period)
    window = await felt_within(reality, matter, period, ledger)
    before: dict[Dispute, str] = {}
    while True:
        rows = await reality.db.tuples(
            _OpenDispute, _OPEN_NEAR, [matter.slots, window.start, INSTANT, window.end, INSTANT]
        )
        near = {Dispute(Period(start, end), frozenset(ids)): name for start, end, ids, name in rows}
        if near == before:
            break
        before, window = near, Period.hull([window, *(dispute.period for dispute in near)])
    return window, ledger if window == period else await reality.ledger(matter, window), before


async def _update(
    reality: Reality, matter: Matter, ledger: Ledger, now: Sequence[Dispute], before: Mapping[Dispute, str]
) -> set[str]:
    """Returns the contradictions whose disputes changed."""
    db, position = reality.db, reality.position
    gone = {dispute: name for dispute, name in before.items() if dispute not in now}
    for dispute in gone:
        await db.run(
            "UPDATE disputes SET closed = %s WHERE fingerprint = %s AND valid_from = %s AND valid_to = %s"
            " AND closed IS NULL",
            [position, dispute.fingerprint, *dispute.period],
        )
    new = [dispute for dispute in now if dispute not in before]
    if not new:
        return set(gone.values())
    seen = await db.mapping(
        str,
        str,
        "SELECT fingerprint, contradiction FROM disputes WHERE fingerprint = ANY(%s)",
        [[dispute.fingerprint for dispute in new]],
    )
    # A dispute that an unmerge or a new id has cut in two goes on in neither half.
    strays = await db.column(
        "SELECT id FROM claims WHERE id = ANY(%s) AND slot <> ALL(%s::bigint[])",
        [[claim for dispute in gone for claim in dispute.claims - ledger.slots.keys()], matter.slots],
    )
    whole = {dispute: name for dispute, name in gone.items() if dispute.claims.isdisjoint(strays)}
    names = {dispute: name_for(dispute, whole, seen) for dispute in new}
    await db.copy(
        "disputes",
        (
            {
                "contradiction": name,
                "cortex": reality.cortex,
                "slot": ledger.slots[min(dispute.claims)],
                "fingerprint": dispute.fingerprint,
                "claims": sorted(dispute.claims),
                "valid_from": dispute.period.start,
                "valid_to": dispute.period.end,
                "opened": position,
            }
            for dispute, name in names.items()
        ),
    )
    return {*gone.values(), *names.values()}


async def _announce(batch: Batch, stamp: Stamp, contradictions: set[str]) -> None:
    for contradiction in sorted(contradictions):
        rows = await batch.db.tuples(
            _DisputeChange,
            """SELECT opened < %(position)s, closed IS NULL, claims, EXISTS (
                   SELECT FROM decisions WHERE loser = ANY(claims) AND position = %(position)s)
               FROM disputes WHERE contradiction = %(id)s AND coalesce(closed = %(position)s, true)""",
            {"position": stamp.position, "id": contradiction},
        )
        was_open = any(row.was_open for row in rows)
        is_open = any(row.is_open for row in rows)
        decided = any(row.decided for row in rows)
        if is_open and not was_open:
            claims = sorted({claim for row in rows if row.is_open for claim in row.claims})
            batch.note(stamp, "contradiction.opened", {"id": contradiction, "claims": claims[:100]})
        elif not is_open and not decided:
            batch.note(stamp, "contradiction.lapsed", {"id": contradiction})
        elif not is_open and "contradiction.resolved" not in batch.journal.get(stamp, {}):
            batch.note(stamp, "contradiction.resolved", {"id": contradiction})


async def _premises_in(reality: Reality, matter: Matter, window: Period) -> list[str]:
    return await reality.db.column(
        """SELECT DISTINCT l.premise FROM links l JOIN claims c ON c.id = l.premise
           WHERE l.slot = ANY(%s::bigint[]) AND l.position < %s AND c.valid_from < %s AND c.valid_to > %s""",
        [matter.slots, reality.position, window.end, window.start],
    )
