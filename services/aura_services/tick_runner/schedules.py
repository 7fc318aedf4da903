"""What follows from the register with time: payments tied to contracts now known, and overdue occurrences."""

import time
from typing import NamedTuple

from aura.commands.decisions import Ruling, commit_decision
from aura.commands.obligations import newly_overdue
from aura.commands.payments import tie_by_purpose
from aura.core import Core
from aura.store.knowledge import Knowledge
from aura.store.queries.payments import cortexes_with_work

IDLE_SECONDS = 300  # between looks at a cortex in which nothing but the date can have changed
REST_RATIO = 20  # times as long as a look took, up to a minute, passes before the next
WAKES_IN_A_COMMIT = 500


class _Look(NamedTuple):
    position: int
    ended: float
    seconds: float


class Schedules:
    """Forgetting a look only repeats it: what has woken the cortex is in the log."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._looks: dict[str, _Look] = {}

    async def find(self) -> list[str]:
        found = await cortexes_with_work(self._core.db)
        return [cortex for cortex, position in found.items() if self._is_due(cortex, position)]

    def _is_due(self, cortex: str, position: int) -> bool:
        if not (look := self._looks.get(cortex)):
            return True
        rest = look.seconds * REST_RATIO if position > look.position else IDLE_SECONDS
        return time.monotonic() >= look.ended + rest

    async def run(self, cortex: str) -> bool:
        async def decide(known: Knowledge) -> Ruling:
            return Ruling("", (await newly_overdue(known))[:WAKES_IN_A_COMMIT])

        started, position = time.monotonic(), 0
        try:
            position = await tie_by_purpose(self._core, cortex)
            await commit_decision(self._core, cortex, decide)
        finally:
            self._looks[cortex] = _Look(position, now := time.monotonic(), min(now - started, 3))
        return False
