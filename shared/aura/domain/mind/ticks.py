"""A cortex's mind: one tick at a time, each building on the last."""

from collections.abc import Sequence

from aura.domain.aggregate import Machine
from aura.domain.events import Event
from aura.domain.events.mind import TickCommitted
from aura.errors import Conflict


class Mind(Machine):
    def __init__(self) -> None:
        self.last_tick: str | None = None

    def commit(self, tick: TickCommitted, accepted: Sequence[Event], after_tick: str | None) -> None:
        if after_tick != self.last_tick:
            raise Conflict("another tick came after this view; get a new view and decide again")
        self.note(tick, *accepted)

    def note(self, *facts: Event) -> None:
        for fact in facts:
            self.record(fact)

    def evolve(self, fact: Event) -> None:
        if isinstance(fact, TickCommitted):
            self.last_tick = fact.id
