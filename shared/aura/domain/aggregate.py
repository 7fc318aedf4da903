"""The base of the state machines that each guard one subject of the log."""

from typing import Any, cast

from eventsourcing.domain import Aggregate, event

from aura.domain.events import Event


class Machine(Aggregate):
    """Commands check a rule and `record` an event; `evolve` alone changes state."""

    @event("Recorded")
    def record(self, fact: Event) -> None:
        self.evolve(fact)

    def evolve(self, fact: Event) -> None:
        """Apply one event. A machine ignores those that share its subject and are not about its state."""

    def decided(self) -> list[Event]:
        """Take the events recorded since the last call."""
        pending = cast(list[Any], self.collect_events())
        return [each.fact for each in pending if hasattr(each, "fact")]
