"""Contradictions, in the state that they were in at a position."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from aura.api import Claim, Contradiction, Page, Remark
from aura.domain.knowledge.periods import Period
from aura.errors import NotFound
from aura.store.knowledge import Knowledge
from aura.store.queries.claims import claims_by_id
from aura.store.queries.paging import Slice
from aura.store.queries.remarks import remarks_on

# The disputes that count are the open ones or, once all are closed, those that closed last.
_CONTRADICTIONS = """
WITH known AS (
    SELECT *, CASE WHEN closed <= %(position)s THEN closed END AS ended FROM disputes
    WHERE cortex = %(cortex)s AND opened <= %(position)s AND {which}
), ranked AS (
    SELECT *, min(opened) OVER (PARTITION BY contradiction) AS first_opened,
           rank() OVER (PARTITION BY contradiction ORDER BY ended DESC NULLS FIRST) AS rank
    FROM known
), summed AS (
    SELECT contradiction AS id, first_opened AS opened, ended, min(valid_from) AS valid_from,
           max(valid_to) AS valid_to, array_agg(DISTINCT claim) AS claims
    FROM ranked, unnest(claims) claim WHERE rank = 1 GROUP BY 1, 2, 3
    HAVING %(moment)s::timestamptz IS NULL
        OR bool_or(tstzrange(valid_from, valid_to) @> %(moment)s::timestamptz)
), decided AS (
    SELECT *, (SELECT min(winner) FROM decisions WHERE loser = ANY(claims) AND position = ended) AS winner
    FROM summed
), stated AS (
    SELECT *,
           CASE WHEN ended IS NULL THEN 'open' WHEN winner IS NULL THEN 'lapsed' ELSE 'resolved' END AS state
    FROM decided
)
SELECT * FROM stated WHERE state = coalesce(%(state)s, state)
ORDER BY opened, id OFFSET %(offset)s LIMIT %(limit)s
"""
_ABOUT_MENTIONS = """contradiction = ANY(ARRAY(
    SELECT contradiction FROM disputes d WHERE d.cortex = %(cortex)s AND d.opened <= %(position)s AND EXISTS (
        SELECT FROM claims c JOIN slots s USING (slot)
        WHERE c.id = ANY(d.claims) AND s.mention = ANY(%(ids)s))))"""


class _ContradictionRow(NamedTuple):
    id: str
    opened: int
    ended: int | None
    valid_from: datetime
    valid_to: datetime
    claims: list[str]
    winner: str | None
    state: str


async def contradictions(
    known: Knowledge,
    part: Slice,
    state: str | None = None,
    moment: datetime | None = None,
    mentions: Sequence[str] | None = None,
) -> Page[Contradiction]:
    rows = await known.db.all(
        _ContradictionRow,
        _CONTRADICTIONS.format(which="true" if mentions is None else _ABOUT_MENTIONS),
        known.bind(state=state, moment=moment, ids=list(mentions or ()), **part.bind()),
    )
    return part.page([await _contradiction(known, row) for row in rows], known.position)


async def count_open(known: Knowledge) -> int:
    sql = """SELECT count(DISTINCT contradiction) FROM disputes WHERE cortex = %(cortex)s
             AND opened <= %(position)s AND (closed IS NULL OR closed > %(position)s)"""
    return int(await known.db.value(sql, known.bind()))


async def contradiction(known: Knowledge, contradiction_id: str) -> Contradiction:
    rows = await known.db.all(
        _ContradictionRow,
        _CONTRADICTIONS.format(which="contradiction = %(id)s"),
        known.bind(id=contradiction_id, state=None, moment=None, **Slice().bind()),
    )
    if not rows:
        raise NotFound(f"there is no contradiction {contradiction_id[:80]!a} in cortex {known.cortex}")
    return await _contradiction(known, rows[0])


async def _contradiction(known: Knowledge, row: _ContradictionRow) -> Contradiction:
    claims = await claims_by_id(known, row.claims)
    sides = sorted(claims.values(), key=lambda claim: (claim.stated_at, claim.id))
    remarks = await remarks_on(known, [row.id])
    return Contradiction.model_validate(
        {
            "id": row.id,
            "state": row.state,
            "claims": [side.id for side in sides] + [each for each in row.claims if each not in claims],
            "sides": sides,
            "start": row.valid_from,
            "end": Period(row.valid_from, row.valid_to).until,
            "position": row.opened,
            "opened_at": await known.recorded_at(row.opened),
            "closed_at": row.ended and await known.recorded_at(row.ended),
            "report": next((each for each in remarks if each.event == "contradiction.reported"), None),
            "resolution": await _resolution(known, row.winner, row.ended, remarks)
            if row.winner and row.ended
            else None,
            "decisions": [each for each in remarks if each.event == "contradiction.resolved"],
            "overturned_by": row.winner
            and await known.db.value(
                "SELECT min(winner) FROM decisions "
                "WHERE loser = %(winner)s AND position > %(ended)s AND position <= %(position)s",
                known.bind(winner=row.winner, ended=row.ended),
            ),
        }
    )


async def _resolution(
    known: Knowledge, winner_id: str, ended: int, remarks: Sequence[Remark]
) -> Remark | None:
    for remark in remarks:
        if remark.event == "contradiction.resolved" and remark.position == ended:
            return remark
    winner: Claim | None = (await claims_by_id(known, [winner_id])).get(winner_id)
    if winner is None:
        return None
    return Remark(
        event="claim.asserted",
        position=ended,
        recorded_at=await known.recorded_at(ended),
        by=winner.origin,
        reason=f"superseded by: {winner.evidence[0].quote}" if winner.evidence else "superseded",
        details={"claim": winner.id},
    )


class DisputeRow(NamedTuple):
    contradiction: str
    claims: list[str]


async def open_between(known: Knowledge, claims: Sequence[str]) -> str | None:
    """An open contradiction that has all of these claims as sides."""
    found: str | None = await known.db.value(
        """SELECT contradiction FROM disputes WHERE claims @> %(ids)s::text[] AND opened <= %(position)s
           AND coalesce(closed > %(position)s, true)""",
        known.bind(ids=list(claims)),
    )
    return found


async def open_or_recent(known: Knowledge, claims: Sequence[str], recent: int) -> list[DisputeRow]:
    """Those that dispute these claims at the valid time; then the latest open ones, without their claims."""
    return await known.db.all(
        DisputeRow,
        """(SELECT contradiction, claims FROM disputes
            WHERE claims && %(claims)s::text[] AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) AND valid_from <= %(now)s AND valid_to > %(now)s
            ORDER BY opened DESC, contradiction)
           UNION ALL
           (SELECT contradiction, '{}' FROM disputes WHERE cortex = %(cortex)s AND opened <= %(position)s
            AND coalesce(closed > %(position)s, true) AND valid_from <= %(now)s
            ORDER BY opened DESC, contradiction LIMIT %(recent)s)""",
        known.bind(claims=list(claims), recent=recent, now=known.valid_at),
    )


async def open_now(known: Knowledge, claims: Sequence[str]) -> list[str]:
    return sorted({each.contradiction for each in await open_or_recent(known, claims, 0)})
