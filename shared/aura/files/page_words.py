"""What stands where on a page, whether a PDF states it or OCR found it. The origin is at the top left."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

STRIKE_OVERHANG_EMS = 2.5


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def corners(self) -> list[tuple[float, float]]:
        return [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def is_level(self) -> bool:
        return self.right - self.left > self.bottom - self.top

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


class Word(NamedTuple):
    """Or a single letter, before letters are joined."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    spaced: bool = True  # a typed space stands before it, and not only a gap

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size

    def scaled(self, by: float) -> "Word":
        return self._replace(
            left=self.left * by, right=self.right * by, baseline=self.baseline * by, size=self.size * by
        )


def struck_out(words: Sequence[Word], rules: Sequence[Box]) -> set[int]:
    """The places of those that a line runs through. A table's line runs on far beyond the words."""
    struck, by_baseline = set[int](), dict[tuple[float, float], list[int]]()
    if level := [rule for rule in rules if rule.is_level]:
        for place, word in enumerate(words):
            by_baseline.setdefault((round(word.baseline, 1), word.size), []).append(place)
    for rule in level:
        height = (rule.top + rule.bottom) / 2
        crossed = [
            place
            for (baseline, size), places in by_baseline.items()
            if 0.13 * size < baseline - height < 0.55 * size
            for place in places
            if rule.left <= words[place].middle[0] <= rule.right
        ]
        if crossed:
            reach = STRIKE_OVERHANG_EMS * words[crossed[0]].size
            first, last = min(words[n].left for n in crossed), max(words[n].right for n in crossed)
            struck.update(crossed if first - rule.left < reach and rule.right - last < reach else ())
    return struck
