"""The belief rule: an origin may correct itself; only a recorded decision overrules another origin."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

from aura.domain.knowledge.periods import ALWAYS, BEGINNING, Period

Status = Literal["held", "disputed", "unknown"]
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Statement:
    """A claim as the rule sees it. Origin and value are opaque: only their equality matters."""

    id: str
    origin: str
    value: str
    period: Period
    stated_at: datetime
    undated: bool = False
    negated: bool = False
    provisional: bool = False  # a reading that no person has confirmed
    confirmed: bool = False


class Decision(NamedTuple):
    order: int
    winner: str
    loser: str
    by_person: bool = False
    corrects: bool = False  # the winner is a person's correction, speaking in the loser's place


class Rule(NamedTuple):
    single: bool = False
    protected: bool = False


@dataclass(frozen=True, slots=True)
class LastWords:
    words: tuple[Statement, ...]  # the last words that stand
    disputes: tuple[frozenset[str], ...]  # each a set of claims that cannot all be true

    @property
    def status(self) -> Status:
        return "disputed" if self.disputes else "held" if self.words else "unknown"

    def values(self, negated: bool = False) -> dict[str, list[Statement]]:
        return grouped((word for word in self.words if word.negated == negated), lambda word: word.value)


def grouped(claims: Iterable[Statement], key: Callable[[Statement], K]) -> dict[K, list[Statement]]:
    groups: dict[K, list[Statement]] = defaultdict(list)
    for claim in claims:
        groups[key(claim)].append(claim)
    return groups


def latest(claims: Sequence[Statement]) -> list[Statement]:
    last = max((claim.stated_at for claim in claims), default=BEGINNING)
    return [claim for claim in claims if claim.stated_at == last]


def with_repeats_dated(voice: Sequence[Statement]) -> Iterator[Statement]:
    """Give an undated repeat the start of the open-ended statement that it repeats."""
    previous: list[Statement] = []
    in_order = sorted(voice, key=lambda claim: claim.stated_at)
    for _, together in groupby(in_order, key=lambda claim: claim.stated_at):
        dated = [_dated(claim, previous) for claim in together]
        yield from dated
        # A statement that has since been given an end is no longer there to repeat.
        restated = {_wording(claim) for claim in dated}
        previous = [claim for claim in dated if claim.period.open_ended] or [
            claim for claim in previous if _wording(claim) not in restated
        ]


def _dated(claim: Statement, previous: Sequence[Statement]) -> Statement:
    if not claim.undated:
        return claim
    starts = [
        earlier.period.start
        for earlier in previous
        if (earlier.value, earlier.negated) == (claim.value, claim.negated)
        and earlier.period.start < claim.period.end
    ]
    return replace(claim, period=Period(min(starts), claim.period.end)) if starts else claim


def _wording(claim: Statement) -> Hashable:
    return claim.origin, claim.value, claim.period.start, claim.negated


class ClaimHistory:
    """The live claims on one subject and predicate, ready to answer for any valid time."""

    def __init__(self, claims: Iterable[Statement], decisions: Iterable[Decision], rule: Rule) -> None:
        self._rule = rule
        self._standing: list[Statement] = []
        self._restated_by: dict[str, list[Statement]] = {}
        self._successions: dict[Hashable, list[Statement]] = defaultdict(list)
        self._overruled_by: dict[str, set[str]] = defaultdict(set)
        voices = grouped(claims, self._voice).values()
        dated = [claim for voice in voices for claim in with_repeats_dated(voice)]
        self._has_readings = any(claim.provisional for claim in dated)
        for statements in grouped(dated, _wording).values():
            self._restate(statements)
        for succession in self._successions.values():
            succession.sort(key=lambda claim: claim.period.start)
        self._decide(decisions)

    def _voice(self, claim: Statement) -> Hashable:
        """Claims of one voice compete to be its last word."""
        return claim.origin if self._rule.single else (claim.origin, claim.value)

    def _gives_way(self, claim: Statement, to: Statement) -> bool:
        """Until a person confirms it, a reading can only dispute what is confirmed or protected."""
        return not (to.provisional and (claim.confirmed or self._rule.protected))

    def _latest(self, claims: Sequence[Statement]) -> list[Statement]:
        if not self._has_readings:
            return latest(claims)
        return [
            claim
            for claim in claims
            if not any(
                other.stated_at > claim.stated_at and self._gives_way(claim, other) for other in claims
            )
        ]

    def _restate(self, statements: Sequence[Statement]) -> None:
        last = self._latest(statements)
        ids = {claim.id for claim in last}
        earlier = [claim for claim in statements if claim.id not in ids]
        once_open = any(claim.period.open_ended for claim in earlier)
        for claim in earlier:
            self._restated_by[claim.id] = [each for each in last if each.stated_at > claim.stated_at]
        for claim in last:
            kept_until = max(
                (each.period.end for each in last if each.stated_at < claim.stated_at), default=BEGINNING
            )
            if kept_until > claim.period.end:  # it could not give that claim an end, so it denies the rest
                claim = replace(claim, period=Period(claim.period.end, kept_until), negated=not claim.negated)
            elif once_open or claim.period.open_ended:
                self._successions[self._voice(claim)].append(claim)
            self._standing.append(claim)
            self._restated_by[claim.id] = [claim]

    def _decide(self, decisions: Iterable[Decision]) -> None:
        for decision in sorted(decisions):
            for winner in self.in_place_of(decision.winner):
                for loser in self.in_place_of(decision.loser):
                    if winner.origin == loser.origin:
                        counts = decision.corrects or (winner.id, loser.id) == (
                            decision.winner,
                            decision.loser,
                        )
                    else:
                        counts = decision.by_person or winner.confirmed or not self._rule.protected
                    if counts and (decision.by_person or self._gives_way(loser, winner)):
                        self._overruled_by[winner.id].discard(loser.id)
                        self._overruled_by[loser.id].add(winner.id)

    def in_place_of(self, claim: str) -> Sequence[Statement]:
        """The claim itself, or the later statements that restate it."""
        return self._restated_by.get(claim, ())

    def overruled_by(self, claim: str) -> set[str]:
        return self._overruled_by.get(claim, set())

    def at(self, moment: datetime) -> LastWords:
        covering = {claim.id: claim for claim in self._standing if claim.period.holds(moment)}
        return self._belief(self._last_words_of(covering, moment), covering)

    def timeline(self, window: Period = ALWAYS) -> Iterator[tuple[Period, LastWords]]:
        """Consecutive stretches that together cover the window, with the belief in each."""
        changes: dict[datetime, list[Statement]] = defaultdict(list)
        for claim in self._standing:
            if claim.period.overlaps(window):
                changes[max(claim.period.start, window.start)].append(claim)
                if claim.period.end < window.end:
                    changes[claim.period.end].append(claim)
        covering: dict[str, Statement] = {}
        by_origin: dict[str, dict[str, Statement]] = defaultdict(dict)
        words: dict[str, list[Statement]] = {}
        for start, end in pairwise(sorted({*changes, *window})):
            for claim in changes[start]:
                for held in (covering, by_origin[claim.origin]):
                    if claim.period.holds(start):
                        held[claim.id] = claim
                    else:
                        held.pop(claim.id, None)
            # An origin's last words change only where one of its own claims starts or ends.
            for origin in {claim.origin for claim in changes[start]}:
                own = by_origin[origin]
                words[origin] = self._last_words_of(own, start)
                if not self._overruled_by:
                    # With no decision to undo a succession, what was succeeded can never return.
                    by_origin[origin] = {id: c for id, c in own.items() if not self._succeeded(c, start, own)}
            yield (
                Period(start, end),
                self._belief([word for each in words.values() for word in each], covering),
            )

    def _last_words_of(self, covering: dict[str, Statement], moment: datetime) -> list[Statement]:
        voices = grouped(covering.values(), self._voice).values()
        return [word for voice in voices for word in self._last_words(voice, moment, covering)]

    def _belief(self, last_words: list[Statement], covering: dict[str, Statement]) -> LastWords:
        words = self._without_overruled(last_words, covering) if self._overruled_by else last_words
        words.sort(key=attrgetter("stated_at", "id"))
        return LastWords(tuple(words), tuple(self._disputes(words)))

    def _winners_over(self, claim: Statement, covering: dict[str, Statement]) -> list[Statement]:
        return [covering[winner] for winner in self.overruled_by(claim.id) if winner in covering]

    def _withdrawn(self, claim: Statement, covering: dict[str, Statement]) -> bool:
        return any(winner.origin == claim.origin for winner in self._winners_over(claim, covering))

    def _succeeded(self, claim: Statement, moment: datetime, covering: dict[str, Statement]) -> bool:
        if not claim.period.open_ended:
            return False
        succession = self._successions[self._voice(claim)]
        begun = bisect_right(succession, moment, key=lambda each: each.period.start)
        for index in reversed(range(begun)):
            if succession[index].period.start <= claim.period.start:
                break
            if self._gives_way(claim, succession[index]) and not self._withdrawn(succession[index], covering):
                return True
        return False

    def _last_words(
        self, voice: Sequence[Statement], moment: datetime, covering: dict[str, Statement]
    ) -> list[Statement]:
        return self._latest(
            [
                claim
                for claim in voice
                if not self._withdrawn(claim, covering) and not self._succeeded(claim, moment, covering)
            ]
        )

    def _without_overruled(
        self, words: Sequence[Statement], covering: dict[str, Statement]
    ) -> list[Statement]:
        kept = [word for word in words if not self._winners_over(word, covering)]
        if not self._rule.single:
            # Decisions that go round in a circle about one value settle nothing about it.
            for value, rivals in grouped(words, lambda word: word.value).items():
                winners = [self._winners_over(word, covering) for word in rivals]
                if all(found and all(winner.value == value for winner in found) for found in winners):
                    kept += rivals
        return kept or list(words)

    def _disputes(self, words: Sequence[Statement]) -> Iterator[frozenset[str]]:
        affirmed = {word.value for word in words if not word.negated}
        if self._rule.single and len(affirmed) > 1:
            yield frozenset(word.id for word in words if word.value in affirmed)
            return
        for value in sorted(affirmed & {word.value for word in words if word.negated}):
            yield frozenset(word.id for word in words if word.value == value)


def by_value(timeline: Iterable[tuple[Period, LastWords]]) -> list[tuple[Period, LastWords]]:
    """A timeline as people read it: one stretch for as long as the answer is the same, and no unknowns."""

    def answer(stretch: tuple[Period, LastWords]) -> Hashable:
        return frozenset((word.value, word.negated) for word in stretch[1].words)

    result = []
    for words, same in groupby(timeline, key=answer):
        if words:
            periods, beliefs = zip(*same, strict=True)
            claims = {word.id: word for belief in beliefs for word in belief.words}
            result.append((Period.hull(periods), LastWords(tuple(claims.values()), beliefs[0].disputes)))
    return result
