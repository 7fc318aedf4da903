"""What ranking needs of each passage of a cortex, held in arrays by the passages' numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aura.domain.ranking import DECAY_SECONDS, USUAL_IMPORTANCE, USUAL_KIND
from aura.store.knowledge import Knowledge
from aura.store.queries import passage_index
from aura.store.queries.passage_index import Features, Shelf

MOST_HELD_PASSAGES = 2_000_000  # over all cortexes, at about 150 bytes each
MOST_HELD_CORTEXES = 256
NOWHERE = -1  # each array ends with an element that stands for no passage

Scores = NDArray[np.float32]
Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]

_COLUMNS = {
    "position": np.int64,
    "said_at": np.float64,
    "size": np.float32,
    "latin": np.bool_,
    "decay": np.float32,
    "importance": np.float32,
    "present": np.bool_,
    "run": np.intp,  # the number of the first passage in it
    "previous": np.intp,
    "following": np.intp,
}


class PassageArrays:
    """Growing replaces the arrays and changes none, so a search may keep them while it waits."""

    def __init__(self, shelf: Shelf) -> None:
        self.version = (shelf.table, shelf.erased)
        self.count = 0
        self.columns: dict[str, NDArray[Any]] = {name: np.zeros(1, kind) for name, kind in _COLUMNS.items()}
        self.columns["previous"][NOWHERE] = self.columns["following"][NOWHERE] = NOWHERE
        self._last_of_run: dict[int, int] = {}

    def grow(self, count: int, rows: Sequence[Features]) -> None:
        if count <= self.count:
            return
        grown = {
            name: np.concatenate([old[:NOWHERE], np.repeat(old[NOWHERE], count - self.count + 1)])
            for name, old in self.columns.items()
        }
        if rows := [row for row in rows if row.number >= self.count]:
            numbers, runs, positions, times, sizes, latin, kinds, importances = zip(*rows, strict=True)
            for name, values in {
                "position": positions,
                "said_at": times,
                "size": sizes,
                "latin": latin,
                "decay": [DECAY_SECONDS[each or USUAL_KIND] for each in kinds],
                "importance": [USUAL_IMPORTANCE if each is None else each for each in importances],
                "present": True,
            }.items():
                grown[name][list(numbers)] = values
            first, previous, following = grown["run"], grown["previous"], grown["following"]
            for number, run in zip(numbers, runs, strict=True):
                first[number] = number
                if (last := self._last_of_run.get(run)) is not None:
                    first[number], previous[number], following[last] = first[last], last, number
                self._last_of_run[run] = number
        self.columns, self.count = grown, count


class Corpus(NamedTuple):
    """A cortex's passages, from one standpoint."""

    shelf: Shelf
    columns: dict[str, NDArray[Any]]
    known: Mask  # at the position. Word counts go by these, so later text changes no past ranking.
    allowed: Mask  # and speaking of the valid time

    def zeros(self) -> Scores:
        return np.zeros(len(self.known), np.float32)


async def corpus_of(known: Knowledge) -> Corpus:
    shelf = await passage_index.shelf(known)
    held: dict[str, PassageArrays] = known.aids.layouts
    layout = held.pop(known.cortex, None)
    if layout is None or layout.version != (shelf.table, shelf.erased):
        layout = PassageArrays(shelf)
    held[known.cortex] = layout
    if layout.count < shelf.passages:
        rows = await passage_index.features(known, layout.count, shelf.passages)
        layout.grow(shelf.passages, rows)
    while len(held) > 1 and (
        len(held) > MOST_HELD_CORTEXES or sum(each.count for each in held.values()) > MOST_HELD_PASSAGES
    ):
        del held[next(iter(held))]
    columns = layout.columns
    seen = columns["present"] & (columns["position"] <= known.position)
    allowed = seen & (columns["said_at"] <= known.valid_at.timestamp())
    if np.count_nonzero(allowed) < np.count_nonzero(seen):
        backdated = np.array(await passage_index.backdated(known), np.intp)
        backdated = backdated[backdated < len(seen) - 1]
        allowed[backdated] = seen[backdated]
    return Corpus(shelf, columns, seen, allowed)
