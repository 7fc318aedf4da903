"""A cortex's mind: one tick at a time, each building on the last."""

from collections.abc import Sequence
from typing import ClassVar

from eventsourcing.domain import event

from aura.domain.aggregate import LogAggregate
from aura.domain.events import Event
from aura.domain.events.mind import TickCommitted
from aura.errors import Conflict


class Mind(LogAggregate):
    def __init__(self) -> None:
        self.last_tick: str | None = None

    def commit(self, tick: TickCommitted, accepted: Sequence[Event], after_tick: str | None) -> None:
        if after_tick != self.last_tick:
            raise Conflict("another tick came after this view; get a new view and decide again")
        self.note(tick, *accepted)

    def note(self, *facts: Event) -> None:
        for fact in facts:
            self.record(fact)

    @event("TickCommitted")
    def _tick_committed(self, fact: TickCommitted) -> None:
        self.last_tick = fact.id

    handlers: ClassVar = {TickCommitted: "_tick_committed"}
