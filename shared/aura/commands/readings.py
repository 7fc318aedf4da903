"""A claim that a model has read in a signal, or inferred from other claims."""

from contextlib import suppress
from datetime import datetime

from aura.commands.citations import check_supersedes
from aura.domain.charter import Charter
from aura.domain.events.reality import ClaimAsserted
from aura.domain.intake import Source, asserted
from aura.domain.names import OWN_ORIGIN
from aura.domain.periods import FOREVER, Period
from aura.domain.proposals import ClaimProposal
from aura.domain.support import unsupported
from aura.domain.values import Value, parse_value
from aura.errors import Conflict, Invalid
from aura.language.text import normal
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.queries.signals import signal_id
from aura.store.reality import Matter, mode_group

SHORTEST_COPIED_QUOTE = 25

# What a model may not say again, now that a person or an origin has corrected it.
_CORRECTED = """
WITH lost AS (
    SELECT loser AS id, made_by IN ('person', 'correction') AS by_person FROM decisions
    WHERE slot = ANY(%(slots)s::bigint[]) AND made_by <> 'model' AND position <= %(position)s
    UNION
    SELECT id, true FROM claims WHERE slot = ANY(%(slots)s::bigint[]) AND retracted <= %(position)s
)
SELECT c.id FROM lost JOIN claims c USING (id) LEFT JOIN signals s ON s.id = c.signal
WHERE c.valid_from < %(end)s AND c.valid_to > %(start)s AND (
    -- the same words, read again in the same signal or in a copy of the file
    s.id = %(signal)s AND (c.span_start < %(span_end)s AND c.span_end > %(span_start)s
                           OR c.value_hash = %(value)s OR c.valid_from = %(start)s)
    OR s.text = (SELECT text FROM signals WHERE id = %(signal)s) AND s.id <> %(signal)s
    -- the same value, inferred
    OR %(signal)s::text IS NULL AND by_person AND c.value_hash = %(value)s)
UNION ALL
-- the same value from the same words, under another name
SELECT c.id FROM claims c JOIN decisions ON loser = c.id AND made_by = 'correction'
WHERE c.signal = %(signal)s AND c.span_start < %(span_end)s AND c.span_end > %(span_start)s
  AND c.value_hash = %(value)s AND decisions.position <= %(position)s
LIMIT 1
"""


async def claim_from(
    known: Knowledge, charter: Charter, proposal: ClaimProposal, tick: str, premise_sources: tuple[str, ...]
) -> ClaimAsserted:
    if proposal.signal is None:
        claim = _inferred(known, charter, proposal).model_copy(update={"sources": premise_sources})
    else:
        claim = await _quoted(known, charter, proposal, proposal.signal)
    await check_supersedes(known, claim)
    await _respect_corrections(known, claim)
    # The same reading gets the same id, whichever tick or model arrives at it.
    identity = claim.model_dump_json(
        include={
            "signal",
            "subject",
            "predicate",
            "readings",
            "valid_from",
            "valid_to",
            "negated",
            "mode",
            "premises",
        },
        exclude={"valid_from"} if claim.undated else None,
    )
    return claim.model_copy(update={"id": known.namer.id("clm", identity), "tick": tick})


def _inferred(known: Knowledge, charter: Charter, proposal: ClaimProposal) -> ClaimAsserted:
    if not proposal.premises:
        raise Invalid("a claim needs evidence: a signal and a quote from it, or premises")
    if proposal.quote:
        raise Invalid("signal: is needed to say where the quote is from")
    source = Source(None, OWN_ORIGIN, known.valid_at, known.valid_at)
    mode = "inferred" if proposal.mode == "stated" else proposal.mode
    return asserted(proposal.model_copy(update={"mode": mode}), "", source, None, charter, known.namer)


async def _quoted(known: Knowledge, charter: Charter, proposal: ClaimProposal, name: str) -> ClaimAsserted:
    signal = await signal_id(known, name)
    rows = await known.db.rows(
        "SELECT origin, occurred_at, received_at, text, echo FROM signals WHERE id = %s AND text <> ''",
        [signal],
    )
    if not rows:
        raise Invalid(f"signal: cortex {known.cortex} holds no signal {name[:200]!r} with a text to quote")
    ((origin, occurred_at, received_at, text, echo),) = rows
    if echo:
        raise Invalid("signal: is the cortex's own output, which is never evidence")
    quote = proposal.quote or text
    start = text.find(quote, proposal.start or 0)
    if start < 0:
        raise Invalid("quote: does not occur in the signal's text")
    source = Source(signal, origin, occurred_at, received_at)
    claim = asserted(proposal, "", source, (start, start + len(quote)), charter, known.namer)
    assert claim.content
    if cause := _unsupported(parse_value(claim.content.value, claim.content.type), quote, occurred_at, known):
        raise Invalid(f"value: {cause}")
    await _refuse_a_copy(known, claim, quote)
    return claim


async def _matter_of(known: Knowledge, claim: ClaimAsserted) -> Matter:
    return Matter(tuple(await known.would_join(claim.subject)), claim.predicate, mode_group(claim.mode))


async def _refuse_a_copy(known: Knowledge, claim: ClaimAsserted, quote: str) -> None:
    """Whoever repeats another origin's very words, as a recalled quote does, is no second source."""
    matter = await _matter_of(known, claim)
    words = (await known.ledger(matter, Period.at(claim.valid_from))).history.at(claim.valid_from).words
    same = [
        w.id
        for w in words
        if w.origin != claim.origin and w.value in claim.readings.values() and w.negated == claim.negated
    ]
    for earlier in (await claims_by_id(known, same[:20])).values():
        for evidence in earlier.evidence:
            copied = normal(evidence.quote).rstrip(".")
            if len(copied) >= SHORTEST_COPIED_QUOTE and copied in normal(quote):
                raise Conflict(f"quote: repeats the words of claim {earlier.id}, so it is no new evidence")


def _unsupported(value: Value, quote: str, said: datetime, known: Knowledge) -> str | None:
    """Words may be paraphrased. A number, an amount or a date has to be in the quote."""
    if value.type in ("text", "entity"):
        if value.type == "entity" or not any(character.isdigit() for character in str(value.data)):
            return None
        for value_type in ("money", "number", "date"):
            with suppress(Invalid):
                if unsupported(parse_value(value.data, value_type), quote, said, known.zone) is None:
                    return None
    return unsupported(value, quote, said, known.zone)


async def _respect_corrections(known: Knowledge, claim: ClaimAsserted) -> None:
    if claim.supersedes and await known.db.value(
        "SELECT 1 FROM decisions WHERE winner = ANY(%s) AND made_by IN ('person', 'correction') LIMIT 1",
        [list(claim.supersedes)],
    ):
        raise Conflict("supersedes: a person decided for that claim, and only a person may decide against it")
    matter, span = await _matter_of(known, claim), claim.span or (0, 0)
    corrected = await known.db.value(
        _CORRECTED,
        {
            "position": known.position,
            "slots": matter.slots,
            "start": claim.valid_from,
            "end": claim.valid_to or FOREVER,
            "signal": claim.signal,
            "span_start": span[0],
            "span_end": span[1],
            "value": next(iter(claim.readings.values())),
        },
    )
    if corrected:
        raise Conflict(f"this was said before, as claim {corrected}, and that has been corrected")
