"""Whether a claim can still be built on."""

from collections.abc import Sequence, Set
from datetime import datetime
from typing import Literal, NamedTuple

from aura.api import Claim
from aura.domain.knowledge.beliefs import ClaimHistory
from aura.domain.knowledge.periods import Period, joined

Flag = Literal["erased", "retracted", "superseded", "disputed"]
FLAGS: tuple[Flag, ...] = ("erased", "retracted", "superseded", "disputed")


class Trouble(NamedTuple):
    flag: Flag
    cause: str = ""  # tells a new trouble from one that was already known


def supersessions(history: ClaimHistory, claim: str, period: Period, now: datetime) -> set[Trouble]:
    """A decision against the claim, or a part of its period up to now in which it is not believed."""
    standing = {each.id for each in history.in_place_of(claim)}
    elapsed = Period(period.start, Period.at(period.nearest(now)).end)
    lost = joined(
        stretch
        for stretch, belief in history.timeline(elapsed)
        if not any(word.id in standing for word in belief.words)
    )
    winners = {winner for each in standing for winner in history.overruled_by(each)}
    return {Trouble("superseded", cause) for cause in (*winners, *(each.start.isoformat() for each in lost))}


def flags(troubles: Set[Trouble]) -> list[Flag]:
    return [flag for flag in FLAGS if any(trouble.flag == flag for trouble in troubles)]


def shared_doubts(claims: Sequence[Claim]) -> list[str]:
    """Of the claims that give one value. A single claim that stands firm is enough for the value."""
    of_premises = [[flag for flag in claim.flags if flag.startswith("premise_")] for claim in claims]
    unconfirmed = all("unconfirmed" in claim.flags for claim in claims)
    shaken = dict.fromkeys(flag for each in of_premises for flag in each) if all(of_premises) else {}
    return [*["unconfirmed"] * unconfirmed, *shaken]
