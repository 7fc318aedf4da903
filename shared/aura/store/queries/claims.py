"""Claims with their evidence."""

import json
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, repeat
from typing import Any, NamedTuple

from aura.api import Claim, Evidence
from aura.domain.knowledge.origins import corrector, origin_label
from aura.domain.knowledge.periods import FOREVER
from aura.domain.knowledge.values import ValueType
from aura.domain.register.cells import as_declared
from aura.domain.signals import Subject
from aura.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.files import IS_TEXT_FILE, place_of
from aura.store.reality import RETRACTED
from aura.store.stored_json import StoredClaimContent

_CLAIMS = f"""
SELECT c.id, c.position, c.tick, c.negated, c.mode, c.stated_at, c.valid_from, c.valid_to, c.content,
       c.undated AS valid_from_inferred, c.from_precision AS valid_from_precision,
       c.to_precision AS valid_to_precision, c.span_start, c.span_end,
       coalesce(c.premises, '{{}}') AS premises, coalesce(c.supersedes, '{{}}') AS supersedes,
       {RETRACTED} AS retracted,
       (SELECT recorded_at FROM commits WHERE (cortex, position) = (c.cortex, c.position)) AS recorded_at,
       (SELECT type FROM predicates WHERE id = (SELECT predicate FROM slots WHERE slot = c.slot)
        AND position <= %(position)s ORDER BY position DESC LIMIT 1) AS declared,
       c.provisional, CASE WHEN c.confirmed <= %(position)s THEN coalesce(c.confirmed_by, s.sent_by) END
           AS confirmed_by,
       c.more_spans, ARRAY(
           SELECT substr(s.text, (span ->> 0)::int + 1, (span ->> 1)::int - (span ->> 0)::int)
           FROM jsonb_array_elements(c.more_spans) span) AS more_quotes,
       CASE WHEN {IS_TEXT_FILE} THEN ARRAY(
           SELECT length(above) - length(replace(above, chr(10), ''))
           FROM jsonb_array_elements(
                    jsonb_build_array(jsonb_build_array(c.span_start)) || coalesce(c.more_spans, '[]')) span,
                left(s.text, coalesce((span ->> 0)::int, 0)) above) ELSE '{{}}' END AS lines_above,
       s.name AS signal, s.speaker, s.sent_by, s.location,
       substr(s.text, c.span_start + 1, c.span_end - c.span_start) AS quote
FROM claims c LEFT JOIN LATERAL (SELECT * FROM signals WHERE id = c.signal OFFSET 0) s ON true
WHERE c.id = ANY(%(ids)s) AND c.cortex || '' = %(cortex)s AND c.position + 0 <= %(position)s
AND c.content IS NOT NULL
"""


class _ClaimRow(NamedTuple):
    id: str
    position: int
    tick: str | None
    negated: bool
    mode: str
    stated_at: datetime
    valid_from: datetime
    valid_to: datetime
    content: StoredClaimContent
    valid_from_inferred: bool
    valid_from_precision: str
    valid_to_precision: str
    span_start: int | None
    span_end: int | None
    premises: list[str]
    supersedes: list[str]
    retracted: bool
    recorded_at: datetime
    declared: ValueType | None
    provisional: bool
    confirmed_by: str | None
    more_spans: list[list[int]] | None
    more_quotes: list[str]
    lines_above: list[int]  # each quote, in a text file
    signal: str | None
    speaker: str | None
    sent_by: str | None
    location: dict[str, Any] | None
    quote: str | None


async def claims_by_id(known: Knowledge, ids: Iterable[str]) -> dict[str, Claim]:
    """Leaves out what is erased, or not yet known."""
    if not (ids := list(ids)):
        return {}
    rows = await known.db.all(_ClaimRow, _CLAIMS, known.bind(ids=ids))
    found = {row.id: await _claim(known, row) for row in rows}
    return {each: found[each] for each in ids if each in found}


async def claim(known: Knowledge, claim_id: str) -> Claim:
    found = await claims_by_id(known, [claim_id])
    if not found:
        raise NotFound(f"there is no claim {claim_id[:80]!a} in cortex {known.cortex}, or it was erased")
    return found[claim_id]


async def _claim(known: Knowledge, row: _ClaimRow) -> Claim:
    content = row.content
    value, value_type = as_declared(content["said"], content["value"], content["type"], row.declared)
    evidence = []
    if row.signal:
        spans = [(row.span_start, row.span_end), *(row.more_spans or ())]
        quotes = [row.quote or _as_sent(content), *row.more_quotes]
        evidence = [
            Evidence(
                signal=row.signal,
                quote=quote,
                start=start,
                end=end,
                clause=clause,
                place=place_of(row.location, start, lines_above),
            )
            for quote, (start, end), clause, lines_above in zip(
                quotes,
                spans,
                chain(content.get("clauses", ()), repeat(None)),
                chain(row.lines_above, repeat(0)),
                strict=False,
            )
        ]
    unconfirmed = row.provisional and not row.confirmed_by
    origin, place = content["origin"], evidence[0].place if evidence else None
    return Claim.model_validate(
        {
            **row._asdict(),
            "subject": content["subject"]["name"],
            "predicate": content["predicate"],
            "origin": origin,
            "origin_label": origin_label(origin, row.speaker, place, row.sent_by),
            "correction_by": corrector(origin),
            "said_at": row.recorded_at if corrector(origin) else row.stated_at,
            "value": value,
            "type": value_type,
            "valid_to": None if row.valid_to == FOREVER else row.valid_to,
            "evidence": evidence,
            "flags": ["unconfirmed"] * unconfirmed + await known.premise_flags(row.premises),
        }
    )


def _as_sent(content: StoredClaimContent) -> str:
    """The evidence of a claim that came with no text is the record itself."""
    record = {
        "subject": content["subject"]["name"],
        "predicate": content["predicate"],
        "value": content["said"],
    }
    return json.dumps(record, ensure_ascii=False)


async def subject_as_given(known: Knowledge, claim_id: str) -> Subject:
    return Subject.model_validate(
        await known.db.value("SELECT content -> 'subject' FROM claims WHERE id = %s", [claim_id])
    )


async def value_as_given(known: Knowledge, claim_id: str) -> Any:
    return await known.db.value("SELECT content -> 'said' FROM claims WHERE id = %s", [claim_id])
