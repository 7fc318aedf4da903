"""A page's words as lines in reading order, each cut into pieces at its wide gaps."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from aura.files.page_words import Box, Word

CELL_GAP_EMS = 0.9
FIGURE_GAP_EMS = 0.42  # between digits that no typed space joins
WIDEST_SPACE_EMS = 3  # in justified prose
PROSE_FROM_WORDS = 5

_MARKER = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3})+\.?|[0-9]{1,3}[.)]|\(?\w{1,4}\)|[a-zA-Z]\.|\W|[⁰¹²³⁴-⁹]+")


class Piece(NamedTuple):
    """Words on one line with no wide gap between them."""

    text: str
    left: float
    right: float


class TextLine:
    def __init__(self, words: Sequence[Word], walls: Sequence[Box]) -> None:
        """`walls` are the upright rules, which part cells however close they are."""
        ordered = sorted(words, key=lambda each: each.left)
        # Some programs make a word bold by drawing it twice.
        self.words = ordered[:1] + [
            word
            for before, word in pairwise(ordered)
            if word.text != before.text or word.left - before.left > 1
        ]
        self.size = median(each.size for each in words)
        self.baseline = median(each.baseline for each in words)
        self.left, self.right = self.words[0].left, max(each.right for each in words)
        self._walls = walls

    @cached_property
    def pieces(self) -> list[Piece]:
        walls = [
            each.left for each in self._walls if each.top < self.baseline - 0.3 * self.size < each.bottom
        ]
        pieces, justified = [Piece(*self.words[0][:3])], self._is_justified()
        for before, word in pairwise(self.words):
            gap = (word.left - pieces[-1].right) / self.size
            figures = not word.spaced and before.text[-1].isdecimal() and word.text[0].isdecimal()
            walled = any(before.right - 1 <= each <= word.left + 1 for each in walls)
            if walled or (gap >= (FIGURE_GAP_EMS if figures else CELL_GAP_EMS) and not justified):
                pieces.append(Piece(*word[:3]))
            else:
                last = pieces.pop()
                pieces.append(Piece(f"{last.text} {word.text}", last.left, max(last.right, word.right)))
        return pieces

    def _is_justified(self) -> bool:
        gaps = [(word.left - before.right) / self.size for before, word in pairwise(self.words)]
        wordy = 2 * sum(not each.text[0].isdecimal() for each in self.words) > len(self.words)
        return len(gaps) > 2 and wordy and max(gaps) < min(WIDEST_SPACE_EMS, 1.15 * min(gaps))

    @property
    def text(self) -> str:
        """Two figures that stand apart are never one."""
        text = self.pieces[0].text
        for piece in self.pieces[1:]:
            figures = text[-1].isdecimal() and piece.text[0].isdecimal() and not _MARKER.fullmatch(text)
            text += (
                f" | {piece.text}"
                if figures or (text.isdecimal() and piece.text[0].isdecimal())
                else f" {piece.text}"
            )
        return text

    @property
    def may_be_a_row(self) -> bool:
        """A clause's number and its text are also set apart."""
        return len(self.pieces) > 1 + bool(_MARKER.fullmatch(self.pieces[0].text))

    def is_level_with(self, other: "TextLine") -> bool:
        small, large = sorted((self.size, other.size))
        return abs(self.baseline - other.baseline) < 0.5 * small and large < 2.5 * small


def lines_of(words: Sequence[Word], walls: Sequence[Box] = ()) -> list[TextLine]:
    """From the top down. But columns of prose keep the order in which they were written."""
    runs: list[list[Word]] = []
    for word in words:
        last = runs[-1][-1] if runs else None
        if last and abs(word.baseline - last.baseline) < 0.5 * last.size and word.left >= last.left:
            runs[-1].append(word)
        else:
            runs.append([word])
    written = [TextLine(run, walls) for run in runs]
    prose, in_columns = _prose(written), False
    joined: dict[int, list[int]] = {}  # the first run of a line → all its runs
    recent: list[int] = []
    for place in sorted(range(len(written)), key=lambda each: written[each].baseline):
        line = written[place]
        recent = [each for each in recent if line.baseline - written[each].baseline < 0.7 * line.size]
        rivals = [each for each in recent if place in prose and prose.intersection(joined[each])]
        in_columns |= any(not _overlap(line, written[each]) for each in rivals)
        level = (each for each in recent if each not in rivals and line.is_level_with(written[each]))
        if (first := next(level, place)) == place:
            recent.append(place)
        joined.setdefault(first, []).append(place)
    groups = sorted(joined.values(), key=min) if in_columns else joined.values()
    return [
        TextLine([word for each in group for word in runs[each]], walls) if group[1:] else written[group[0]]
        for group in groups
    ]


def _overlap(one: TextLine, other: TextLine) -> bool:
    return one.left < other.right and other.left < one.right


def _prose(lines: Sequence[TextLine]) -> set[int]:
    """The places of lines in paragraphs: long ones that follow each other, and their neighbours."""
    long = [not each.may_be_a_row and len(each.words) >= PROSE_FROM_WORDS for each in lines]
    follows = [
        0 < below.baseline - above.baseline < 3 * below.size
        and _overlap(above, below)
        and not below.may_be_a_row
        for above, below in pairwise(lines)
    ]
    return {n + step for n, joins in enumerate(follows) if joins and any(long[n : n + 2]) for step in (0, 1)}
