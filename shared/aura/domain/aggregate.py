"""The base of the aggregates, each of which guards one subject of the log."""

from typing import Any, ClassVar, Self, cast

from eventsourcing.domain import Aggregate, Snapshot, event

from aura.domain.events import Event


class LogAggregate(Aggregate):
    """A command checks a rule and calls `record`. Only the `@event` methods change state.

    They replace fields and never change one in place, so a shallow copy is a new aggregate.
    """

    handlers: ClassVar[dict[type[Event], str]] = {}  # the name of each event's method

    def record(self, fact: Event) -> None:
        getattr(self, self.handlers.get(type(fact), "_pass_on"))(fact)

    @event("PassedOn")
    def _pass_on(self, fact: Event) -> None:
        """For events that share the subject's guard and do not change the aggregate."""

    def decided(self) -> list[Event]:
        """Take the events recorded since the last call."""
        pending = cast(list[Any], self.collect_events())
        return [each.fact for each in pending if hasattr(each, "fact")]

    def copy(self) -> Self:
        return cast(Self, Snapshot.take(self).mutate(None))
