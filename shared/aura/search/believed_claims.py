"""Claims as search weighs them, and which of them are believed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aura.domain.knowledge.periods import Period
from aura.store.knowledge import Knowledge
from aura.store.reality import RETRACTED, Matter

_FOUND = """
SELECT c.id, c.number, s.mention, s.predicate, s.mode, c.object, c.stated_at, c.valid_from, c.valid_to,
       c.value_hash || c.negated AS value,
       coalesce((SELECT kind FROM predicates WHERE id = s.predicate AND position <= %(position)s
                 ORDER BY position DESC LIMIT 1), g.kind) AS kind, g.importance,
       (SELECT number FROM passages WHERE signal = c.signal AND start <= coalesce(c.span_start, 0)
        ORDER BY start DESC LIMIT 1) AS passage,
       NOT c.negated AND NOT EXISTS (SELECT FROM claims WHERE slot = c.slot AND id <> c.id) AS alone
FROM ({claims}) c, LATERAL (SELECT * FROM slots WHERE slot = c.slot OFFSET 0) s
LEFT JOIN LATERAL (SELECT * FROM signals WHERE id = c.signal OFFSET 0) g ON true
"""

# In force at the valid time, or in a period that the query asks about.
IN_FORCE = f"""c.position <= %(position)s AND NOT {RETRACTED}
AND c.content IS NOT NULL AND c.mode <> 'echo' AND EXISTS (
    SELECT FROM unnest(%(starts)s::timestamptz[], %(ends)s::timestamptz[]) asked(since, until)
    WHERE c.valid_from < until AND c.valid_to > since)"""


@dataclass(frozen=True, slots=True)
class FoundClaim:
    id: str
    number: int
    mention: str
    predicate: str
    mode: str
    object: str | None
    value: str
    stated_at: datetime
    valid_from: datetime
    valid_to: datetime
    kind: str | None
    importance: float | None
    passage: int | None  # the one that holds its quote
    alone: bool  # in its slot


class Standing:
    """Of claims, at the valid time and in the periods that a query asks about, as far as those are past."""

    def __init__(self, known: Knowledge, periods: Sequence[Period]) -> None:
        self.known = known
        self.now = Period.at(known.valid_at)
        self.asked = [Period(p.start, min(p.end, self.now.end)) for p in periods if p.start < self.now.end]
        self._confirmations: dict[tuple[Matter, datetime], dict[str, datetime]] = {}

    async def find(self, claims: str, **parameters: object) -> list[FoundClaim]:
        """`claims` is a query for rows of that table, which may use IN_FORCE."""
        windows = [*self.asked, self.now]
        times = {"starts": [each.start for each in windows], "ends": [each.end for each in windows]}
        return await self.known.db.all(
            FoundClaim, _FOUND.format(claims=claims), self.known.bind(**times, **parameters)
        )

    async def confirmed(self, claim: FoundClaim, windows: Sequence[Period]) -> datetime | None:
        """When a claim that is believed in one of the windows was last said, by anyone. Else None."""
        entity = await self.known.entity(claim.mention)
        for window in windows:
            if (moment := max(window.start, claim.valid_from)) >= min(window.end, claim.valid_to):
                continue
            if claim.alone and len(entity.members) == 1:
                return claim.stated_at
            asked = Matter(entity.members, claim.predicate, claim.mode), moment
            if asked not in self._confirmations:
                belief = (await self.known.ledger(asked[0], Period.at(moment))).history.at(moment)
                sides = [*belief.values(False).values(), *belief.values(True).values()]
                self._confirmations[asked] = {
                    word.id: last
                    for side in sides
                    for last in [max(w.stated_at for w in side)]
                    for word in side
                }
            if last := self._confirmations[asked].get(claim.id):
                return last
        return None
