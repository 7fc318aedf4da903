"""Joins the rows of a belief into the stretches that people read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from aura.domain.knowledge.periods import Period


class Held(NamedTuple):
    """One value of a belief, for as long as the same claims stand for it."""

    start: datetime
    end: datetime
    key: str  # equal where values are equal
    negated: bool
    disputed: bool
    claims: list[str]  # the first stated first


Answer = tuple[Period, list[Held]]


def _whole(run: list[Held]) -> Held:
    claims = dict.fromkeys(claim for row in run for claim in row.claims)
    return run[0]._replace(end=run[-1].end, claims=list(claims))


def stretches(rows: Iterable[Held], window: Period) -> Iterator[Answer]:
    """One for as long as the values are the same, cut to the window. Unknown times have none."""
    starting, ending = defaultdict[datetime, list[Held]](list), defaultdict[datetime, list[Held]](list)
    for row in rows:
        starting[max(row.start, window.start)].append(row)
        ending[min(row.end, window.end)].append(row)
    runs: dict[tuple[str, bool], list[Held]] = {}
    since = window.start
    for moment in sorted(starting.keys() | ending.keys()):
        gone = {(row.key, row.negated) for row in ending[moment]}
        come = {(row.key, row.negated): row for row in starting[moment]}
        if gone != come.keys():
            if runs:
                yield Period(since, moment), list(map(_whole, runs.values()))
            since, runs = moment, {value: run[-1:] for value, run in runs.items() if value not in gone}
        for value, row in come.items():
            runs.setdefault(value, []).append(row)


def each_value(rows: Iterable[Held]) -> list[Answer]:
    """Each value on its own, for as long as it is held or disputed, in the order of their starts."""
    runs: dict[tuple[str, bool, bool], list[list[Held]]] = defaultdict(list)
    for row in sorted(rows):
        own = runs[row.key, row.negated, row.disputed]
        if not own or own[-1][-1].end != row.start:
            own.append([])
        own[-1].append(row)
    joined = sorted(_whole(run) for own in runs.values() for run in own)
    return [(Period(row.start, row.end), [row]) for row in joined]
