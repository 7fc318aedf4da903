"""How disputed stretches of a timeline become contradictions with lasting ids."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from aura.domain.knowledge.beliefs import ClaimHistory, Statement
from aura.domain.knowledge.periods import Period


class Dispute(NamedTuple):
    """An unbroken stretch of disagreement, and the claims that take part in it at some time."""

    period: Period
    claims: frozenset[str]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.claims)


def fingerprint(claims: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(claims)).encode()).hexdigest()[:24]


def disputes_in(history: ClaimHistory, window: Period) -> list[Dispute]:
    """Neighbouring stretches are one dispute when two claims disagree in both."""
    found: list[tuple[list[Period], set[str]]] = []
    going_on: dict[frozenset[str], tuple[list[Period], set[str]]] = {}
    for period, belief in history.timeline(window):
        before, going_on = going_on, {}
        for claims in belief.disputes:
            same = before.get(claims) or next(
                (each for old, each in before.items() if len(old & claims) > 1), None
            )
            if same is None:
                found.append(same := ([], set()))
            same[0].append(period)
            same[1].update(claims)
            going_on[claims] = same
    return [Dispute(Period.hull(periods), frozenset(claims)) for periods, claims in found]


def name_for(dispute: Dispute, before: Mapping[Dispute, str], seen: Mapping[str, str]) -> str:
    """The same claims always get the contradiction that they had before (`seen`, by fingerprint), which is
    what lets an unmerge or a retraction put one back. Otherwise a dispute carries on the one that it
    replaces, so that repeats and newcomers join a contradiction and open no other.
    """
    replaced = (
        name
        for old, name in before.items()
        if old.period.overlaps(dispute.period) and old.claims & dispute.claims
    )
    return seen.get(dispute.fingerprint) or min(replaced, default=f"ctr_{dispute.fingerprint}")


def decisions_for(chosen: Statement, history: ClaimHistory, dispute: Dispute) -> list[tuple[str, str]]:
    """Pairs of winner and loser that settle the dispute wherever the chosen side takes part in it."""
    pairs, winners = set(), [chosen.id]
    for _, belief in history.timeline(dispute.period):
        for claims in belief.disputes:
            words = [word for word in belief.words if word.id in claims and word.id in dispute.claims]
            side = [w.id for w in words if (w.value, w.negated) == (chosen.value, chosen.negated)]
            if side:
                # One winner is enough, so the pairs grow with the losers and not with both sides.
                winner = next((each for each in winners if each in side), side[0])
                winners += [winner] * (winner not in winners)
                rivals = (w for w in words if w.value == chosen.value or not chosen.negated)
                pairs |= {(winner, rival.id) for rival in rivals} - {(winner, each) for each in side}
    return sorted(pairs)
