"""tick-runner: fires due timers, and gives each cortex that has something waiting its turn at the model."""

import asyncio
import time

from aura.domain.mind.budgets import over_budget
from aura.llm.calls import Outage
from aura.store.queries import inbox
from aura_services.runtime.service import Service
from aura_services.tick_runner.schedules import Schedules
from aura_services.tick_runner.timers import Timers

TIMERS_AT_ONCE = 16
SCHEDULES_AT_ONCE = 2
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 30


class Ticks:
    def __init__(self, service: Service) -> None:
        # Imported here: the openai package is slow to load, and AURA_MODEL=none never needs it.
        from aura.llm.endpoint import Endpoint
        from aura_services.tick_runner.turn import Load

        self._core, self._settings, self._stopping = service.core, service.settings, service.stopping
        self._endpoint = Endpoint(service.settings)
        self._load = Load()
        self._pauses: dict[str, tuple[float, float]] = {}  # until when, and the last back-off

    async def find(self) -> list[str]:
        cortexes = await inbox.cortexes_waiting(self._core.db)
        today = await inbox.daily_use(self._core.db, cortexes) if cortexes else {}
        waiting = [cortex for cortex, use in today.items() if not over_budget(use)]
        self._load.crowded = len(waiting) > self._settings.model_concurrency
        return [cortex for cortex in waiting if self._pauses.get(cortex, (0, 0))[0] <= time.monotonic()]

    async def run(self, cortex: str) -> bool:
        from aura_services.tick_runner.turn import Turn

        _, back_off = self._pauses.pop(cortex, (0, 0))
        turn = Turn(self._core, self._settings, self._endpoint, cortex, self._load)
        try:
            return await turn.take(self._stopping.is_set)
        except Outage as outage:
            back_off = min(max(2 * back_off, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            self._pauses[cortex] = time.monotonic() + max(back_off, outage.pause_seconds), back_off
            return False


async def main(service: Service) -> None:
    settings, timers = service.settings, Timers(service.core)
    loops = [service.share_out("timers", "inbox", timers.find, timers.fire, TIMERS_AT_ONCE)]
    schedules = Schedules(service.core)
    loops.append(service.share_out("schedules", "inbox", schedules.find, schedules.run, SCHEDULES_AT_ONCE))
    if settings.model != "none":
        settings.require_endpoint()
        ticks = Ticks(service)
        loops.append(service.share_out("tick", "inbox", ticks.find, ticks.run, settings.model_concurrency))
    await asyncio.gather(*loops)
