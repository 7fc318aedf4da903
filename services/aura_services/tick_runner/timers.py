"""What time alone sets off: due items, and reflection. Both are read from the projections, so they last."""

from aura.commands.ticks import reflect
from aura.core import Core
from aura.domain.events.base import MIND
from aura.domain.events.mind import WakeFired
from aura.store.queries import timers


class Timers:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def find(self) -> list[str]:
        return await timers.cortexes_due(self._core.db, self._core.now())

    async def fire(self, cortex: str) -> bool:
        known = await self._core.latest(cortex)
        if fired := [WakeFired(id=item) for item in await timers.due_items(known)]:
            await self._core.minds.change(cortex, MIND, lambda mind: mind.note(*fired), known.position)
        elif await timers.is_time_to_reflect(known):
            await reflect(self._core, cortex, "tick-runner", known.position)
        return bool(fired)
