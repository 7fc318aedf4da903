"""Publishes the journal to the audit and action streams.

How far it has got is kept in JetStream, not in PostgreSQL, which is why a rebuild publishes nothing.
"""

import asyncio
import json
from itertools import groupby

from aura.api import AuditEntry
from aura.core import Core
from aura.domain.actions.states import STATES
from aura.log.layout import MARKS, OUTSIDE, published_mark
from aura.store.queries import journal

COMMITS_AT_ONCE = 100
LINGER_SECONDS = 0.05  # readers of what was just folded go first, and one mark covers more commits


class Outbound:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._marks: dict[int, int] = {}
        self.alarm = asyncio.Event()

    async def step(self) -> bool:
        await asyncio.sleep(LINGER_SECONDS)
        ends = await journal.ends(self._core.db)
        behind = [partition for partition, end in ends.items() if end > self._marks.get(partition, 0)]
        results = await asyncio.gather(*map(self._publish_alone, behind), return_exceptions=True)
        for result in results:  # only once every partition has had its turn
            if isinstance(result, BaseException):
                raise result
        return any(results)

    async def _publish_alone(self, partition: int) -> bool:
        async with self._core.locks.trying(f"outbound {partition}") as mine:
            return mine and await self._publish(partition)

    async def _publish(self, partition: int) -> bool:
        broker, subject = self._core.broker, published_mark(partition)
        mark = await broker.last(MARKS, subject)
        after = self._marks[partition] = (
            int(mark.data) if mark and mark.data.isdigit() else self._marks.get(partition, 0)
        )
        entries = await journal.entries_after(self._core.db, partition, after, COMMITS_AT_ONCE)
        for (_, position), commit in groupby(entries, key=lambda entry: (entry.sequence, entry.position)):
            for ordinal, entry in enumerate(commit):
                await self._send(
                    f"aura.audit.{entry.cortex}.{entry.name}",
                    f"{position}.{ordinal}",
                    entry,
                    {"events": entry.items},
                )
                state = entry.name.removeprefix("action.")
                for item in entry.items if state in STATES else ():
                    data = {**item, "state": state}
                    await self._send(
                        f"aura.actions.{entry.cortex}.{state}",
                        f"{position}.{item['id']}.{state}",
                        entry,
                        data,
                    )
        if entries:
            await broker.publish(subject, str(entries[-1].sequence).encode())
            self._marks[partition] = entries[-1].sequence
        return bool(entries)

    async def _send(self, subject: str, event_id: str, entry: AuditEntry, data: dict[str, object]) -> None:
        cloud_event = {
            "specversion": "1.0",
            "id": event_id,
            "source": f"/cortexes/{entry.cortex}",
            "type": entry.name,
            "time": entry.recorded_at.isoformat(),
            "datacontenttype": "application/json",
            "data": {"position": entry.position, **data},
        }
        outside = await self._core.broker.beside(OUTSIDE)
        body = json.dumps(cloud_event, ensure_ascii=False).encode()
        await outside.publish(subject, body, f"{entry.cortex}.{event_id}")
