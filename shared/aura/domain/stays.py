"""Which cortexes live in this log, and since when.

A message's *sequence* is its number in this installation's stream. A commit's *position* is its number in
its cortex's history, and goes with the cortex. The two are equal until the cortex moves.
"""

from dataclasses import dataclass, field

from aura.domain.events.moves import MoveArrived, MoveBegun, MoveCancelled, MoveCopying, MoveLeft, MoveStep
from aura.errors import NotFound, Unavailable


class Moving(Unavailable):
    """The cortex is between two installations."""


class Gone(NotFound):
    """The cortex is in another installation."""


@dataclass
class Stay:
    """One stretch of a cortex's life in this log."""

    since: int = 0
    copying: MoveCopying | None = None  # none if it began here
    arrived: MoveArrived | None = None
    move: MoveBegun | None = None  # the one that has closed it
    closed_at: int = 0
    closed_before: list[range] = field(default_factory=list)
    ended: bool = False

    @property
    def shift(self) -> int:
        """Added to the sequence of a commit made here, it gives a position above all that came along."""
        return max(0, self.copying.position - self.since) if self.copying else 0

    @property
    def is_open(self) -> bool:
        return self.move is None

    @property
    def is_arriving(self) -> bool:
        return self.copying is not None and self.arrived is None

    def takes(self, sequence: int) -> bool:
        """Whether a commit made here counts, at this place in the stream."""
        if not self.is_open and sequence > self.closed_at:
            return False
        return not any(sequence in each for each in self.closed_before)

    def is_copy(self, sequence: int) -> bool:
        return self.copying is not None and (self.arrived is None or sequence <= self.arrived.sequence)

    def came_along(self, position: int) -> bool:
        return self.copying is not None and position <= self.copying.position

    def position_at(self, sequence: int) -> int:
        """For the cortex's last message."""
        if self.arrived and sequence <= self.arrived.sequence:
            return self.arrived.position
        return sequence + self.shift

    def sequence_for(self, position: int) -> int:
        """Once the stream has been read this far, so has the cortex up to the position."""
        return self.arrived.sequence if self.arrived and self.came_along(position) else position - self.shift

    def refusal(self, cortex: str) -> Moving | Gone:
        if self.ended:
            return Gone(f"cortex {cortex} has moved to another installation; send its requests there")
        return Moving(f"cortex {cortex} is being moved; if `aura move` was interrupted, run it again")

    def reopen(self, sequence: int) -> None:
        self.closed_before.append(range(self.closed_at, sequence))
        self.move = None


class Stays:
    def __init__(self) -> None:
        self._stays: dict[str, list[Stay]] = {}
        self._unmoved = Stay()
        self.arrivals: set[str] = set()  # the ids of the moves

    def now(self, cortex: str) -> Stay:
        return self._stays[cortex][-1] if cortex in self._stays else self._unmoved

    def at(self, cortex: str, sequence: int) -> Stay:
        stays = self._stays.get(cortex)
        return next(each for each in reversed(stays) if each.since < sequence) if stays else self._unmoved

    def moving(self) -> list[str]:
        """The cortexes that a move has closed, and has not yet taken away or opened."""
        return [cortex for cortex, stays in self._stays.items() if not (stays[-1].is_open or stays[-1].ended)]

    def roots(self, cortex: str) -> set[str]:
        """Of the other installations that the cortex has been in."""
        return {root for each in self._stays.get(cortex, ()) if each.copying for root in each.copying.roots}

    def record(self, sequence: int, step: MoveStep) -> None:
        stays = self._stays.setdefault(step.cortex, [Stay()])
        stay = stays[-1]
        if isinstance(step, MoveBegun):
            stay.closed_at = sequence if stay.is_open else stay.closed_at
            stay.move = step
        elif stay.move is None or stay.move.id != step.id:
            return  # a repeat of a step that has been taken
        elif isinstance(step, MoveCopying) and not (stay.copying and stay.copying.id == step.id):
            stay.ended = True
            stays.append(Stay(sequence, step, move=stay.move, closed_at=sequence))
        elif isinstance(step, MoveArrived):
            stay.arrived = step
            stay.reopen(sequence)
            self.arrivals.add(step.id)
        elif isinstance(step, MoveCancelled) and not (stay.ended or stay.is_arriving):
            stay.reopen(sequence)
        elif isinstance(step, MoveLeft | MoveCancelled):
            stay.ended = True
            # Closed for good, and no longer on behalf of a move that could go on.
            stay.move = stay.move if isinstance(step, MoveLeft) else stay.move.model_copy(update={"peer": ""})
