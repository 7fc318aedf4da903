"""The standpoint of a read: one cortex, as known at a position, asked about a valid time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from aura.domain.encoders import Embedder, Reranker, Supply
from aura.domain.knowledge.claim_status import Trouble, flags
from aura.domain.names import Namer
from aura.store.database import Database
from aura.store.reality import Reality

MAX_PREMISES = 1000


@dataclass
class Aids:
    """What a process keeps between reads."""

    embedder: Supply[Embedder] = field(default_factory=Supply)
    reranker: Supply[Reranker] = field(default_factory=Supply)
    layouts: dict[str, Any] = field(default_factory=dict)  # by cortex, the longest unused first
    register_is_built: bool = False


class Knowledge(Reality):
    def __init__(
        self,
        db: Database,
        cortex: str,
        position: int,
        namer: Namer,
        valid_at: datetime,
        zone: ZoneInfo,
        aids: Aids,
    ) -> None:
        super().__init__(db, cortex, position)
        self.namer = namer
        self.valid_at = valid_at
        self.zone = zone
        self.aids = aids
        self._troubles: dict[str, set[Trouble]] = {}

    def as_of(self, position: int, valid_at: datetime | None = None) -> "Knowledge":
        return Knowledge(
            self.db, self.cortex, position, self.namer, valid_at or self.valid_at, self.zone, self.aids
        )

    async def as_seen(self, position: int, valid_at: datetime) -> "Knowledge":
        """As `as_of`, and in the time zone that the cortex had then."""
        return Knowledge(
            self.db, self.cortex, position, self.namer, valid_at, await self.zone_at(position), self.aids
        )

    async def settings_at(self, position: int) -> dict[str, Any]:
        sql = "SELECT settings FROM cortexes WHERE cortex = %s AND position <= %s ORDER BY position DESC"
        return await self.db.value(f"{sql} LIMIT 1", [self.cortex, position]) or {}

    async def zone_at(self, position: int) -> ZoneInfo:
        zone = (await self.settings_at(position)).get("timezone")
        return ZoneInfo(zone) if zone else self.zone

    async def recorded_at(self, position: int) -> datetime:
        """The time of the cortex's last commit at or before a position."""
        moment: datetime = await self.db.value(
            "SELECT recorded_at FROM commits WHERE cortex = %s AND position <= %s ORDER BY position DESC "
            "LIMIT 1",
            [self.cortex, position],
        )
        return moment

    async def troubles_of(self, claim: str) -> set[Trouble]:
        if claim not in self._troubles:
            self._troubles[claim] = await self.troubles(claim, self.valid_at)
        return self._troubles[claim]

    async def foundations(self, premises: Iterable[str]) -> list[str]:
        """The premises, and the claims that they in turn rest on."""
        if not (premises := list(premises)):
            return []
        return await self.db.column(
            """WITH RECURSIVE below(id) AS (
                   SELECT unnest(%s::text[])
                   UNION
                   SELECT premise FROM below JOIN links ON dependent = below.id AND relation = 'rests_on')
               SELECT id FROM below LIMIT %s""",
            [premises, MAX_PREMISES],
        )

    async def premise_flags(self, premises: Iterable[str]) -> list[str]:
        troubles = {
            trouble for claim in await self.foundations(premises) for trouble in await self.troubles_of(claim)
        }
        return [f"premise_{flag}" for flag in flags(troubles)]

    async def premises_confirmed(self, premises: Iterable[str]) -> bool:
        """Whether there are some, and a person has confirmed each reading among them and beneath them."""
        foundations = await self.foundations(premises)
        return bool(foundations) and not await self.db.value(
            "SELECT 1 FROM claims WHERE id = ANY(%(ids)s) AND tick IS NOT NULL"
            " AND coalesce(confirmed > %(position)s, true) LIMIT 1",
            self.bind(ids=foundations),
        )
