"""The queue of signals is one for all cortexes. In a flood, the others' signals are taken out of turn."""

from collections import Counter, defaultdict
from contextlib import suppress

from aura.commands.intake import Intake
from aura.core import Core
from aura.domain.names import is_plain
from aura.domain.stays import Moving
from aura.log.broker import Broker
from aura.log.layout import SIGNALS
from aura_services.ingest.consumer import QueuedSignal, take_in

EVERY_SECONDS = 0.5
FLOOD_SIGNALS = 2000
TURN_SIGNALS = 200


class Overtaking:
    def __init__(self, core: Core, queue: Broker, intake: Intake) -> None:
        self._core, self._queue, self._intake = core, queue, intake
        self._taken_to: dict[str, int] = {}

    async def step(self) -> None:
        state = (await self._queue.ask(f"STREAM.INFO.{SIGNALS}", {"subjects_filter": "aura.signals.>"}))[
            "state"
        ]
        waiting, subjects = Counter[str](), defaultdict(list)
        for subject, count in state.get("subjects", {}).items():
            waiting[cortex := subject.split(".")[2]] += count
            subjects[cortex].append(subject)
        if max(waiting.values(), default=0) < FLOOD_SIGNALS:
            return self._taken_to.clear()
        async with self._core.locks.trying("overtake") as mine:
            for cortex, count in waiting.items() if mine else ():
                if count < FLOOD_SIGNALS and is_plain(cortex):
                    with suppress(Moving):
                        await self._take(cortex, subjects[cortex])

    async def _take(self, cortex: str, subjects: list[str]) -> None:
        found = []
        for subject in subjects:
            position = self._taken_to.get(cortex, 0)
            for _ in range(TURN_SIGNALS):
                if not (stored := await self._queue.next(SIGNALS, subject, position)):
                    break
                found.append(stored)
                position = stored.position
        if found := sorted(found)[:TURN_SIGNALS]:
            await take_in(
                self._core, self._intake, cortex, [QueuedSignal(each) for each in found], out_of_turn=True
            )
            self._taken_to[cortex] = found[-1].position
