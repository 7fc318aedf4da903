"""Half-open stretches of valid time."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

# Outside every moment that the date parser accepts, and still inside what PostgreSQL's driver loads.
BEGINNING = datetime(1, 1, 2, tzinfo=UTC)
FOREVER = datetime(9999, 12, 30, tzinfo=UTC)
INSTANT = timedelta(microseconds=1)


class Period(NamedTuple):
    start: datetime = BEGINNING
    end: datetime = FOREVER

    @classmethod
    def at(cls, moment: datetime) -> "Period":
        return cls(moment, moment + INSTANT)

    @classmethod
    def hull(cls, periods: Iterable["Period"]) -> "Period":
        starts, ends = zip(*periods, strict=True)
        return cls(min(starts), max(ends))

    @property
    def open_ended(self) -> bool:
        return self.end == FOREVER

    @property
    def until(self) -> datetime | None:
        return None if self.open_ended else self.end

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end

    def nearest(self, moment: datetime) -> datetime:
        return max(self.start, min(moment, self.end - INSTANT))


ALWAYS = Period()


def joined(periods: Iterable[Period]) -> list[Period]:
    """The fewest periods that cover the same time."""
    result: list[Period] = []
    for period in sorted(periods):
        if result and period.start <= result[-1].end:
            result[-1] = Period.hull([result[-1], period])
        else:
            result.append(period)
    return result
