"""A stretch of a text."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    """`text` is `whole[start:end]`; offsets count code points."""

    start: int
    end: int
    text: str

    @classmethod
    def of(cls, whole: str, start: int, end: int) -> "Span":
        return cls(start, end, whole[start:end])


def blanked(text: str, stretches: Iterable[tuple[int, int]]) -> str:
    """The text with the stretches covered by a mark that no pattern matches. Offsets stay."""
    pieces, done = [], 0
    for start, end in sorted(stretches):
        if end > done:
            pieces += [text[done:start], "\0" * (end - max(start, done))]
            done = end
    return "".join(pieces) + text[done:]
