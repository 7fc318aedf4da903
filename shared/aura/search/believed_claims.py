"""Claims as search weighs them, and which of them are believed."""

from collections.abc import Sequence
from datetime import datetime

from aura.domain.knowledge.periods import Period
from aura.store.knowledge import Knowledge
from aura.store.queries import held_values
from aura.store.queries.claim_ids import stated_at
from aura.store.queries.claim_search import FoundClaim
from aura.store.reality import Matter


class Standing:
    """Of claims, at the valid time and in the periods that a query asks about, as far as those are past."""

    def __init__(self, known: Knowledge, periods: Sequence[Period]) -> None:
        self.known = known
        self.now = Period.at(known.valid_at)
        self.asked = [Period(p.start, min(p.end, self.now.end)) for p in periods if p.start < self.now.end]
        self._confirmations: dict[tuple[Matter, datetime], dict[str, datetime]] = {}

    @property
    def windows(self) -> list[Period]:
        return [*self.asked, self.now]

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
                if (agreeing := await self._agreeing(claim, *asked)) is not None:
                    if agreeing:
                        return await self._last_said(claim, agreeing[-1])
                    continue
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

    async def _agreeing(self, claim: FoundClaim, matter: Matter, moment: datetime) -> Sequence[str] | None:
        declared = await self.known.declaration(matter.predicate)
        is_entity = declared.type in (None, "entity") and not declared.each
        value = (await self.known.entity(claim.object)).id if claim.object and is_entity else None
        return await held_values.agreeing_with(self.known, matter, moment, claim.id, value)

    async def _last_said(self, claim: FoundClaim, latest: str) -> datetime:
        return claim.stated_at if latest == claim.id else (await stated_at(self.known, [latest]))[latest]
