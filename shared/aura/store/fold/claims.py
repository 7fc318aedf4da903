"""The claims and slots tables."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import Any

from pydantic_core import to_json

from aura.domain.events.reality import ClaimAsserted
from aura.domain.knowledge.periods import FOREVER
from aura.store import postings
from aura.store.fold.batch import Batch, Stamp, listed
from aura.store.fold.first_claims import FirstClaim
from aura.store.fold.indexing import claim_entry, numbered
from aura.store.fold.mentions import record_mentions
from aura.store.reality import mode_group, slot_of

_SLOTS = """
INSERT INTO slots AS s (slot, mention, predicate, mode, position, origin, undated, denied, mixed)
SELECT slot, min(mention), min(predicate), min(mode), min(position), min(origin),
       bool_or(undated), bool_or(denied), min(origin) <> max(origin)
FROM json_to_recordset(%s::json)
    new(slot bigint, mention text, predicate text, mode text, position bigint, origin text,
    undated bool, denied bool)
GROUP BY slot
ON CONFLICT (slot) DO UPDATE SET
    undated = s.undated OR excluded.undated,
    denied = s.denied OR excluded.denied,
    mixed = s.mixed OR excluded.mixed OR s.origin <> excluded.origin
WHERE excluded.undated > s.undated OR excluded.denied > s.denied
   OR (NOT s.mixed AND (excluded.mixed OR s.origin <> excluded.origin))
"""

# An undated claim may take an earlier start, so where there is one, any tie counts.
_TIES = """
UPDATE slots SET mixed = true WHERE slot = ANY(ARRAY(
    SELECT c.slot FROM claims c, LATERAL (SELECT * FROM slots WHERE slot = c.slot OFFSET 0) s
    WHERE c.id = ANY(%s::text[]) AND NOT s.mixed AND EXISTS (
        SELECT FROM claims WHERE slot = c.slot AND stated_at = c.stated_at AND id <> c.id
        AND tstzrange(valid_from, valid_to)
            && CASE WHEN s.undated THEN '(,)' ELSE tstzrange(c.valid_from, c.valid_to) END OFFSET 0)))
"""


async def record_claims(
    batch: Batch, claims: Sequence[tuple[Stamp, ClaimAsserted]], erased: Set[str]
) -> list[FirstClaim]:
    db = batch.db
    # A model that reads a signal again arrives at the same ids; a signal's own claims come only once.
    if read := [claim.id for _, claim in claims if claim.tick]:
        known = set(await db.column("SELECT id FROM claims WHERE id = ANY(%s)", [read]))
        first = {claim.id: (stamp, claim) for stamp, claim in reversed(claims) if claim.id not in known}
        claims = [each for each in claims if each[1].id in first and first[each[1].id][1] is each[1]]
    names = await record_mentions(batch, claims)
    rows = [_claim_row(stamp, batch.next_ordinal("claims", stamp), claim, erased) for stamp, claim in claims]
    await numbered(db, "claims", rows)
    await db.copy("claims", rows)
    await postings.add(
        db,
        (
            claim_entry(stamp.cortex, row["number"], claim.content)
            for row, (stamp, claim) in zip(rows, claims, strict=True)
            if claim.content and claim.mode != "echo"
        ),
    )
    slots = [
        {
            "slot": row["slot"],
            "mention": claim.subject.id,
            "predicate": claim.predicate,
            "mode": mode_group(claim.mode),
            "position": stamp.position,
            "origin": claim.origin,
            "undated": claim.undated,
            "denied": claim.negated,
        }
        for row, (stamp, claim) in zip(rows, claims, strict=True)
    ]
    await db.run(_SLOTS, [to_json(slots).decode()])
    in_slot = Counter(row["slot"] for row in rows)
    firsts = {
        claim.id: FirstClaim(stamp, claim, names[claim.subject.id])
        for row, (stamp, claim) in zip(rows, claims, strict=True)
        if claim.subject.id in names and in_slot[row["slot"]] == 1
    }
    if len(firsts) < len(claims):
        await db.run(_TIES, [listed(claim.id for _, claim in claims if claim.id not in firsts)])
    if guarded := [row["slot"] for row in rows if row["provisional"] or row["confirmed"]]:
        await db.run(
            "UPDATE slots SET watched = true WHERE slot = ANY(%s::bigint[]) AND NOT watched", [guarded]
        )
    for stamp, claim in claims:
        batch.note(stamp, claim.name, claim.audit())
        if claim.supersedes:
            pairs = [(claim.id, loser) for loser in claim.supersedes]
            made_by = "correction" if claim.by_person else "model" if claim.tick else "origin"
            await record_decisions(batch, stamp, pairs, made_by)
        if claim.premises or claim.tick:
            await batch.link(stamp, claim.id, "rests_on", claim.premises)
            await batch.link(stamp, claim.id, "proposed_in", [claim.tick])
        if claim.tick and claim.signal and not claim.revises:
            await db.run(
                "UPDATE refusals SET closed = %(at)s WHERE signal = %(signal)s AND predicate = %(predicate)s"
                " AND position < %(at)s AND closed IS NULL",
                {"at": stamp.position, "signal": claim.signal, "predicate": claim.predicate},
            )
    awaiting = [(stamp, claim) for stamp, claim in claims if claim.awaits_tie]
    await db.copy_rows(
        "payments", ("claim", "cortex", "position"), [(c.id, at.cortex, at.position) for at, c in awaiting]
    )
    batch.new_claims += claims
    return list(firsts.values())


async def record_decisions(
    batch: Batch, stamp: Stamp, pairs: Sequence[tuple[str, str]], made_by: str
) -> None:
    await batch.db.run(
        """INSERT INTO decisions SELECT c.slot, winner, loser, %s, %s
           FROM unnest(%s::text[], %s::text[]) pair(winner, loser) JOIN claims c ON c.id = loser""",
        [stamp.position, made_by, [pair[0] for pair in pairs], [pair[1] for pair in pairs]],
    )


def _claim_row(stamp: Stamp, ordinal: int, claim: ClaimAsserted, erased: Set[str]) -> dict[str, Any]:
    span_start, span_end = claim.span or (None, None)
    return {
        "id": claim.id,
        "cortex": stamp.cortex,
        "position": stamp.position,
        "ordinal": ordinal,
        "slot": slot_of(claim.subject.id, claim.predicate, claim.mode),
        "signal": claim.signal,
        "tick": claim.tick,
        "span_start": span_start,
        "span_end": span_end,
        "more_spans": to_json(claim.more_spans).decode() if claim.more_spans else None,
        "provisional": claim.provisional,
        "revises": claim.revises,
        "confirmed": stamp.position if claim.by_person else None,
        "object": claim.object and claim.object.id,
        "origin_hash": claim.origin,
        "value_hash": next(iter(claim.readings.values())),
        "readings": to_json(claim.readings).decode(),
        "stated_at": claim.stated_at,
        "valid_from": claim.valid_from,
        "valid_to": claim.valid_to or FOREVER,
        "from_precision": claim.precision[0],
        "to_precision": claim.precision[1],
        "undated": claim.undated,
        "negated": claim.negated,
        "mode": claim.mode,
        "supersedes": list(claim.supersedes) or None,
        "premises": list(claim.premises) or None,
        "sources": None if claim.sources == (claim.signal,) else list(claim.sources),
        "erased": None if erased.isdisjoint(claim.sources) else stamp.position,
        "content": claim.content and claim.content.model_dump_json(exclude_defaults=True),
    }
