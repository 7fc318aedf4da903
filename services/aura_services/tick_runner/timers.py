"""What time alone sets off: due items, and reflection. Both are read from the projections, so they last."""

from aura.commands.ticks import reflect
from aura.core import Core
from aura.domain.events.base import MIND
from aura.domain.events.mind import WakeFired
from aura.domain.mind.timers import may_fire, should_reflect
from aura.store.queries import timers


class Timers:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def find(self) -> list[str]:
        db, now = self._core.db, self._core.now()
        due = {each.cortex for each in await timers.due(db, now) if may_fire(each, now)}
        return sorted(due | {each.cortex for each in await timers.resting(db) if should_reflect(each, now)})

    async def fire(self, cortex: str) -> bool:
        known = await self._core.latest(cortex)
        db, now = self._core.db, known.valid_at
        if fired := [
            WakeFired(id=each.item) for each in await timers.due(db, now, cortex) if may_fire(each, now)
        ]:
            await self._core.minds.change(cortex, MIND, lambda mind: mind.note(*fired), known.position)
        elif any(should_reflect(each, now) for each in await timers.resting(db, cortex)):
            await reflect(self._core, cortex, "tick-runner", known.position)
        return bool(fired)
