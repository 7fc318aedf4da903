"""Fits the ranking's weights to examples of what was useful."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aura.domain.ranking import CHANNELS, Weights

_PARTS = (*CHANNELS, "recency", "importance")
_FITTED = (*CHANNELS, "beta", "gamma")  # α is what β and γ leave
_STEPS = (0.25, 0.5, 0.8, 1.25, 2, 4)
_ROUNDS = 4
LEAST, MOST = 0.01, 4.0
LEAST_ALPHA = 0.3
LEAST_STEP_GAIN = 0.002


class Example(NamedTuple):
    position: int
    parts: NDArray[np.float64]  # a row for each candidate
    verdicts: dict[int, bool]  # by row: was it useful?


def example(position: int, parts: Sequence[Mapping[str, float]], verdicts: dict[int, bool]) -> Example:
    return Example(position, np.array([[each.get(name, 0) for name in _PARTS] for each in parts]), verdicts)


def qualities(weights: Weights, examples: Sequence[Example]) -> NDArray[np.float64]:
    """For each example, the mean over its hits: a useful one's reciprocal rank, one minus a useless one's."""
    factors = weights.score(dict(zip(_PARTS, np.eye(len(_PARTS)), strict=True)))
    found = []
    for each in examples:
        scores = each.parts @ factors
        # A tie is counted against the weights, so that they cannot gain by making everything equal.
        gains = [
            1 / np.count_nonzero(scores >= scores[row])
            if useful
            else 1 - 1 / (1 + np.count_nonzero(scores > scores[row]))
            for row, useful in each.verdicts.items()
        ]
        found.append(sum(gains) / len(gains))
    return np.array(found)


def clearly_better(one: NDArray[np.float64], other: NDArray[np.float64]) -> bool:
    """By more than chance would give: a paired test, one-sided, at about 5%."""
    gains = one - other
    return len(gains) > 1 and bool(gains.mean() > max(0.01, 1.7 * gains.std(ddof=1) / np.sqrt(len(gains))))


def fitted(start: Weights, examples: Sequence[Example]) -> Weights:
    """Coordinate ascent, which moves a weight only where that gains something."""
    best, quality = start, qualities(start, examples).mean()
    for _ in range(_ROUNDS):
        before = best
        for name in _FITTED:
            current = best.model_dump()
            for step in _STEPS:
                tried = current | {name: round(min(max(current[name] * step, LEAST), MOST), 3)}
                tried["alpha"] = round(1 - tried["beta"] - tried["gamma"], 3)
                if tried["alpha"] >= LEAST_ALPHA:
                    gained = qualities(Weights(**tried), examples).mean()
                    if gained > quality + LEAST_STEP_GAIN:
                        best, quality = Weights(**tried), gained
        if best == before:
            break
    return best
