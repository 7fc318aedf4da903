"""How disputed stretches of a timeline become contradictions with lasting ids."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aura.domain.beliefs import History, Statement
from aura.domain.periods import Period, joined


class Dispute(NamedTuple):
    """A stretch of valid time in which exactly these claims disagree."""

    period: Period
    claims: frozenset[str]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.claims)


def fingerprint(claims: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(claims)).encode()).hexdigest()[:24]


def disputes_in(history: History, window: Period) -> list[Dispute]:
    periods: dict[frozenset[str], list[Period]] = defaultdict(list)
    for period, belief in history.timeline(window):
        for claims in belief.disputes:
            periods[claims].append(period)
    found = [Dispute(period, claims) for claims, each in periods.items() for period in joined(each)]
    return sorted(found, key=lambda dispute: (dispute.period, dispute.fingerprint))


def named(
    disputes: Sequence[Dispute], before: Mapping[Dispute, str], seen: Mapping[str, str]
) -> dict[Dispute, str]:
    """Give each dispute its contradiction.

    The same claims always get the contradiction that they had before (`seen`, by fingerprint), which
    is what lets an unmerge or a retraction put one back. Otherwise a dispute carries on the one that
    it replaces or extends, so that repeats and newcomers join a contradiction and open no other.
    """
    names: dict[Dispute, str] = {}
    for dispute in disputes:
        replaced = (
            name
            for old, name in before.items()
            if old.period.overlaps(dispute.period) and old.claims & dispute.claims
        )
        extended = (
            name
            for old, name in (*before.items(), *names.items())
            if old.period.end == dispute.period.start and len(old.claims & dispute.claims) > 1
        )
        names[dispute] = (
            seen.get(dispute.fingerprint)
            or min(replaced, default=None)
            or min(extended, default=f"ctr_{dispute.fingerprint}")
        )
    return names


def decisions_for(chosen: Statement, disputes: Iterable[Sequence[Statement]]) -> list[tuple[str, str]]:
    """Pairs of winner and loser that settle each dispute in which the chosen side takes part."""
    pairs = set()
    for claims in disputes:
        winners = [c for c in claims if (c.value, c.negated) == (chosen.value, chosen.negated)]
        losers = [c for c in claims if c not in winners and (c.value == chosen.value or not chosen.negated)]
        pairs |= {(winner.id, loser.id) for winner in winners for loser in losers}
    return sorted(pairs)
