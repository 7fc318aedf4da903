"""Checks of the claims that a command cites."""

from collections.abc import Sequence

from aura.domain.events.reality import ClaimAsserted
from aura.domain.inputs import at_field
from aura.errors import Invalid
from aura.store.knowledge import Knowledge
from aura.store.reality import Placed, mode_group


async def cited(
    known: Knowledge, ids: Sequence[str], field: str, allow_retracted: bool = False
) -> list[Placed]:
    placed = await known.placed(ids) if ids else {}
    for claim in ids:
        with at_field(field, "cites a claim that is unknown, erased or retracted"):
            if claim not in placed or placed[claim].erased:
                raise Invalid(f"there is no claim {claim[:80]!a} in cortex {known.cortex}")
            if placed[claim].retracted and not allow_retracted:
                raise Invalid(f"claim {claim} was retracted")
    return [placed[claim] for claim in ids]


def sources_of(claims: Sequence[Placed]) -> tuple[str, ...]:
    return tuple(sorted({source for claim in claims for source in claim.sources}))


async def check_supersedes(known: Knowledge, claim: ClaimAsserted) -> None:
    losers = await cited(known, claim.supersedes, "supersedes", allow_retracted=True)
    entity = (
        await known.would_join(claim.subject, claim.link_keys.get(claim.subject.id, ())) if losers else set()
    )
    for loser in losers:
        if loser.mention not in entity or (loser.predicate, loser.mode) != (
            claim.predicate,
            mode_group(claim.mode),
        ):
            with at_field("supersedes"):
                raise Invalid(f"claim {loser.id} has another subject, predicate or mode")
