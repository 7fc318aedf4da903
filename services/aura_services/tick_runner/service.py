"""tick-runner: fires due timers, and runs one tick at a time for each cortex that has something waiting."""

import asyncio
import time

from aura.core import Core
from aura.domain.events.base import MIND
from aura.domain.events.mind import WakeFired
from aura.settings import Settings
from aura_services.runtime import Service

TIMERS_AT_ONCE = 16
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30

_DUE = "FROM items WHERE kind = 'wake' AND closed IS NULL AND due <= %s"

# One step down the index for each cortex, however long its queue.
_WAITING = """
WITH RECURSIVE waiting(cortex) AS (
    SELECT min(cortex) FROM inbox WHERE state = 'waiting'
    UNION ALL
    SELECT (SELECT min(cortex) FROM inbox WHERE state = 'waiting' AND cortex > waiting.cortex)
    FROM waiting WHERE cortex IS NOT NULL)
SELECT cortex FROM waiting WHERE cortex IS NOT NULL
"""


class Timers:
    def __init__(self, core: Core) -> None:
        self._core = core

    async def find(self) -> list[str]:
        return await self._core.db.column(f"SELECT DISTINCT cortex {_DUE}", [self._core.now()])

    async def fire(self, cortex: str) -> bool:
        known = await self._core.latest(cortex)
        due = await known.db.column(
            f"SELECT id {_DUE} AND cortex = %s ORDER BY due LIMIT 500", [known.valid_at, cortex]
        )
        fired = [WakeFired(id=timer) for timer in due]
        await self._core.minds.change(cortex, MIND, lambda mind: mind.note(*fired), known.position)
        return bool(fired)


class Ticks:
    def __init__(self, core: Core, settings: Settings) -> None:
        # Imported here: the openai package is slow to load, and AURA_MODEL=none never needs it.
        from aura.model.endpoint import Endpoint

        self._core = core
        self._settings = settings
        self._endpoint = Endpoint(settings)
        self._pauses: dict[str, tuple[float, float]] = {}  # until when, and the last back-off

    async def find(self) -> list[str]:
        waiting = await self._core.db.column(_WAITING)
        return [cortex for cortex in waiting if self._pauses.get(cortex, (0, 0))[0] <= time.monotonic()]

    async def run(self, cortex: str) -> bool:
        from aura.model.endpoint import Outage
        from aura_services.tick_runner.thinking import tick

        _, back_off = self._pauses.pop(cortex, (0, 0))
        try:
            return await tick(self._core, self._settings, self._endpoint, cortex)
        except Outage as outage:
            back_off = min(max(2 * back_off, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            self._pauses[cortex] = time.monotonic() + max(back_off, outage.pause_seconds), back_off
            return False


async def main(service: Service) -> None:
    settings, timers = service.settings, Timers(service.core)
    loops = [service.share_out("timers", "inbox", timers.find, timers.fire, TIMERS_AT_ONCE)]
    if settings.model != "none":
        settings.require_endpoint()
        ticks = Ticks(service.core, settings)
        loops.append(service.share_out("tick", "inbox", ticks.find, ticks.run, settings.model_concurrency))
    await asyncio.gather(*loops)
