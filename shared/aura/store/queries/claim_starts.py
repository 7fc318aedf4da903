"""Where believed claims start. An undated repeat starts where the statement that it repeats does."""

from collections.abc import Iterable, Mapping

from aura.api import Claim
from aura.domain.knowledge.periods import Period
from aura.domain.knowledge.timelines import Held
from aura.store.knowledge import Knowledge
from aura.store.reality import Matter


async def fill_starts(
    known: Knowledge, matter: Matter, held: Iterable[Held], claims: Mapping[str, Claim]
) -> None:
    """The rule is run only for an undated claim that does not plainly begin its own row."""
    doubtful = []
    for row in held:
        for claim in filter(None, map(claims.get, row.claims)):
            claim.holds_from = claim.valid_from
            is_plain = row.start == claim.valid_from and len(row.claims) == 1 and not row.disputed
            if claim.valid_from_inferred and not is_plain:
                doubtful.append(claim)
    if not doubtful:
        return
    # Any window brings all the undated claims, and what they may repeat.
    history = (await known.ledger(matter, Period.at(doubtful[0].valid_from))).history
    for claim in doubtful:
        for each in history.in_place_of(claim.id):
            if (each.id, each.negated) == (claim.id, claim.negated):
                claim.holds_from = each.period.start
